"""Eases MakeHuman's stiff modelling pose into the rest pose that is stored."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from .maths import Array
from .rig import Rig

SHOULDER_DROP = np.radians(8)
# A head a little over life size keeps the face legible when the whole body is in view.
HEAD_SCALE = 1.035


def ease(positions: Array, weights: Array, rig: Rig) -> tuple[Array, Rig]:
    """Slopes the shoulders, brings the feet under the hips and enlarges the head."""
    changes = {"Head": np.eye(3) * HEAD_SCALE}
    for side, sign in (("Left", 1), ("Right", -1)):
        leg = rig.position(side + "Foot") - rig.position(side + "UpLeg")
        splay = np.arctan2(leg[0], -leg[1]) - sign * np.radians(1)
        drop = sign * SHOULDER_DROP
        for part, angle in (("Shoulder", -drop), ("Arm", drop), ("UpLeg", -splay), ("Foot", splay)):
            changes[side + part] = Rotation.from_euler("z", angle).as_matrix()

    joints, linear = rig.positions.copy(), np.zeros((len(rig.names), 3, 3))
    for joint, (name, parent) in enumerate(zip(rig.names, rig.parents, strict=True)):
        inherited = linear[parent] if parent >= 0 else np.eye(3)
        if parent >= 0:
            joints[joint] = joints[parent] + inherited @ (rig.positions[joint] - rig.positions[parent])
        linear[joint] = inherited @ changes.get(name, np.eye(3))
    shifts = joints - np.einsum("jab,jb->ja", linear, rig.positions)
    bends = np.tensordot(weights, linear - np.eye(3), 1)
    return positions + np.einsum("vab,vb->va", bends, positions) + weights @ shifts, replace(
        rig, positions=joints
    )
