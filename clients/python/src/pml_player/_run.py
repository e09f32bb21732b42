"""Follows what was sent to its end."""

import asyncio
import logging
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from . import pml
from ._documents import Document
from ._errors import ConnectionLost, PlayerError
from ._replies import DocumentWarning, State

logger = logging.getLogger("pml_player")


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a run has ended."""

    interrupted: bool
    heard: str
    """The words that were heard, up to an interruption or to the end, without cues and markup."""
    heard_ms: int | None
    """How much of the speech was heard before an interruption, without its dry spells."""
    time_ms: float
    """When it ended, on the stage clock."""
    warnings: tuple[str, ...]


class Run:
    """What one call has sent. It is under way whether or not it is awaited.

    Awaiting it gives its `Outcome`, or raises `PlayerError`. Cancelling the task that awaits it stops it.
    """

    def __init__(self, documents: list[Document], write: Callable[[str], None]) -> None:
        self.id = documents[0].id if documents else ""
        """The id of its first document, which events name."""
        self._write = write
        self._ids = {document.id for document in documents}
        self._playing = [document.id for document in documents if document.plays]
        # The connection sends a ping after the documents. Its pong says that each has been accepted or refused.
        self._pings = [document.id for document in documents for _ in range(document.pings)] + [""]
        self._heard: list[str] = []
        self._stops: list[State] = []
        self._warnings: list[str] = []
        self._waiters = 0
        self._result: Outcome | Exception | None = None
        self._ended = asyncio.Event()

    @property
    def done(self) -> bool:
        return self._result is not None

    def __await__(self) -> Generator[Any, None, Outcome]:
        return self._wait().__await__()

    def stop(self) -> None:
        """Stops it without waiting. It is harmless once the run has ended."""
        if self._playing and not self.done:
            commands = (pml.element("command", type="stop", ref_id=name) for name in self._playing)
            self._write(str(pml.element("message", *commands)))

    async def interrupt(self) -> Outcome:
        """Stops it, and tells what was heard."""
        self.stop()
        return await self

    async def _wait(self) -> Outcome:
        self._waiters += 1
        try:
            while self._result is None:
                await self._ended.wait()
        except asyncio.CancelledError:
            self.stop()
            raise
        finally:
            self._waiters -= 1
        if isinstance(self._result, Exception):
            raise self._result
        return self._result

    def _take_warning(self, warning: DocumentWarning) -> None:
        self._warnings.append(warning.text)
        logger.warning("%s: %s", warning.document, warning.text)

    def _take_end(self, state: State) -> None:
        if state.document in self._playing:
            self._playing.remove(state.document)
        if state.heard:
            self._heard.append(state.heard)
        if state.type == "failed":
            # A refused message gets no pongs.
            self._pings = [name for name in self._pings if name != state.document]
            self._fail(PlayerError(state.reason))
        elif state.type == "stopped":
            self._stops.append(state)
        self._end_if_complete(state.time_ms)

    def _take_pong(self, time_ms: float) -> None:
        self._pings.pop(0)
        self._end_if_complete(time_ms)

    def _end_if_complete(self, time_ms: float) -> None:
        if self._playing or self._pings or self.done:
            return
        heard_ms = sum(state.heard_ms for state in self._stops) if self._stops else None
        self._end(Outcome(bool(self._stops), " ".join(self._heard), heard_ms, time_ms, tuple(self._warnings)))

    def _fail(self, error: Exception) -> None:
        if self.done:
            return
        if not self._waiters and not isinstance(error, ConnectionLost):
            logger.error("%s has failed: %s", self.id, error)
        self.stop()
        self._end(error)

    def _end(self, result: Outcome | Exception) -> None:
        self._result = result
        self._ended.set()
