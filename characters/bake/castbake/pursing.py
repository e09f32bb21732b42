"""Sculpted lip movements. MakeHuman's funnel makes a beak, and its press a smile."""

import numpy as np

from .maths import MM, Array, bell, ramp
from .smile import CORNER_X, CORNER_Y
from .sources import BODY_VERTICES


def sculpt_purse(reference: Array) -> Array:
    """The corners come in, down and forward round the teeth, and the lips thicken."""
    out, above = _on_mouth(reference)
    thickening = 0.16 * above * bell(above, 14) * ramp(out, 1.2, 0.4)
    return _around_lips(reference, -6.5 * out, thickening - 1.6 * out**2, 4.5 + 3 * out**2)


def sculpt_flare(reference: Array) -> Array:
    """The lips turn outwards."""
    out, above = _on_mouth(reference)
    return _around_lips(reference, 0 * out, -0.6 * out**2, 3.6 * bell(above, 10) * (1 - 0.6 * out**2))


def sculpt_press(reference: Array) -> Array:
    """The lips thin and flatten against each other, and the skin beside them bulges."""
    out, above = _on_mouth(reference)
    middle = ramp(out, 1.15, 0.6)
    thinning = 0.48 * above * bell(above, 14) * middle
    depth = 1.1 * bell(np.abs(above) - 13, 5) - 2 * bell(above, 8) * middle
    return _around_lips(reference, 1.8 * out, -0.9 * out**2 - thinning, depth)


def _on_mouth(reference: Array) -> tuple[Array, Array]:
    """How far out each vertex is, where the corner is 1; and its millimetres above the lips' line."""
    out = np.minimum(np.abs(reference[:, 0]) / CORNER_X, 1.1)
    return out, reference[:, 1] - CORNER_Y - 1.2 * (1 - out**2)


def _around_lips(reference: Array, outwards: Array, up: Array, forward: Array) -> Array:
    """Offsets in millimetres, faded out over cheeks and chin, and before they reach the nose."""
    x, y, z = reference.T
    near = bell(np.maximum(np.abs(x) - CORNER_X, 0), 19) * bell(y - CORNER_Y, 19) * ramp(z, -35, 0)
    near *= ramp(y - 0.5 * np.maximum(np.abs(x) - 14, 0), -38, -56)
    near[BODY_VERTICES:] = 0
    return np.column_stack([outwards * np.sign(x), up, forward]) * near[:, None] * MM
