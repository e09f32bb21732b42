"""Shapes the base mesh into one person."""

from dataclasses import dataclass

import numpy as np

from .expressions import MORPH_NAMES, build_morphs
from .maths import Array
from .mesh import Mesh
from .recipe import Recipe
from .rig import Rig, build_rig
from .sources import Sources
from .stance import HEAD_SCALE, ease


@dataclass(frozen=True)
class Body:
    mesh: Mesh  # with the invisible helper vertices that worn things are fitted to
    rig: Rig
    reference: Array  # the same vertices on the reference figure, in millimetres from between its eyes


def build_body(sources: Sources, recipe: Recipe) -> Body:
    base, uvs, quads, uv_quads = sources.base_mesh()
    targets: dict[str, float] = {}
    for age, share in recipe.ages.items():
        person = f"{recipe.sex}-{age}"
        targets |= {f"macrodetails/{name}-{person}": share * part for name, part in recipe.ancestry.items()}
        build = f"{person}-averagemuscle-{'max' if recipe.weight > 0 else 'min'}weight"
        targets |= {
            f"macrodetails/universal-{person}-averagemuscle-averageweight": share * (1 - abs(recipe.weight)),
            f"macrodetails/universal-{build}": share * abs(recipe.weight),
            f"macrodetails/proportions/{person}-averagemuscle-averageweight-idealproportions": 0.4 * share,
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
    # A child's face makes smaller movements, but its eyes are as large as an adult's.
    child = recipe.ages.get("child", 0)
    sizes = [1 + child * (0.04 if name.startswith("eye") else -0.1) for name in MORPH_NAMES]
    morphs = build_morphs(sources, reference) * (scale * HEAD_SCALE * np.array(sizes)[:, None]).astype(
        np.float32
    )
    return Body(Mesh(positions, quads, uvs, uv_quads, weights, morphs), rig, reference)
