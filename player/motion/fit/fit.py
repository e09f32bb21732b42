#!/usr/bin/env python3
"""Fits the body layer to motion capture, and writes src/performer/life/fitted.rs.

    fit.py PLAYER CLIPS

CLIPS is a folder of Microsoft Rocketbox's animations as GLB files, under their own names. Each take is also used
mirrored, so the result favours neither side.
"""

import argparse
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from capture import ARM, CHANNELS, FPS, TRUNK, Array, Take, measure, trace

OUTPUT = Path(__file__).resolve().parents[1] / "src/performer/life/fitted.rs"
WAITING = ["idle_neutral_*", "idle_look_around_*", "idle_breathe_*", "gestic_listen_neutral_*", "gestic_listen_sad_*", "*_accept_05", "*_deny_05"]
TALKING = ["*_talk*", "gestic_presentation_*"]
GESTURING = ["gestic_listen_*", "gestic_laugh_lo*", "gestic_shrug_*", "gestic_thoughtful_*", "wave_*", "cheer_*", "claphands_*", "idle_touch_*", "idle_scratch_*"]
# Where a wrist hangs, from its shoulder, and the length of an arm, in body centimetres.
HANGING, ARM_LENGTH = np.array([6, -50, 6]), 52
# Hips that are this far from between the ankles count as resting on one leg, in body centimetres.
ON_ONE_LEG = 3.5
# What is left after smoothing over so many frames is a change of posture, and the rest is quick motion.
POSTURE_FRAMES = 20
MODES = 10


def is_among(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, "?_" + pattern) for pattern in patterns) and "_sit" not in name


def smoothed(rows: Array, frames: int) -> Array:
    kernel = np.exp(-0.5 * (np.arange(-3 * frames, 3 * frames + 1) / frames) ** 2)
    return np.asarray(np.apply_along_axis(lambda column: np.convolve(np.pad(column, 3 * frames, "edge"), kernel / kernel.sum(), "valid"), 0, rows))


def centred(rows: Array) -> Array:
    return np.asarray(rows - rows.mean(axis=0))


def regression(causes: list[Array], effects: list[Array]) -> Array:
    return np.asarray(np.linalg.lstsq(np.vstack(causes), np.vstack(effects), rcond=None)[0])


def reach(take: Take) -> Array:
    """Each wrist from where it would hang, in arms. A hanging arm counts as zero, however the chest leans."""
    away = (take.wrists - HANGING) / ARM_LENGTH
    raised = np.clip((np.linalg.norm(away, axis=2, keepdims=True) - 0.15) / 0.3, 0, 1)
    return np.asarray(away * raised**2 * (3 - 2 * raised)).reshape(-1, 6)


def causes(take: Take) -> Array:
    return np.column_stack([reach(take), take.gaze])


def head_in_world(take: Take) -> Array:
    """Its bend and its lean."""
    return np.column_stack([sum(take.channels[:, TRUNK.index(f"{part}.{way}")] for part in ("pelvis", "torso", "head")) for way in ("bend", "lean")])


def weight(take: Take) -> Array:
    return smoothed(take.channels[:, :1], POSTURE_FRAMES) / ON_ONE_LEG


