"""Measures live pictures and sound. All goes to ports on 127.0.0.1 that it opens itself. It needs Linux and ffmpeg.

python3 benches/live.py PLAYER sync [WAY...]    a flash against a beep, by way of: packets page - udp srt rtmp
python3 benches/live.py PLAYER bust [SECONDS]   a talking bust at 768x768 and 25 frames a second
python3 benches/live.py PLAYER turns [COUNT]    from the first PCM to moving lips, and from a stop to silence
"""

import base64
import json
import re
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import threading
import time
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from chromium import chromium, server, until

HEADER = struct.Struct("<BBBxIdII")
PICTURE, SOUND = 1, 2
RATE = 24_000
CHUNK_S = 0.04
FLASHES = 10
# Of full scale: a beep is above the first, and silence below the second.
LOUD, QUIET = 0.2, 0.001
BUST = '<definitions><character id="Ada"/><camera id="bust" shot="bust" lookAt="Ada"/></definitions>'
WATCH_BUST = f'picture="rgb" width="768" height="768" fps="25" overlay="none" sound="pcm16" rate="{RATE}" channels="1"'
SCREEN = """<definitions><object id="Screen" src="builtin:screen" position="0 1.6 0"/>
<camera id="front" position="0 1.6 3" lookAt="0 1.6 0" fov="20.4"/><video id="clip" src="clip.mkv" refId="Screen"/></definitions>"""
FLASH = '<actions id="flash" start="true"><object refId="Screen"><startVideo refId="clip" begin="2s"/></object></actions>'
# Notes when the canvas turns white, by the next animation frame, at which it is on the screen, and when what goes to
# the loudspeaker turns loud, by a processor of its own on the sound's thread.
PROBE = """{
  const noted = (window.noted = { flashes: [], beeps: [] });
  const connect = GainNode.prototype.connect;
  GainNode.prototype.connect = function (target) {
    const context = this.context;
    const code = `let last = -1; registerProcessor("probe", class extends AudioWorkletProcessor { process([[samples]]) {
      const at = samples?.findIndex((it) => Math.abs(it) > 0.2) ?? -1;
      if (at >= 0 && currentTime - last > 0.3) this.port.postMessage(currentTime + at / sampleRate);
      if (at >= 0) last = currentTime;
      return true; } })`;
    context.audioWorklet.addModule(URL.createObjectURL(new Blob([code], { type: "text/javascript" }))).then(() => {
      const probe = connect.call(this, new AudioWorkletNode(context, "probe"));
      probe.connect(context.destination);
      probe.port.onmessage = ({ data }) => {
        const { contextTime, performanceTime } = context.getOutputTimestamp();
        noted.beeps.push(performanceTime + 1000 * (data - contextTime));
      };
    });
    return connect.call(this, target);
  };
  let wasWhite = false;
  (function look() {
    requestAnimationFrame(look);
    const now = performance.now(), canvas = document.querySelector("canvas");
    const isWhite = canvas?.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[1] > 128;
    if (isWhite && !wasWhite) noted.flashes.push(now);
    wasWhite = isWhite;
  })();
}"""


@dataclass
class Packet:
    arrived_s: float
    time_ms: float
    # Of a picture, the level of its middle. Of sound, its peak. Both run from 0 to 1.
    level: float
    samples: int = 0
    first_loud: int = 0


class Client:
    """Reads all that comes, on a thread of its own."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.pictures: list[Packet] = []
        self.sound: list[Packet] = []
        self.replies: list[str] = []
        threading.Thread(target=self.read, daemon=True).start()

    def send(self, pml: str) -> None:
        self.socket.sendall(pml.encode())

    def watch(self, attributes: str) -> None:
        self.send(f'<message><command type="watch" {attributes}/></message>')
        until(lambda: len(self.pictures) > 75, lambda: f"no pictures: {self.replies}")

    def awaits(self, words: str) -> None:
        until(lambda: any(words in reply for reply in self.replies), lambda: f"no {words}: {self.replies}")

    def read(self) -> None:
        stream = self.socket.makefile("rb")
        while first := stream.read(1):
            if first != b"\0":
                self.replies.append((first + stream.readline()).decode())
                continue
            _, kind, _, length, time_ms, width, height = HEADER.unpack(first + stream.read(HEADER.size - 1))
            payload = stream.read(length)
            if len(payload) < length:
                return
            if kind == PICTURE:
                middle = payload[3 * (height // 2 * width + width // 2)]
                self.pictures.append(Packet(time.monotonic(), time_ms, middle / 255))
            elif kind == SOUND:
                levels = [abs(sample) / 32768 for sample in array("h", payload)]
                first_loud = next((index for index, level in enumerate(levels) if level > LOUD), 0)
                self.sound.append(Packet(time.monotonic(), time_ms, max(levels, default=0), len(levels), first_loud))

    def speak(self, name: str, pcm: bytes, is_whole: bool = True) -> None:
        """Sends it at the pace of the sound, as a cloud voice at its slowest does."""
        speech = f'<speak id="s" open="true"><audio format="pcm16" rate="{RATE}"/></speak>'
        self.send(f'<actions id="{name}" start="true"><character refId="Ada">{speech}</character></actions>')
        began, step = time.monotonic(), 2 * int(RATE * CHUNK_S)
        for index, at in enumerate(range(0, len(pcm), step)):
            time.sleep(max(0, began + index * CHUNK_S - time.monotonic()))
            last = str(is_whole and at + step >= len(pcm)).lower()
            content = base64.b64encode(pcm[at : at + step]).decode()
            self.send(f'<message><chunk refId="{name}" action="s" last="{last}">{content}</chunk></message>')


@contextmanager
def serve(*options: str) -> Iterator[tuple[Client, int, int]]:
    """A player's first client, its port and its process id."""
    with server([sys.argv[1], "serve", "--headless", "--listen", "127.0.0.1:0", *options]) as (port, pid):
        yield Client(port), port, pid


