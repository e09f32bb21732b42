"""The 52 ARKit shapes and the 15 visemes, mixed from MakeHuman's face units."""

import numpy as np

from .maths import Array, ramp
from .retouch import retouch
from .smile import sculpt_cheeks, sculpt_smile
from .sources import Sources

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
    "mouthFrown": {"mouthFrown": 1.4, "smile": -0.2},
    "mouthSmile": {"smile": 1.12, "eyeSquint": 0.25},
    "mouthPress": {"mouthPress": 1, "smile": -0.45},
    "cheekSquint": {"cheeks": 0.8, "cheekSquint": 0.2, "eyeSquint": 0.2},
}

VISEMES: dict[str, dict[str, float]] = {
    "sil": {},
    "PP": {"mouthRollLower": 0.25, "mouthRollUpper": 0.25, "mouthPress": 0.25, "smile": -0.1},
    "FF": {"jawOpen": 0.06, "mouthRollLower": 0.65, "mouthUpperUp": 0.38},
    "TH": {"jawOpen": 0.2, "tongueOut": 0.52, "mouthUpperUp": 0.15},
    "DD": {"jawOpen": 0.12, "mouthLowerDown": 0.25, "mouthUpperUp": 0.2},
    "kk": {"jawOpen": 0.19, "mouthStretch": 0.15, "mouthLowerDown": 0.2, "mouthUpperUp": 0.15},
    "CH": {"jawOpen": 0.05, "mouthFunnel": 0.6, "mouthUpperUp": 0.25},
    "SS": {"mouthLowerDown": 0.4, "mouthUpperUp": 0.25, "smile": 0.2},
    "nn": {"jawOpen": 0.12, "mouthLowerDown": 0.15, "mouthUpperUp": 0.12},
    "RR": {"jawOpen": 0.1, "mouthFunnel": 0.35, "mouthPucker": 0.3},
    "aa": {"jawOpen": 0.42, "mouthUpperUp": 0.15, "mouthLowerDown": 0.1},
    "E": {"jawOpen": 0.26, "mouthStretch": 0.2, "smile": 0.2, "mouthUpperUp": 0.15},
    "I": {"jawOpen": 0.1, "smile": 0.35, "mouthLowerDown": 0.25, "mouthUpperUp": 0.18},
    "O": {"jawOpen": 0.33, "mouthFunnel": 0.25, "mouthPucker": 0.55, "smile": -0.15},
    "U": {"jawOpen": 0.15, "mouthPucker": 0.75, "mouthFunnel": 0.25, "smile": -0.15},
}

MORPH_NAMES = ARKIT + [f"viseme_{name}" for name in VISEMES]


def build_morphs(sources: Sources, reference: Array) -> Array:
    """The offsets of the base mesh, as (vertex, morph, xyz) in the order of `MORPH_NAMES`."""
    units = {name: sources.face_unit(name) for name in ARKIT}
    units |= {"smile": sculpt_smile(reference), "cheeks": sculpt_cheeks(reference)}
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
    shapes |= {f"viseme_{name}": blend(terms) for name, terms in VISEMES.items()}
    return np.stack([shapes[name] for name in MORPH_NAMES], axis=1).astype(np.float32)
