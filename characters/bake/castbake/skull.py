"""The smooth surface that hair lies on."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates, minimum_filter1d

from .facial_hair import SKULL_CENTRE
from .figure import Figure
from .maths import MM, Array, length, unit
from .rays import Caster

STEPS = 90


class Skull:
    """The head as a radius about its centre above the brows, carried straight down below them."""

    def __init__(self, figure: Figure) -> None:
        upper = figure.reference[:, 1] > 15
        ours, reference = figure.skin.positions[upper], figure.reference[upper]
        self._scale, self._shift = np.array([np.polyfit(reference[:, a], ours[:, a], 1) for a in range(3)]).T
        self.centre = self.place(SKULL_CENTRE)
        up, turn = np.meshgrid(
            np.linspace(0, np.pi / 2, STEPS), np.arange(2 * STEPS) * np.pi / STEPS, indexing="ij"
        )
        directions = np.stack([np.cos(up) * np.sin(turn), np.sin(up), np.cos(up) * np.cos(turn)], -1)
        radii = (
            Caster.of(figure.skin.select(figure.head)).cast(self.centre, directions.reshape(-1, 3)).distance
        )
        without_ears = minimum_filter1d(radii.reshape(up.shape), 3, axis=1, mode="wrap")
        self._radii = gaussian_filter(without_ears, 2.5, mode=["nearest", "wrap"]) + 0.6 * MM

    def place(self, reference: Array) -> Array:
        """From reference millimetres to this head."""
        return reference * self._scale + self._shift

    def outwards(self, points: Array) -> Array:
        offsets = points - self.centre
        offsets[..., 1] = np.maximum(offsets[..., 1], 0)
        return unit(offsets)

    def lay(self, points: Array, lift: Array | float) -> Array:
        """Moves points outwards or inwards until they are `lift` above the surface."""
        out = self.outwards(points)
        row = np.arctan2(out[..., 1], length(out[..., ::2])) / (np.pi / 2) * (STEPS - 1)
        column = np.arctan2(out[..., 0], out[..., 2]) % (2 * np.pi) / np.pi * STEPS
        wrapped = np.pad(self._radii, ((0, 0), (0, 1)), mode="wrap")
        radius = map_coordinates(wrapped, [row, column], order=1, mode="nearest")
        laid = self.centre + out * (radius + lift)[..., None]
        laid[..., 1] += np.minimum(points[..., 1] - self.centre[1], 0)
        return laid
