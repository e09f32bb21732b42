"""An avatar for any framework: a voice's sound goes in, and comes out again in step with the pictures."""

import asyncio
import contextlib
from array import array
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeAlias, TypeVar

from . import pml
from ._connection import Connection, open_connection
from ._errors import PlayerError
from ._player import Player, connect, open_speech
from ._process import start
from ._replies import Picture, PictureFormat, Progress, Reply, Sound, State
from ._speech import ACTION, Speech
from ._stream import Stream
from ._watch import watch

T = TypeVar("T")
PlayerSource: TypeAlias = Player | AbstractAsyncContextManager[Player] | str | None
Shot: TypeAlias = Literal["closeUp", "bust", "waist", "full"]

PLAYER_DELAY_MS = 100
"""From a speech's first chunk to its sound on stage."""
# The player fades a stopped speech for 60 ms, and resampling makes every sound a little longer.
_FADE_MS = 60
_TAIL_MS = 10
# A speech that has run dry for so long is closed, since not every voice says when it has finished.
_DRY_SECONDS = 2.0
# The stage's other sounds are passed on until they have been silent for so long.
_STAGE_SILENCE_MS = 1000
# The buffer fills in whole pieces of sound, and so holds about this much more than was asked for.
_OVERFILL_MS = 15
# How much slower than this machine's clock the stage's may run, as it follows a sound device.
_DRIFT = 0.01


@dataclass(frozen=True)
class Settings:
    character: str
    shot: Shot | None
    size: tuple[int, int]
    fps: float
    subtitles: bool
    buffer_ms: int


@dataclass(frozen=True)
class Output(Generic[T]):
    """Sound with the tag of its speech, other sound of the stage without one, or a marker without sound."""

    sound: Sound | None
    tag: T | None


@dataclass
class _Turn(Generic[T]):
    speech: Speech
    tag: T
    rate: int
    written_ms: float = 0
    played_ms: float = 0
    markers: deque[tuple[float, T]] = field(default_factory=deque)
    """Each with the length of the sound that comes before it."""
    start_ms: float = float("inf")
    end_ms: float = float("inf")


