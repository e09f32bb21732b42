#!/usr/bin/env python3
"""Prints the harmonics of a stride, in captured walks and in the player's own.

    gait.py PLAYER CLIPS

CLIPS is as for fit.py. The tables of src/locomotion/stride.rs and src/performer/arm_swing.rs are taken from these
figures. Each is a mean, or an amplitude at the phase of its crest, which counts steps from the left heel's strike.
"""

import argparse
from pathlib import Path

import numpy as np
from capture import FPS, SIDES, Array, angles, matrices, play

WALKS = ["neutral*", "self-assured", "slow_*", "stroll_01", "fast_01"]
SAMPLES = 24
# Steps from the left heel's strike until that foot passes the right one.
PASSING = 1.55


def channels(bones: dict[str, Array]) -> dict[str, tuple[Array, Array]]:
    """Each as it is and as it would be in a mirror, in degrees or centimetres."""
    at = {bone: rows[:, :3] for bone, rows in bones.items()}
    frames = np.arange(len(at["hips"]))
    steady = np.array([np.polyval(np.polyfit(frames, axis, 1), frames) for axis in at["hips"].T]).T
    sway, bob, surge = 100 * (at["hips"] - steady).T
    found = {"sway": (sway, -sway), "bob": (bob, bob), "surge": (surge, surge)}
    for bone in ("hips", "upperChest", "head"):
        bend, turn, lean = angles(matrices(bones[bone][:, 3:])).T
        found |= {f"{bone} bend": (bend, bend), f"{bone} turn": (turn, -turn), f"{bone} lean": (lean, -lean)}

    def limbs(side: str) -> dict[str, Array]:
        def along(start: str, end: str) -> Array:
            way = at[side + end] - at[side + start]
            return np.asarray(way / np.linalg.norm(way, axis=1, keepdims=True))

        arm, thigh, foot = along("UpperArm", "LowerArm"), along("UpperLeg", "LowerLeg"), matrices(bones[side + "Foot"][:, 3:])
        radians = {
            "shoulder": np.arctan2(arm[:, 2], -arm[:, 1]),
            "elbow": np.arccos(np.clip((arm * along("LowerArm", "Hand")).sum(axis=1), -1, 1)),
            "thigh": np.arctan2(thigh[:, 2], -thigh[:, 1]),
            "knee": np.arccos(np.clip((thigh * along("LowerLeg", "Foot")).sum(axis=1), -1, 1)),
            "sole": np.arctan2(foot[:, 1, 2], foot[:, 1, 1]),
        }
        return {name: np.degrees(values) for name, values in radians.items()} | {"ankle height": 100 * at[side + "Foot"][:, 1]}

    left, right = (limbs(side) for side, _ in SIDES)
    return found | {name: (left[name], right[name]) for name in left}


def harmonics(bones: dict[str, Array]) -> dict[str, Array]:
    """For each channel of the second stride: its mean, then the cosine and the sine of the first three harmonics."""
    bones = {bone: rows[FPS:-FPS] for bone, rows in bones.items()}
    ahead = bones["leftFoot"][:, 2] - bones["rightFoot"][:, 2]
    first, second = [i + ahead[i] / (ahead[i] - ahead[i + 1]) for i in range(len(ahead) - 1) if ahead[i] < 0 <= ahead[i + 1]][1:3]
    phases = 2 * np.arange(SAMPLES) / SAMPLES

    def stride(values: Array, shift: float) -> Array:
        return np.asarray(np.interp(first + (phases + shift - PASSING) % 2 / 2 * (second - first), np.arange(len(values)), values))

    waves = np.array([np.full(SAMPLES, 0.5), *(wave(np.pi * order * phases) for order in (1, 2, 3) for wave in (np.cos, np.sin))])
    return {name: waves @ (stride(own, 0) + stride(mirrored, 1)) / SAMPLES for name, (own, mirrored) in channels(bones).items()}


def summary(walks: list[Array]) -> str:
    """Amplitudes are averaged by themselves, since walkers' crests differ and would cancel."""
    rows = np.array(walks)
    text = f"{rows[:, 0].mean():6.1f}"
    for order in (1, 2, 3):
        cosine, sine = rows[:, 2 * order - 1], rows[:, 2 * order]
        text += f" {np.hypot(cosine, sine).mean():5.1f}@{np.arctan2(sine.sum(), cosine.sum()) / np.pi / order:5.2f}"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player")
    parser.add_argument("clips", type=Path)
    options = parser.parse_args()
    for prefix, who in (("f", "Ada"), ("m", "Ben")):
        clips = [clip for name in WALKS for clip in sorted(options.clips.glob(f"{prefix}_walk_{name}.glb"))]
        captured = [harmonics(play(options.player, who, '<animate repeat="7"><gesture refId="take"/></animate>', clip)) for clip in clips]
        own = harmonics(play(options.player, who, '<walk target="0 0 14"/>'))
        print(f"{who:16}{f'{len(clips)} captured walks':>42}{'the player':>45}")
        for name in own:
            print(f"{name:16}{summary([walk[name] for walk in captured])}   {summary([own[name]])}")


if __name__ == "__main__":
    main()
