"""Small array helpers. Lengths are in metres and colours are linear unless named otherwise."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]

MM = 0.001


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def run_length(path: Array) -> Array:
    """The distance along a path at each of its points."""
    return np.concatenate([[0], np.cumsum(length(np.diff(path, axis=0)))])


def ramp(x: Array, zero: Array | float, one: Array | float) -> Array:
    """A smooth step from 0 at `zero` to 1 at `one`, which may come in either order."""
    t = np.clip((x - zero) / (one - zero), 0, 1)
    return t * t * (3 - 2 * t)


def bell(x: Array, width: Array | float) -> Array:
    return np.exp(-np.square(x / width))


def blob(points: Array, centre: ArrayLike, radii: ArrayLike) -> Array:
    """A soft ellipsoid: 1 at the centre, 1/e at the radii."""
    offset = (points - np.asarray(centre, points.dtype)) / np.asarray(radii, points.dtype)
    return np.exp(-dot(offset, offset))


def mix(a: Array, b: Array, amount: Array) -> Array:
    """Blends vectors by one amount each."""
    return a + (b - a) * amount[..., None]


def to_linear(srgb: Array) -> Array:
    return np.where(srgb < 0.04045, srgb / 12.92, ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def colour(code: str) -> Array:
    """The linear value of an sRGB colour written as `#rrggbb`."""
    return to_linear(np.array(list(bytes.fromhex(code[1:])), np.float32) / 255)


def luminance(rgb: Array) -> Array:
    return rgb[..., :3] @ np.array([0.2126, 0.7152, 0.0722], np.float32)
