"""Hair drawn back into a high bun, with the front swept to the sides and a loose strand at each ear."""

import numpy as np
from scipy.spatial.transform import Rotation

from .cards import FULL, SOLID, STRAY, THIN, Card, Groom
from .facial_hair import HAIRLINE_AZIMUTHS, HAIRLINE_HEIGHTS, SKULL_CENTRE
from .maths import MM, Array, mix, ramp, run_length, unit
from .recipe import Hair
from .skull import Sheet, Skull

KNOT = np.array([0.0, 78, -138])
# Cards a side, their density and width, how far out they lie (as a share of the volume) and their lightness.
DRAWN_BACK = ((22, SOLID, 34, 0.45, 0.15), (30, FULL, 24, 0.9, 0.45), (26, THIN, 20, 1.0, 0.7))
SWEPT = (
    (9, SOLID, 24, 0.7, 0.25),
    (16, FULL, 17, 1.0, 0.5),
    (16, THIN, 14, 1.06, 0.75),
    (3, STRAY, 12, 1.15, 0.8),
)
# Guides from the parting to the knot, front to back. The side away from the parting dips over the forehead.
LOW_FRONT = [(0, 67, 18), (19, 58, 23), (51, 33, 7), (70, 12, -32), (71, 24, -84), (44, 58, -128)]
HIGH_FRONT = [(0, 67, 18), (29, 60, 16), (57, 38, -2), (70, 14, -34), (71, 25, -84), (44, 58, -128)]
BEHIND = [
    [(0, 84, 2), (28, 79, 2), (54, 62, -12), (68, 46, -46), (62, 52, -90), (32, 70, -128)],
    [(0, 99, -30), (22, 96, -32), (42, 86, -46), (50, 78, -70), (42, 78, -100), (18, 82, -126)],
    [(0, 104, -66), (10, 103, -72), (16, 101, -82), (18, 98, -96), (14, 94, -110), (4, 88, -126)],
]


def groom_gathered(skull: Skull, hair: Hair) -> Groom:
    random = np.random.default_rng(4)
    cards = _bun(skull, random)
    for side in (1, -1):
        cards += drawn_to(skull, hairline(side), KNOT, random) + _swept(skull, hair.parting, side, random)
        cards += _loose_strand(skull, side, random)
    return Groom(cards)


def hairline(side: int) -> Array:
    """One half of it, as directions from the skull's centre."""
    turn = np.radians(HAIRLINE_AZIMUTHS)
    rise = (
        np.maximum(np.array(HAIRLINE_HEIGHTS), np.where(np.array(HAIRLINE_AZIMUTHS) < 100, 6, -99))
        - SKULL_CENTRE[1]
    )
    return np.column_stack([side * 72 * np.sin(turn), rise + 2, 78 * np.cos(turn)])


def drawn_to(skull: Skull, roots: Array, knot: Array, random: np.random.Generator) -> list[Card]:
    """Cards from all along a line of `roots` to the knot."""
    run, t, cards = run_length(roots), np.linspace(0, 1.06, 13), []
    for count, density, width, level, lightness in DRAWN_BACK:
        for place in (np.arange(count) + random.uniform(0.2, 0.8, count)) / count * run[-1]:
            root = np.array([np.interp(place, run, axis) for axis in roots.T])
            start = {SOLID: 0.05, FULL: 0.01}.get(density, -0.02)
            guide = unit(mix(unit(root), unit(knot - SKULL_CENTRE), start + t)) * 85 + SKULL_CENTRE
            volume = ramp(t, -0.05, 0.4) * np.interp(guide[:, 1], [-20, 70], [5, 8]) * MM
            path = skull.lay(skull.place(guide), 0.5 * MM + volume * (level + random.normal(0, 0.1)))
            widths = width * MM * np.interp(t, [0, 0.3, 1], [0.65, 1, 0.5])
            cards.append(
                Card(
                    path, skull.outwards(path), widths, density, lightness * random.uniform(0.5, 1.4) + 0 * t
                )
            )
    return cards


