"""The player as a Python object."""

import contextlib
import os
import weakref
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from typing import Literal, TypeAlias

from . import pml
from ._connection import Connection, open_connection
from ._documents import Document, split
from ._errors import ConnectionLost
from ._replies import Event, Fact, Picture, PictureFormat, Pong, Reply, Sound
from ._run import Outcome, Run
from ._speech import ACTION, Source, Speech
from ._stream import Stream
from ._watch import watch

Mode: TypeAlias = Literal["merge", "append", "replace"]
Topic: TypeAlias = Literal["actions", "phases", "words", "affect", "minds"]


class Player:
    """A connection to the player, from `connect` or `start`.

    The methods that return a `Run` send at once and in the order of their calls. Await the run to wait for its end.
    """

    def __init__(self, connection: Connection) -> None:
        self.address = connection.address
        self.token = connection.token
        self.pid: int | None = None
        """Of the player's process, if `start` has started it."""
        self._connection = connection
        self._events = weakref.WeakSet[Stream[Event]]()
        self._facts = weakref.WeakSet[Stream[Fact]]()
        self._viewers: set[Connection] = set()
        connection.listeners.append(self._take)
        connection.on_end.append(self._end)

    def say(
        self,
        source: Source,
        /,
        *,
        character: str = "Ada",
        rate: int | None = None,
        format: str | None = None,
        text: str | AsyncIterable[str] | None = None,
        mode: Mode | None = None,
        **attributes: pml.Value,
    ) -> Run:
        """Says a string, bytes of sound, or an async stream of either.

        Sound needs `rate` for mono 16-bit PCM, or `format` for another kind, and `text` is its transcript.
        Other keywords are attributes of `speak`, such as `voice`, `lang`, `gestures="none"` and `cues=False`.
        An async generator is closed when the speech is stopped, and an error that it raises fails the speech.
        """
        is_sound = rate is not None or format is not None
        if not isinstance(source, str | bytes | bytearray | memoryview | AsyncIterable):
            raise TypeError(f"say takes a str, bytes or an async stream of them, but not {type(source).__name__}")
        if is_sound and isinstance(source, str):
            raise TypeError("rate= and format= describe sound; for the pace of a voice, perform pml.speak(rate=...)")
        if not is_sound and (text is not None or isinstance(source, bytes | bytearray | memoryview)):
            raise TypeError("a speech of sound needs its rate= or format=")
        if isinstance(source, str):
            return self.perform(pml.character(character, pml.speak(source, id=ACTION, **attributes)), mode=mode)
        whole_text = text if isinstance(text, str) else ""
        speech = open_speech(self._connection, character, rate, format, mode, attributes, whole_text)
        speech._read_from([text, source] if isinstance(text, AsyncIterable) else [source], self._connection.drain)
        return speech

    def open_speech(
        self,
        *,
        character: str = "Ada",
        rate: int | None = None,
        format: str | None = None,
        mode: Mode | None = None,
        **attributes: pml.Value,
    ) -> Speech:
        """As `say`, for text or sound that comes through callbacks: `write` each piece, and `close` the speech."""
        return open_speech(self._connection, character, rate, format, mode, attributes)

    async def interrupt(self, character: str | None = None) -> Outcome | None:
        """Stops all that this connection has sent, or all that anyone has sent for one character.

        Returns the outcome of this connection's run that was cut short, or `None`. Of several it is the one that
        was speaking.
        """
        runs = list(self._connection.runs)
        await self._connection.command("stop", character=character)
        stopped = [run._result for run in runs if isinstance(run._result, Outcome) and run._result.interrupted]
        return max(stopped, key=lambda outcome: outcome.heard_ms or 0, default=None)

    def perform(self, *groups: pml.Element, mode: Mode | None = None, **attributes: pml.Value) -> Run:
        """Plays groups from `pml.character` and `pml.stage`. Other keywords are attributes of `actions`."""
        return self.send(pml.element("actions", *groups, **{"start": True, "mode": mode, **attributes}))

    def define(self, *definitions: pml.Element) -> Run:
        """Puts characters, objects, cameras, pictures and controls on stage."""
        return self.send(pml.element("definitions", *definitions))

    def send(self, documents: str | pml.Element) -> Run:
        """Sends any documents, such as the text of a file. The run ends with the last of those that start at once."""
        return self._connection.send(documents)

    def play(self, document: str) -> Run:
        """Starts a document that was sent without `start`, by this connection or in a start-up file."""
        command = pml.element("command", type="start", ref_id=document)
        started = Document(document, str(pml.element("message", command)), plays=True)
        return self._connection.begin(Run([started], self._connection.write), [started])

    def reset(self) -> Run:
        """Stops everything, and returns the stage to how the start-up files left it."""
        return self._connection.command("reset")

    def set_fact(self, name: str, value: str | float) -> Run:
        """Tells the characters' minds something. With `"user"` as `"speaking"` they listen, and as `"asked"` think."""
        return self.send(pml.element("message", pml.element("fact", ref_id=name, value=value)))

    def subscribe(self, *topics: Topic) -> Run:
        """Asks for more kinds of events and facts than the usual ones, from now on."""
        return self._connection.subscribe(*topics)

    def events(self) -> Stream[Event]:
        """Every event from this call on. Each call gives a stream of its own."""
        self._connection.check()
        events = Stream[Event]()
        self._events.add(events)
        return events

    def facts(self) -> Stream[Fact]:
        """Of the events from this call on, the facts."""
        self._connection.check()
        facts = Stream[Fact]()
        self._facts.add(facts)
        return facts

    async def frames(
        self,
        *,
        format: PictureFormat | None = "rgb",
        size: tuple[int, int] | None = None,
        fps: float | None = None,
        overlay: bool = True,
        sound: bool = False,
        rate: int = 48_000,
        channels: int = 2,
    ) -> AsyncGenerator[Picture | Sound, None]:
        """The stage's live pictures, unless `format` is `None`, and with `sound` all that is heard on it.

        `size` and `fps` default to the player's own. `overlay` draws subtitles and controls. A slow reader loses
        pictures, and never sound.
        """
        if not format and not sound:
            raise ValueError("frames needs a format of pictures, or sound=True")
        wanted = _pictures(format, size, overlay) | {"fps": fps} if format else {}
        if sound:
            wanted |= {"sound": "pcm16", "rate": rate, "channels": channels}
        async with self._watch(wanted) as replies:
            async for reply in replies:
                if isinstance(reply, Picture | Sound):
                    yield reply

    async def picture(
        self, *, format: PictureFormat = "png", size: tuple[int, int] | None = None, overlay: bool = True
    ) -> Picture:
        """The stage as it is now. In the default format, `data` is a PNG file."""
        async with self._watch(_pictures(format, size, overlay) | {"count": 1}) as replies:
            async for reply in replies:
                if isinstance(reply, Picture):
                    return reply
        raise ConnectionLost("the connection to the player has been closed")

    @contextlib.asynccontextmanager
    async def _watch(self, wanted: dict[str, pml.Value]) -> AsyncIterator[Stream[Reply]]:
        """Each viewer has a connection of its own, so that no reply waits behind a picture."""
        self._connection.check()
        async with open_connection(self.address, self.token) as viewer:
            self._viewers.add(viewer)
            try:
                yield watch(viewer, **wanted)
            finally:
                self._viewers.remove(viewer)

    def _take(self, reply: Reply) -> None:
        if not isinstance(reply, Picture | Sound | Pong):
            for events in self._events:
                events.put(reply)
        if isinstance(reply, Fact):
            for facts in self._facts:
                facts.put(reply)

    def _end(self, error: ConnectionLost | None) -> None:
        for events in self._events:
            events.close(error)
        for facts in self._facts:
            facts.close(error)
        for viewer in self._viewers:
            viewer.end(error)