def ffmpeg(*arguments: str) -> bytes:
    return subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *arguments], stdout=subprocess.PIPE, check=True).stdout


def onsets(levels: list[tuple[float, float]], threshold: float) -> list[float]:
    """The times at which the level rises above `threshold`, after 300 ms below it."""
    above = [-1e9] + [time_ms for time_ms, level in levels if level > threshold]
    return [time_ms for last_ms, time_ms in pairwise(above) if time_ms - last_ms > 300]


def summary(values: list[float]) -> str:
    return f"median {statistics.median(values):.0f} ms, from {min(values):.0f} to {max(values):.0f}, of {len(values)}"


def flash(client: Client) -> None:
    client.send(SCREEN + FLASH)
    client.awaits('type="finished" refId="flash"')
    time.sleep(1.5)


def by_packets(options: list[str]) -> tuple[list[float], list[float]]:
    with serve(*options) as (client, _, _):
        client.watch(f'picture="rgb" fps="30" sound="pcm16" rate="{RATE}" channels="1"')
        flash(client)
    beeps = [(it.time_ms + 1000 * it.first_loud / RATE, it.level) for it in client.sound]
    return onsets([(it.time_ms, it.level) for it in client.pictures], 0.5), onsets(beeps, LOUD)


def by_page(options: list[str]) -> tuple[list[float], list[float]]:
    with serve(*options) as (client, port, _), chromium("--autoplay-policy=no-user-gesture-required") as browser:
        browser.devtools("Page.setBypassCSP", enabled=True)
        browser.devtools("Page.addScriptToEvaluateOnNewDocument", source=PROBE)
        client.send(SCREEN)
        browser.open(f"http://127.0.0.1:{port}/")
        time.sleep(6)
        flash(client)
        flashes, beeps = browser.evaluate("[noted.flashes, noted.beeps]")
        return flashes, beeps