class Avatar(Generic[T]):
    """Once `output` has raised, the player is gone and the methods do nothing."""

    def __init__(self, player: Player, connection: Connection, settings: Settings) -> None:
        self.player = player
        self.pictures = Stream[Picture]()
        self.output = Stream[Output[T]]()
        self.is_lost = False
        self._connection = connection
        self._settings = settings
        self._loop = asyncio.get_running_loop()
        self._clock_offset_ms: float | None = None
        """From the stage's clock to the loop's, by the sound that has come soonest."""
        self._turns: deque[_Turn[T]] = deque()
        self._open: _Turn[T] | None = None
        self._early_text = ""
        self._dry_timer: asyncio.TimerHandle | None = None
        self._stopped: set[str] = set()
        self._muted_until_ms = 0.0
        self._stage_sound_until_ms = 0.0
        self._buffer: list[Output[T]] | None = []
        """What waits until there is `buffer_ms` of it, or `None` while the sound flows."""

    @property
    def is_speaking(self) -> bool:
        return bool(self._turns)

    @property
    def open_tag(self) -> T | None:
        return self._open.tag if self._open else None

    def write_sound(self, samples: bytes, rate: int, channels: int, tag: T) -> None:
        """Adds 16-bit PCM to the open speech, or opens one with this tag."""
        if not samples or self.is_lost:
            return
        if self._open and (self._open.rate != rate or self._open.speech.done):
            self.end_speech()
        if not self._open:
            speech = open_speech(self._connection, self._settings.character, rate, None, None, {})
            speech.write(self._early_text)
            self._early_text = ""
            self._open = _Turn(speech, tag, rate)
            self._turns.append(self._open)
        mono = _mix_down(samples, channels)
        self._open.speech.write(mono)
        self._open.written_ms += len(mono) * 500 / rate
        if self._dry_timer:
            self._dry_timer.cancel()
        left_ms = sum(turn.written_ms - turn.played_ms for turn in self._turns)
        self._dry_timer = self._loop.call_later(left_ms / 1000 + _DRY_SECONDS, self.end_speech)

    def write_text(self, text: str) -> None:
        """Adds to the transcript of the open speech, or of the next."""
        if self._open:
            self._open.speech.write(text)
        else:
            self._early_text += text

    def end_speech(self) -> None:
        if self._dry_timer:
            self._dry_timer.cancel()
        if self._open:
            self._open.speech.close()
        self._open = None
        self._early_text = ""

    def mark(self, marker: T) -> None:
        """The marker comes out after all sound that has been written. After `end_speech` it waits for that end."""
        if not self._turns:
            return self._emit(Output(None, marker))
        turn = self._turns[-1]
        turn.markers.append((turn.written_ms if turn is self._open else float("inf"), marker))

    def interrupt(self, keeps: Callable[[T], bool] = lambda _: False) -> None:
        """Drops the speeches and markers, except for those whose tag it `keeps`. No more of their sound comes out."""

        def is_dropped(output: Output[T]) -> bool:
            return output.tag is not None and not keeps(output.tag)

        self.output.remove(is_dropped)
        self._buffer = [output for output in self._buffer or [] if not is_dropped(output)]
        turns, self._turns = self._turns, deque()
        for turn in turns:
            turn.markers = deque(marker for marker in turn.markers if keeps(marker[1]))
            if keeps(turn.tag):
                self._turns.append(turn)
                continue
            turn.speech.stop()
            if turn.end_ms == float("inf"):
                self._stopped.add(turn.speech.id)
            else:
                self._muted_until_ms = max(self._muted_until_ms, turn.end_ms)
            for _, marker in turn.markers:
                self.mark(marker)
        if not self._open or not keeps(self._open.tag):
            self.end_speech()

    def set_user(self, state: Literal["speaking", "asked", "silent", "left"]) -> None:
        if not self.is_lost:
            fact = pml.element("fact", ref_id=f"{self._settings.character}.user", value=state)
            self._connection.write(str(pml.element("message", fact)))

    def lose(self, error: Exception | None) -> None:
        """Lets the markers out, so that nothing waits for a player that has gone."""
        self.is_lost = True
        self.end_speech()
        self._flush()
        while self._turns:
            for _, marker in self._turns.popleft().markers:
                self._emit(Output(None, marker))
        self.output.close(error)
        self.pictures.close()

    async def read_pictures(self, frames: AsyncIterator[Picture | Sound]) -> None:
        """Each waits for the buffered sound. It is then shown for half a frame before its moment, and half after."""
        wait_ms = self._settings.buffer_ms + _OVERFILL_MS - 500 / self._settings.fps
        try:
            async for picture in frames:
                if isinstance(picture, Picture) and self._clock_offset_ms is not None:
                    self._loop.call_at((picture.time_ms + self._clock_offset_ms + wait_ms) / 1000, self._show, picture)
        except PlayerError as error:
            self.lose(error)

    async def read_sound(self, replies: Stream[Reply]) -> None:
        """The player writes each reply before the sound of its time, so one ordered stream places both."""
        try:
            async for reply in replies:
                match reply:
                    case Sound():
                        self._take_sound(reply)
                    case Progress(point="start") if reply.action == ACTION and (turn := self._turn(reply.document)):
                        turn.start_ms = reply.time_ms
                    case State(type="finished" | "stopped" | "failed"):
                        self._take_end(reply)
        except PlayerError as error:
            self.lose(error)

    def _show(self, picture: Picture) -> None:
        self.pictures.remove(lambda _: True)
        self.pictures.put(picture)

    def _turn(self, document: str) -> _Turn[T] | None:
        return next((turn for turn in self._turns if turn.speech.id == document), None)

    def _take_end(self, state: State) -> None:
        end_ms = state.time_ms + _TAIL_MS + (0 if state.type == "finished" else _FADE_MS)
        if turn := self._turn(state.document):
            turn.end_ms = end_ms
        elif state.document in self._stopped:
            self._stopped.remove(state.document)
            self._muted_until_ms = max(self._muted_until_ms, end_ms)

    def _take_sound(self, sound: Sound) -> None:
        end_ms = sound.time_ms + sound.duration_ms
        offset_ms = self._loop.time() * 1000 - end_ms
        self._clock_offset_ms = min(offset_ms, (self._clock_offset_ms or offset_ms) + _DRIFT * sound.duration_ms)
        is_silent = sound.data.count(0) == len(sound.data)
        heard = [turn for turn in self._turns if turn.start_ms < end_ms]
        turn = heard[-1] if heard else None
        if turn and (turn.played_ms < turn.written_ms or not is_silent):
            turn.played_ms = min(turn.played_ms + sound.duration_ms, turn.written_ms)
            self._emit(Output(sound, turn.tag))
        elif self._stopped or sound.time_ms < self._muted_until_ms:
            pass
        elif not turn and (not is_silent or sound.time_ms < self._stage_sound_until_ms):
            if not is_silent:
                self._stage_sound_until_ms = end_ms + _STAGE_SILENCE_MS
            self._emit(Output(sound, None))
        else:
            self._flush()
            self._buffer = []
        self._release_markers(end_ms)

    def _release_markers(self, time_ms: float) -> None:
        while self._turns:
            turn = self._turns[0]
            has_ended = turn.end_ms <= time_ms
            while turn.markers and (has_ended or turn.markers[0][0] <= turn.played_ms):
                self._emit(Output(None, turn.markers.popleft()[1]))
            if not has_ended:
                return
            self._turns.popleft()
            if turn is self._open:
                self.end_speech()

    def _emit(self, output: Output[T]) -> None:
        """Sound comes at the pace of the clock, so whoever plays it needs some in hand to bridge a late piece."""
        if self._buffer is None or (not self._buffer and not output.sound):
            return self.output.put(output)
        self._buffer.append(output)
        if sum(it.sound.duration_ms for it in self._buffer if it.sound) >= self._settings.buffer_ms:
            self._flush()

    def _flush(self) -> None:
        for output in self._buffer or []:
            self.output.put(output)
        self._buffer = None


