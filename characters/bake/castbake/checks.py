"""Looks at a finished character from the front, and refuses one that has a known kind of flaw."""

import numpy as np

from .character import Character
from .expressions import MORPH_NAMES, SIDES
from .maths import MM, Array
from .primitive import Primitive
from .rays import Caster, Hits
from .sources import BakeError
from .visemes import VISEMES

MOST_TRIANGLES = 45_000
RAY_PITCH = 0.25 * MM
BACKWARDS, DOWN = np.array([0, 0, -1]), np.array([0, -1, 0])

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
    return flaws + _viseme_flaws(face, teeth, parts["tongue"])


def _viseme_flaws(face: Primitive, teeth: Primitive, tongue: Primitive) -> list[str]:
    flaws, at_mouth = [], _grid(teeth, 15 * MM)[::5]
    for name in VISEMES:
        mix: Mix = {f"viseme_{name}": 1}
        # Inside the head, or on the lower lip, the tongue has skin beneath it.
        skin = Caster(_posed(face, mix), face.triangles)
        blade = _posed(tongue, mix)
        if not skin.cast(blade[blade[:, 2] > blade[:, 2].max() - 40 * MM], DOWN).found.all():
            flaws.append(f"the tongue comes through the skin in viseme_{name}")

    def first_seen(name: str) -> Array:
        """For each ray: 0 for skin or nothing, 1 for teeth, 2 for the tongue before the teeth."""
        skin, tooth, blade = (_cast(part, {name: 1}, at_mouth).distance for part in (face, teeth, tongue))
        return np.argmin([skin, tooth, np.where(blade < tooth.min(), blade, np.inf)], axis=0)

    if not (first_seen("viseme_TH") == 2).any():
        flaws.append("the tongue does not show in viseme_TH")
    if (first_seen("viseme_U") == 1).any():
        flaws.append("teeth show in viseme_U")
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
    return Caster(_posed(part, mix), part.triangles).cast(origins, BACKWARDS)


def _posed(part: Primitive, mix: Mix) -> Array:
    positions = part.positions.copy()
    for name, weight in mix.items():
        for morph in [name] if name in MORPH_NAMES else [name + side for side in SIDES]:
            positions += weight * part.morphs[:, MORPH_NAMES.index(morph)]
    return positions
