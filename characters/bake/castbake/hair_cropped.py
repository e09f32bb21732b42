"""Short, tightly curled hair: shells over the painted scalp, each sparser than the one below."""

from dataclasses import replace

import numpy as np

from .facial_hair import scalp_depth
from .figure import Figure
from .maths import MM, colour, ramp
from .primitive import Material, Primitive, primitive
from .recipe import Hair
from .skull import Skull
from .texels import Canvas, grey_png, noise

# How far out each shell lies, as a share of the hair's depth, and how much of it is open.
SHELLS = ((0.7, -2.5), (0.9, -0.1), (1.08, 0.7))


def build_cropped(figure: Figure, skull: Skull, hair: Hair) -> list[Primitive]:
    depth = scalp_depth(figure.reference)
    skin = replace(figure.skin.without_morphs(), weights=np.column_stack([depth, figure.reference]))
    covered = figure.head & (depth[skin.quads].max(axis=1) > 0) & (figure.reference[skin.quads[:, 0], 1] > 4)
    cap = skin.select(covered)
    depth, reference = cap.weights[:, 0], cap.weights[:, 1:]
    out = skull.outwards(cap.positions)
    uvs = 0.5 + 0.49 * out[:, ::2] / (1 + out[:, 1:2])
    cap = replace(cap, uvs=uvs, uv_quads=cap.quads, weights=figure.rig.rigid("Head", len(uvs)))
    thickness = ramp(depth, -2, 22) * np.interp(reference[:, 1], [10, 50, 90], [0.3, 3, 9]) * MM

    canvas = Canvas(cap, 640)
    points = canvas.blend(reference)
    fullness = ramp(canvas.blend(depth), -1, 9) * ramp(points[:, 1], 2, 36)
    shells = []
    for index, (level, sparseness) in enumerate(SHELLS):
        curls = 0.8 * noise(points, 0.8, 40 + index) + 0.6 * noise(points, 2.6, 39)
        alpha = ramp(curls - sparseness - 4.5 * (1 - fullness), -0.6, 0.6) * ramp(fullness, 0.15, 0.7)
        texture = grey_png(
            canvas.image(0.25 + 0.75 * ramp(curls, -1.5, 2) * (0.5 + index / 4)), canvas.image(alpha)
        )
        shell = replace(
            cap, positions=cap.positions + cap.normals() * (0.4 * MM + thickness * level)[:, None]
        )
        shells.append(
            primitive(
                shell,
                Material(f"hair{index}", "hair", 0.85, texture, blended=True, tint=colour(hair.light)),
                budget=1100,
            )
        )
    return shells
