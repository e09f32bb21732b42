"""What the player sends, and how it is read from the socket. Times are milliseconds on the stage clock."""

import asyncio
import struct
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, cast
from xml.etree import ElementTree

StateType: TypeAlias = Literal["fetched", "started", "finished", "failed", "stopped"]
PictureFormat: TypeAlias = Literal["rgb", "rgba", "jpeg", "png"]

# A zero, kind, format, payload bytes, time, and then width and height or rate and channels.
_PACKET = struct.Struct("<BBBxIdII")
_PICTURE, _SOUND = 1, 2
_PICTURE_FORMATS: dict[int, PictureFormat] = {1: "rgb", 2: "rgba", 3: "jpeg", 4: "png"}


@dataclass(frozen=True, slots=True)
class State:
    """What has become of a document. `failed` has a `reason`, and `stopped` and `finished` what was heard."""

    type: StateType
    document: str
    time_ms: float
    reason: str = ""
    heard: str = ""
    heard_ms: int = 0


@dataclass(frozen=True, slots=True)
class Progress:
    """An action has reached a point: a mark, `start`, `end`, a phase, or a word such as `word3` with its text."""

    document: str
    action: str
    point: str
    time_ms: float
    word: str | None = None


@dataclass(frozen=True, slots=True)
class DocumentWarning:
    """A document plays, though not quite as written."""

    document: str
    text: str


@dataclass(frozen=True, slots=True)
class Fact:
    """The user has used a control or clicked something, or a character's mind has changed."""

    name: str
    value: str


@dataclass(frozen=True, slots=True)
class XmlReply:
    """A reply in another language than PML: `AffectOutput`, or BML feedback."""

    element: ElementTree.Element


@dataclass(frozen=True, slots=True)
class Picture:
    """Raw pixels lie in rows from the top, without padding. Alpha is straight."""

    time_ms: float
    width: int
    height: int
    format: PictureFormat
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Sound:
    """Interleaved little-endian 16-bit samples, the first of which is at `time_ms`."""

    time_ms: float
    rate: int
    channels: int
    data: bytes = field(repr=False)

    @property
    def duration_ms(self) -> float:
        return len(self.data) * 500 / (self.rate * self.channels)


@dataclass(frozen=True, slots=True)
class Pong:
    time_ms: float


Event: TypeAlias = State | Progress | DocumentWarning | Fact | XmlReply
Reply: TypeAlias = Event | Picture | Sound | Pong


async def read(reader: asyncio.StreamReader) -> list[Reply]:
    """Reads one line or packet. What a later player may add is skipped."""
    first = await reader.readexactly(1)
    if first != b"\0":
        root = ElementTree.fromstring(first + await reader.readuntil(b"\n"))
        if root.tag != "message":
            return [XmlReply(root)]
        return [reply for item in root if (reply := _item(item))]
    _, kind, code, size, time_ms, *shape = _PACKET.unpack(first + await reader.readexactly(_PACKET.size - 1))
    data = await reader.readexactly(size)
    if kind == _PICTURE and code in _PICTURE_FORMATS:
        return [Picture(time_ms, shape[0], shape[1], _PICTURE_FORMATS[code], data)]
    return [Sound(time_ms, shape[0], shape[1], data)] if kind == _SOUND else []


def _item(item: ElementTree.Element) -> Reply | None:
    name, time_ms = item.get("refId", ""), float(item.get("time", 0))
    match item.tag:
        case "state":
            kind = cast(StateType, item.get("type"))
            return State(kind, name, time_ms, item.text or "", item.get("spoken", ""), int(item.get("spokenMs", 0)))
        case "progress":
            action, _, point = item.get("point", "").partition(":")
            return Progress(name, action, point, time_ms, item.get("word"))
        case "warning":
            return DocumentWarning(name, item.text or "")
        case "fact":
            return Fact(name, item.get("value", ""))
        case "pong":
            return Pong(time_ms)
    return None
