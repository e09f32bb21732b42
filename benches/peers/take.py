"""Turns what the player drew, its trace and its camera, into a take that the peers can replay on the same model."""

import json
import math
import struct
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Vector = list[float]
IDENTITY = [0.0, 0.0, 0.0, 1.0]

BACKGROUND = 0x80
WARM_UP_FRAMES = 5
# The player's lights: degrees around from the camera, degrees up, and what a white surface gives back.
LIGHTS = [(-36, 29, [1.02, 0.95, 0.86]), (48, 4, [0.17, 0.185, 0.215]), (132, 30, [1.0, 1.05, 1.15])]
AMBIENT = [0.18, 0.17, 0.19]


def product(a: Vector, b: Vector) -> Vector:
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]


def inverse(rotation: Vector) -> Vector:
    x, y, z, w = rotation
    return [-x, -y, -z, w]


class Rig:
    """A model in metres that rests in a T-pose, with nothing above its hips that moves or turns them."""

    def __init__(self, model: Path, bones: dict[str, str]) -> None:
        """`bones` gives the node of each humanoid bone, as `inspect` does."""
        content = model.read_bytes()
        (length,) = struct.unpack_from("<I", content, 12)
        nodes = json.loads(content[20 : 20 + length])["nodes"]
        self.parents = {nodes[child]["name"]: node["name"] for node in nodes for child in node.get("children", [])}
        self.rest = {node["name"]: node.get("rotation", IDENTITY) for node in nodes}
        self.bones = {bones["hips"]: "hips"} | {node: bone for bone, node in bones.items()}

    def world_rotation(self, node: str | None, traced: Json) -> Vector:
        """A trace gives each bone's turn away from the T-pose; a node that is no bone follows its parent."""
        if node is None:
            return IDENTITY
        if turned := traced.get(self.bones.get(node, "")):
            return product(turned[3:], self.world_rotation(node, {}))
        return product(self.world_rotation(self.parents.get(node), traced), self.rest[node])

    def rotations(self, traced: Json) -> list[Vector]:
        return [
            product(inverse(self.world_rotation(self.parents.get(node), traced)), self.world_rotation(node, traced))
            for node in self.bones
        ]


def lights(camera: Json) -> list[Json]:
    heading = math.atan2(camera["position"][0] - camera["target"][0], camera["position"][2] - camera["target"][2])

    def toward(around: float, up: float) -> Vector:
        return [math.sin(around) * math.cos(up), math.sin(up), math.cos(around) * math.cos(up)]

    return [
        {"toward": toward(heading + math.radians(around), math.radians(up)), "colour": colour}
        for around, up, colour in LIGHTS
    ]


def take(rig: Rig, report: Json, trace: Path, samples: int) -> Json:
    """`report` is what `bench --json` printed for the run that wrote `trace`."""
    frames = [list(json.loads(line)["characters"].values()) for line in trace.read_text().splitlines()]
    morphs = sorted({name for frame in frames for character in frame for name in character["morphs"]})
    places = [[character["bones"]["hips"][0], 0.0, character["bones"]["hips"][2]] for character in frames[0]]

    def pose(character: Json, place: Vector) -> Json:
        return {
            "hips": [hips - origin for hips, origin in zip(character["bones"]["hips"][:3], place, strict=True)],
            "rotations": rig.rotations(character["bones"]),
            "weights": [character["morphs"].get(name, 0.0) for name in morphs],
        }

    return {
        "size": report["size"],
        "samples": samples,
        "warm_up": WARM_UP_FRAMES,
        "background": [BACKGROUND / 255] * 3,
        "ambient": AMBIENT,
        "lights": lights(report["camera"]),
        "camera": report["camera"],
        "places": places,
        "joints": list(rig.bones),
        "morphs": morphs,
        "frames": [list(map(pose, frame, places)) for frame in frames],
    }
