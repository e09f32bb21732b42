"""Training examples: stretches of speech through many channels, over backgrounds, at any level."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

import background
import channels
from corpus import RATE, UNKNOWN, Labels, Speaker
from features import BANDS, Floats, levels, spectra

ROWS, FRAMES = 48, 256
# By the start of a speaker's name: the group's share of the examples, and how many versions are made of each recording.
GROUPS = {"ls": (0.46, 10), "so": (0.22, 3), "arctic": (0.03, 6), "espeak": (0.025, 3), "builtin": (0.01, 4), "": (0.255, 6)}


@dataclass(frozen=True)
class Version:
    # By frame and band, scaled so that a frame of speech has a power of 1 on average.
    power: Floats
    labels: Labels


def group(name: str) -> str:
    return next(start for start in GROUPS if name.startswith(start))


def version(speaker: Speaker, rng: np.random.Generator) -> Version:
    """Played faster or slower, which also makes the speaker smaller or larger."""
    rate = int(rng.integers(138, 186)) * 100
    power = spectra(channels.at_random(speaker.samples, rng), rate)
    labels = speaker.labels[((np.arange(len(power)) + 0.5) * rate / RATE).astype(int).clip(max=len(speaker.labels) - 1)]
    return Version(power / power[labels[:, 0] > 0].sum(1).mean(), labels)


class Batches:
    def __init__(self, speakers: list[Speaker], font: Path, rng: np.random.Generator) -> None:
        self.rng = rng
        self.versions = [[version(it, rng) for _ in range(GROUPS[group(it.name)][1])] for it in speakers]
        groups = np.array([group(it.name) for it in speakers])
        weights = np.sqrt([len(it.labels) for it in speakers])
        for name, (share, _) in GROUPS.items():
            weights[groups == name] *= share / max(weights[groups == name].sum(), 1)
        self.shares = weights / weights.sum()
        self.music = spectra(background.music(font, 600, rng), RATE)
        self.noise = np.concatenate([spectra(background.noise(rng), RATE) for _ in range(400)])

    def speech(self) -> Version:
        rng = self.rng
        versions = self.versions[rng.choice(len(self.versions), p=self.shares)]
        whole = versions[rng.integers(len(versions))]
        pace = np.exp(rng.uniform(-0.15, 0.22))
        places = rng.random() * (len(whole.power) - FRAMES * pace + 80) - 40 + np.arange(FRAMES) * pace
        # Some begin or end in digital silence, as a synthetic voice does.
        if rng.random() < 0.1:
            places[: rng.integers(FRAMES // 2)] = -1
        if rng.random() < 0.1:
            places[FRAMES - rng.integers(FRAMES // 3) :] = -1
        is_inside = (places >= 0) & (places < len(whole.power))
        frames = places.astype(int).clip(0, len(whole.power) - 1)
        labels = np.where(is_inside[:, None], whole.labels[frames], np.array([0, UNKNOWN], np.int8))
        return Version(whole.power[frames] * is_inside[:, None], labels)

    def backdrop(self, source: Floats) -> Floats:
        start = self.rng.integers(len(source) - FRAMES)
        power = source[start : start + FRAMES]
        return np.asarray(power / (power.sum(1).mean() + 1e-12))

    def colour(self) -> Floats:
        """The response of some microphone, in power."""
        knots = self.rng.integers(3, 10)
        decibels = np.interp(np.arange(BANDS), np.linspace(0, BANDS - 1, knots), self.rng.normal(0, 4, knots))
        return np.asarray(10 ** (decibels / 10), np.float32)

    def example(self) -> Version:
        rng, speech = self.rng, self.speech()
        power, labels, kind = speech.power * self.colour(), speech.labels, rng.random()
        if kind < 0.09:
            power, labels = self.backdrop(self.music if kind < 0.06 else self.noise) * self.colour(), np.full_like(labels, [0, UNKNOWN])
        elif kind < 0.17:
            power = power + self.backdrop(self.music) * 10 ** rng.uniform(-2.8, -0.7)
        elif kind < 0.21:
            power = power + sum(self.speech().power for _ in range(5)) / 5 * 10 ** rng.uniform(-2.8, -1)
        if rng.random() < 0.45:
            power = power + self.backdrop(self.noise) * 10 ** rng.uniform(-4, -0.4)
        return Version(power * 10 ** np.clip(rng.normal(-2.5, 0.9), -5.2, -0.9), labels)

    def next(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Levels, with some bands and moments blanked out, and labels by row and frame."""
        examples = [self.example() for _ in range(ROWS)]
        heard = levels(torch.from_numpy(np.stack([it.power for it in examples]).astype(np.float32)))
        for row in heard[: ROWS * 3 // 4]:
            for _ in range(2):
                band, frame = self.rng.integers(BANDS), self.rng.integers(FRAMES)
                row[:, :, band : band + self.rng.integers(8)] = 0
                row[:, frame : frame + self.rng.integers(5)] = 0
        return heard, torch.from_numpy(np.stack([it.labels for it in examples])).long()
