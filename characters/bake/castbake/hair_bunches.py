"""Hair parted down the middle, and tied in a bunch behind each ear."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from .cards import FULL, SOLID, STRAY, THIN, Card, Groom
from .hair_gathered import drawn_to, hairline
from .maths import MM, Array, ramp, unit
from .recipe import Hair
from .skull import Skull
from .tresses import Tress

KNOT = np.array([68.0, 52, -98])
# From the forehead over the crown to the nape, as directions from the skull's centre.
PARTING = np.radians(np.linspace(30, 226, 12))
# A bunch's middle, in millimetres from its knot.
TAIL = CubicSpline(
    [0, 0.16, 0.4, 0.7, 1], [(-4, -2, 2), (22, 2, -8), (40, -42, -10), (36, -104, -4), (30, -158, 4)]
)
# Cards round a bunch, their density and width, their distance as a share of its radius, and their lightness.
BUNCH = (
    (7, SOLID, 1.5, 0.6, 0.15),
    (11, FULL, 1.1, 1.0, 0.5),
    (8, THIN, 0.9, 1.15, 0.8),
    (4, STRAY, 0.8, 1.5, 0.8),
)


def groom_bunches(skull: Skull, _: Hair) -> Groom:
    random = np.random.default_rng(6)
    cards, tresses, ties = [], [], []
    for number, side in enumerate((1, -1)):
        knot = KNOT * [side, 1, 1]
        parting = 80 * np.column_stack([0 * PARTING + 0.012 * side, np.sin(PARTING), np.cos(PARTING)])
        cards += drawn_to(skull, hairline(side) * [1, 1.14, 1], knot, random) + drawn_to(
            skull, parting, knot, random
        )
        base = skull.lay(skull.place(knot[None]), 7 * MM)[0]
        middle = base + TAIL(np.linspace(0, 1, 14)) * [side, 1, 1] * MM
        cards += [
            replace(card, tresses=np.eye(2)[number] * ramp(np.linspace(0, 1, 14), 0.1, 0.45)[:, None])
            for card in _bunch(middle, random)
        ]
        tresses.append(Tress(middle[3], middle[-1], 0.45))
        ties.append((middle[1], unit(middle[2] - middle[0])))
    return Groom(cards, tresses, ties)


def _bunch(middle: Array, random: np.random.Generator) -> list[Card]:
    t, along = np.linspace(0, 1, len(middle)), unit(np.gradient(middle, axis=0))
    first = unit(np.cross(along, [0, 0, 1]))
    second = np.cross(along, first)
    radius = np.interp(t, [0, 0.09, 0.3, 0.55, 1], [13, 9, 19, 21, 9]) * MM
    cards = []
    for count, density, width, level, lightness in BUNCH:
        for start in (np.arange(count) + random.uniform(0, 0.6, count)) / count * 2 * np.pi:
            turn = (start + t * random.normal(0.8, 0.3))[:, None]
            out = np.cos(turn) * first + np.sin(turn) * second
            spread = 1 + (level * random.normal(1, 0.08) - 1) * ramp(t, 0.05, 0.3)
            tone = lightness * random.uniform(0.5, 1.3) + 0 * t
            cards.append(
                Card(middle + out * (radius * spread)[:, None], out, width * (radius + 3 * MM), density, tone)
            )
    return cards
