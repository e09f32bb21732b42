"""Measures how well a voice is understood, and how closely the lips that are drawn follow its sound.

    pip install numpy pocketsphinx torch transformers
    python benches/voices.py target/release/pml-player ada ben mei af_heart

It needs ffmpeg, and downloads openai/whisper-base. Each voice plays the sentences of sentences.txt to a recording and
a trace. With --own, that recording is then played again as the user's own audio, with its text and without.
"""

import argparse
import importlib
import json
import re
import statistics
import subprocess
import tempfile
import wave
from pathlib import Path
from typing import Any

# Loaded by name, so that checking this file's types needs none of them.
numpy, pocketsphinx, transformers = map(importlib.import_module, ["numpy", "pocketsphinx", "transformers"])

SENTENCES = Path(__file__).with_name("sentences.txt").read_text().splitlines()
RATE = 16_000
# PocketSphinx's frames are 10 ms apart and 25 ms long, so its times lie this much before their middles.
ALIGNER_OFFSET_MS = 8
CLOSED = 0.5


def words(text: str) -> list[str]:
    return re.sub(r"[^a-z' ]", " ", text.lower()).split()


def edits(said: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for count, word in enumerate(said, 1):
        above, row = row, [count]
        for index, other in enumerate(heard):
            row.append(min(above[index] + (word != other), above[index + 1] + 1, row[index] + 1))
    return row[-1]


def play(player: str, folder: Path, speeches: list[str], voice: str) -> list[tuple[bytes, list[float]]]:
    """Each speech's 16-bit sound, and the middles of the lip closures drawn in it, in milliseconds."""
    group = '<actions start="true"><character refId="Ada"><speak>{}</speak></character></actions>'
    (folder / "all.xml").write_text("".join(map(group.format, speeches)))
    options = f"--headless --still --strict --fps 100 --record all.wav --trace all.jsonl --voice {voice}".split()
    replies = subprocess.check_output([player, "play", "all.xml", *options], cwd=folder, text=True)
    times = [int(time) for time in re.findall(r'type="(?:started|finished)"[^>]* time="(\d+)"', replies)]
    sound = subprocess.check_output(f"ffmpeg -v error -i all.wav -ac 1 -ar {RATE} -f s16le -".split(), cwd=folder)

    closures: list[float] = []
    closed: list[float] = []
    for frame in map(json.loads, (folder / "all.jsonl").read_text().splitlines()):
        if frame["characters"]["Ada"]["visemes"].get("PP", 0) >= CLOSED:
            closed.append(frame["t"])
        elif closed:
            closures.append(statistics.mean(closed))
            closed = []
    return [
        (sound[start * RATE // 500 : end * RATE // 500], [time - start for time in closures if start <= time < end])
        for start, end in zip(times[::2], times[1::2], strict=True)
    ]


def heard_closures(aligner: Any, sound: bytes, sentence: str) -> list[float]:
    """The middles of p, b and m, by forced alignment."""

    def listen() -> None:
        aligner.start_utt()
        aligner.process_raw(sound, full_utt=True)
        aligner.end_utt()

    aligner.set_align_text(" ".join(words(sentence)))
    listen()
    aligner.set_alignment()
    listen()
    phones = [phone for word in aligner.get_alignment() for phone in word if phone.name in ("P", "B", "M")]
    return [10 * phone.start + 5 * phone.duration + ALIGNER_OFFSET_MS for phone in phones]


def lips(heard: list[list[float]], played: list[tuple[bytes, list[float]]]) -> str:
    pairs = zip(heard, played, strict=True)
    gaps = [min((time - real for time in drawn), key=abs, default=1e3) for reals, (_, drawn) in pairs for real in reals]
    sizes = sorted(map(abs, gaps))
    return (
        f"{len(gaps)} closures heard, {sum(len(drawn) for _, drawn in played)} drawn; the nearest drawn is"
        f" {statistics.median(sizes):.0f} ms away (median), {sizes[len(sizes) * 9 // 10]:.0f} ms (p90),"
        f" and {statistics.median(gaps):+.0f} ms late (median)"
    )


def word_errors(sounds: list[bytes]) -> str:
    processor = transformers.WhisperProcessor.from_pretrained("openai/whisper-base")
    model = transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-base")
    errors = 0
    # Whisper always listens to 30 seconds, which hold five sentences.
    for first in range(0, len(sounds), 5):
        samples = numpy.frombuffer(bytes(RATE).join(sounds[first : first + 5]), numpy.int16) / 32768
        features = processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        heard = processor.batch_decode(model.generate(features, language="en"), skip_special_tokens=True)[0]
        errors += edits(words(" ".join(SENTENCES[first : first + 5])), words(heard))
        print(" ", heard, flush=True)
    return f"{errors} errors in {len(words(' '.join(SENTENCES)))} words"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("voices", nargs="+")
    parser.add_argument("--own", action="store_true")
    options = parser.parse_args()
    aligner = pocketsphinx.Decoder(samprate=RATE, lm=None, bestpath=False, dither=True, seed=1, loglevel="FATAL")
    texts = [f"<text>{sentence}</text>" for sentence in SENTENCES]
    for voice in options.voices:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            played = play(options.player, folder, texts, voice)
            sounds = [sound for sound, _ in played]
            heard = [heard_closures(aligner, *pair) for pair in zip(sounds, SENTENCES, strict=True)]
            print(f"{voice}: {lips(heard, played)}", flush=True)
            print(f"{voice}: {word_errors(sounds)}", flush=True)
            if not options.own:
                continue
            for index, sound in enumerate(sounds):
                with wave.open(str(folder / f"{index}.wav"), "wb") as file:
                    file.setparams((1, 2, RATE, 0, "NONE", ""))
                    file.writeframes(sound)
            for label, given in [("with its text", texts), ("alone", [""] * len(texts))]:
                speeches = [f'{text}<audio src="{index}.wav"/>' for index, text in enumerate(given)]
                print(f"{voice} as audio {label}: {lips(heard, play(options.player, folder, speeches, 'builtin'))}")


if __name__ == "__main__":
    main()
