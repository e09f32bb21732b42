#!/usr/bin/env python3
"""How well the drawn lips agree with speech when they are given its sound alone.

    lips.py PLAYER SPEAKERS [--ways file stream live headaudio] [--conditions clean telephone noise]

SPEAKERS has a sound file for each speaker, and a TSV of its phones with the columns `begin_ms`, `end_ms` and `phone`.
`stream` sends all chunks at once, and `live` sends 40 ms of sound every 40 ms. It needs ffmpeg, and `headaudio` needs
`npm install` in this folder.
"""

import argparse
import base64
import csv
import itertools
import json
import statistics
import subprocess
import tempfile
import wave
from dataclasses import dataclass
from pathlib import Path

RATE = 16_000
FRAME_MS = 10
CHUNK_MS = 40
# A drawn closure is right if it comes this near a real one.
SLACK_MS = 50
# Each kind of vowel with its phones and its visemes.
VOWELS = {
    "rounded": (("UW", "UH", "OW", "AO", "OY"), ("O", "U")),
    "open": (("AA", "AE", "AY", "AW"), ("aa",)),
    "spread": (("IY", "IH", "EY", "EH"), ("E", "I")),
}

# The weights of the visemes, for each frame from the start of the sound.
Frames = list[dict[str, float]]
Span = tuple[int, int]


@dataclass(frozen=True)
class Phone:
    begin_ms: int
    end_ms: int
    name: str


def ffmpeg(*arguments: str, pcm: bytes = b"") -> bytes:
    return subprocess.check_output(["ffmpeg", "-v", "error", *arguments, "-"], input=pcm)


def power(pcm: bytes) -> float:
    return statistics.fmean(sample * sample for sample in memoryview(pcm).cast("h"))


def degraded(sound: Path, condition: str) -> bytes:
    """16-bit samples: as they are, through 300 to 3,400 Hz in mu-law, or with pink noise 10 dB below them."""
    raw = ["-f", "s16le", "-ac", "1", "-ar", str(RATE)]
    if condition == "telephone":
        mulaw = ["-f", "mulaw", "-ac", "1", "-ar", "8000"]
        return ffmpeg(*mulaw, "-i", "-", *raw, pcm=ffmpeg("-i", str(sound), "-af", "highpass=300,lowpass=3400", *mulaw))
    pcm = ffmpeg("-i", str(sound), *raw)
    if condition == "noise":
        noise = ffmpeg("-f", "lavfi", "-i", f"anoisesrc=color=pink:seed=1:sample_rate={RATE}:duration={len(pcm) / 2 / RATE}", *raw)
        gain = (power(pcm) / power(noise) / 10) ** 0.5
        mixed = (round(a + gain * b) for a, b in zip(memoryview(pcm).cast("h"), memoryview(noise).cast("h"), strict=False))
        return b"".join(max(-32768, min(32767, it)).to_bytes(2, "little", signed=True) for it in mixed)
    return pcm


