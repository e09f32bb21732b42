"""A speech whose text or sound comes in pieces."""

import asyncio
import base64
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import TypeAlias

from . import pml
from ._documents import Document
from ._run import Outcome, Run

Bytes: TypeAlias = bytes | bytearray | memoryview
Source: TypeAlias = str | Bytes | AsyncIterable[str] | AsyncIterable[Bytes] | AsyncIterable[str | Bytes]

ACTION = "speech"
# Far below the limit on a document, and small enough that a stop never waits long behind one.
_CHUNK_BYTES = 48_000


class Speech(Run):
    """An open speech. Write to it and close it; once it has been stopped, what is written is dropped."""

    def __init__(self, document: Document, write: Callable[[str], None], *, is_sound: bool) -> None:
        super().__init__([document], write)
        self._chunk_id = f"{self.id}.chunk"
        self._ids.add(self._chunk_id)
        self._is_sound = is_sound
        self._is_closed = False
        self._is_stopped = False
        self._high_surrogate = ""
        self._reading: asyncio.Task[None] | None = None

    def write(self, piece: str | Bytes) -> None:
        """Adds text or sound, cut anywhere. In a speech of sound, text is the transcript."""
        if self._is_closed:
            raise ValueError("the speech is closed")
        if isinstance(piece, str):
            self._write_text(piece)
        elif not isinstance(piece, bytes | bytearray | memoryview):
            raise TypeError(f"a speech takes str or bytes, but not {type(piece).__name__}")
        elif not self._is_sound:
            raise TypeError("a speech of sound needs its rate= or format=")
        else:
            data = bytes(piece)
            for start in range(0, len(data), _CHUNK_BYTES):
                self._send(base64.b64encode(data[start : start + _CHUNK_BYTES]).decode())

    def close(self) -> None:
        """Says that no more is to come. It ends when all has been said."""
        if not self._is_closed:
            self._is_closed = True
            self._send(last=True)

    def stop(self) -> None:
        super().stop()
        self._is_stopped = True
        self._stop_reading()

    def _write_text(self, text: str) -> None:
        # JSON deltas can end between the two halves of an emoji.
        text = self._high_surrogate + text
        self._high_surrogate = text[-1] if "\ud800" <= text[-1:] <= "\udbff" else ""
        if text := text.removesuffix(self._high_surrogate):
            self._send(pml.element("text", text) if self._is_sound else text)

    def _send(self, *content: pml.Element | str, last: bool | None = None) -> None:
        if not self._is_stopped and not self.done:
            chunk = pml.element("chunk", *content, ref_id=self.id, action=ACTION, last=last)
            self._write(str(pml.element("message", chunk, id=self._chunk_id)))

    def _read_from(self, sources: list[Source], drain: Callable[[], Awaitable[None]]) -> None:
        """Writes all that they give, side by side, and then closes. An error of theirs fails the speech."""

        async def copy(source: Source) -> None:
            if not isinstance(source, AsyncIterable):
                return self.write(source)
            pieces = aiter(source)
            try:
                async for piece in pieces:
                    self.write(piece)
                    await drain()
            finally:
                # A generator that is left open would keep its request to a language model or a voice running.
                if close := getattr(pieces, "aclose", None):
                    await close()

        async def copy_all() -> None:
            try:
                async with asyncio.TaskGroup() as group:
                    for source in sources:
                        group.create_task(copy(source))
            except ExceptionGroup as errors:
                self._fail(errors.exceptions[0])
            else:
                self.close()

        self._reading = asyncio.create_task(copy_all())

    def _end(self, result: Outcome | Exception) -> None:
        super()._end(result)
        self._stop_reading()

    def _stop_reading(self) -> None:
        # A second cancellation would cut a source's own clean-up short.
        if self._reading and not self._reading.cancelling():
            self._reading.cancel()
