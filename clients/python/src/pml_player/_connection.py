"""One socket to the player: documents go out, and each reply goes to its run and to the listeners."""

import asyncio
import contextlib
import itertools
import os
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import TypeVar
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

from . import _replies, pml
from ._documents import Document, split
from ._errors import ConnectionLost, PlayerError
from ._replies import DocumentWarning, Pong, Reply, State
from ._run import Run

R = TypeVar("R", bound=Run)

_DEFAULT_PORT = 4848
_GREETING_SECONDS = 30
_CLOSING_SECONDS = 5
# The longest reply has 200 errors. It is also how far the socket is read ahead, which should cover a picture.
_READ_LIMIT_BYTES = 16 << 20


class Connection:
    def __init__(self, address: str, token: str | None, writer: asyncio.StreamWriter) -> None:
        self.address = address
        self.token = token
        self.listeners: list[Callable[[Reply], None]] = []
        self.on_end: list[Callable[[ConnectionLost | None], None]] = []
        """Called with `None` if the connection is closed from this end."""
        self.runs: list[Run] = []
        """Those that the player has more to say about, oldest first."""
        self._writer = writer
        self._numbers = itertools.count(1)
        self._topics = {"spoken"}
        self._unanswered: deque[Run] = deque()
        self._lost: ConnectionLost | None = None

    def new_id(self) -> str:
        return f"python::{next(self._numbers)}"

    def check(self) -> None:
        if self._lost:
            raise ConnectionLost(*self._lost.args)

    def write(self, xml: str) -> None:
        if not self._writer.is_closing():
            self._writer.write(xml.encode())

    async def drain(self) -> None:
        # The reading task reports a lost connection. `drain` alone would not let it run while the socket keeps up.
        with contextlib.suppress(OSError):
            await self._writer.drain()
        await asyncio.sleep(0)

    def send(self, xml: str | pml.Element) -> Run:
        documents = split(str(xml), self.new_id)
        return self.begin(Run(documents, self.write), documents)

    def command(self, kind: str, **attributes: pml.Value) -> Run:
        return self.send(pml.element("message", pml.element("command", type=kind, **attributes)))

    def subscribe(self, *topics: str) -> Run:
        self._topics.update(topics)
        wanted = " ".join(sorted(self._topics))
        return self.command("hello", token=self.token, subscribe=wanted, on_disconnect="stop")

    def begin(self, run: R, documents: list[Document]) -> R:
        self.check()
        self.runs.append(run)
        self._unanswered.append(run)
        self.write("".join(document.xml for document in documents) + '<message><command type="ping"/></message>')
        return run

    async def read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                for reply in await _replies.read(reader):
                    self._take(reply)
        except (OSError, asyncio.IncompleteReadError):
            self.end(ConnectionLost(f"the player at {self.address} has closed the connection"))
        except (ParseError, ValueError, asyncio.LimitOverrunError):
            self.end(ConnectionLost(f"{self.address} does not answer as a PML player does"))

    def end(self, error: ConnectionLost | None) -> None:
        if self._lost:
            return
        self._lost = error or ConnectionLost("the connection to the player has been closed")
        self._writer.close()
        for run in self.runs:
            run._fail(self._lost)
        self.runs.clear()
        for callback in self.on_end:
            callback(error)

    def _take(self, reply: Reply) -> None:
        run = None
        match reply:
            case Pong() if self._unanswered:
                run = self._unanswered[0]
                run._take_pong(reply.time_ms)
                if not run._pings:
                    self._unanswered.popleft()
            case State(type="finished" | "stopped"):
                if run := next((run for run in self.runs if reply.document in run._playing), None):
                    run._take_end(reply)
            case State(type="failed"):
                if run := self._sender(reply.document):
                    run._take_end(reply)
            case DocumentWarning():
                if (run := self._sender(reply.document)) and not run.done:
                    run._take_warning(reply)
        if run and not run._playing and not run._pings:
            self.runs.remove(run)
        for listener in self.listeners:
            listener(reply)

    def _sender(self, document: str) -> Run | None:
        """The run that is being answered comes first, as it may have reused the id of one that plays."""
        # The player says `connection` where it has not read as far as an id.
        if self._unanswered and (document == "connection" or document in self._unanswered[0]._ids):
            return self._unanswered[0]
        return next((run for run in self.runs if document in run._ids), None)


@contextlib.asynccontextmanager
async def open_connection(address: str, token: str | None) -> AsyncIterator[Connection]:
    """Leaving it stops what the connection has started."""
    host, port = _host_and_port(address)
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:
        async with asyncio.timeout(_GREETING_SECONDS):
            reader, writer = await asyncio.open_connection(host, port, limit=_READ_LIMIT_BYTES)
    except OSError as error:
        cause = os.strerror(error.errno) if isinstance(error, ConnectionError) and error.errno else error
        raise ConnectionLost(f"cannot connect to {address}: {cause}. Is `pml-player serve` running?") from None
    connection = Connection(address, token, writer)
    reading = asyncio.create_task(connection.read(reader))
    try:
        try:
            async with asyncio.timeout(_GREETING_SECONDS):
                await connection.subscribe()
        except TimeoutError:
            raise ConnectionLost(f"{address} has not answered in {_GREETING_SECONDS} s") from None
        yield connection
    finally:
        try:
            # Closing a socket with unread replies resets it, which could lose what was sent last.
            with contextlib.suppress(PlayerError, TimeoutError):
                async with asyncio.timeout(_CLOSING_SECONDS):
                    await connection.command("stop")
        finally:
            connection.end(None)
            reading.cancel()


def _host_and_port(address: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(f"//127.0.0.1:{address}" if address.isdigit() else f"//{address}")
        if parts.hostname and not parts.path:
            return parts.hostname, parts.port or _DEFAULT_PORT
    raise ValueError(f"{address!r} is no HOST:PORT")
