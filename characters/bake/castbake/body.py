"""Shapes the base mesh into one person."""

from dataclasses import dataclass

import numpy as np

from .expressions import build_morphs
from .maths import Array
from .mesh import Mesh
from .recipe import Recipe
from .rig import Rig, build_rig
from .smile import RESTING_SMILE, sculpt_smile
from .sources import Sources
from .stance import HEAD_SCALE, ease


@dataclass(frozen=True)
class Body:
    mesh: Mesh  # with the invisible helper vertices that worn things are fitted to
    rig: Rig
    reference: Array  # the same vertices on the reference figure, in millimetres from between its eyes


def build_body(sources: Sources, recipe: Recipe) -> Body:
    base, uvs, quads, uv_quads = sources.base_mesh()
    build = f"{recipe.sex}-young-averagemuscle-averageweight"
    targets = {f"macrodetails/{name}-{recipe.sex}-young": share for name, share in recipe.ancestry.items()}
    targets |= {
        f"macrodetails/universal-{build}": 1,
        f"macrodetails/proportions/{build}-idealproportions": 0.4,
    }
    for name, weight in recipe.shape.items():
        targets |= {name.replace("*", side): weight for side in "lr"}
    positions = base + sum(sources.shape_target(name) * weight for name, weight in targets.items())

    heights = positions[quads][..., 1]
    scale = recipe.height / np.ptp(heights)
    positions = (positions - [0, heights.min(), 0]) * scale
    rig, weights = build_rig(sources, positions)
    positions, rig = ease(positions, weights, rig)

    reference = base + sources.shape_target("macrodetails/caucasian-female-young")
    between_eyes = build_rig(sources, reference)[0].position("LeftEye") * [0, 1, 1]
    reference = (reference - between_eyes) * 1000
    morphs = build_morphs(sources, reference) * np.float32(scale * HEAD_SCALE)
    positions = positions + RESTING_SMILE * scale * HEAD_SCALE * sculpt_smile(reference)
    return Body(Mesh(positions, quads, uvs, uv_quads, weights, morphs), rig, reference)
