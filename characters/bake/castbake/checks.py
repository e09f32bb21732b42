"""Looks at a finished character from the front, and refuses one that has a known kind of flaw."""

import numpy as np

from .character import Character
from .expressions import MORPH_NAMES, SIDES
from .maths import MM, Array
from .primitive import Primitive
from .rays import Caster, Hits
from .sources import BakeError

MOST_TRIANGLES = 45_000
RAY_PITCH = 0.25 * MM
BACKWARDS = np.array([0, 0, -1])

# Mixes of morphs; a name without Left or Right means both.
Mix = dict[str, float]
LIPS_CLOSED: list[Mix] = [{}, {"viseme_PP": 1}, {"mouthSmile": 1}, {"viseme_PP": 1, "mouthSmile": 0.5}]
BROAD_SMILES: list[Mix] = [
    {"mouthSmile": 1, "mouthStretch": 0.5, "mouthDimple": 0.5},
    {"mouthSmile": 1, "mouthUpperUp": 0.5, "mouthLowerDown": 0.5, "jawOpen": 0.2},
]


def find_flaws(character: Character) -> list[str]:
    parts = {part.material.name: part for part in character.parts}
    face, teeth, flaws = parts["face"], parts["teeth"], []
    if character.triangle_count > MOST_TRIANGLES:
        flaws.append(f"{character.triangle_count} triangles, where the limit is {MOST_TRIANGLES}")

    at_eyes, at_mouth = _grid(parts["eyes"], 0), _grid(teeth, 15 * MM)
    blink: Mix = {"eyeBlink": 1}
    if (_cast(parts["eyes"], {}, at_eyes).distance < _cast(face, blink, at_eyes).distance).any():
        flaws.append("the eyes show through a blink")
    for mix in LIPS_CLOSED:
        if (_cast(teeth, mix, at_mouth).distance < _cast(face, mix, at_mouth).distance).any():
            flaws.append(f"the lips are not closed in {mix or 'the neutral face'}")

    alone: list[Mix] = [{name: 1} for name in MORPH_NAMES if name.startswith(("jaw", "mouth", "viseme"))]
    for mix in alone + BROAD_SMILES:
        # Behind teeth that are seen between the lips there is no outer skin close by.
        tooth, skin = _cast(teeth, mix, at_mouth[::5]), _cast(face, mix, at_mouth[::5])
        outer = face.normals[face.triangles[skin.triangle, 0], 2] > 0.5
        if (outer & (tooth.distance < skin.distance) & (skin.distance < tooth.distance + 5 * MM)).any():
            flaws.append(f"the teeth or gums come through the skin in {mix}")
    return flaws


def check(name: str, character: Character) -> None:
    if flaws := find_flaws(character):
        raise BakeError(f"{name} has flaws: {'; '.join(flaws)}")


def _grid(part: Primitive, margin: float) -> Array:
    """The origins of rays that cover a part from the front."""
    low, high = part.positions.min(axis=0) - margin, part.positions.max(axis=0) + margin
    x, y = np.meshgrid(*(np.arange(low[axis], high[axis], RAY_PITCH) for axis in (0, 1)))
    return np.column_stack([x.ravel(), y.ravel(), np.ones(x.size)])


def _cast(part: Primitive, mix: Mix, origins: Array) -> Hits:
    positions = part.positions.copy()
    for name, weight in mix.items():
        for morph in [name] if name in MORPH_NAMES else [name + side for side in SIDES]:
            positions += weight * part.morphs[:, MORPH_NAMES.index(morph)]
    return Caster(positions, part.triangles).cast(origins, BACKWARDS)
