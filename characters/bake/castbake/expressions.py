"""The 52 ARKit shapes and the 15 visemes, mixed from MakeHuman's face units."""

import numpy as np

from .maths import Array, ramp
from .pursing import sculpt_flare, sculpt_press, sculpt_purse
from .retouch import retouch
from .smile import sculpt_cheeks, sculpt_smile
from .sources import Sources
from .visemes import VISEMES

_PAIRED = (
    "browDown browOuterUp cheekSquint eyeBlink eyeLookDown eyeLookIn eyeLookOut eyeLookUp eyeSquint eyeWide "
    "jaw mouth mouthDimple mouthFrown mouthLowerDown mouthPress mouthSmile mouthStretch mouthUpperUp "
    "noseSneer"
)
_SINGLE = (
    "browInnerUp cheekPuff jawForward jawOpen mouthClose mouthFunnel mouthPucker mouthRollLower "
    "mouthRollUpper mouthShrugLower mouthShrugUpper tongueOut"
)
SIDES = ("Left", "Right")
ARKIT = sorted([name + side for name in _PAIRED.split() for side in SIDES] + _SINGLE.split())

# Shapes that are more than their face unit.
STRENGTHENED: dict[str, dict[str, float]] = {
    "browOuterUp": {"browOuterUp": 1.3},
    "mouthFrown": {"mouthFrown": 1.2},
    "mouthSmile": {"smile": 1.3, "eyeSquint": 0.25},
    "mouthPress": {"press": 1},
    "mouthFunnel": {"flare": 1.2, "purse": 0.6},
    "cheekSquint": {"cheeks": 0.8, "cheekSquint": 0.2, "eyeSquint": 0.2},
}

MORPH_NAMES = ARKIT + [f"viseme_{name}" for name in VISEMES]


def build_morphs(sources: Sources, reference: Array) -> Array:
    """The offsets of the base mesh, as (vertex, morph, xyz) in the order of `MORPH_NAMES`."""
    units = {name: sources.face_unit(name) for name in ARKIT}
    units |= {"smile": sculpt_smile(reference), "cheeks": sculpt_cheeks(reference)}
    units |= {"purse": sculpt_purse(reference), "flare": sculpt_flare(reference)}
    units |= {"press": sculpt_press(reference)}
    units |= retouch(units, reference)
    left = ramp(reference[:, :1], -12, 12)
    share = {"": 1, "Left": left, "Right": 1 - left}

    def term(name: str, side: str) -> Array:
        if name in units:
            return units[name] * share[side]
        return units[name + side] if side else units[name + "Left"] + units[name + "Right"]

    def blend(terms: dict[str, float], side: str = "") -> Array:
        return sum((term(name, side) * weight for name, weight in terms.items()), np.zeros_like(reference))

    shapes = dict(units)
    for name, terms in STRENGTHENED.items():
        for side in [""] if name in units else SIDES:
            shapes[name + side] = blend(terms, side)
    shapes |= {f"viseme_{name}": blend(viseme.units) for name, viseme in VISEMES.items()}
    return np.stack([shapes[name] for name in MORPH_NAMES], axis=1).astype(np.float32)
