"""The 15 visemes. Lengths are millimetres."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Parting:
    """The gap between the lips. The upper incisors end 3.4 below the line where the lips meet at rest."""

    top: float  # the upper lip's edge, above that line
    bottom: float
    width: float = math.inf  # at most from corner to corner
    squareness: float = 2  # 2 is an ellipse


@dataclass(frozen=True)
class Tongue:
    """Where the tip is, from the edge of the upper incisors."""

    up: float
    forward: float
    width: float = 1  # these two scale the blade
    thickness: float = 1


@dataclass(frozen=True)
class Viseme:
    units: dict[str, float]
    parting: Parting | None = None  # without these, lips and tongue are where the units leave them
    tongue: Tongue | None = None


DRAWN_BACK, LAID_FLAT = Tongue(-25, -18), Tongue(-33, -20, thickness=0.5)

VISEMES = {
    "sil": Viseme({}),
    "PP": Viseme({"mouthRollLower": 0.25, "mouthRollUpper": 0.25, "mouthPress": 0.25}),
    "FF": Viseme({"jawOpen": 0.06, "mouthRollLower": 0.65, "mouthUpperUp": 0.38}, Parting(1.2, -2.8, 40)),
    "TH": Viseme(
        {"jawOpen": 0.22, "jawForward": 0.4, "flare": 0.3},
        Parting(1.6, -8, 44),
        Tongue(-2.6, 5.2, 0.75, 0.55),
    ),
    "DD": Viseme({"jawOpen": 0.11, "mouthUpperUp": 0.15}, Parting(1.6, -7.4), Tongue(0.5, -4.5)),
    "kk": Viseme({"jawOpen": 0.23, "mouthStretch": 0.15, "mouthUpperUp": 0.1}, Parting(1, -10), DRAWN_BACK),
    "CH": Viseme({"jawOpen": 0.04, "flare": 1, "purse": 0.45}, Parting(3.6, -7.6, 36, 3)),
    "SS": Viseme({"mouthLowerDown": 0.4, "mouthUpperUp": 0.25, "smile": 0.15}, Parting(1.8, -5.8)),
    "nn": Viseme({"jawOpen": 0.17, "purse": 0.1}, Parting(-1.2, -7, 40), Tongue(0, -4, 0.6)),
    "RR": Viseme({"jawOpen": 0.12, "purse": 0.65, "flare": 0.4}, Parting(0.3, -5.3, 29, 2.4), DRAWN_BACK),
    "aa": Viseme({"jawOpen": 0.42, "mouthUpperUp": 0.15, "mouthLowerDown": 0.1}),
    "E": Viseme({"jawOpen": 0.26, "mouthStretch": 0.2, "smile": 0.2, "mouthUpperUp": 0.15}),
    "I": Viseme({"jawOpen": 0.13, "smile": 0.5, "mouthStretch": 0.2}, Parting(1.8, -6.2), DRAWN_BACK),
    "O": Viseme({"jawOpen": 0.41, "purse": 0.8, "flare": 0.3}, Parting(-1.2, -12.8, 29, 2.3), LAID_FLAT),
    "U": Viseme({"jawOpen": 0.36, "purse": 1.15, "flare": 0.1}, Parting(-3.2, -8.9, 16), LAID_FLAT),
}
