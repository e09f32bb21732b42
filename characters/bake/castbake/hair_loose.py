"""Hair that falls from a parting to below the jaw."""

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline

from .cards import FULL, SOLID, STRAY, THIN, Card
from .maths import MM, Array, length, ramp, unit
from .recipe import Hair
from .skull import Skull

POINTS = 14

# Cards a side, their density and width, how far out they lie (as a share of the volume) and their brightness.
LAYERS = (
    (22, SOLID, 36, 0.35, 0.45),
    (30, SOLID, 26, 0.7, 0.75),
    (44, FULL, 17, 0.95, 0.95),
    (36, THIN, 13, 1.1, 1.0),
    (14, STRAY, 14, 1.3, 1.0),
)


def _guides(parting: float, side: int) -> Array:
    """Curves from the parting down one side, front to back, in reference millimetres."""
    p, s = parting, side
    if side * parting < 0:
        front = [
            (p, 66, 18),
            (p + s * 26, 62, 24),
            (s * 42, 44, 18),
            (s * 64, 12, -6),
            (s * 70, -50, -14),
            (s * 68, -128, -14),
        ]
    else:
        front = [
            (p, 66, 18),
            (p + s * 16, 62, 16),
            (s * 54, 42, 4),
            (s * 67, 8, -18),
            (s * 70, -50, -24),
            (s * 68, -128, -22),
        ]
    return np.array(
        [
            front,
            [(p, 88, -6), (p / 2 + s * 32, 84, -6), (s * 60, 56, -16), (s * 72, 12, -34), (s * 72, -50, -40), (s * 72, -130, -40)],
            [(p * 0.9, 104, -48), (p / 2 + s * 34, 96, -50), (s * 64, 62, -58), (s * 75, 12, -68), (s * 74, -50, -72), (s * 74, -128, -72)],
            [(p * 0.6, 104, -88), (p / 3 + s * 30, 94, -96), (s * 54, 62, -108), (s * 62, 12, -116), (s * 60, -50, -118), (s * 60, -124, -118)],
            [(p * 0.3, 96, -116), (s * 14, 84, -132), (s * 26, 56, -146), (s * 32, 12, -150), (s * 32, -50, -150), (s * 32, -122, -150)],
            [(p * 0.3, 94, -120), (-s, 80, -138), (-s * 2, 54, -152), (-s * 2, 12, -158), (-s * 2, -50, -158), (-s * 2, -122, -158)],
        ]
    )  # fmt: skip


def groom_loose(skull: Skull, hair: Hair) -> list[Card]:
    random = np.random.default_rng(9)
    sheets = {
        side: make_interp_spline(np.linspace(0, 1, 6), _guides(hair.parting, side), k=2) for side in (1, -1)
    }
    cards = []
    for count, density, width, level, brightness in LAYERS:
        for side, sheet in sheets.items():
            for place in ((np.arange(count) + random.uniform(0, 1, count)) / count) ** 1.25:
                end = 1 - random.uniform(0, 0.1) * level
                t = np.linspace(0, end, POINTS)
                wander = np.clip(place + random.normal(0, 0.02) * level * t, 0, 1)
                guide = np.array(
                    [CubicSpline(np.linspace(0, 1, 6), sheet(w))(at) for w, at in zip(wander, t, strict=True)]
                )
                points = skull.place(guide)
                run = np.concatenate([[0], np.cumsum(length(np.diff(points, axis=0)))])
                height = guide[:, 1]
                volume = 1 - np.exp(-run / (16 * MM))
                volume *= np.interp(height, [-130, -20, 40, 100], [12, 17, 12, 10]) * MM
                volume *= 1 - 0.45 * ramp(wander, 0.15, 0) * ramp(height, -10, 40)
                wave = np.sin(height / 19 + 5 * place + side + random.normal(0, 0.35)) * ramp(height, 40, -40)
                inwards = ramp(height, -30, -150) * (12 + 26 * ramp(wander, 0.3, 0.9)) * MM
                lift = 0.8 * MM + volume * (level + random.normal(0, 0.06)) + 3 * MM * wave - inwards
                path = skull.lay(points, lift)
                facing = unit(skull.outwards(path) + random.normal(0, 0.07, 3))
                narrowing = 0.45 + 0.55 * ramp(place + 0 * t, 0, 0.12)
                shade = brightness * random.uniform(0.75, 1) * (0.6 + 0.4 * ramp(run, 0, 50 * MM))
                cards.append(
                    Card(path, facing, width * MM * narrowing * (0.7 + 0.3 * ramp(t, 0, 0.4)), density, shade)
                )
    return cards
