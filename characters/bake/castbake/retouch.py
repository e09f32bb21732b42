"""Corrections to the face units that do not read as their names say. Lengths are reference millimetres."""

import numpy as np

from .maths import MM, Array, bell, blob, ramp
from .sources import BODY_VERTICES


def retouch(units: dict[str, Array], reference: Array) -> dict[str, Array]:
    """The units that change."""
    return _mouth(units, reference) | _brows(units, reference)


def _mouth(units: dict[str, Array], reference: Array) -> dict[str, Array]:
    x, y, z = reference.T
    # Baring the teeth leaves the nose nearly still; wrinkling it is the job of noseSneer.
    below_nose = 1 - 0.7 * ramp(y, -54, -38)[:, None]
    raised = {name: units[name] * below_nose for name in ("mouthUpperUpLeft", "mouthUpperUpRight")}

    # The source's open mouth is a narrow V that hides the upper teeth. mouthClose undoes what is added.
    on_lower_lip = ramp(-units["jawOpen"][:, 1], 9 * MM, 22 * MM) * bell(y + 64, 14) * ramp(z, -5, 10)
    on_lower_lip[BODY_VERTICES:] = 0
    drop = on_lower_lip * (bell(np.abs(x) - 13, 8) - 0.05 * bell(x, 6))
    rounding = np.outer(drop, [0, -4 * MM, 0]) + 0.4 * sum(raised.values())
    # Pulled down at its sides, the source's lower lip keeps a hump in the middle.
    middle = np.outer(on_lower_lip * bell(x, 9), [0, -MM, 0])
    evened = {
        name + side: units[name + side] + depth * middle
        for name, depth in (("mouthLowerDown", 1.1), ("mouthStretch", 1.0))
        for side in ("Left", "Right")
    }
    return (
        raised
        | evened
        | {"jawOpen": units["jawOpen"] + rounding, "mouthClose": units["mouthClose"] - rounding}
    )


def _brows(units: dict[str, Array], reference: Array) -> dict[str, Array]:
    """The source moves each brow level; worry and anger are read from its slope."""
    outwards = ramp(np.abs(reference[:, :1]), 12, 44)
    lifted, lowered = units["browInnerUp"] * (1.3 - 1.2 * outwards), {}
    for side, sign in (("Left", 1), ("Right", -1)):
        inner_end = blob(reference, (15 * sign, 19, 24), (15, 15, 30)) * ramp(reference[:, 0] * sign, -4, 9)
        inner_end *= ramp(reference[:, 1], 3, 12)
        lifted = lifted + np.outer(inner_end, [-1.4 * sign, 2.6, 0]) * MM
        knitting = np.outer(inner_end, [-3 * sign, -1.4, 2]) * MM
        lowered["browDown" + side] = units["browDown" + side] * (0.85 - 0.6 * outwards) + knitting
    return lowered | {"browInnerUp": lifted}
