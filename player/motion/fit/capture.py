"""Captured clips as the channels that the body layer moves, measured by playing them on the cast."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FPS = 30
TRUNK = ["shift.x", "shift.z"] + [f"{part}.{way}" for part in ("pelvis", "torso", "head") for way in ("bend", "turn", "lean")]
ARM = ["lift", "roll", "ahead", "out", "elbow", "twist", "wrist", "curl"]
CHANNELS = TRUNK + [f"{side}.{name}" for side in ("left", "right") for name in ARM]
SIDES = (("left", 1.0), ("right", -1.0))


@dataclass
class Take:
    """One row a frame. Lengths are body centimetres and angles degrees."""

    name: str
    channels: Array
    # The head's turn to the left, in the world.
    gaze: Array
    # For each arm, its wrist from its shoulder on the chest: outward, up and forward.
    wrists: Array
    # For each foot, outward and forward from between the ankles, and its turn outward.
    feet: Array

    def mirrored(self) -> "Take":
        signs = [-1 if name.endswith((".x", ".turn", ".lean")) else 1 for name in TRUNK]
        trunk, left, right = np.split(self.channels, [len(TRUNK), len(TRUNK) + len(ARM)], axis=1)
        return Take(self.name, np.hstack([trunk * signs, right, left]), -self.gaze, self.wrists[:, ::-1], self.feet[:, ::-1])


def relative(parent: Array, child: Array) -> Array:
    """Both are rotation matrices, one a frame."""
    return np.asarray(parent.transpose(0, 2, 1) @ child)


def matrices(quaternions: Array) -> Array:
    axis, w = quaternions[:, None, :3], quaternions[:, None, 3:]
    twice = 2 * np.cross(axis, np.eye(3))
    return np.asarray(np.eye(3) + w * twice + np.cross(axis, twice)).transpose(0, 2, 1)


def angles(rotation: Array) -> Array:
    """Bend forward, turn to the left and lean to the left, as in trunk.rs."""
    bend, turn = np.arcsin(-rotation[:, 1, 2]), np.arctan2(rotation[:, 0, 2], rotation[:, 2, 2])
    return np.asarray(np.degrees([bend, turn, -np.arctan2(rotation[:, 1, 0], rotation[:, 1, 1])]).T)


def play(player: str, who: str, actions: str, clip: Path | None = None, seed: int = 0) -> dict[str, Array]:
    """Each bone's position and rotation in every frame of these actions, in which the clip is named `take`."""
    take = f'<multiPoses id="take" src="{clip.resolve().as_uri()}"/>' if clip else ""
    with tempfile.TemporaryDirectory() as folder:
        document, out = Path(folder, "take.xml"), Path(folder, "trace.jsonl")
        document.write_text(
            f'<definitions><character id="C" src="builtin:{who.lower()}">{take}</character></definitions>'
            f'<actions start="true"><character refId="C">{actions}</character></actions>'
        )
        options = ["--headless", "--still", "--seed", str(seed), "--voice", "builtin", "--fps", str(FPS), "--trace", str(out)]
        subprocess.run([player, "play", str(document), *options], check=True, stdout=subprocess.DEVNULL)
        poses = [json.loads(line)["characters"]["C"]["bones"] for line in out.read_text().splitlines()]
    # Without the blends in and out.
    return {bone: np.array([pose[bone] for pose in poses[12:-3]]) for bone in poses[0]}


def trace(player: str, clip: Path) -> dict[str, Array]:
    """Women's clips play on Ada and men's on Ben."""
    return play(player, "Ada" if clip.name.startswith("f") else "Ben", '<animate><gesture refId="take"/></animate>', clip)


def measure(name: str, bones: dict[str, Array]) -> Take:
    at = {bone: rows[:, :3] for bone, rows in bones.items()}
    turn = {bone: matrices(rows[:, 3:]) for bone, rows in bones.items()}
    cm = sum(np.linalg.norm(at[a][0] - at[b][0]) for a, b in [("leftUpperArm", "leftLowerArm"), ("leftLowerArm", "leftHand")]) / 52
    between, chest = (at["leftFoot"] + at["rightFoot"]) / 2, turn["upperChest"]
    level = bones["upperChest"][:, 3:] * [0, 1, 0, 1]
    heading = matrices(level / np.linalg.norm(level, axis=1, keepdims=True))
    columns = [(at["hips"] - between)[:, ::2] / cm, angles(turn["hips"]), angles(relative(turn["hips"], chest)), angles(relative(chest, turn["head"]))]
    wrists, feet = [], []
    for side, sign in SIDES:
        mirror = np.array([sign, 1, 1])
        frames = [(chest, "Shoulder"), (heading, "UpperArm"), (heading, "LowerArm"), (turn[side + "LowerArm"], "Hand"), (turn[side + "Hand"], "MiddleIntermediate")]
        collar, upper, lower, hand, finger = (sign * relative(frame, turn[side + bone])[:, :, 0] * mirror for frame, bone in frames)
        palm = -relative(heading, turn[side + "Hand"])[:, :, 1] * mirror
        radians = [
            np.arcsin(collar[:, 1]),
            np.arctan2(collar[:, 2], collar[:, 0]),
            np.arctan2(upper[:, 2], -upper[:, 1]),
            np.arcsin(upper[:, 0]),
            np.arccos(np.clip((upper * lower).sum(axis=1), -1, 1)),
            np.arctan2(-palm[:, 2], -palm[:, 0]),
            np.arcsin(-hand[:, 1]),
            np.arctan2(-finger[:, 1], finger[:, 0]),
        ]
        columns.append(np.degrees(radians).T)
        wrists.append(np.einsum("fij,fi->fj", chest, at[side + "Hand"] - at[side + "UpperArm"]) * mirror / cm)
        feet.append(np.column_stack([((at[side + "Foot"] - between) * mirror)[:, ::2] / cm, sign * angles(turn[side + "Foot"])[:, 1]]))
    return Take(name, np.hstack(columns), angles(turn["head"])[:, 1], np.stack(wrists, axis=1), np.stack(feet, axis=1))
