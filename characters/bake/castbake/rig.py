"""The Mixamo skeleton placed in a shaped body, with joints added for the eyes and the arms' twist."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .maths import Array, ramp
from .sources import BASE_VERTICES, Sources

PREFIX = "mixamorig:"
EYE_VERTICES = {"LeftEye": slice(14598, 14670), "RightEye": slice(14670, 14742)}


@dataclass(frozen=True)
class Rig:
    """Joints, parents first. None is rotated at rest."""

    names: list[str]
    parents: list[int]  # -1 for the root
    positions: Array

    def position(self, name: str) -> Array:
        return self.positions[self.names.index(name)]

    def below(self, name: str) -> Array:
        """Marks a joint and all that it carries."""
        marked = np.array([other == name for other in self.names])
        for joint, parent in enumerate(self.parents):
            marked[joint] |= parent >= 0 and marked[parent]
        return marked

    def rigid(self, name: str, count: int) -> Array:
        """The weights of `count` vertices that follow one joint alone."""
        weights = np.zeros((count, len(self.names)), np.float32)
        weights[:, self.names.index(name)] = 1
        return weights


def build_rig(sources: Sources, positions: Array) -> tuple[Rig, Array]:
    """The rig, and the skin weights of the base mesh."""
    bones = sources.table("rigs/standard/rig.mixamo.json")["bones"]
    groups = sources.table("mesh_metadata/basemesh_vertex_groups.json")

    def place(rule: dict[str, Any]) -> Array:
        if rule["strategy"] == "CUBE":
            vertices = [v for first, last in groups[rule["cube_name"]] for v in range(first, last + 1)]
        else:
            vertices = rule["vertex_indices"] if rule["strategy"] == "MEAN" else [rule["vertex_index"]]
        return positions[vertices].mean(axis=0)

    def family(parent: str) -> list[str]:
        children = [name for name in bones if bones[name]["parent"] == parent]
        return [name for child in children for name in [child, *family(child)]]

    order = family("")
    parents = [order.index(bones[name]["parent"]) if bones[name]["parent"] else -1 for name in order]
    eyes = [positions[vertices].mean(axis=0) for vertices in EYE_VERTICES.values()]
    rig = Rig(
        [name.removeprefix(PREFIX) for name in order] + list(EYE_VERTICES),
        parents + [order.index(PREFIX + "Head")] * 2,
        np.array([place(bones[name]["head"]) for name in order] + eyes),
    )
    weights = np.zeros((BASE_VERTICES, len(rig.names)), np.float32)
    for name, pairs in sources.table("rigs/standard/weights.mixamo.json")["weights"].items():
        for vertex, weight in pairs:
            weights[vertex, order.index(name)] = weight
    for side in ("Left", "Right"):
        rig, weights = _with_twist(rig, weights, positions, side)
    return rig, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)


def _with_twist(rig: Rig, weights: Array, positions: Array, side: str) -> tuple[Rig, Array]:
    """The deltoid gets a joint of its own, which the player twists less than the arm."""
    arm, shoulder = rig.names.index(side + "Arm"), rig.position(side + "Arm")
    bone = rig.position(side + "ForeArm") - shoulder
    share = ramp((positions - shoulder) @ bone / (bone @ bone), 0.85, 0.05)
    weights = np.column_stack([weights, weights[:, arm] * share]).astype(np.float32)
    weights[:, arm] *= 1 - share
    return Rig(
        [*rig.names, side + "ArmTwist"], [*rig.parents, arm], np.vstack([rig.positions, shoulder])
    ), weights