def _swept(skull: Skull, parting: float, side: int, random: np.random.Generator) -> list[Card]:
    """Cards from the parting, over the corner of the forehead and back above the ear."""
    sheet = Sheet([LOW_FRONT if side * parting < 0 else HIGH_FRONT, *BEHIND], parting, side)
    t, cards = np.linspace(0, 1, 22), []
    for count, density, width, level, lightness in SWEPT:
        first = {SOLID: 0.08, FULL: 0.03}.get(density, -0.04)
        for place in first + (1 - first) * ((np.arange(count) + random.uniform(0, 1, count)) / count) ** 1.5:
            guide = sheet.curve(place + random.normal(0, 0.03) * np.sin(np.pi * t), t)
            volume = np.interp(t, [0, 0.08, 0.25, 0.6, 1], [0.5, 8, 14, 12, 8]) * np.interp(
                place, [0, 0.3], [0.35, 1]
            )
            lift = (
                np.interp(place, [0, 0.3], [1, 5]) * (t == 0) + volume * (level + random.normal(0, 0.05)) + 1
            )
            path = skull.lay(skull.place(guide), lift * MM)
            widths = np.full(len(t), width * MM * np.interp(place, [0, 0.25], [0.7, 1.15]))
            cards.append(
                Card(
                    path, skull.outwards(path), widths, density, lightness * random.uniform(0.5, 1.4) + 0 * t
                )
            )
    return cards


def _loose_strand(skull: Skull, side: int, random: np.random.Generator) -> list[Card]:
    """A lock that slips out at the temple and curves in toward the jaw."""
    t, cards = np.linspace(0, 1, 14), []
    top = skull.lay(skull.place(np.array([[side * 54.0, 50, -8]])), 3 * MM)[0]
    for density, width in ((THIN, 14), (THIN, 18), (THIN, 16), (STRAY, 20), (STRAY, 20)):
        fall, curl = random.uniform(105, 145), random.normal(0, 3)
        aside = 18 * np.sin(t**0.7 * 2.6) + 4 * np.sin(t * 10) * t + curl * t
        path = top + np.column_stack([side * aside, -fall * t, -14 * np.sin(t * 2.4) + curl * t]) * MM
        facing = unit(np.array([side, 0, 0.8])) + 0 * path
        cards.append(Card(path, facing, width * MM * (1 - 0.5 * t), density, 0.4 + 0 * t))
    return cards


def _bun(skull: Skull, random: np.random.Generator) -> list[Card]:
    """Cards wound aslant round a ring that sits on the knot."""
    base = skull.lay(skull.place(KNOT[None]), 19 * MM)[0]
    upright = Rotation.align_vectors([unit(base - skull.centre)], [[0, 0, 1]])[0]
    t, cards = np.linspace(0, 1, 18), []

    def radial(turn: Array, height: Array) -> Array:
        return np.column_stack([np.cos(turn) * np.cos(height), np.sin(turn) * np.cos(height), np.sin(height)])

    for count, density, width, thickness, lightness in (
        (14, SOLID, 30, 21, 0.1),
        (18, FULL, 20, 24, 0.5),
        (10, THIN, 15, 25, 0.8),
    ):
        for start in (np.arange(count) + random.uniform(0, 0.7, count)) / count * 2 * np.pi:
            turn = start + 2.3 * t
            out = radial(turn, -1.4 + 4.1 * t)
            ring = 17 * radial(turn, 0 * t) + out * (thickness + random.normal(0, 1))
            tone = lightness * random.uniform(0.5, 1.3) + 0 * t
            cards.append(
                Card(
                    base + upright.apply(ring) * MM,
                    upright.apply(out),
                    np.full(len(t), width * MM),
                    density,
                    tone,
                )
            )
    return cards
