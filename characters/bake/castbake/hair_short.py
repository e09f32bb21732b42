"""Short, straight hair that runs out from the crown in tufts, with a ragged fringe."""

import numpy as np

from .cards import FULL, SOLID, THIN, Card, Groom
from .facial_hair import SKULL_CENTRE, scalp_depth
from .maths import MM, Array, ramp, unit
from .recipe import Hair
from .skull import Skull

CROWN = unit(np.array([0.12, 0.8, -0.6]))
RADIUS, STEPS = 82, 8
# Tufts over a whole sphere, their density and width, how far they stand off and stray, and their lightness.
LAYERS = (
    (230, SOLID, 32, 0.45, 0.05, 0.2),
    (420, FULL, 19, 1.0, 0.2, 0.55),
    (260, THIN, 15, 1.3, 0.33, 0.85),
)


def _sphere(count: int) -> Array:
    height = 1 - (2 * np.arange(count) + 1) / count
    turn = np.arange(count) * 2.399963
    return np.column_stack(
        [np.cos(turn) * np.sqrt(1 - height**2), height, np.sin(turn) * np.sqrt(1 - height**2)]
    )


def _depth(direction: Array, hair: Hair) -> float:
    """Inside the hairline. The nape is clipped short."""
    point = SKULL_CENTRE + RADIUS * direction
    return float(min(scalp_depth(point[None], hair.bald)[0], point[1] + 36))


def groom_short(skull: Skull, hair: Hair) -> Groom:
    random = np.random.default_rng(12)
    t, cards, fineness = np.linspace(0, 1, STEPS), [], 1.35 if hair.bald else 1
    for count, density, width, level, straying, lightness in LAYERS:
        for root in _sphere(round(count * fineness**2)):
            if _depth(root, hair) < (3 if hair.bald else 9):
                continue
            on_top = 0 if hair.bald else float(ramp(root[1], 0.1, 0.7))
            reach, astray = (32 + 32 * on_top) * random.uniform(0.8, 1.15), random.normal(0, straying)
            # Thinner tufts reach further over the hairline, which softens it.
            guide = _comb(root, reach, astray, level * random.uniform(0.7, 1.2), hair)
            lift = (3.5 + 9 * on_top) * level * random.uniform(0.7, 1.25) * np.sin(0.2 + 2.1 * t)
            path = skull.lay(skull.place(guide), (0.8 + lift) * MM)
            tone = lightness * random.uniform(0.6, 1.3) * (0.5 + 0.6 * t)
            cards.append(
                Card(path, skull.outwards(path), width * MM * (1 - 0.5 * t) / fineness, density, tone)
            )
    return Groom(cards)


def _comb(root: Array, reach: float, astray: float, overhang: float, hair: Hair) -> Array:
    """A tuft's path in reference millimetres. It ends just past the hairline, or as a fringe."""
    path = [root]
    for _ in range(4 * STEPS):
        here = path[-1]
        in_front = ramp(here[2], 0.2, 0.7)
        way = unit(here * (here @ CROWN) - CROWN) + np.array(
            [
                0.012 * hair.parting * in_front,
                -0.5 * (1 - in_front),
                0,
            ]
        )
        way = unit(way - here * (way @ here))
        path.append(unit(here + (way + astray * np.cross(here, way)) * reach / RADIUS / (4 * STEPS)))
        if _depth(path[-1], hair) < 7 - overhang * (6 + 30 * in_front * (not hair.bald)):
            break
    places = np.linspace(0, len(path) - 1, STEPS)
    return SKULL_CENTRE + RADIUS * np.column_stack(
        [np.interp(places, range(len(path)), axis) for axis in np.transpose(path)]
    )
