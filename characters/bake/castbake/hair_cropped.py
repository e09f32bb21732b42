"""Short, tightly curled hair: shells over the painted scalp, each sparser than the one below."""

from dataclasses import replace

import numpy as np

from .facial_hair import scalp_depth
from .figure import Figure
from .maths import MM, colour, mix, ramp
from .primitive import Material, Primitive, primitive
from .recipe import Hair
from .skull import Skull
from .texels import Canvas, colour_png, noise

# How far out each shell lies, as a share of the hair's depth, and how much of it is open.
SHELLS = ((0.7, -2.5), (0.9, -0.1), (1.08, 0.7))


def build_cropped(figure: Figure, skull: Skull, hair: Hair) -> list[Primitive]:
    depth = scalp_depth(figure.reference)
    skin = replace(figure.skin.without_morphs(), weights=np.column_stack([depth, figure.reference]))
    covered = figure.head & (depth[skin.quads].max(axis=1) > 0) & (figure.reference[skin.quads[:, 0], 1] > 24)
    cap = skin.select(covered)
    depth, reference = cap.weights[:, 0], cap.weights[:, 1:]
    out = skull.outwards(cap.positions)
    uvs = 0.5 + 0.49 * out[:, ::2] / (1 + out[:, 1:2])
    cap = replace(cap, uvs=uvs, uv_quads=cap.quads, weights=figure.rig.rigid("Head", len(uvs)))
    thickness = ramp(depth, -3, 13) * np.interp(reference[:, 1], [24, 60, 90], [0.5, 7, 11]) * MM

    canvas = Canvas(cap, 768)
    points = canvas.blend(reference)
    fullness = ramp(canvas.blend(depth), 0, 5) * ramp(points[:, 1], 24, 52)
    shells = []
    for index, (level, sparseness) in enumerate(SHELLS):
        curls = 0.8 * noise(points, 0.8, 40 + index) + 0.6 * noise(points, 2.6, 39)
        alpha = ramp(curls - sparseness - 4.5 * (1 - fullness), -0.6, 0.6)
        rgb = mix(colour(hair.dark), colour(hair.light), ramp(curls, -1.5, 2) * (0.5 + index / 4))
        texture = colour_png(canvas.image(rgb), canvas.image(alpha))
        shell = replace(
            cap, positions=cap.positions + cap.normals() * (0.4 * MM + thickness * level)[:, None]
        )
        shells.append(
            primitive(shell, Material(f"hair{index}", "hair", 0.85, texture, blended=True), budget=1100)
        )
    return shells
