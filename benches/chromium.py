"""Chromium through ChromeDriver, and a player for it to show. tests/pages.py and benches/live.py use it."""

import json
import os
import re
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Nothing takes this long unless it has failed.
PATIENCE_S = 120


@contextmanager
def server(command: list[str], greeting: str = r"listening on .*:(\d+)") -> Iterator[tuple[int, int]]:
    """Runs a program, and gives the port that it announces and its process id."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            assert process.stdout
            yield next(int(found[1]) for line in process.stdout if (found := re.search(greeting, line))), process.pid
        finally:
            process.terminate()


def until(holds: Callable[[], object], complaint: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline, complaint()
        time.sleep(0.05)


class Browser:
    def __init__(self, driver_port: int, flags: list[str]) -> None:
        flags = [*flags, "--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        # It can reach this machine only.
        flags += ["--no-proxy-server", "--host-resolver-rules=MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        wishes = {"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self.url = f"http://127.0.0.1:{driver_port}/session"
        self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": wishes}})["sessionId"]

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        try:
            with DIRECT.open(urllib.request.Request(self.url + path, data, method=method)) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise SystemExit(f"ChromeDriver refused {path or 'to start'}: {json.load(error)['value']['message']}") from None

    def devtools(self, command: str, **parameters: object) -> Any:
        return self.call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def resize(self, width: int, height: int, is_phone: bool = False) -> None:
        self.devtools(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=is_phone
        )

    def open(self, url: str) -> None:
        self.call("/url", {"url": url})

    def element(self, selector: str) -> str:
        """Waits until a user could use it, since a page shows and enables some controls late."""
        found = f"document.querySelector({json.dumps(selector)})"
        self.awaits(f"{found}?.checkVisibility() && !{found}.matches(':disabled')")
        (reference,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{reference}"

    def click(self, selector: str) -> None:
        self.call(self.element(selector) + "/click", {})

    def press(self, selector: str, keys: str) -> None:
        self.call(self.element(selector) + "/value", {"text": keys})

    def type(self, selector: str, text: str) -> None:
        self.call(self.element(selector) + "/clear", {})
        self.press(selector, text)

    def evaluate(self, expression: str) -> Any:
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def awaits(self, condition: str) -> None:
        until(lambda: self.evaluate(condition), lambda: f"never {condition}: {self.evaluate('document.body.innerText')}")

    def shows(self, selector: str, text: str) -> None:
        self.awaits(f"document.querySelector({json.dumps(selector)})?.textContent.includes({json.dumps(text)})")


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with server(["chromedriver", "--port=0"], r"successfully on port (\d+)") as (port, _):
        browser = Browser(port, list(flags))
        try:
            yield browser
        finally:
            browser.call("", method="DELETE")
