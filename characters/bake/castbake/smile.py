"""A sculpted smile: MakeHuman's own pulls the corners into a grimace and leaves the cheeks flat."""

import numpy as np

from .maths import MM, Array, bell, blob, ramp
from .sources import BODY_VERTICES

# The left corner of the mouth, in reference millimetres.
CORNER_X, CORNER_Y = 22.0, -61.5


def sculpt_cheeks(reference: Array) -> Array:
    """The offsets that raise and round both cheeks."""
    side = np.sign(reference[:, 0])
    folded = np.column_stack([np.abs(reference[:, 0]), reference[:, 1:]])
    amount = blob(folded, (39, -25, 12), (20, 19, 40)) * ramp(folded[:, 1], -2, -17)
    amount[BODY_VERTICES:] = 0
    return np.column_stack([1.3 * side * amount, 2.8 * amount, 2.6 * amount]) * MM


def sculpt_smile(reference: Array) -> Array:
    """The offsets of the base mesh for both sides together."""
    x, y, z = np.abs(reference[:, 0]), reference[:, 1], reference[:, 2]
    folded = np.column_stack([x, y, z])
    out, above = np.minimum(x / CORNER_X, 1.08), y - CORNER_Y

    # The corners go out, up and back round the teeth, and the lips thin as they stretch.
    near = bell(np.maximum(x - CORNER_X - 2, 0), 22) * bell(above, np.where(above > 0, 14 + 14 * out, 22))
    thinning = np.where(above > 0, 0.3, 0.2) * above * bell(above, 13) * ramp(x, 34, 22)
    lift = 1.5 + 4.6 * out**1.9 - thinning
    offsets = np.column_stack([6.1 * out, lift, -1.6 - 5.2 * out**2]) * near[:, None]

    # The cheek folds along the line from the nose's wing past the corner.
    line = np.polyval(np.polyfit([-80, -66, -56, -46, -36], [27, 29.5, 27.5, 23, 17], 2), y.clip(-90, -25))
    beyond = x - line
    fold = ramp(beyond, -3, 7) * bell(np.maximum(beyond - 7, 0), 15) * ramp(y, -92, -62) * ramp(y, -24, -46)
    offsets += fold[:, None] * [0.7, 0, 1.8]
    offsets += blob(folded, (15, -38, 28), (8, 8, 16))[:, None] * [0.8, 0.5, 0]

    offsets *= (ramp(z, -50, -10) * ramp(y, -7, -20))[:, None]
    offsets[:, 0] *= np.sign(reference[:, 0])
    offsets[BODY_VERTICES:] = 0
    return offsets * MM + sculpt_cheeks(reference)
