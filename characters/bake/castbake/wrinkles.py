"""The lines of a face, from expression and from age. Lengths are reference millimetres."""

from dataclasses import dataclass

import numpy as np

from .maths import MM, Array, bell, blob, ramp
from .texels import Canvas, noise

# From the nose's wing down past the corner of the mouth, as heights and distances from the middle.
FOLD_Y, FOLD_X = [-84, -74, -64, -54, -44, -35, -29], [26.5, 30.5, 31, 28.5, 23.5, 18.5, 15.5]


@dataclass(frozen=True)
class Lines:
    """Heights for each texel, at the height of the expression."""

    raised: Array  # across the forehead
    knitted: Array  # between the brows
    squint: Array  # beside and under the eyes
    sneer: Array  # on the nose
    fold: Array  # beside nose and mouth

    def channels(self) -> list[Array]:
        """Those of the crease map. Red and green mean one thing above the eyes and another below."""
        return [self.raised + self.sneer, self.knitted + self.fold, self.squint]


def _furrow(across: Array, width: Array | float) -> Array:
    """A narrow valley of depth 1 between two soft ridges."""
    return 0.45 * bell(across, 3 * width) - 1.45 * bell(across, width)


def _furrows(across: Array, pitch: float, width: float) -> Array:
    """Rounded ridges, with a sharp valley every `pitch`."""
    from_line = np.abs((across / pitch + 0.5) % 1 - 0.5) * pitch
    return 0.5 * np.sin(np.pi * from_line / pitch) - 0.25 - 0.75 * bell(from_line, width)


def expression_lines(points: Array, seed: int) -> Lines:
    x, y, z = np.abs(points[:, 0]), points[:, 1], points[:, 2]
    folded, front = np.column_stack([x, y]), ramp(z, -48, -30)
    wander = noise(points[:, :2], (16, 12), seed)
    broken = np.clip(0.85 + 0.3 * noise(points[:, :2], (15, 5), seed + 1), 0.1, 1.3)

    arch = 2.6 * bell(x - 24, 17) - 5 * ramp(x, 36, 62)
    raised = _furrows(y - arch - 33 + 0.6 * wander, 7.8, 1.35) * broken
    raised *= ramp(y - arch, 26, 32) * ramp(y - arch, 58, 40) * ramp(x, 52, 22)

    upright = _furrow(x - 5.2 - 0.018 * (y - 21) ** 2 + 0.4 * wander, 1.0) * ramp(y, 11, 17) * ramp(y, 38, 24)
    knitted = upright * (1 + 0.2 * np.sign(points[:, 0])) + 0.4 * _furrow(x + 0.5 * wander, 0.8) * bell(
        y - 26, 7
    )

    # Crow's feet fan out from behind the outer corner, and the lower lid folds in arcs.
    out = np.hypot(x - 38, y + 1)
    fan = np.arctan2(y + 1 + 0.012 * np.maximum(x - 46, 0) ** 2, x - 38) + 0.035 * wander
    squint = (
        _furrows(fan * 16, 5.2, 0.75)
        * ramp(out, 7, 12)
        * ramp(out, 29, 15)
        * ramp(np.abs(fan + 0.2), 1.1, 0.6)
    )
    under = -y - 10.5 + 0.02 * (x - 31) ** 2
    squint = 0.7 * squint * broken + (0.4 * _furrow(under, 0.7) + 0.3 * _furrow(under - 4.5, 0.9)) * bell(
        x - 32, 11
    )

    slant = _furrows(y + 0.75 * x + 0.5 * wander, 4.6, 0.7) * blob(folded, (9, -10), (5.5, 8))
    sneer = 0.9 * slant + 0.7 * _furrows(y - 0.5 + 0.02 * x**2, 4, 0.7) * blob(folded, (0, 1), (8, 4.5))

    beyond = x - np.polyval(np.polyfit(FOLD_Y, FOLD_X, 3), y.clip(-90, -25))
    fold = 0.7 * _furrow(beyond, 2.5 + 0.03 * np.abs(y + 45)) + 0.9 * bell(beyond - 7, 6)
    fold *= ramp(y, -27, -36) * ramp(y, -80, -52)
    return Lines(
        *(front * it for it in (0.55 * raised, 0.5 * knitted, 0.5 * squint, 0.5 * sneer, 0.55 * fold))
    )


def age_lines(points: Array, lips: Array) -> Array:
    """What seventy years add: bags, jowls, a puckered lip, rings on the neck, and crêpe."""
    x, y, z = np.abs(points[:, 0]), points[:, 1], points[:, 2]
    folded, wander = np.column_stack([x, y]), noise(points, 9, 61)
    bag = -y - 17.5 + 0.032 * (x - 31) ** 2 + 0.5 * wander
    heights = (0.5 * _furrow(bag, 1.2) + 0.7 * bell(bag + 4, 3.5)) * bell(x - 29, 15)
    heights += 0.3 * _furrow(y - 9.5 + 0.025 * (x - 31) ** 2, 0.9) * bell(x - 33, 13)
    heights += (
        0.5 * _furrow(x - 24 + 0.2 * (y + 66) + 0.6 * wander, 1.4) * ramp(y, -62, -68) * ramp(y, -98, -76)
    )
    heights += 0.3 * _furrow(y + 79 + 0.022 * x**2, 1.2) * bell(x, 14)
    spokes = _furrows(points[:, 0] * (1 + 0.02 * (y + 58)) + 0.9 * wander, 3.6, 0.45)
    heights += 0.13 * spokes * blob(folded, (8, -52), (14, 6)) * (1 - lips)
    cheek = _furrows(x + 0.012 * (y + 55) ** 2 + 1.6 * wander, 7, 0.8) * blob(folded, (44, -55), (9, 22))
    heights += 0.3 * cheek + 0.18 * _furrows(y + 0.7 * x + 1.3 * wander, 4.5, 0.55) * blob(
        folded, (50, -20), (11, 11)
    )
    heights *= ramp(z, -55, -35)
    heights += 0.3 * _furrows(y + 0.35 * z + 0.7 * wander, 13, 1.6) * ramp(y + 0.45 * z, -104, -122)
    crepe = np.minimum(np.abs(noise(points, (4.5, 1.8, 4.5), 62)), 0.5) - 0.4
    return heights + 0.11 * crepe * (1 - lips)


def relief_shade(canvas: Canvas, heights: Array) -> Array:
    """The light that a relief in millimetres gains and loses under a lamp from above. 0 is no change."""
    upward = 2 * canvas.normal_map(heights * MM)[..., 1] - 1
    return 0.75 * upward + 0.62 * canvas.image(np.minimum(heights, 0.3 * heights))
