"""`serve` on the wall clock, through TCP, WebSocket and standard input. The times are a client's waits."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import partial

from . import inputs
from .case import PEAK, TIME, Case, Figures, Trial, expect, expect_count
from .measure import Memory, ms_since, waits
from .wire import PING, REPLACING, WebSocket, Wire, connect, listening, networked, stdio

Carrier = Callable[[Trial], AbstractContextManager[tuple[Wire, Memory]]]

CARRIERS: dict[str, Carrier] = {
    "TCP": partial(networked, Wire),
    "WebSocket": partial(networked, WebSocket),
    "standard input": stdio,
}
WORDS = '<message><command type="hello" subscribe="words"/></message>'
# Widths and heights, by their number of pixels.
SHAPES = {width * height: (width, height) for width, height in [(400, 225), (1280, 720)]}
WATCHED_S = 2


def start(trial: Trial) -> Figures:
    began = time.perf_counter()
    with networked(Wire, trial) as (_, memory):
        spent_ms = ms_since(began)
    return {TIME: spent_ms, PEAK: memory.peak_mb}


def turns(carrier: Carrier, trial: Trial) -> Figures:
    times = []
    with carrier(trial) as (wire, memory):
        for index in range(trial.size):
            document = inputs.turn(trial.random, f"turn{index}", REPLACING)
            began = time.perf_counter()
            wire.send(document)
            wire.awaits(f'type="started" refId="turn{index}"')
            times.append(ms_since(began))
    return waits(times) | {PEAK: memory.peak_mb}


def send_all(wire: Wire, documents: list[str]) -> None:
    for document in documents:
        wire.send(document)


def burst(carrier: Carrier, trial: Trial) -> Figures:
    bodies = (f'<animate><gesture refId="{trial.random.choice(inputs.GESTURES)}"/></animate>' for _ in range(trial.size))
    documents = [inputs.actions(f"d{n}", trial.random.choice(inputs.CAST), body, REPLACING) for n, body in enumerate(bodies)]
    with ThreadPoolExecutor(1) as sender, carrier(trial) as (wire, memory):
        began = time.perf_counter()
        sender.submit(send_all, wire, documents)
        for _ in documents:
            wire.awaits('type="fetched"')
        spent_ms = ms_since(began)
    return {TIME: spent_ms, PEAK: memory.peak_mb}


def first_word(has_sound: bool, trial: Trial) -> Figures:
    """All chunks are sent at once, as by a model that is far faster than speech."""
    if has_sound:
        text, pcm = inputs.voice(trial, trial.size)
        documents = inputs.open_sound(pcm, text)
    else:
        documents = inputs.open_speech(inputs.tokens(trial.random, inputs.prose(trial.random, trial.size)))
    with ThreadPoolExecutor(1) as sender, networked(Wire, trial) as (wire, memory):
        wire.send(WORDS)
        began = time.perf_counter()
        sent = sender.submit(send_all, wire, documents)
        wire.awaits('point="s:word1"')
        spent_ms = ms_since(began)
        sent.result()
    return {TIME: spent_ms, PEAK: memory.peak_mb}


def clients(trial: Trial) -> Figures:
    times = []
    with listening(trial) as (port, memory), ExitStack() as connections:
        for _ in range(trial.size):
            began = time.perf_counter()
            wire = connections.enter_context(connect(port))
            wire.send(PING)
            wire.awaits("<pong")
            times.append(ms_since(began))
        memory.sample()
    return waits(times) | {PEAK: memory.peak_mb}


def watch(carrier: Carrier, trial: Trial) -> Figures:
    # Watching came with the page.
    trial.needs("serve", "the web page")
    width, height = SHAPES[trial.size]
    with carrier(trial) as (wire, memory):
        began = time.perf_counter()
        wire.send(f'<message><command type="watch" picture="rgb" width="{width}" height="{height}" fps="30"/></message>')
        first = last = wire.picture()
        first_ms, began, count = ms_since(began), time.perf_counter(), 0
        while ms_since(began) < 1000 * WATCHED_S:
            last, count = wire.picture(), count + 1
        rate = 1000 * count / ms_since(began)
    expect_count(len(last), 3 * trial.size, "bytes in a picture")
    expect(first != last, "the picture stands still")
    return {TIME: first_ms, PEAK: memory.peak_mb, "pictures a second": rate}


CASES = [
    Case("serve", "from its start to a pong", start),
    *(Case(name, "turns, each until started", partial(turns, it), (20, 200), "turns") for name, it in CARRIERS.items()),
    *(Case(name, "a burst of gestures", partial(burst, it), (500, 5000), "documents") for name, it in CARRIERS.items()),
    Case("TCP", "streamed text, to its first word", partial(first_word, False), (10, 100), "sentences"),
    Case("TCP", "streamed sound, to its first word", partial(first_word, True), (3, 30), "sentences"),
    Case("TCP", "connecting, each to a pong", clients, (20, 200), "clients"),
    *(Case(name, "watching, to the first picture", partial(watch, it), (*SHAPES,), "pixels") for name, it in CARRIERS.items()),
]
