"""Streams a WAV file to Ada as raw samples, as a cloud voice sends them. Start `pml-player serve` first."""

import argparse
import base64
import socket
import sys
import threading
import time
import wave
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

CHUNK_SECONDS = 0.5

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", help="16 bits a sample; of several channels, the first is sent")
parser.add_argument("--text", default="", help="what it says, for subtitles, gestures and the words heard")
parser.add_argument("--port", type=int, default=4848)
parser.add_argument("--interrupt", type=int, metavar="MS", help="stop the speech this long after it begins")
arguments = parser.parse_args()
with wave.open(arguments.file) as recording:
    if recording.getsampwidth() != 2:
        sys.exit(f"{arguments.file} does not have 16 bits a sample")
    rate = recording.getframerate()
    samples = memoryview(recording.readframes(recording.getnframes())).cast("h")[:: recording.getnchannels()]
player = socket.create_connection(("127.0.0.1", arguments.port))
player.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
turn = threading.Lock()


def send(pml: str) -> None:
    with turn:
        player.sendall(pml.encode())


def stream() -> None:
    """At twice the speed of the sound. It need not know of an interruption: chunks after a stop are dropped."""
    step = int(rate * CHUNK_SECONDS)
    for start in range(0, len(samples), step):
        content = base64.b64encode(samples[start : start + step].tobytes()).decode()
        send(f'<message><chunk refId="voice" action="s">{content}</chunk></message>')
        time.sleep(CHUNK_SECONDS / 2)
    send('<message><chunk refId="voice" action="s" last="true"/></message>')


send(f"""<message><command type="hello" subscribe="actions"/></message>
<actions id="voice" start="true"><character refId="Ada">
  <speak id="s" open="true" gestures="auto">
    <text>{escape(arguments.text)}</text><audio format="pcm16" rate="{rate}"/>
  </speak>
</character></actions>""")
threading.Thread(target=stream, daemon=True).start()
for line in player.makefile(encoding="utf-8"):  # One message a line.
    reply = fromstring(line)[0]
    if reply.get("point") == "s:start" and arguments.interrupt is not None:
        stop = '<message><command type="stop" refId="voice"/></message>'
        timer = threading.Timer(arguments.interrupt / 1000, send, [stop])
        timer.daemon = True
        timer.start()
    elif reply.get("type") == "stopped":
        print(f"stopped after {reply.get('spokenMs')} ms, having said: {reply.get('spoken')}")
        sys.exit()
    elif reply.get("type") in ("finished", "failed"):
        print(reply.get("type"), reply.text or "")
        sys.exit(reply.get("type") == "failed")
sys.exit("the player closed the connection")
