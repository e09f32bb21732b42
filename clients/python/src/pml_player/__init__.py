"""An asyncio client for pml-player.

async with pml_player.connect("127.0.0.1:4848") as player:
    await player.say("Hello.")
"""

from . import pml
from ._errors import ConnectionLost, PlayerError
from ._player import Player, connect
from ._process import start
from ._replies import DocumentWarning, Event, Fact, Picture, Progress, Sound, State, XmlReply
from ._run import Outcome, Run
from ._speech import Speech
from ._stream import Stream

__all__ = [
    "ConnectionLost",
    "DocumentWarning",
    "Event",
    "Fact",
    "Outcome",
    "Picture",
    "Player",
    "PlayerError",
    "Progress",
    "Run",
    "Sound",
    "Speech",
    "State",
    "Stream",
    "XmlReply",
    "connect",
    "pml",
    "start",
]