def by_stream(options: list[str], scheme: str, received: Path) -> tuple[list[float], list[float]]:
    with socket.socket(type=socket.SOCK_STREAM if scheme == "rtmp" else socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        target = f"{scheme}://127.0.0.1:{probe.getsockname()[1]}" + "/live/key" * (scheme == "rtmp")
    sources = {"-": ["-i", "-"], "udp": ["-i", f"{target}?localaddr=127.0.0.1&timeout=8000000"]}
    sources |= {"srt": ["-i", f"{target}?mode=listener"], "rtmp": ["-listen", "1", "-i", target]}
    receive = ["ffmpeg", "-v", "fatal", "-y", *sources[scheme], "-c", "copy", "-f", "nut", str(received)]
    command = [sys.argv[1], "serve", "--headless", "--listen", "127.0.0.1:0", *options, "--stream"]
    with subprocess.Popen(receive, stdin=subprocess.PIPE) as receiver:
        time.sleep(1)
        command.append("-" if scheme == "-" else target)
        with subprocess.Popen(command, stdout=receiver.stdin, stderr=subprocess.PIPE, text=True) as player:
            try:
                assert player.stderr
                port = next(int(found[1]) for line in player.stderr if (found := re.search(r"listening on .*:(\d+)", line)))
                flash(Client(port))
            finally:
                player.terminate()
    # Each is padded from the file's time 0, so that its place says its time.
    grey = ffmpeg("-i", str(received), "-vf", "fps=1000:start_time=0,crop=2:2,scale=1:1", "-pix_fmt", "gray", "-f", "rawvideo", "-")
    pcm = ffmpeg("-i", str(received), "-af", "aresample=async=1:first_pts=0:min_comp=0.0001", "-ar", "48000", "-ac", "1", "-f", "s16le", "-")
    beeps = [(index / 48, abs(sample) / 32768) for index, sample in enumerate(array("h", pcm))]
    return onsets([(index, level / 255) for index, level in enumerate(grey)], 0.5), onsets(beeps, LOUD)


def sync(folder: Path, ways: list[str]) -> None:
    # The period is no multiple of a frame, so the flashes fall at all places between two.
    is_on, length = "gte(t,0.4999)*lt(mod(t-0.4999,1.01),0.195)", 0.2 + 1.01 * FLASHES
    pictures = f"color=black:64x36:100:{length},drawbox=c=white:t=fill:enable='{is_on}'"
    sound = f"aevalsrc='0.8*sin(6283*t)*{is_on}':d={length}:s=48000"
    ffmpeg("-f", "lavfi", "-i", pictures, "-f", "lavfi", "-i", sound, "-c:a", "pcm_s16le", str(folder / "clip.mkv"))
    options = ["--root", str(folder), "--size", "640x360", "--background", "black"]
    for way in ways or ["packets", "page", "-", "udp", "srt", "rtmp"]:
        if way in ("packets", "page"):
            flashes, beeps = by_page(options) if way == "page" else by_packets(options)
        else:
            flashes, beeps = by_stream(options, way, folder / "received.nut")
        assert len(flashes) == len(beeps) == FLASHES, (way, flashes, beeps)
        print(f"{way}: the flash follows the beep by {summary([a - b for a, b in zip(flashes, beeps, strict=True)])}")


def voice(folder: Path) -> bytes:
    """Some seconds of speech, from its first sound on."""
    text = "Are you looking for the old maps? They are on the second floor, behind the globes and the ship models."
    subprocess.run([sys.argv[1], "say", text, "--headless", "--record", str(folder / "voice.wav")], check=True)
    trim = "silenceremove=start_periods=1:start_threshold=-45dB:detection=peak"
    return ffmpeg("-i", str(folder / "voice.wav"), "-af", trim, "-ar", str(RATE), "-ac", "1", "-f", "s16le", "-")


def bust(folder: Path, seconds: float) -> None:
    pcm = voice(folder)
    with serve() as (client, _, pid):
        client.send(BUST)
        client.watch(WATCH_BUST)
        began = time.monotonic()
        resident_mb: list[float] = []
        while time.monotonic() < began + seconds:
            client.speak(f"turn{len(resident_mb)}", pcm)
            resident_mb.append(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6)
        spent_s = time.monotonic() - began
        pictures, sound = ([it for it in packets if it.arrived_s > began] for packets in (client.pictures, client.sound))
    gaps = sum(abs(a.time_ms + 1000 * a.samples / RATE - b.time_ms) > 0.01 for a, b in pairwise(sound))
    # The stage's time 0 on this clock, a few milliseconds late.
    zero_s = min(it.arrived_s - it.time_ms / 1000 - it.samples / RATE for it in sound)
    print(f"{len(pictures) / spent_s:.1f} pictures a second for {spent_s:.0f} s, and {gaps} gaps in the sound")
    for name, packets in (("pictures", pictures), ("sound", sound)):
        print(f"{name} after their time: {summary([1000 * (it.arrived_s - zero_s) - it.time_ms for it in packets])}")
    print("resident MB, at each fifth of the run:", *(f"{resident_mb[(len(resident_mb) - 1) * it // 5]:.0f}" for it in range(1, 6)))


def turns(folder: Path, count: int) -> None:
    pcm, trace = voice(folder), folder / "trace.jsonl"
    moments = []
    with serve("--trace", str(trace)) as (client, _, _):
        client.send(BUST)
        client.watch(WATCH_BUST)
        for turn in range(count):
            time.sleep(0.7 + 0.007 * turn)
            began = time.monotonic()
            client.speak(f"turn{turn}", pcm[: 2 * RATE * 3 // 4], is_whole=False)
            moments.append((began, time.monotonic()))
            client.send('<message><command type="stop"/></message>')
        time.sleep(0.7)
    frames = [json.loads(line) for line in trace.read_text().splitlines()]
    shapes = ((it["t"], it["characters"].get("Ada", {}).get("visemes", {})) for it in frames)
    moving = {round(time_ms) for time_ms, visemes in shapes if any(name != "sil" and it > 0.1 for name, it in visemes.items())}
    lips, silence = [], []
    for began, stopped in moments:
        lips.append(next(it.arrived_s for it in client.pictures if it.arrived_s > began and round(it.time_ms) in moving) - began)
        silence.append(max(it.arrived_s for it in client.sound if it.level > QUIET and it.arrived_s < stopped + 0.6) - stopped)
    print("from the first PCM until a picture with moving lips has come:", summary([1000 * it for it in lips]))
    print("from a stop until the last sound has come:", summary([1000 * it for it in silence]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        match sys.argv[2:]:
            case ["sync", *ways]:
                sync(Path(folder), ways)
            case ["bust", *seconds]:
                bust(Path(folder), float(seconds[0]) if seconds else 600)
            case ["turns", *count]:
                turns(Path(folder), int(count[0]) if count else 20)
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
