"""The avatar under LiveKit's real `AgentSession` and `AvatarRunner`. Only the room is a stand-in, as it needs a server."""

import asyncio
import os
import signal
from unittest import mock

from livekit import rtc
from livekit.agents import Agent, AgentSession, AgentStateChangedEvent, UserStateChangedEvent
from support import PATIENCE_SECONDS, RATE, PlayerTest, cycles, tone, until

from pml_player.livekit import AvatarSession

SIZE = (48, 64)


class Room(rtc.EventEmitter):
    """Nobody subscribes to its tracks until `subscribed` is set."""

    def __init__(self):
        super().__init__()
        self.subscribed = asyncio.Event()
        self.tracks = []
        self.remote_participants = {}
        self.local_participant = mock.Mock(identity="agent", track_publications={}, publish_track=self.publish_track)

    def isconnected(self):
        return True

    async def publish_track(self, track, _options):
        self.tracks.append(track)
        return mock.Mock(wait_for_subscription=self.subscribed.wait)


async def voice(seconds):
    for _ in range(round(seconds * 10)):
        yield rtc.AudioFrame(tone(0.1), RATE, 1, RATE // 10)


class Avatar(PlayerTest):
    async def asyncSetUp(self):
        await super().asyncSetUp()
        self.sound, self.pictures, self.ends = bytearray(), [], []
        push = rtc.AVSynchronizer.push

        async def record(synchronizer, frame):
            if isinstance(frame, rtc.AudioFrame):
                self.sound += bytes(frame.data)
            else:
                self.pictures.append(frame)
            await push(synchronizer, frame)

        self.enterContext(mock.patch.object(rtc.AVSynchronizer, "push", record))
        self.room = Room()
        self.session = AgentSession(vad=None, turn_handling={"turn_detection": "manual"})
        self.avatar = AvatarSession(self.player.address, size=SIZE, fps=5, shot="closeUp")
        await self.avatar.start(self.session, self.room)
        self.addAsyncCleanup(self.avatar.aclose)
        self.session.output.audio.on("playback_finished", self.ends.append)
        await self.session.start(Agent(instructions=""), record=False)
        self.addAsyncCleanup(self.session.aclose)

    async def say(self, seconds):
        await asyncio.wait_for(self.session.say("Hello.", audio=voice(seconds)), PATIENCE_SECONDS)

    async def test_a_greeting_waits_for_the_subscriber_and_is_published_whole(self):
        self.avatar.add_text("Hello.")
        saying = asyncio.create_task(self.say(1))
        await until(lambda: self.room.tracks)
        await asyncio.sleep(0.3)
        self.assertFalse(self.avatar._generator._avatar.is_speaking)
        self.room.subscribed.set()
        await saying
        self.assertEqual(
            [track.kind for track in self.room.tracks], [rtc.TrackKind.KIND_AUDIO, rtc.TrackKind.KIND_VIDEO]
        )
        self.assertAlmostEqual(cycles(self.sound), 300, delta=3)
        self.assertEqual([end.interrupted for end in self.ends], [False])
        await until(lambda: "<text>Hello.</text>" in self.journal.read_text())
        # The stage's own sound may follow the speech, and is no part of its position.
        played = 2 * round(self.ends[0].playback_position * RATE)
        self.assertLessEqual(played, len(self.sound))
        self.assertAlmostEqual(cycles(self.sound[:played]), 300, delta=3)
        await until(lambda: len({bytes(picture.data) for picture in self.pictures}) > 1)
        self.assertEqual((self.pictures[0].width, self.pictures[0].height, self.pictures[0].data[3]), (*SIZE, 255))

    async def test_an_interruption_reports_the_position_and_the_next_speech_is_whole(self):
        self.room.subscribed.set()
        speech = self.session.say("A long story.", audio=voice(30))
        await until(lambda: cycles(self.sound) > 150)
        await self.session.interrupt()
        await speech
        self.assertTrue(self.ends[0].interrupted)
        self.assertAlmostEqual(self.ends[0].playback_position, cycles(self.sound) / 300, delta=0.2)
        self.sound.clear()
        await self.say(0.5)
        self.assertAlmostEqual(cycles(self.sound), 150, delta=3)
        self.assertEqual([end.interrupted for end in self.ends], [True, False])

    async def test_the_character_listens_and_the_stage_is_heard(self):
        self.room.subscribed.set()
        self.session.emit("user_state_changed", UserStateChangedEvent(old_state="listening", new_state="speaking"))
        self.session.emit("user_state_changed", UserStateChangedEvent(old_state="speaking", new_state="listening"))
        self.session.emit("agent_state_changed", AgentStateChangedEvent(old_state="listening", new_state="thinking"))
        self.assertEqual(await self.user_states(3), ["speaking", "silent", "asked"])
        await self.avatar.player.say(tone(0.5), rate=RATE)
        await until(lambda: cycles(self.sound) >= 148)
        self.assertEqual((self.ends, self.session.agent_state), ([], "listening"))

    async def test_the_voice_goes_on_when_the_player_dies(self):
        self.room.subscribed.set()
        saying = asyncio.create_task(self.say(30))
        await until(lambda: cycles(self.sound))
        with self.assertLogs("pml_player", "ERROR"):
            os.kill(self.player.pid, signal.SIGKILL)
            await saying
        self.sound.clear()
        await self.say(0.5)
        self.assertEqual(cycles(self.sound), 150)
