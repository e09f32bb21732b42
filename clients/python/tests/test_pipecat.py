"""The avatar in a real Pipecat pipeline, before Pipecat's own output transport."""

import asyncio
import os
import re
import signal
from array import array

from loguru import logger
from pipecat.frames.frames import (
    BotStartedSpeakingFrame,
    BotStoppedSpeakingFrame,
    EndFrame,
    InterruptionFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
    OutputAudioRawFrame,
    SpeechOutputAudioRawFrame,
    StartFrame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    TTSTextFrame,
    UserStartedSpeakingFrame,
    UserStoppedSpeakingFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner
from support import PATIENCE_SECONDS, RATE, PlayerTest, cycles, tone, until

import pml_player
from pml_player.pipecat import AvatarService

SIZE = (48, 64)

logger.remove()


class Transport(BaseOutputTransport):
    def __init__(self):
        video = {"video_out_width": SIZE[0], "video_out_height": SIZE[1], "video_out_is_live": True}
        super().__init__(
            TransportParams(audio_out_enabled=True, video_out_enabled=True, audio_out_end_silence_secs=0, **video)
        )
        self.pictures = []

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        return True

    async def write_video_frame(self, frame):
        self.pictures.append(frame)
        return True


class Recorder(FrameProcessor):
    """Keeps what the transport has played or passed on."""

    def __init__(self):
        super().__init__()
        self.frames = []

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if direction == FrameDirection.DOWNSTREAM:
            self.frames.append(frame)
        await self.push_frame(frame, direction)

    def of(self, kind):
        return [frame for frame in self.frames if isinstance(frame, kind)]

    def cycles(self, begin=0, end=None):
        frames = self.frames[begin:end]
        return cycles(b"".join(frame.audio for frame in frames if isinstance(frame, OutputAudioRawFrame)))


class Voice(TTSService):
    """Says each sentence as half a second of tone."""

    def __init__(self):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)

    async def run_tts(self, text, context_id):
        yield TTSAudioRawFrame(tone(0.5), RATE, 1, context_id=context_id)


def voice(seconds, rate=RATE):
    return TTSAudioRawFrame(tone(seconds, rate=rate), rate, 1)


def text(words):
    return TTSTextFrame(words, "sentence")


