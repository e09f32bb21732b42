"""Streams a paragraph to Ada word by word, as a language model writes it. Start `pml-player serve` first."""

import argparse
import socket
import sys
import threading
import time
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

PARAGRAPH = (
    "I am speaking while this is still being written. Each sentence is voiced as soon as it is complete, "
    "so you never wait for the whole answer. If you interrupt me, I will tell you how far I got."
)
# The nod is scheduled once the last chunk is in.
DOCUMENT = """<actions id="answer" start="true"><character refId="Ada">
  <speak id="s" open="true" gestures="auto"/>
  <animate alignTo="s" alignType="after"><gesture refId="nod"/></animate>
</character></actions>"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("text", nargs="?", default=PARAGRAPH)
parser.add_argument("--port", type=int, default=4848)
parser.add_argument("--interrupt", metavar="WORD", help="stop the speech when it reaches this word")
arguments = parser.parse_args()
player = socket.create_connection(("127.0.0.1", arguments.port))
player.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
turn = threading.Lock()


def send(pml: str) -> None:
    with turn:
        player.sendall(pml.encode())


def write() -> None:
    """It need not know of an interruption: chunks after a stop are dropped."""
    for word in arguments.text.split():
        send(f'<message><chunk refId="answer" action="s">{escape(word)} </chunk></message>')
        time.sleep(0.03)
    send('<message><chunk refId="answer" action="s" last="true"/></message>')


send('<message><command type="hello" subscribe="words"/></message>' + DOCUMENT)
threading.Thread(target=write, daemon=True).start()
for line in player.makefile(encoding="utf-8"):  # One message a line.
    reply = fromstring(line)[0]
    if word := reply.get("word"):
        print(reply.get("time"), word, flush=True)
        if word == arguments.interrupt:
            send('<message><command type="stop" refId="answer"/></message>')
    elif reply.get("type") == "stopped":
        print(f"stopped after {reply.get('spokenMs')} ms, having said: {reply.get('spoken')}")
        sys.exit()
    elif reply.get("type") in ("finished", "failed"):
        print(reply.get("type"), reply.text or "")
        sys.exit(reply.get("type") == "failed")
sys.exit("the player closed the connection")
