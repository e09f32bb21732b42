"""Drives examples/wizard.html in Chromium against a live player: python3 tests/wizard.py PLAYER [SCREENSHOT.png]"""

import base64
import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
TOKEN = "open<&>sesame"
ENTER, ESCAPE, ALT = "\ue007", "\ue00c", "\ue00a"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextmanager
def server(command: list[str], greeting: str) -> Iterator[int]:
    """Runs a program, and gives the port that it announces."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            assert process.stdout
            yield next(int(found[1]) for line in process.stdout if (found := re.search(greeting, line)))
        finally:
            process.terminate()


class Browser:
    def __init__(self, driver_port: int) -> None:
        flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        flags += ["--window-size=1200,900"] + ["--no-sandbox"] * (os.geteuid() == 0)
        self.url = f"http://127.0.0.1:{driver_port}/session"
        opened = self.call("", {"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}})
        self.url += "/" + opened["sessionId"]

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        try:
            with DIRECT.open(urllib.request.Request(self.url + path, data, method=method)) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise SystemExit(f"ChromeDriver refused {path or 'to start'}: {json.load(error)['value']['message']}") from None

    def element(self, selector: str) -> str:
        (reference,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{reference}"

    def type(self, selector: str, text: str) -> None:
        self.call(self.element(selector) + "/clear", {})
        self.call(self.element(selector) + "/value", {"text": text})

    def evaluate(self, expression: str) -> Any:
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def shows(self, selector: str, text: str) -> None:
        read = f"document.querySelector({json.dumps(selector)})?.textContent ?? ''"
        until(lambda: text in self.evaluate(read), lambda: f"{selector} shows {self.evaluate(read)!r}, not {text!r}")


def until(holds: Callable[[], bool], complaint: Callable[[], str]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, complaint()
        time.sleep(0.05)


def play_the_wizard(browser: Browser) -> None:
    browser.shows("#status", "Refused")
    browser.type("#token", TOKEN + ENTER)
    browser.shows("#status", "Connected")

    browser.type("#text", "Fish & <b>chips</b>." + ENTER)
    browser.shows("#log li", "Ada: “Fish & <b>chips</b>.”finished")

    browser.type("#text", ALT + "3")
    browser.shows("#log li", "Could you say it again?”started")
    browser.type("#text", ESCAPE)
    browser.shows("#log li", "Could you say it again?”stopped")

    buttons = browser.call("/elements", {"using": "css selector", "value": "fieldset > div.row button"})
    for button in buttons:
        browser.call(f"/element/{next(iter(button.values()))}/click", {})
    finished = "document.querySelectorAll('#log .finished').length"
    until(lambda: browser.evaluate(finished) == len(buttons) + 1, lambda: browser.evaluate("byId('log').innerText"))

    assert browser.evaluate("""transcript.some(({sent}) => /shift="true"><posture/.test(sent))""")

    browser.type("#character", "Nobody")
    browser.type("#text", "Hello." + ENTER)
    browser.shows("#log li.failed small", "Nobody")
    assert "sesame" not in browser.evaluate("JSON.stringify(transcript)")


def main() -> None:
    serve = [sys.argv[1], "serve", "--headless", "--voice", "builtin", "--listen", "127.0.0.1:0", "--token", TOKEN]
    publish = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", str(EXAMPLES)]
    with ExitStack() as cleanup:
        site = cleanup.enter_context(server(publish, r"port (\d+)"))
        browser = Browser(cleanup.enter_context(server(["chromedriver", "--port=0"], r"successfully on port (\d+)")))
        cleanup.callback(browser.call, "", method="DELETE")
        with server(serve, r"listening on .*:(\d+)") as port:
            browser.call("/url", {"url": f"http://127.0.0.1:{site}/wizard.html?address=127.0.0.1:{port}"})
            play_the_wizard(browser)
            for path in sys.argv[2:]:
                Path(path).write_bytes(base64.b64decode(browser.call("/screenshot")))
        browser.shows("#status", "Not connected")
    print("The Wizard-of-Oz console works.")


if __name__ == "__main__":
    main()