@contextlib.asynccontextmanager
async def connect(address: str = "127.0.0.1:4848", *, token: str | None = None) -> AsyncIterator[Player]:
    """Connects to a running `pml-player serve`. `token` defaults to `PML_TOKEN`. Leaving stops what still plays."""
    async with open_connection(address, token or os.environ.get("PML_TOKEN") or None) as connection:
        yield Player(connection)


def open_speech(
    connection: Connection,
    character: str,
    rate: int | None,
    format: str | None,
    mode: Mode | None,
    attributes: dict[str, pml.Value],
    transcript: str = "",
) -> Speech:
    is_sound = rate is not None or format is not None
    audio = [pml.element("audio", format=format or "pcm16", rate=rate)] if is_sound else []
    text = [pml.element("text", transcript)] if transcript else []
    speak = pml.element("speak", *text, *audio, id=ACTION, open=True, **{"gestures": "auto", **attributes})
    actions = pml.element("actions", pml.character(character, speak), start=True, mode=mode)
    documents = split(str(actions), connection.new_id)
    speech = Speech(documents[0], connection.write, is_sound=is_sound)
    return connection.begin(speech, documents)


def _pictures(format: PictureFormat, size: tuple[int, int] | None, overlay: bool) -> dict[str, pml.Value]:
    width, height = size or (None, None)
    return {"picture": format, "width": width, "height": height, "overlay": "drawn" if overlay else "none"}
