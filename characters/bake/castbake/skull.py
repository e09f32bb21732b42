"""The smooth surface that hair lies on."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline, make_interp_spline
from scipy.ndimage import gaussian_filter, map_coordinates, minimum_filter1d

from .facial_hair import SKULL_CENTRE
from .figure import Figure
from .maths import MM, Array, length, unit
from .rays import Caster

STEPS = 90


class Sheet:
    """A smooth family of curves that run from a parting down one side of the head."""

    def __init__(self, guides: ArrayLike, parting: float, side: int) -> None:
        """`guides` are rows of points on the left side, in reference millimetres, for a middle parting."""
        points = np.array(guides, float)
        # The parting drags the start of each guide along, and returns to the middle at the crown.
        drag = np.outer(np.interp(points[:, 0, 2], [-120, -40], [0.3, 1]), [1, 0.5, 0, 0, 0, 0])
        points[..., 0] = side * points[..., 0] + parting * drag
        self._across = make_interp_spline(np.linspace(0, 1, len(points)), points, k=2)
        self._shares = CubicSpline(np.linspace(0, 1, points.shape[1]), np.eye(points.shape[1]))

    def curve(self, place: Array | float, along: Array) -> Array:
        """Both run from 0 to 1: `place` from the first guide to the last, `along` from root to tip."""
        return np.einsum("pk,pkc->pc", self._shares(along), self._across(np.broadcast_to(place, along.shape)))


class Skull:
    """The head as a radius about its centre. For `hanging` hair it drops straight from the brows."""

    def __init__(self, figure: Figure, hanging: bool) -> None:
        self._lowest = 0 if hanging else np.radians(-65)
        upper = figure.reference[:, 1] > 15
        ours, reference = figure.skin.positions[upper], figure.reference[upper]
        self._scale, self._shift = np.array([np.polyfit(reference[:, a], ours[:, a], 1) for a in range(3)]).T
        self.centre = self.place(SKULL_CENTRE)
        up, turn = np.meshgrid(
            np.linspace(self._lowest, np.pi / 2, STEPS), np.arange(2 * STEPS) * np.pi / STEPS, indexing="ij"
        )
        directions = np.stack([np.cos(up) * np.sin(turn), np.sin(up), np.cos(up) * np.cos(turn)], -1)
        radii = (
            Caster.of(figure.skin.without_morphs().select(~figure.mouth_lining & ~figure.sockets))
            .cast(self.centre, directions.reshape(-1, 3))
            .distance
        )
        without_ears = minimum_filter1d(radii.reshape(up.shape).clip(0, 0.14), 3, axis=1, mode="wrap")
        self._radii = gaussian_filter(without_ears, 2.5, mode=["nearest", "wrap"]) + 0.6 * MM

    def place(self, reference: Array) -> Array:
        """From reference millimetres to this head."""
        return reference * self._scale + self._shift

    def outwards(self, points: Array) -> Array:
        offsets = points - self.centre
        if not self._lowest:
            offsets[..., 1] = np.maximum(offsets[..., 1], 0)
        return unit(offsets)

    def lay(self, points: Array, lift: Array | float) -> Array:
        """Moves points outwards or inwards until they are `lift` above the surface."""
        out = self.outwards(points)
        row = np.interp(
            np.arctan2(out[..., 1], length(out[..., ::2])), [self._lowest, np.pi / 2], [0, STEPS - 1]
        )
        column = np.arctan2(out[..., 0], out[..., 2]) % (2 * np.pi) / np.pi * STEPS
        wrapped = np.pad(self._radii, ((0, 0), (0, 1)), mode="wrap")
        radius = map_coordinates(wrapped, [row, column], order=1, mode="nearest")
        laid = self.centre + out * (radius + lift)[..., None]
        if not self._lowest:
            laid[..., 1] += np.minimum(points[..., 1] - self.centre[1], 0)
        return laid
