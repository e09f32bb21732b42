"""An avatar for LiveKit Agents. Start it before the agent's session:

await AvatarSession().start(session, room=ctx.room)
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Self, TypeAlias

from livekit import rtc
from livekit.agents import AgentSession, AgentStateChangedEvent, UserStateChangedEvent
from livekit.agents.voice import avatar as livekit_avatar
from livekit.agents.voice.avatar import AudioSegmentEnd, AvatarOptions, AvatarRunner, QueueAudioOutput

from ._avatar import Avatar, PlayerSource, Settings, Shot, open_avatar
from ._errors import PlayerError
from ._player import Player
from ._replies import Sound
from ._stream import Stream

__all__ = ["AvatarSession", "VideoGenerator"]

logger = logging.getLogger("pml_player.livekit")

_Audio: TypeAlias = rtc.AudioFrame | AudioSegmentEnd


class VideoGenerator(livekit_avatar.VideoGenerator):
    """Turns an agent's voice into pictures and sound, for an `AvatarRunner`. Enter it with `async with`.

    If the player goes away, that is logged and the voice goes on without pictures.

    Args:
        player: An address, a `Player`, or what `connect` or `start` returns. By default it starts a headless one.
        character: Who speaks.
        shot: How the camera frames them. By default a player of its own shows the bust, and any other is left as it is.
        size: Of the pictures.
        fps: The most pictures a second.
        subtitles: Whether subtitles and controls are drawn.
        buffer_ms: How much sound the runner gets at once as a speech begins, and so how late a piece may come.
        sample_rate: Of the sound that it yields.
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
        sample_rate: int = 24_000,
    ) -> None:
        self.options = AvatarOptions(
            video_width=size[0], video_height=size[1], video_fps=fps, audio_sample_rate=sample_rate, audio_channels=1
        )
        """What its runner needs."""
        self.on_stage_sound: Callable[[rtc.AudioFrame], Awaitable[None]] | None = None
        """Gets the stage's other sounds. They are not yielded, as the runner would count them as the agent's speech."""
        self._source = player
        self._settings = Settings(character, shot, size, fps, subtitles, buffer_ms)
        self._stack = contextlib.AsyncExitStack()
        self._opened: Avatar[_Audio] | None = None
        self._frames = Stream[rtc.VideoFrame | _Audio]()
        self._early: list[_Audio] | None = []
        """What is pushed before the runner has published its tracks, or `None` from then on."""
        self._has_segment = False

    async def __aenter__(self) -> Self:
        self._opened = await self._stack.enter_async_context(
            open_avatar(self._source, self._settings, "rgba", self.options.audio_sample_rate)
        )
        for reading in (self._read_pictures(), self._read_sound()):
            self._stack.callback(asyncio.create_task(reading).cancel)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._frames.close()
        await self._stack.aclose()

    @property
    def player(self) -> Player:
        """For gestures, slides and all else."""
        return self._avatar.player

    def add_text(self, text: str) -> None:
        """Adds to the transcript of what is being said, for better lips and for gestures, cues and subtitles."""
        # What comes after the end of its sound is too late, and must not pass for the next speech's.
        if self._avatar.open_tag or not self._avatar.is_speaking:
            self._avatar.write_text(text)

    async def push_audio(self, frame: rtc.AudioFrame | AudioSegmentEnd) -> None:
        if self._early is None:
            self._speak(frame)
        else:
            self._early.append(frame)

    def clear_buffer(self) -> None:
        if self._early:
            self._early.clear()
        self._has_segment = False
        self._avatar.interrupt()
        self._frames.remove(lambda frame: not isinstance(frame, rtc.VideoFrame))

    async def __aiter__(self) -> AsyncIterator[rtc.VideoFrame | rtc.AudioFrame | AudioSegmentEnd]:
        async for frame in self._frames:
            yield frame
            # The runner holds its first frame until someone has subscribed. Speech would run ahead of its pictures.
            if self._early is not None:
                early, self._early = self._early, None
                for audio in early:
                    self._speak(audio)

    @property
    def _avatar(self) -> Avatar[_Audio]:
        if not self._opened:
            raise PlayerError("the avatar is not connected")
        return self._opened

    def _speak(self, frame: _Audio) -> None:
        # An end that follows `clear_buffer` has been reported already, and would be taken for the next segment's.
        if isinstance(frame, AudioSegmentEnd) and not self._has_segment:
            return
        self._has_segment = isinstance(frame, rtc.AudioFrame)
        if self._avatar.is_lost:
            self._frames.put(frame)
        elif isinstance(frame, rtc.AudioFrame):
            self._avatar.write_sound(bytes(frame.data), frame.sample_rate, frame.num_channels, frame)
        else:
            self._avatar.end_speech()
            self._avatar.mark(frame)

    async def _read_pictures(self) -> None:
        async for picture in self._avatar.pictures:
            self._frames.remove(lambda frame: isinstance(frame, rtc.VideoFrame))
            self._frames.put(rtc.VideoFrame(picture.width, picture.height, rtc.VideoBufferType.RGBA, picture.data))

    async def _read_sound(self) -> None:
        try:
            async for output in self._avatar.output:
                if output.tag is not None:
                    self._frames.put(_audio_frame(output.sound) if output.sound else output.tag)
                elif output.sound and self.on_stage_sound:
                    await self.on_stage_sound(_audio_frame(output.sound))
        except PlayerError as error:
            logger.error("the voice goes on without its avatar: %s", error)