def free_arm(takes: list[Take]) -> Array:
    """How the right arm goes with the left wrist and the gaze, where it hangs and stays hanging."""
    hangs = [smoothed(np.linalg.norm(reach(take)[:, 3:], axis=1), FPS // 2) < 0.03 for take in takes]
    kept = [(take, rows) for take, rows in zip(takes, hangs) if rows.sum() > FPS]
    return regression([centred(causes(take)[rows][:, [0, 1, 2, 6]]) for take, rows in kept], [centred(take.channels[rows, -len(ARM) :]) for take, rows in kept])


def spreads(residuals: list[Array]) -> tuple[Array, Array]:
    slow = [smoothed(rows, POSTURE_FRAMES) for rows in residuals]
    return np.vstack(slow).std(axis=0), (np.vstack(residuals) - np.vstack(slow)).std(axis=0)


def fit(takes: list[Take]) -> str:
    takes = takes + [take.mirrored() for take in takes]
    waiting, talking = ([take for take in takes if is_among(take.name, patterns)] for patterns in (WAITING, TALKING))
    trunk = len(TRUNK)

    follows = regression([centred(causes(take)) for take in takes], [centred(take.channels) for take in takes])
    # Takes in which people look down at their hands would have every talker hang its head, so the head stays level.
    bends = [TRUNK.index(f"{part}.bend") for part in ("pelvis", "torso", "head")]
    follows[:, bends[2]] = -follows[:, bends[:2]].sum(axis=1)
    # An arm's own channels are its gesture's, so only the free arm follows.
    hanging = free_arm(takes)
    follows[:, trunk:] = 0
    follows[:3, -len(ARM) :], follows[3:6, trunk : -len(ARM)] = hanging[:3], hanging[:3]
    follows[6, trunk:] = np.concatenate([-hanging[3], hanging[3]])

    # Only trunk and collarbones go with a head that nods or tilts. What the arms do then is chance.
    carries = regression([centred(np.column_stack([causes(take), head_in_world(take)])) for take in takes], [centred(take.channels) for take in takes])[-2:]
    carries[:, [index >= trunk and not name.endswith((".lift", ".roll")) for index, name in enumerate(CHANNELS)]] = 0

    def unexplained(take: Take) -> Array:
        return np.asarray(take.channels - causes(take) @ follows)

    mean = np.vstack([unexplained(take) for take in waiting]).mean(axis=0)
    leans = regression([weight(take) for take in waiting], [unexplained(take) - mean for take in waiting])
    quiet, lively = ([centred(unexplained(take) - weight(take) @ leans) for take in some] for some in (waiting, talking))
    at_rest, in_speech = np.array(spreads(quiet)), np.array(spreads(lively))
    # A talker's arms seldom hang, so they take the trunk's ratio to one who waits.
    in_speech[:, trunk:] = at_rest[:, trunk:] * np.median(in_speech[:, :trunk] / at_rest[:, :trunk], axis=1, keepdims=True)

    relaxed = np.concatenate([mean[:trunk], np.zeros(2 * len(ARM))])
    relaxed[bends[2]] = -relaxed[bends[:2]].sum()

    scores = np.vstack(quiet) / np.vstack(quiet).std(axis=0)
    _, sizes, axes = np.linalg.svd(scores / np.sqrt(len(scores)), full_matrices=False)
    modes = axes[:MODES] * sizes[:MODES, None]
    modes *= np.sign(modes[np.arange(MODES), np.abs(modes[:, :trunk]).argmax(axis=1)])[:, None]

    on_left = np.vstack([take.feet[weight(take)[:, 0] > 0.5] for take in waiting + talking])
    stances = np.column_stack([on_left[:, 1, 1] - on_left[:, 0, 1], on_left[:, 0, 2], on_left[:, 1, 2]])
    return "\n".join(
        [
            f"//! Fitted by `fit/fit.py` to {len(takes) // 2} takes of Microsoft Rocketbox. Run that rather than edit this.\n//!",
            f"//! Each row has the channels of [`Offsets::from_channels`]: {len(CHANNELS)} body centimetres and degrees.\n",
            "use super::offsets::Offsets;\n",
            table("RELAXED", "The mean trunk of one who waits, under a level head.", relaxed[None]),
            table("WEIGHT", "With the weight on the left leg.", leans),
            table("GAZE", "With the head turned 30 degrees to the left.", 30 * follows[6:]),
            table("NOD", "With the head bent 30 degrees forward.", 30 * carries[:1]),
            table("TILT", "With the head tilted 30 degrees to the left.", 30 * carries[1:]),
            table("REACH", "With the left wrist an arm's length outward, up and forward; then the same for the right.", follows[:6]),
            table("WAITING", "Standard deviations of what is left in one who waits: between postures, and within one.", at_rest),
            table("TALKING", "The same in one who talks.", in_speech),
            table("MODES", "How the channels move together: principal components, in standard deviations.", modes),
            table("OWN", "What each channel does by itself, in standard deviations.", np.sqrt(1 - (modes**2).sum(axis=0, keepdims=True))),
            "/// How far the free foot is ahead, and how far the bearing and the free foot turn out: means, then standard deviations.",
            f"pub(super) const STANCE: [[f32; 3]; 2] = [{numbers(stances.mean(axis=0))}, {numbers(stances.std(axis=0))}];\n",
        ]
    )


def numbers(row: Array) -> str:
    # Clippy takes some numbers with two decimals for constants such as pi.
    return "[" + ", ".join(f"{round(value, 2 if abs(value) < 1 else 1) + 0.0}" for value in row.tolist()) + "]"


def table(name: str, meaning: str, rows: Array) -> str:
    items = [f"Offsets::from_channels({numbers(row)})" for row in rows]
    value = f"Offsets = {items[0]}" if len(rows) == 1 else f"[Offsets; {len(rows)}] = [\n" + "".join(f"    {item},\n" for item in items) + "]"
    return f"/// {meaning}\n#[rustfmt::skip]\npub(super) const {name}: {value};\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player")
    parser.add_argument("clips", type=Path)
    options = parser.parse_args()
    clips = [clip for clip in sorted(options.clips.glob("*.glb")) if is_among(clip.stem, WAITING + TALKING + GESTURING)]
    if not clips:
        parser.error(f"{options.clips} has none of Rocketbox's standing takes")
    OUTPUT.write_text(fit([measure(clip.stem, trace(options.player, clip)) for clip in clips]))


if __name__ == "__main__":
    main()
