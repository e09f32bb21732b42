"""Sound that is no speech: random music and effects from a General MIDI sound font, and noises."""

import subprocess
import tempfile
from pathlib import Path

import mido
import numpy as np
import scipy.signal
import soundfile

from corpus import RATE
from features import Floats

PIECE_S = 6
DRUMS = 9
# General MIDI's choirs and voices are left out.
PROGRAMS = [program for program in range(128) if program not in (52, 53, 54, 85, 91)]
SCALE = (0, 2, 4, 5, 7, 9, 11)


def piece(rng: np.random.Generator) -> list[tuple[float, mido.Message]]:
    """A few instruments in one key, with each message's time in seconds."""
    beat, key = rng.uniform(0.1, 0.3), int(rng.integers(12))
    events = []
    for channel in [*range(rng.choice([1, 1, 2, 3, 5])), *[DRUMS] * int(rng.choice([0, 0, 1, 2]))]:
        events.append((0.0, mido.Message("program_change", channel=channel, program=0 if channel == DRUMS else int(rng.choice(PROGRAMS)))))
        time, degree, chord, slowness = 0.0, int(rng.integers(17, 42)), rng.choice([1, 1, 3]), rng.choice([1, 1, 2, 4])
        while (end := time + beat * slowness * rng.choice([1, 1, 2, 3])) < PIECE_S:
            degree = int(np.clip(degree + rng.integers(-3, 4), 14, 50))
            notes = [key + 12 * (step // 7) + SCALE[step % 7] for step in range(degree, degree + 2 * chord, 2)]
            for note in [int(rng.integers(35, 70))] if channel == DRUMS else notes * (rng.random() < 0.85):
                events.append((time, mido.Message("note_on", channel=channel, note=note, velocity=int(rng.integers(50, 120)))))
                events.append((end - 0.01, mido.Message("note_off", channel=channel, note=note)))
            time = end
    return sorted(events, key=lambda event: event[0])


def music(font: Path, pieces: int, rng: np.random.Generator) -> Floats:
    track, last = mido.MidiTrack(), 0
    for index in range(pieces):
        for time, message in piece(rng):
            # A file's default pace is 960 ticks a second.
            tick = round((index * PIECE_S + time) * 960)
            track.append(message.copy(time=tick - last))
            last = tick
    with tempfile.TemporaryDirectory() as folder:
        mido.MidiFile(tracks=[track]).save(f"{folder}/music.mid")
        subprocess.run(["fluidsynth", "-qni", "-r", str(RATE), "-F", f"{folder}/music.wav", str(font), f"{folder}/music.mid"], check=True)
        return np.asarray(soundfile.read(f"{folder}/music.wav", dtype="float32")[0].mean(1))


def noise(rng: np.random.Generator) -> Floats:
    """Hiss, rumble, hum, beeps or clicks; steady, swelling or in bursts."""
    time = np.arange(PIECE_S * RATE) / RATE
    sound, kind = rng.standard_normal(len(time)), rng.random()
    if kind < 0.1:
        sound = 0.02 * sound + scipy.signal.sawtooth(2 * np.pi * rng.choice([50, 60, 100, 120]) * time)
    elif kind < 0.2:
        sound = np.sum([np.sin(2 * np.pi * 150 * 20 ** rng.random() * time) for _ in range(rng.integers(1, 3))], 0)
    elif kind < 0.35:
        clicks = sound * (rng.random(len(time)) < rng.uniform(1, 10) / RATE)
        ring = rng.standard_normal(2000) * np.exp(-np.arange(2000) / 10 ** rng.uniform(0.5, 2.7))
        sound = 1e-4 * sound + scipy.signal.oaconvolve(clicks, ring, "same")
    hz = np.fft.rfftfreq(len(time), 1 / RATE) + 30
    bumps = np.interp(np.log(hz), np.linspace(3.4, 9, 10), rng.normal(0, rng.uniform(0, 1), 10))
    sound = np.fft.irfft(np.fft.rfft(sound) * hz ** rng.uniform(-1.1, 0.2) * np.exp(bumps))
    knots, course = np.arange(0, PIECE_S + 1, rng.uniform(0.05, 1)), rng.random()
    if course < 0.25:
        sound *= np.exp(np.interp(time, knots, rng.normal(0, 0.8, len(knots))))
    elif course < 0.4:
        sound *= np.interp(time, knots, rng.normal(0, 1, len(knots))) > 0
    return np.asarray(0.1 * sound / (sound.std() + 1e-9), np.float32)