class AvatarSession(livekit_avatar.AvatarSession[Any]):
    """Publishes the avatar's pictures and sound as the agent's own tracks. It takes the arguments of `VideoGenerator`."""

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
        sample_rate: int = 24_000,
    ) -> None:
        super().__init__()
        self._generator = VideoGenerator(
            player,
            character=character,
            shot=shot,
            size=size,
            fps=fps,
            subtitles=subtitles,
            buffer_ms=buffer_ms,
            sample_rate=sample_rate,
        )
        self._stack = contextlib.AsyncExitStack()

    @property
    def avatar_identity(self) -> str:
        return self._room.local_participant.identity if self._room else ""

    @property
    def provider(self) -> str:
        return "pml-player"

    @property
    def player(self) -> Player:
        """For gestures, slides and all else, once it has started."""
        return self._generator.player

    def add_text(self, text: str) -> None:
        """As `VideoGenerator.add_text`."""
        self._generator.add_text(text)

    async def start(self, agent_session: AgentSession[Any], room: rtc.Room) -> None:
        async with contextlib.AsyncExitStack() as stack:
            generator = await stack.enter_async_context(self._generator)
            audio = QueueAudioOutput(sample_rate=generator.options.audio_sample_rate, wait_playback_start=True)
            runner = AvatarRunner(room, audio_recv=audio, video_gen=generator, options=generator.options)
            await runner.start()
            stack.push_async_callback(runner.aclose)
            generator.on_stage_sound = runner.av_sync.push
            clearing: set[asyncio.Task[None]] = set()

            def clear_published_sound() -> None:
                task = asyncio.create_task(runner.av_sync.clear_queue())
                clearing.add(task)
                task.add_done_callback(clearing.discard)

            audio.on("clear_buffer", clear_published_sound)  # type: ignore[arg-type]
            agent_session.on("user_state_changed", self._on_user_state)
            stack.callback(agent_session.off, "user_state_changed", self._on_user_state)
            agent_session.on("agent_state_changed", self._on_agent_state)
            stack.callback(agent_session.off, "agent_state_changed", self._on_agent_state)
            await super().start(agent_session, room)
            agent_session.output.replace_audio_tail(audio)
            self._stack = stack.pop_all()

    async def aclose(self) -> None:
        # The base class would remove the avatar's participant from the room, and that is the agent itself.
        if self._room:
            self._room.off("connection_state_changed", self._on_connection_state_changed)
            self._room = None
        await super().aclose()
        await self._stack.aclose()

    def _on_user_state(self, event: UserStateChangedEvent) -> None:
        state = event.new_state
        self._generator._avatar.set_user("speaking" if state == "speaking" else "left" if state == "away" else "silent")

    def _on_agent_state(self, event: AgentStateChangedEvent) -> None:
        if event.new_state == "thinking":
            self._generator._avatar.set_user("asked")


def _audio_frame(sound: Sound) -> rtc.AudioFrame:
    return rtc.AudioFrame(sound.data, sound.rate, sound.channels, len(sound.data) // (2 * sound.channels))
