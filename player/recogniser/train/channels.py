"""What happens to a voice on its way to the player: rooms, telephones and codecs."""

import subprocess

import numpy as np
import scipy.signal

from corpus import RATE
from features import Floats

# An encoder with its options, its container, and the samples by which the sound comes back late.
CODECS = [
    ("libopus -b:a 8k -compression_level 2", "ogg", 0),
    ("libopus -b:a 12k -compression_level 2", "ogg", 0),
    ("libmp3lame -b:a 24k -compression_level 9", "mp3", 1105),
    ("aac -b:a 24k -aac_coder fast", "adts", 1024),
    ("libgsm -ar 8000", "gsm", 0),
]


def room(samples: Floats, rng: np.random.Generator) -> Floats:
    decay_s, direct_db = rng.uniform(0.15, 0.8), rng.uniform(0, 15)
    time = np.arange(int(decay_s * RATE)) / RATE
    tail = scipy.signal.lfilter([1], [1, -rng.uniform(0, 0.7)], rng.standard_normal(len(time)))
    tail *= 1000 ** (-time / decay_s) * (time > rng.uniform(0.002, 0.015))
    response = (tail / np.linalg.norm(tail) * 10 ** (-direct_db / 20)).astype(np.float32)
    response[0] = 1
    return np.asarray(scipy.signal.oaconvolve(samples, response)[: len(samples)], np.float32)


def telephone(samples: Floats, rng: np.random.Generator) -> Floats:
    """A narrow band, in eight bits of mu-law."""
    band = scipy.signal.butter(4, [rng.uniform(80, 320), rng.uniform(3300, 3900)], "bandpass", fs=8000, output="sos")
    narrow = scipy.signal.sosfilt(band, scipy.signal.resample_poly(samples, 1, 2))
    steps = np.round(np.log1p(255 * np.abs(narrow)) / np.log(256) * 127)
    wide = scipy.signal.resample_poly(np.sign(narrow) * (256 ** (steps / 127) - 1) / 255, 2, 1, window=("kaiser", 10))
    return np.asarray(wide[: len(samples)], np.float32)


def codec(samples: Floats, rng: np.random.Generator) -> Floats:
    encoder, container, delay = CODECS[rng.integers(len(CODECS))]
    raw = f"-f f32le -ar {RATE} -ac 1"
    coded = subprocess.check_output(f"ffmpeg -v error {raw} -i - -c:a {encoder} -f {container} -".split(), input=samples.tobytes())
    demuxer = "aac" if container == "adts" else container
    decoded = np.frombuffer(subprocess.check_output(f"ffmpeg -v error -f {demuxer} -i - {raw} -".split(), input=coded), np.float32)
    return np.pad(decoded[delay:], (0, RATE))[: len(samples)]


def at_random(samples: Floats, rng: np.random.Generator) -> Floats:
    samples = samples / np.abs(samples).max() * np.float32(0.7)
    if rng.random() < 0.3:
        samples = room(samples, rng)
    if rng.random() < 0.05:
        samples = np.tanh(samples * np.float32(rng.uniform(2, 8)))
    way = rng.random()
    return telephone(samples, rng) if way < 0.13 else codec(samples, rng) if way < 0.21 else samples
