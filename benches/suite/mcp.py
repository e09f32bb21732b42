"""The MCP server, through JSON-RPC on its standard input."""

import base64
import itertools
import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from . import inputs
from .case import PEAK, TIME, Case, Figures, Trial, expect
from .measure import ms_since, waits
from .outputs import expect_picture
from .wire import Wire, piped


class Host:
    def __init__(self, wire: Wire) -> None:
        self.wire = wire
        self.ids = itertools.count()
        self.times_ms: list[float] = []
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        self.send(method="notifications/initialized")
        expect("say" in [tool["name"] for tool in self.request("tools/list")["tools"]], "there is no tool `say`")

    def send(self, **message: object) -> None:
        self.wire.send(json.dumps({"jsonrpc": "2.0", **message}) + "\n")

    def request(self, method: str, **parameters: object) -> Any:
        number = next(self.ids)
        self.send(id=number, method=method, params=parameters)
        while (reply := json.loads(self.wire.receive())).get("id") != number:
            pass
        expect("result" in reply and not reply["result"].get("isError"), str(reply)[:300])
        return reply["result"]

    def call(self, tool: str, **arguments: object) -> Any:
        """Notes its time, and returns the result's content."""
        began = time.perf_counter()
        content = self.request("tools/call", name=tool, arguments=arguments)["content"]
        self.times_ms.append(ms_since(began))
        return content


def hosted(work: Callable[[Host, Trial], None] | None, trial: Trial) -> Figures:
    """Times the calls of `work`, or without any the start."""
    trial.needs("mcp")
    began = time.perf_counter()
    with piped(trial, "mcp", str(trial.write("stage.xml", inputs.STAGE))) as (wire, memory):
        host = Host(wire)
        figures = {TIME: ms_since(began)}
        if work:
            work(host, trial)
            figures = waits(host.times_ms)
    return figures | {PEAK: memory.peak_mb}


def say(host: Host, trial: Trial) -> None:
    for _ in range(trial.size):
        host.call("say", text=inputs.answer(trial.random, 1), interrupt=True, wait=False)
    host.call("stop")


def perform(host: Host, trial: Trial) -> None:
    for index in range(trial.size):
        host.call("perform", pml=inputs.turn(trial.random, f"turn{index}", 'mode="replace"'), wait=False)
    host.call("stop")


def list_gestures(host: Host, trial: Trial) -> None:
    for name in trial.random.choices(inputs.GESTURES, k=trial.size):
        expect(name in str(host.call("list_gestures", containing=name)), f"`{name}` is not listed")


def take_pictures(host: Host, trial: Trial) -> None:
    path = trial.folder / "picture.png"
    for _ in range(trial.size):
        (image,) = (part for part in host.call("take_picture") if part["type"] == "image")
        path.write_bytes(base64.b64decode(image["data"]))
    expect_picture(path)


CASES = [
    Case("MCP", "from its start to the list of tools", partial(hosted, None)),
    Case("MCP", "say", partial(hosted, say), (20, 200), "calls"),
    Case("MCP", "perform", partial(hosted, perform), (20, 200), "calls"),
    Case("MCP", "list_gestures", partial(hosted, list_gestures), (20, 200), "calls"),
    Case("MCP", "take_picture", partial(hosted, take_pictures), (1, 10), "calls"),
]