@contextlib.asynccontextmanager
async def open_avatar(
    source: PlayerSource, settings: Settings, format: PictureFormat, rate: int
) -> AsyncIterator[Avatar[T]]:
    """Enters once the first picture has been drawn. The sound comes out as mono at `rate`."""
    async with contextlib.AsyncExitStack() as stack:
        shot = settings.shot
        if source is None:
            source = start(headless=True, options=["--fps", str(settings.fps)])
            shot = shot or "bust"
        elif isinstance(source, str):
            source = connect(source)
        player = source if isinstance(source, Player) else await stack.enter_async_context(source)
        connection = await stack.enter_async_context(open_connection(player.address, player.token))
        await connection.subscribe("actions")
        # A moment of silence brings the character on, and has the player load what moves lips before it is needed.
        silence = open_speech(connection, settings.character, rate, None, None, {})
        silence.write(bytes(rate // 10 * 2))
        silence.close()
        await silence
        if shot:
            await player.define(pml.element("camera", id="avatarCamera", shot=shot, look_at=settings.character))

        avatar = Avatar[T](player, connection, settings)
        connection.on_end.append(avatar.lose)
        frames = player.frames(format=format, size=settings.size, fps=settings.fps, overlay=settings.subtitles)
        stack.push_async_callback(frames.aclose)
        first = await anext(frames)
        if isinstance(first, Picture):
            avatar.pictures.put(first)
        sound = watch(connection, sound="pcm16", rate=rate, channels=1)
        for reading in (avatar.read_pictures(frames), avatar.read_sound(sound)):
            stack.push_async_callback(_cancel, asyncio.create_task(reading))
        yield avatar


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])


def _mix_down(samples: bytes, channels: int) -> bytes:
    if channels == 1:
        return samples
    values = array("h", samples)
    return array("h", (sum(values[at : at + channels]) // channels for at in range(0, len(values), channels))).tobytes()
