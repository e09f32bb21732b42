"""An avatar for Pipecat. It goes between the voice and the output transport:

Pipeline([transport.input(), stt, user, llm, tts, AvatarService(), transport.output(), assistant])
"""

import asyncio
import contextlib
from typing import Any

from pipecat.audio.utils import is_silence
from pipecat.frames.frames import (
    AggregatedTextFrame,
    CancelFrame,
    EndFrame,
    Frame,
    InterruptionFrame,
    OutputAudioRawFrame,
    OutputImageRawFrame,
    SpeechOutputAudioRawFrame,
    StartFrame,
    SystemFrame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    TTSTextFrame,
    UserStartedSpeakingFrame,
    UserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessorSetup
from pipecat.services.ai_service import AIService
from pipecat.services.settings import ServiceSettings

from ._avatar import PLAYER_DELAY_MS, Avatar, PlayerSource, Settings, Shot, open_avatar
from ._errors import PlayerError
from ._player import Player
from ._replies import Sound

__all__ = ["AvatarService"]

# So much silence ends a turn of an endless stream. The transport needs 0.35 s of it to tell that the bot has stopped.
_PAUSE_SECONDS = 0.7


class AvatarService(AIService):
    """Gives the voice a face. It takes the voice's sound, and pushes it again in step with RGB pictures.

    Frames that follow sound are held until that has been heard, so the context has only what the user was told.
    If the player fails, an error is pushed and the voice goes on without pictures.

    Args:
        player: An address, a `Player`, or what `connect` or `start` returns. By default it starts a headless one.
        character: Who speaks.
        shot: How the camera frames them. By default a player of its own shows the bust, and any other is left as it is.
        size: Of the pictures. Give the transport the same.
        fps: The most pictures a second. Give the transport at least as many.
        subtitles: Whether subtitles and controls are drawn.
        buffer_ms: How much sound the transport gets at once as a speech begins, and so how late a piece may come.
    """

    def __init__(
        self,
        player: PlayerSource = None,
        *,
        character: str = "Ada",
        shot: Shot | None = None,
        size: tuple[int, int] = (768, 768),
        fps: float = 25,
        subtitles: bool = False,
        buffer_ms: int = 80,
        **kwargs: Any,
    ) -> None:
        super().__init__(settings=ServiceSettings(model=None), **kwargs)
        self._source = player
        self._avatar_settings = Settings(character, shot, size, fps, subtitles, buffer_ms)
        self._stack = contextlib.AsyncExitStack()
        self._avatar: Avatar[Frame] | None = None
        self._failure: PlayerError | None = None
        self._sound_task: asyncio.Task[None] | None = None
        self._picture_task: asyncio.Task[None] | None = None
        self._silent_seconds = 0.0
        self._announced_context: str | None = None

    @property
    def player(self) -> Player:
        """For gestures, slides and all else, once the pipeline has started."""
        if not self._avatar:
            raise PlayerError("the avatar is not connected")
        return self._avatar.player

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        try:
            self._avatar = await self._stack.enter_async_context(
                open_avatar(self._source, self._avatar_settings, "rgb", setup.audio_out_sample_rate)
            )
        except PlayerError as error:
            self._failure = error

    async def stop(self, frame: EndFrame) -> None:
        """Lets the avatar finish what it is saying."""
        await super().stop(frame)
        if self._avatar and self._sound_task:
            self._avatar.end_speech()
            self._avatar.mark(frame)
            await self._sound_task
        await self._close()

    async def cancel(self, frame: CancelFrame) -> None:
        await super().cancel(frame)
        await self._close()

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        await self._close()

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        avatar = self._avatar
        if avatar and not avatar.is_lost and not isinstance(frame, StartFrame):
            if isinstance(frame, SystemFrame):
                self._react(avatar, frame)
            elif direction == FrameDirection.DOWNSTREAM and self._take(avatar, frame):
                return
        await self.push_frame(frame, direction)
        if isinstance(frame, StartFrame):
            if avatar:
                self._sound_task = self.create_task(self._push_sound(avatar))
                self._picture_task = self.create_task(self._push_pictures(avatar))
            elif self._failure:
                await self._report(self._failure)

    def _react(self, avatar: Avatar[Frame], frame: SystemFrame) -> None:
        if isinstance(frame, InterruptionFrame):
            avatar.interrupt(keeps=lambda held: not held.interruptible)
        elif isinstance(frame, UserStartedSpeakingFrame):
            avatar.set_user("speaking")
        elif isinstance(frame, UserStoppedSpeakingFrame):
            avatar.set_user("silent" if avatar.is_speaking else "asked")

    def _take(self, avatar: Avatar[Frame], frame: Frame) -> bool:
        """Returns whether the frame, or its sound, will come out of the avatar."""
        if isinstance(frame, TTSAudioRawFrame | SpeechOutputAudioRawFrame):
            self._take_sound(avatar, frame)
            return True
        if isinstance(frame, AggregatedTextFrame):
            self._take_text(avatar, frame)
        elif isinstance(frame, TTSStoppedFrame):
            avatar.end_speech()
        elif isinstance(frame, TTSStartedFrame) and not avatar.open_tag and not self._is_announced(frame.context_id):
            # This drops words that came too late for the last speech.
            avatar.end_speech()
        if frame.pts and not isinstance(frame, TTSStoppedFrame):
            # The transport releases these by its clock, which does not know of the avatar's delay.
            frame.pts += (PLAYER_DELAY_MS + self._avatar_settings.buffer_ms) * 1_000_000
            return False
        avatar.mark(frame)
        return True

    def _take_text(self, avatar: Avatar[Frame], frame: AggregatedTextFrame) -> None:
        """Most voices announce a sentence before its sound, which helps the lips, and repeat its words after it."""
        if isinstance(frame, TTSTextFrame):
            if not self._is_announced(frame.context_id):
                avatar.write_text(frame.text if frame.includes_inter_frame_spaces else frame.text + " ")
        elif frame.will_be_spoken and frame.context_id:
            self._announced_context = frame.context_id
            avatar.write_text(frame.text + " ")

    def _is_announced(self, context: str | None) -> bool:
        return context is not None and context == self._announced_context

    def _take_sound(self, avatar: Avatar[Frame], frame: OutputAudioRawFrame) -> None:
        first = avatar.open_tag
        if first and (type(first), first.interruptible) != (type(frame), frame.interruptible):
            avatar.end_speech()
        if isinstance(frame, SpeechOutputAudioRawFrame) and frame.audio and is_silence(frame.audio):
            # Between the turns of an endless stream the character is free to listen and to think.
            if not avatar.open_tag:
                return
            self._silent_seconds += frame.num_frames / frame.sample_rate
        else:
            self._silent_seconds = 0
        avatar.write_sound(frame.audio, frame.sample_rate, frame.num_channels, frame)
        if self._silent_seconds >= _PAUSE_SECONDS:
            avatar.end_speech()

    async def _push_sound(self, avatar: Avatar[Frame]) -> None:
        try:
            async for output in avatar.output:
                if output.sound:
                    await self.push_frame(_sound_frame(output.sound, output.tag))
                elif isinstance(output.tag, EndFrame):
                    return
                elif output.tag:
                    await self.push_frame(output.tag)
        except PlayerError as error:
            await self._report(error)

    async def _push_pictures(self, avatar: Avatar[Frame]) -> None:
        async for picture in avatar.pictures:
            await self.push_frame(OutputImageRawFrame(picture.data, (picture.width, picture.height), "RGB"))

    async def _report(self, error: PlayerError) -> None:
        await self.push_error(f"The voice goes on without its avatar: {error}", exception=error)

    async def _close(self) -> None:
        self._avatar = None
        for task in (self._sound_task, self._picture_task):
            if task:
                await self.cancel_task(task)
        self._sound_task = self._picture_task = None
        await self._stack.aclose()


def _sound_frame(sound: Sound, first: Frame | None) -> OutputAudioRawFrame:
    """It is of the kind that began its speech, by which the transport tells whether the bot is speaking."""
    frame: OutputAudioRawFrame
    if isinstance(first, TTSAudioRawFrame):
        frame = TTSAudioRawFrame(sound.data, sound.rate, sound.channels, context_id=first.context_id)
    else:
        frame = (SpeechOutputAudioRawFrame if first else OutputAudioRawFrame)(sound.data, sound.rate, sound.channels)
    if first:
        frame.interruptible = first.interruptible
        frame.transport_destination = first.transport_destination
    return frame
