"""What the tests share. They run the player that `PML_PLAYER` names."""

import asyncio
import math
import os
import re
import tempfile
import unittest
from array import array
from collections.abc import AsyncIterable, Callable
from pathlib import Path
from typing import TypeVar

import pml_player

T = TypeVar("T")

RATE = 24_000
# Only a test that hangs waits this long.
PATIENCE_SECONDS = 120
QUICK = ["--fps", "5", "--size", "64x48", "--quality", "low", "--background", "blue"]
LONG = "The first sentence is a fairly long one. " + "Then comes another, which is much like it. " * 30

os.environ["PML_VOICES"] = ""
os.environ.pop("PML_TOKEN", None)


class PlayerTest(unittest.IsolatedAsyncioTestCase):
    """Each test has a headless player of its own."""

    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        self.journal = Path(self.enterContext(tempfile.TemporaryDirectory()), "journal.jsonl")
        options = [*QUICK, "--journal", self.journal]
        self.player = await self.enterAsyncContext(pml_player.start(headless=True, options=options))

    async def user_states(self, count: int) -> list[str]:
        """What Ada has been told of the user, once that is so many things."""

        def told() -> list[str]:
            return re.findall(r'refId=."Ada.user." value=."(\w+)', self.journal.read_text())

        await until(lambda: len(told()) >= count)
        return told()


async def first(items: AsyncIterable[T], is_wanted: Callable[[T], object]) -> T:
    async with asyncio.timeout(PATIENCE_SECONDS):
        return await anext(item async for item in items if is_wanted(item))


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():
            await asyncio.sleep(0.01)


def tone(seconds: float, hertz: float = 300, rate: int = RATE) -> bytes:
    samples = (round(8000 * math.sin(2 * math.pi * hertz * at / rate)) for at in range(round(seconds * rate)))
    return array("h", samples).tobytes()


def loud_part(sound: bytes) -> array:
    samples = array("h", sound)
    loud = [at for at, sample in enumerate(samples) if abs(sample) > 1000]
    return samples[loud[0] : loud[-1]] if loud else array("h")


def cycles(sound: bytes) -> int:
    """How many periods of a tone it holds, which no gain, pause or resampling changes."""
    count, is_high = 0, False
    for sample in array("h", sound):
        if abs(sample) > 1000 and (sample > 0) != is_high:
            is_high = not is_high
            count += is_high
    return count
