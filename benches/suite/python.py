"""The Python package of this checkout, with either build. The memory is the player's."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import TypeVar

import pml_player
from chromium import PATIENCE_S
from live import RATE

from . import inputs
from .case import PEAK, TIME, Case, Figures, Trial, expect, expect_count
from .measure import Deadline, Memory, ms_since, waits
from .serving import SHAPES

Piece = TypeVar("Piece", str, bytes)
Work = Callable[[pml_player.Player, Trial], Awaitable[Figures]]


def started(work: Work, trial: Trial) -> Figures:
    async def run() -> Figures:
        began = time.perf_counter()
        async with pml_player.start(trial.write("stage.xml", inputs.STAGE), headless=True, executable=trial.player) as player:
            start_ms = ms_since(began)
            assert player.pid
            with Deadline(player.pid, PATIENCE_S), Memory(player.pid) as memory:
                figures = await work(player, trial)
            began = time.perf_counter()
        return {TIME: start_ms + ms_since(began), PEAK: memory.peak_mb} | figures

    trial.needs("serve", "--end-with-stdin")
    return asyncio.run(run())


async def nothing(player: pml_player.Player, _: Trial) -> Figures:
    """Gives no time, which leaves that of starting and ending."""
    await player.set_fact("weather", "fine")
    return {}


async def turns(player: pml_player.Player, trial: Trial) -> Figures:
    times, events = [], player.events()
    for _ in range(trial.size):
        text, began = inputs.answer(trial.random, 1), time.perf_counter()
        run = player.say(text, character=trial.random.choice(inputs.CAST))
        async for event in events:
            if isinstance(event, pml_player.State) and event.document == run.id and event.type != "fetched":
                break
        expect((await run.interrupt()).interrupted, "a speech was not interrupted")
        times.append(ms_since(began))
    return waits(times)


async def each(pieces: list[Piece]) -> AsyncIterator[Piece]:
    for piece in pieces:
        yield piece


async def first_word(has_sound: bool, player: pml_player.Player, trial: Trial) -> Figures:
    await player.subscribe("words")
    events = player.events()
    if has_sound:
        text, pcm = inputs.voice(trial, trial.size)
        began, run = time.perf_counter(), player.say(each(inputs.packets(pcm)), rate=RATE, text=text)
    else:
        pieces = inputs.tokens(trial.random, inputs.answer(trial.random, trial.size))
        began, run = time.perf_counter(), player.say(each(pieces))
    async for event in events:
        if isinstance(event, pml_player.Progress) and event.word:
            break
        expect(not isinstance(event, pml_player.State) or event.type in ("fetched", "started"), f"no word but {event}")
    spent_ms = ms_since(began)
    await run.interrupt()
    return {TIME: spent_ms}


async def pictures(player: pml_player.Player, trial: Trial) -> Figures:
    times = []
    for _ in range(5):
        began = time.perf_counter()
        picture = await player.picture(size=SHAPES[trial.size])
        times.append(ms_since(began))
        expect_count(picture.width * picture.height, trial.size, "pixels")
    return waits(times)


CASES = [
    Case("Python", "starting and ending a player", partial(started, nothing)),
    Case("Python", "speeches, each started and interrupted", partial(started, turns), (20, 200), "speeches"),
    Case("Python", "streamed text, to its first word", partial(started, partial(first_word, False)), (10, 100), "sentences"),
    Case("Python", "streamed sound, to its first word", partial(started, partial(first_word, True)), (3, 30), "sentences"),
    Case("Python", "five pictures", partial(started, pictures), (*SHAPES,), "pixels"),
]
