"""Live pictures and sound through the package."""

import asyncio
import contextlib
import struct
from itertools import pairwise

from support import RATE, PlayerTest, cycles, first, loud_part, tone

from pml_player import Picture, PlayerError, Progress, Sound, pml

BLUE = bytes([0, 0, 255])


class Frames(PlayerTest):
    async def test_a_picture_shows_the_stage_at_the_size_asked_for(self):
        await self.player.define(pml.element("camera", id="near", shot="closeUp", look_at="Ada"))
        raw = await self.player.picture(format="rgb", size=(80, 32))
        middle = (16 * 80 + 40) * 3
        self.assertEqual((raw.width, raw.height, len(raw.data), raw.data[:3]), (80, 32, 80 * 32 * 3, BLUE))
        self.assertGreater(raw.data[middle], raw.data[middle + 2], "the face is in the middle")
        png = (await self.player.picture()).data
        self.assertEqual((png[1:4], struct.unpack(">II", png[16:24])), (b"PNG", (64, 48)))
        with self.assertRaisesRegex(PlayerError, "width"):
            await self.player.picture(size=(100_000, 16))

    async def test_the_sound_is_whole_and_on_the_clock_of_the_events(self):
        events = self.player.events()
        self.player.subscribe("actions")
        async with contextlib.aclosing(self.player.frames(format=None, sound=True, rate=RATE, channels=1)) as frames:
            sounds = [await anext(frames)]
            outcome = await self.player.say(tone(0.5), rate=RATE)
            while sounds[-1].time_ms < outcome.time_ms + 50:
                sounds.append(await anext(frames))
        for earlier, later in pairwise(sounds):
            self.assertAlmostEqual(earlier.time_ms + earlier.duration_ms, later.time_ms, delta=0.1)
        heard = b"".join(sound.data for sound in sounds)
        self.assertAlmostEqual(cycles(heard), 150, delta=2)
        start = await first(events, lambda event: isinstance(event, Progress))
        onset_ms = sounds[0].time_ms + heard.index(loud_part(heard).tobytes()) * 500 / RATE
        self.assertAlmostEqual(onset_ms, start.time_ms, delta=10)

    async def test_a_slow_reader_loses_pictures_but_no_sound(self):
        async with contextlib.aclosing(self.player.frames(sound=True)) as frames:
            slept = await first(frames, lambda frame: isinstance(frame, Picture))
            # Another viewer counts the pictures that the first does not read.
            async with contextlib.aclosing(self.player.frames()) as witness:
                newest = [await anext(witness) for _ in range(10)][-1]
            await asyncio.sleep(0.1)
            backlog = []
            while not backlog or backlog[-1].time_ms < newest.time_ms:
                backlog.append(await anext(frames))
        sounds = [frame for frame in backlog if isinstance(frame, Sound)]
        self.assertLess(len(backlog) - len(sounds), 8)
        self.assertGreater(sounds[-1].time_ms, slept.time_ms + 1000)
        self.assertAlmostEqual(
            sum(it.duration_ms for it in sounds[:-1]), sounds[-1].time_ms - sounds[0].time_ms, delta=1
        )
