"""Subscribes a connection to the stage's pictures and sound."""

from . import pml
from ._connection import Connection
from ._errors import PlayerError
from ._replies import Picture, Reply, Sound, State
from ._stream import Stream

_MESSAGE_ID = "python::watch"
_UNREAD_PICTURES = 3
_UNREAD_SOUND_MS = 30_000


def watch(connection: Connection, **attributes: pml.Value) -> Stream[Reply]:
    """All replies from now on, in order. A slow reader loses the older pictures, and never sound."""
    replies = Stream[Reply]()

    def take(reply: Reply) -> None:
        match reply:
            case State(type="failed") if reply.document == _MESSAGE_ID:
                replies.close(PlayerError(reply.reason))
            case Picture():
                replies.remove(lambda it: isinstance(it, Picture), spare=_UNREAD_PICTURES - 1)
            case Sound():
                oldest = next((it for it in replies._items if isinstance(it, Sound)), reply)
                if reply.time_ms - oldest.time_ms > _UNREAD_SOUND_MS:
                    replies.close(PlayerError(f"the sound has not been read for {_UNREAD_SOUND_MS // 1000} s"))
                    connection.end(None)
        replies.put(reply)

    connection.listeners.append(take)
    connection.on_end.append(replies.close)
    connection.check()
    connection.write(str(pml.element("message", pml.element("command", type="watch", **attributes), id=_MESSAGE_ID)))
    return replies
