"""A serving player, and clients of it on each carrier."""

import base64
import os
import socket
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from chromium import PATIENCE_S, server
from live import HEADER, PICTURE

from .case import Trial, expect
from .inputs import STAGE
from .measure import Deadline, Memory

REPLACING = 'start="true" mode="replace"'
PING = '<message><command type="ping"/></message>'
STOP = '<message><command type="stop"/></message>'


class Wire:
    """The protocol on a stream of bytes, as on TCP and standard input."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader = reader
        self.writer = writer

    def read(self, count: int) -> bytes:
        data = self.reader.read(count)
        expect(len(data) == count, "the player has gone")
        return data

    def write(self, data: bytes) -> None:
        self.writer.write(data)
        self.writer.flush()

    def send(self, pml: str) -> None:
        self.write(pml.encode())

    def receive(self) -> bytes:
        """A reply or a packet."""
        first = self.read(1)
        if first != b"\0":
            return first + self.reader.readline()
        header = first + self.read(HEADER.size - 1)
        return header + self.read(HEADER.unpack(header)[3])

    def next(self) -> bytes:
        """The same, unless it tells of a failure."""
        message = self.receive()
        expect(message[0] == 0 or b'type="failed"' not in message, message[:300].decode(errors="replace"))
        return message

    def awaits(self, words: str) -> None:
        while words.encode() not in self.next():
            pass

    def picture(self) -> bytes:
        while not (message := self.next()).startswith(bytes([0, PICTURE])):
            pass
        return message[HEADER.size :]


class WebSocket(Wire):
    """As much of RFC 6455 as the player uses. The standard library has no client."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        super().__init__(reader, writer)
        key = base64.b64encode(os.urandom(16)).decode()
        fields = f"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}"
        self.write(f"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n{fields}\r\n\r\n".encode())
        expect(b" 101 " in reader.readline(), "the WebSocket was refused")
        while reader.readline().strip():
            pass

    def send(self, pml: str) -> None:
        data = pml.encode()
        length = bytes([0x80 | len(data)]) if len(data) < 126 else struct.pack(">BH", 0x80 | 126, len(data))
        # A mask of zeros leaves the data as it is.
        self.write(b"\x81" + length + bytes(4) + data)

    def receive(self) -> bytes:
        kind, length = self.read(2)
        if length >= 126:
            length = int.from_bytes(self.read(2 if length == 126 else 8))
        expect(kind in (0x81, 0x82), f"a frame of the kind {kind:#x}")
        return self.read(length)


@contextmanager
def connect(port: int, carrier: type[Wire] = Wire) -> Iterator[Wire]:
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with connection.makefile("rb") as reader, connection.makefile("wb") as writer:
            yield carrier(reader, writer)


@contextmanager
def listening(trial: Trial, stage: str = STAGE) -> Iterator[tuple[int, Memory]]:
    """Gives the port of a player that has this on stage."""
    command = [str(trial.player), "serve", str(trial.write("stage.xml", stage)), "--headless", "--listen", "127.0.0.1:0"]
    with server(command) as (port, pid), Deadline(pid, PATIENCE_S), Memory(pid) as memory:
        yield port, memory


@contextmanager
def piped(trial: Trial, *arguments: str) -> Iterator[tuple[Wire, Memory]]:
    """A command that is spoken to on its standard input, and ends with it."""
    pipe = subprocess.PIPE
    command = [str(trial.player), *arguments, "--headless"]
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=trial.folder)
    with process, Deadline(process.pid, PATIENCE_S):
        assert process.stdin and process.stdout
        try:
            with Memory(process.pid) as memory:
                yield Wire(process.stdout, process.stdin), memory
        except BaseException:
            process.kill()
            raise
        process.communicate()


@contextmanager
def stdio(trial: Trial, *options: str) -> Iterator[tuple[Wire, Memory]]:
    with piped(trial, "serve", str(trial.write("stage.xml", STAGE)), "--stdio", *options) as (wire, memory):
        wire.send(PING)
        wire.awaits("<pong")
        yield wire, memory
        wire.send(STOP)


@contextmanager
def networked(carrier: type[Wire], trial: Trial) -> Iterator[tuple[Wire, Memory]]:
    with listening(trial) as (port, memory), connect(port, carrier) as wire:
        wire.send(PING)
        wire.awaits("<pong")
        yield wire, memory
