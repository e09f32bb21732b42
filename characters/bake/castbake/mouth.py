"""Fits the teeth, the tongue and the moist linings of the mouth and eye sockets."""

from dataclasses import replace

import numpy as np

from .body import Body
from .expressions import MORPH_NAMES
from .figure import Figure
from .lips import CONTACT_RING
from .maths import MM, Array, colour, mix, ramp
from .mesh import Mesh, join
from .primitive import Material, Primitive, primitive
from .sources import Sources
from .teeth import LOWER, UPPER, build_row
from .visemes import VISEMES
from .worn import fit

# Helper vertices of the base mesh.
LOWER_TEETH, UPPER_TEETH = slice(14992, 15060), slice(15060, 15128)
# How far the upper incisors reach below the line where the lips meet, and how far behind it they stand.
INCISOR_SHOW, INCISOR_SETBACK = 3.4 * MM, 5.9 * MM


def build_mouth(sources: Sources, body: Body, figure: Figure) -> list[Primitive]:
    skin = figure.skin
    contact = skin.positions[figure.lip_ring == CONTACT_RING]
    _, lip_line, lip_depth = contact[np.abs(contact[:, 0]) < 8 * MM].mean(axis=0)
    front = lip_depth - INCISOR_SETBACK
    incisors = np.array([0, lip_line - INCISOR_SHOW, front])

    def daylight(positions: Array) -> Array:
        """How much light gets this deep into the mouth."""
        depth = front - positions[:, 2] + 0.3 * np.abs(positions[:, 0])
        return (0.04 + 0.96 * np.exp(-np.square(np.maximum(depth, 0) / (26 * MM))))[:, None]

    teeth, enamel = _teeth(body, incisors)
    tongue = _tongue(fit(sources, "tongue/tongue01", body.mesh).mesh, incisors)
    in_mouth = ramp(figure.reference[:, 1], -17, -18)
    lining = mix(colour("#b8827a"), colour("#70302f") * daylight(skin.positions), in_mouth)
    return [
        primitive(teeth, Material("teeth", "mouth", 0.3), colours=enamel * daylight(teeth.positions)),
        primitive(
            tongue, Material("tongue", "mouth", 0.45), colours=colour("#ad5c5e") * daylight(tongue.positions)
        ),
        primitive(
            skin,
            Material("lining", "mouth", 0.6),
            kept=figure.mouth_lining | figure.sockets,
            budget=800,
            colours=lining,
        ),
    ]


def _tongue(tongue: Mesh, incisors: Array) -> Mesh:
    """Lays the tongue behind the teeth, and bends it to where each viseme wants its tip."""
    tip = tongue.positions[:, 2].argmax()
    positions = tongue.positions + (incisors - [0, 4.5 * MM, 8.5 * MM] - tongue.positions[tip]) * [0, 1, 1]
    behind_tip = positions[tip, 2] - positions[:, 2:]
    morphs = tongue.morphs.copy()
    for name, viseme in VISEMES.items():
        if wanted := viseme.tongue:
            morph = morphs[:, MORPH_NAMES.index(f"viseme_{name}")]
            from_tip = (positions - positions[tip] * [0, 1, 1]) * [wanted.width - 1, wanted.thickness - 1, 0]
            to_place = incisors + np.array([0, wanted.up, wanted.forward]) * MM - positions[tip] - morph[tip]
            morph += from_tip * ramp(behind_tip, 45 * MM, 15 * MM)
            morph += to_place * [0, 1, 1] * ramp(behind_tip, 80 * MM, 5 * MM)
    return replace(tongue, positions=positions, morphs=morphs)


def _teeth(body: Body, incisors: Array) -> tuple[Mesh, Array]:
    """Both rows and their colours. The lower row moves as the base mesh's stand-in for it does."""
    scale = np.ptp(body.mesh.positions[UPPER_TEETH, 0]) / np.ptp(body.reference[UPPER_TEETH, 0])
    jaw, jaw_morphs = body.mesh.positions[LOWER_TEETH], body.mesh.morphs[LOWER_TEETH]

    def homogeneous(points: Array) -> Array:
        return np.pad(points - incisors, ((0, 0), (0, 1)), constant_values=1)

    motion = np.tensordot(np.linalg.pinv(homogeneous(jaw)), jaw_morphs, 1)
    meshes, colours = [], []
    for row in (UPPER, LOWER):
        for patch in build_row(row):
            points, quads = incisors + patch.points.reshape(-1, 3) * scale, patch.quads()
            morphs = np.tensordot(homogeneous(points), motion * (row is LOWER), 1).astype(np.float32)
            uvs, weights = np.zeros((len(points), 2)), body.rig.rigid("Head", len(points))
            meshes.append(Mesh(points, quads, uvs, quads, weights, morphs))
            colours.append(patch.colours.reshape(-1, 3) * (1 if row is UPPER else 0.75))
    return join(meshes), np.concatenate(colours)