def documents(pcm: bytes, way: str, folder: Path) -> str:
    speech = '<actions id="a" start="true"><character refId="Ada">{}</character></actions>'
    if way == "file":
        with wave.open(str(folder / "speech.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(pcm)
        return speech.format('<speak><audio src="speech.wav"/></speak>')
    size = 2 * RATE * CHUNK_MS // 1000
    chunks = [base64.b64encode(pcm[at : at + size]).decode() for at in range(0, len(pcm), size)]
    pause = f'<actions start="true"><character refId="Ada"><pause dur="{CHUNK_MS}"/></character></actions>' if way == "live" else ""
    sent = "".join(f'<message><chunk refId="a" action="s">{chunk}</chunk></message>{pause}' for chunk in chunks)
    opening = speech.format(f'<speak id="s" open="true"><audio format="pcm16" rate="{RATE}"/></speak>')
    return f'{opening}{sent}<message><chunk refId="a" action="s" last="true"/></message>'


def player_frames(player: Path, pcm: bytes, way: str) -> Frames:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "speech.xml").write_text(documents(pcm, way, folder))
        options = f"play speech.xml --headless --still --fps {1000 // FRAME_MS} --trace trace.jsonl"
        subprocess.run([str(player.resolve()), *options.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        # Streamed sound starts 100 ms after its first chunk.
        start_ms = 0 if way == "file" else 100
        with (folder / "trace.jsonl").open() as trace:
            return [frame["characters"]["Ada"]["visemes"] for frame in map(json.loads, trace) if frame["t"] >= start_ms]


def headaudio_frames(pcm: bytes) -> Frames:
    return list(map(json.loads, subprocess.check_output(["node", str(Path(__file__).with_name("headaudio.js"))], input=pcm).splitlines()))


def runs(flags: list[bool]) -> list[Span]:
    groups = (list(group) for is_set, group in itertools.groupby(range(len(flags)), flags.__getitem__) if is_set)
    return [(group[0] * FRAME_MS - FRAME_MS // 2, group[-1] * FRAME_MS + FRAME_MS // 2) for group in groups]


def is_near(span: Span, others: list[Span]) -> bool:
    return any(span[0] - SLACK_MS <= end and begin <= span[1] + SLACK_MS for begin, end in others)


def scores(speakers: list[tuple[list[Phone], Frames]]) -> dict[str, float]:
    """Recall and precision of closures, and for each kind of vowel how often it is the kind most drawn in its middle."""
    hits: dict[str, list[bool]] = {name: [] for name in ("recall", "precision", *VOWELS)}
    lengths = []
    for phones, frames in speakers:
        closures = (list(group) for is_closed, group in itertools.groupby(phones, lambda it: it.name in ("P", "B", "M")) if is_closed)
        real = [(group[0].begin_ms, group[-1].end_ms) for group in closures]
        drawn = runs([frame.get("PP", 0) >= 0.5 for frame in frames])
        hits["recall"] += [is_near(span, drawn) for span in real]
        hits["precision"] += [is_near(span, real) for span in drawn]
        lengths += [end - begin for begin, end in drawn]
        for phone, (kind, (names, _)) in itertools.product(phones, VOWELS.items()):
            if phone.name in names:
                frame = frames[min((phone.begin_ms + phone.end_ms) // (2 * FRAME_MS), len(frames) - 1)]
                weights = {other: sum(frame.get(viseme, 0) for viseme in visemes) for other, (_, visemes) in VOWELS.items()}
                hits[kind].append(weights.pop(kind) > max(weights.values()))
    return {name: 100 * statistics.fmean(flags or [0]) for name, flags in hits.items()} | {"ms": statistics.median(lengths or [0])}


def phones_of(sound: Path) -> list[Phone]:
    rows = csv.DictReader(sound.with_suffix(".tsv").read_text("utf-8").splitlines(), delimiter="\t")
    return [Phone(int(row["begin_ms"]), int(row["end_ms"]), row["phone"]) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player", type=Path)
    parser.add_argument("speakers", type=Path)
    for name, choices in (("ways", ["file", "stream", "live", "headaudio"]), ("conditions", ["clean", "telephone", "noise"])):
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    options = parser.parse_args()
    sounds = [path for path in sorted(options.speakers.iterdir()) if path.suffix in (".opus", ".ogg", ".flac", ".wav")]
    for condition in options.conditions:
        speakers = [(phones_of(sound), degraded(sound, condition)) for sound in sounds]
        for way in options.ways:
            if way == "headaudio":
                # Its users delay the sound to match the lips, so it gets the delay that suits it best.
                late = [(phones, headaudio_frames(pcm)) for phones, pcm in speakers]
                delayed = (scores([(phones, frames[delay:]) for phones, frames in late]) for delay in range(16))
                found = max(delayed, key=lambda it: sum(it.values()) - it["ms"])
            else:
                found = scores([(phones, player_frames(options.player, pcm, way)) for phones, pcm in speakers])
            print(f"{condition:10}{way:10}", ", ".join(f"{name} {value:.0f}" for name, value in found.items()), flush=True)


if __name__ == "__main__":
    main()