class Avatar(PlayerTest):
    async def begin(self, source=None, before=()):
        self.avatar = AvatarService(source or self.player.address, size=SIZE, fps=5, shot="closeUp")
        self.transport, self.recorder, self.errors = Transport(), Recorder(), []
        self.worker = PipelineWorker(
            Pipeline([*before, self.avatar, self.transport, self.recorder]),
            enable_rtvi=False,
            setup_timeout_secs=PATIENCE_SECONDS,
        )
        self.worker.add_event_handler("on_pipeline_error", lambda _, frame: self.errors.append(frame.error))
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(self.worker)
        self.running = asyncio.create_task(runner.run())
        self.addAsyncCleanup(self.cancel)
        await until(lambda: self.recorder.of(StartFrame))

    async def cancel(self):
        await self.worker.cancel()
        await self.running

    async def end(self):
        await self.worker.queue_frame(EndFrame())
        await asyncio.wait_for(self.running, PATIENCE_SECONDS)

    async def assert_transcript(self, *pieces):
        await self.player.set_fact("Ada.user", "left")
        await self.user_states(1)
        self.assertEqual(tuple(re.findall("<text>(.*?)</text>", self.journal.read_text())), pieces)

    async def test_a_speech_comes_out_whole_with_pictures_and_its_frames_in_order(self):
        await self.begin()
        await until(lambda: self.transport.pictures)
        one, two = text("One <b> &\0"), text("two.")
        await self.worker.queue_frames([TTSStartedFrame(), voice(1), one, voice(1), two, TTSStoppedFrame()])
        await self.end()
        recorder, picture = self.recorder, self.transport.pictures[-1]
        self.assertEqual((picture.size, picture.format, len(picture.image)), (SIZE, "RGB", 48 * 64 * 3))
        self.assertGreater(len({picture.image for picture in self.transport.pictures}), 1)
        self.assertAlmostEqual(recorder.cycles(), 600, delta=3)
        self.assertAlmostEqual(recorder.cycles(end=recorder.frames.index(one)), 300, delta=30)
        self.assertEqual(recorder.cycles(begin=recorder.frames.index(recorder.of(TTSStoppedFrame)[0])), 0)
        self.assertEqual((recorder.of(TTSTextFrame), self.errors), ([one, two], []))
        await self.assert_transcript("One &lt;b&gt; &amp;  ", "two. ")
        self.assertTrue(recorder.of(BotStartedSpeakingFrame) and recorder.of(BotStoppedSpeakingFrame))

    async def test_a_models_answer_through_a_voice_ends_after_its_sound(self):
        await self.begin(before=[Voice()])
        end = LLMFullResponseEndFrame()
        tokens = [LLMTextFrame(token) for token in ["Good mor", "ning. How are", " you?"]]
        await self.worker.queue_frames([LLMFullResponseStartFrame(), *tokens, end])
        await until(lambda: end in self.recorder.frames)
        self.assertAlmostEqual(self.recorder.cycles(), 300, delta=3)
        self.assertEqual([frame.text for frame in self.recorder.of(TTSTextFrame)], ["Good morning.", "How are you?"])
        await self.assert_transcript("Good morning. ", "How are you? ")
        after_first_words = self.journal.read_text().split("Good morning. </text>")[1].split("How are you?")[0]
        self.assertGreater(len(after_first_words), RATE, "a sentence goes before its sound")
        self.assertEqual(
            (len(self.recorder.of(BotStartedSpeakingFrame)), len(self.recorder.of(BotStoppedSpeakingFrame))), (1, 1)
        )

    async def test_an_interruption_drops_the_sound_and_the_words_that_were_not_heard(self):
        await self.begin()
        heard, unheard, kept = text("Heard."), text("Unheard."), text("Kept.")
        kept.interruptible = False
        await self.worker.queue_frames([voice(0.3), heard, voice(30), unheard, kept, TTSStoppedFrame()])
        await until(lambda: heard in self.recorder.frames)
        await self.worker.queue_frame(InterruptionFrame())
        await until(lambda: kept in self.recorder.frames)
        cut = self.recorder.frames.index(kept)
        stereo = array("h", (sample for sample in array("h", tone(0.5, rate=16_000)) for _ in "LR")).tobytes()
        await self.worker.queue_frames([TTSAudioRawFrame(stereo, 16_000, 2), TTSStoppedFrame()])
        await self.end()
        self.assertEqual(self.recorder.of(TTSTextFrame), [heard, kept])
        self.assertAlmostEqual(self.recorder.cycles(begin=cut), 150, delta=3)

    async def test_sound_that_may_not_be_interrupted_plays_on(self):
        await self.begin()
        notice = voice(1.5)
        notice.interruptible = False
        await self.worker.queue_frames([notice, TTSStoppedFrame()])
        await until(self.recorder.cycles)
        await self.worker.queue_frame(InterruptionFrame())
        await until(lambda: self.recorder.cycles() > 430)

    async def test_an_endless_stream_is_played_turn_by_turn(self):
        await self.begin()
        for sound in [bytes(RATE * 600), tone(0.5), bytes(RATE * 2), bytes(RATE * 600), tone(0.5), bytes(RATE * 2)]:
            await self.worker.queue_frame(SpeechOutputAudioRawFrame(sound, RATE, 1))
        await self.end()
        self.assertAlmostEqual(self.recorder.cycles(), 300, delta=4)
        self.assertEqual({type(frame) for frame in self.recorder.of(OutputAudioRawFrame)}, {SpeechOutputAudioRawFrame})

    async def test_the_character_listens_and_the_stage_is_heard(self):
        await self.begin(self.player)
        await self.worker.queue_frame(UserStartedSpeakingFrame())
        await self.worker.queue_frame(UserStoppedSpeakingFrame())
        self.assertEqual(await self.user_states(2), ["speaking", "asked"])
        await self.avatar.player.say(tone(0.5), rate=RATE)
        await until(lambda: self.recorder.cycles() >= 148)
        self.assertEqual(self.recorder.of(BotStartedSpeakingFrame), [])

    async def test_the_voice_goes_on_when_the_player_dies(self):
        await self.begin()
        held = text("Held.")
        await self.worker.queue_frames([voice(30), held])
        await until(self.recorder.cycles)
        os.kill(self.player.pid, signal.SIGKILL)
        await until(lambda: self.errors and held in self.recorder.frames)
        await self.worker.queue_frames([voice(1), TTSStoppedFrame()])
        await self.end()
        self.assertIn("has closed the connection", self.errors[0])
        self.assertGreater(self.recorder.cycles(begin=self.recorder.frames.index(held)), 295)

    async def test_a_player_that_does_not_start_is_an_error_frame(self):
        await self.begin(pml_player.start(options=["--sise"]))
        await self.worker.queue_frames([voice(1), TTSStoppedFrame()])
        await self.end()
        self.assertIn("--sise", self.errors[0])
        self.assertEqual(self.recorder.cycles(), 300)
