"""Draws single hairs as tapering, antialiased strokes."""

import numpy as np
from PIL import Image, ImageDraw

from .maths import Array, unit
from .texels import sample

OVERSAMPLING = 3


class Strokes:
    """Coverage over the rectangle from `low` to `high`, at `density` pixels a unit."""

    def __init__(self, low: tuple[float, float], high: tuple[float, float], density: float) -> None:
        self._low, self._span = np.array(low), np.subtract(high, low)
        self._scale = density * OVERSAMPLING
        width, height = np.round(self._span * density).astype(int) * OVERSAMPLING
        self._image = Image.new("L", (width, height))
        self._pen = ImageDraw.Draw(self._image)

    def draw(self, path: Array, width: float, opacity: float = 1) -> None:
        taper = np.sqrt(np.linspace(1, 0.02, len(path)))[:, None]
        across = unit(np.gradient(path, axis=0))[:, ::-1] * [1, -1] * taper * width / 2
        outline = (np.concatenate([path + across, (path - across)[::-1]]) - self._low) * self._scale
        self._pen.polygon(outline.ravel().tolist(), fill=round(255 * opacity))

    def image(self) -> Array:
        return np.asarray(self._image.reduce(OVERSAMPLING), np.float32) / 255

    def at(self, points: Array) -> Array:
        return sample(np.pad(self.image()[1:-1, 1:-1], 1), (points - self._low) / self._span)
