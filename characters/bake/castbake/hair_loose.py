"""Wavy hair that falls in locks from a side parting to below the jaw."""

from dataclasses import replace

import numpy as np

from .cards import FULL, SOLID, STRAY, THIN, Card, Groom
from .maths import MM, Array, ramp, run_length, unit
from .recipe import Hair
from .skull import Sheet, Skull
from .tresses import Tress

# Locks a side, how far out they lie (as a share of the volume), how much they wave, and their lightness.
LAYERS = ((15, 0.6, 0.7, 0.3), (19, 1.0, 1.0, 0.55))
# The cards of a lock: density, width, how far aside and above its middle they lie, and added lightness.
LOCK = ((SOLID, 27, 0, 0, 0), (FULL, 19, 8, -0.5, -0.05), (FULL, 19, -8, -0.5, -0.05), (THIN, 22, 0, 2, 0.25))

# Guides from the parting to the tips, front to back. The side away from the parting sweeps over the forehead.
SWEPT_FRONT = [(0, 67, 18), (15, 65, 24), (41, 47, 19), (64, 14, -4), (71, -48, -18), (68, -124, -10)]
NEAR_FRONT = [(0, 67, 18), (27, 63, 16), (56, 43, 2), (68, 8, -16), (71, -48, -26), (68, -124, -16)]
BEHIND = [
    [(0, 88, -6), (32, 84, -6), (60, 56, -16), (72, 12, -38), (72, -48, -48), (72, -122, -40)],
    [(0, 104, -48), (34, 96, -50), (64, 62, -58), (75, 12, -68), (74, -48, -76), (74, -112, -72)],
    [(0, 104, -88), (30, 94, -96), (54, 62, -108), (62, 12, -116), (60, -48, -118), (60, -102, -118)],
    [(0, 96, -116), (14, 84, -132), (26, 56, -146), (32, 12, -150), (32, -48, -150), (32, -102, -150)],
    [(0, 94, -120), (-1, 80, -138), (-2, 54, -152), (-2, 12, -158), (-2, -48, -158), (-2, -102, -158)],
]
# Degrees round the head from the front, by way of its left.
TRESS_AZIMUTHS = [70, 180, 290]


def _fall(
    skull: Skull, sheet: Sheet, place: float, t: Array, level: float, wave: float, phase: float
) -> Array:
    """The path at `place` in the sheet, `level` of the volume out from the skull, swinging by `wave`."""
    guide = sheet.curve(place, t)
    points, height = skull.place(guide), guide[:, 1]
    volume = np.interp(height, [-140, -70, -10, 40, 100], [17, 23, 19, 14, 12]) * MM
    volume *= (1 - np.exp(-run_length(points) / (15 * MM))) * (1 - 0.3 * ramp(place + 0 * t, 0.15, 0))
    swing = wave * ramp(height, 45, -50)
    turn = height / 15.5 + phase
    inwards = ramp(height, -30, -135) * np.interp(place, [0.3, 0.9], [12, 26]) * MM
    points += np.cross(skull.outwards(points), [0, 1, 0]) * (6 * MM * swing * np.cos(turn))[:, None]
    return skull.lay(points, 0.8 * MM + volume * level + 5.5 * MM * swing * np.sin(turn) - inwards)


def groom_loose(skull: Skull, hair: Hair) -> Groom:
    random = np.random.default_rng(9)
    cards = []
    for side in (1, -1):
        sheet = Sheet([SWEPT_FRONT if side * hair.parting < 0 else NEAR_FRONT, *BEHIND], hair.parting, side)

        def phase(place: float, side: int = side) -> float:
            """Neighbouring locks wave nearly together."""
            return 5 * place + side * (1 - place) + random.normal(0, 0.55)

        t = np.linspace(0, 0.95, 12)
        for place in np.linspace(0.09, 1, 14):
            path = _fall(skull, sheet, place, t, 0.2, 0.2, phase(place))
            cards.append(
                Card(
                    path,
                    skull.outwards(path),
                    np.full(len(t), 46 * MM) * (0.6 + 0.4 * ramp(t, 0, 0.3)),
                    SOLID,
                    0 * t,
                )
            )

        for count, level, wave, lightness in LAYERS:
            for place in 0.03 + 0.97 * ((np.arange(count) + random.uniform(0.2, 0.8, count)) / count) ** 1.35:
                t = np.linspace(0, 1 - random.uniform(0, 0.13) * level, 27)
                path = _fall(skull, sheet, place, t, level + random.normal(0, 0.1), wave, phase(place))
                tone = lightness * random.uniform(0.55, 1.35) * (0.45 + 0.8 * ramp(t, 0, 0.8))
                size = np.interp(place, [0, 0.2], [0.6, 1]) * np.interp(
                    t, [0, 0.4, 0.8, 1], [0.75, 1, 0.95, 0.55]
                )
                cards += _lock(skull, path, size, tone, whole=level == 1)

        # Fine hairs soften the edge against the face, and strays the outline.
        for place in random.uniform(-0.035, 0.02, 7):
            t = np.linspace(0, random.uniform(0.75, 0.97), 17)
            path = _fall(skull, sheet, place, t, random.uniform(0.1, 0.8), 0.8, phase(0))
            cards.append(
                Card(
                    path,
                    unit(skull.outwards(path) + np.array([0, 0, 0.6])),
                    np.full(len(t), 12 * MM),
                    THIN,
                    0.25 + 0.4 * t,
                )
            )
        for place in random.uniform(0, 1, 12) ** 1.5:
            t = np.linspace(random.uniform(0, 0.2), random.uniform(0.8, 1), 15)
            path = _fall(skull, sheet, place, t, random.uniform(1.1, 1.35), 1.2, random.uniform(0, 7))
            cards.append(
                Card(
                    path,
                    unit(skull.outwards(path) + random.normal(0, 0.4, 3)),
                    np.full(len(t), 14 * MM),
                    STRAY,
                    0.7 + 0 * t,
                )
            )
    return _hung(skull, cards)


def _hung(skull: Skull, cards: list[Card]) -> Groom:
    """Below the ears, each card swings with the two nearest tresses."""
    turns = np.radians(TRESS_AZIMUTHS)
    round_head = skull.centre + np.column_stack([np.sin(turns), 0 * turns, np.cos(turns)])
    roots = skull.lay(round_head - [0, 15 * MM, 0], 10 * MM)
    lowest = np.median([card.path[-1, 1] for card in cards])
    tresses = [Tress(root, np.array([root[0], lowest, root[2]]), 0.8) for root in roots]

    def shares(path: Array) -> Array:
        turn = np.arctan2(*(path - skull.centre).T[::2]) % (2 * np.pi)
        nearest = np.column_stack([np.interp(turn, turns, own) for own in np.eye(len(turns))])
        return 0.8 * nearest * ramp(path[:, 1:2], roots[0, 1], roots[0, 1] - 70 * MM)

    return Groom([replace(card, tresses=shares(card.path)) for card in cards], tresses)


def _lock(skull: Skull, path: Array, size: Array, tone: Array, whole: bool) -> list[Card]:
    """A rounded bundle of cards; an inner lock needs only its middle."""
    out = skull.outwards(path)
    across = unit(np.cross(out, np.gradient(path, axis=0)))
    hanging = ramp(out[:, 1:2], 0.7, 0)
    return [
        Card(
            path + (across * aside + out * above * (0.4 + hanging)) * size[:, None] * MM,
            unit(out + across * aside * (0.015 + 0.06 * hanging)),
            width * size * MM,
            density,
            tone + lighter,
        )
        for density, width, aside, above, lighter in (LOCK if whole else LOCK[:1])
    ]
