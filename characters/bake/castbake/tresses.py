"""The parts of long hair that swing, as spring bones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .maths import MM, Array
from .rig import Rig


@dataclass(frozen=True)
class Tress:
    root: Array
    tip: Array
    stiffness: float


def with_tresses(rig: Rig, tresses: list[Tress]) -> Rig:
    """Each adds a joint under the head, and one at its tip."""
    for number, tress in enumerate(tresses):
        rig = replace(
            rig,
            names=[*rig.names, f"Tress{number}", f"Tress{number}Tip"],
            parents=[*rig.parents, rig.names.index("Head"), len(rig.names)],
            positions=np.vstack([rig.positions, tress.root, tress.tip]),
        )
    return rig


def spring_bones(rig: Rig, tresses: list[Tress]) -> dict[str, Any]:
    """The extension `VRMC_springBone`. One capsule stands for the collar and the shoulders."""
    chest, neck, arm = (rig.position(name) for name in ("Spine2", "Neck", "LeftArm"))
    middle, reach = neck - chest - [0, 30 * MM, 0], np.array([0.8 * arm[0], 0, 0])
    tips = np.array([tress.tip for tress in tresses]) - chest - middle
    # It leaves the hair alone at rest.
    radius = np.linalg.norm(tips - np.clip(tips, -reach, reach), axis=1).min() - 6 * MM
    capsule = {
        "offset": (middle - reach).tolist(),
        "tail": (middle + reach).tolist(),
        "radius": min(radius, 0.1),
    }

    def spring(number: int, tress: Tress) -> dict[str, Any]:
        root = rig.names.index(f"Tress{number}")
        joint = {"node": root, "stiffness": tress.stiffness, "gravityPower": 0.5, "dragForce": 0.3}
        return {"joints": [joint, {"node": root + 1}], "colliderGroups": [0]}

    return {
        "specVersion": "1.0",
        "colliders": [{"node": rig.names.index("Spine2"), "shape": {"capsule": capsule}}],
        "colliderGroups": [{"colliders": [0]}],
        "springs": [spring(number, tress) for number, tress in enumerate(tresses)],
    }
