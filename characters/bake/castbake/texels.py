"""Painting on a mesh: each texel knows its point on the surface."""

import io

import numpy as np
from PIL import Image
from scipy import ndimage

from .maths import Array, to_srgb
from .mesh import Mesh
from .rays import Caster, Hits


class Canvas:
    """The texels of a square texture that a mesh covers, as one flat list."""

    def __init__(self, mesh: Mesh, size: int) -> None:
        self.mesh, self.size = mesh, size
        rows, columns = np.divmod(np.arange(size * size), size)
        origins = np.stack([(columns + 0.5) / size, (rows + 0.5) / size, np.ones(size * size)], axis=1)
        flat = Caster(np.pad(mesh.uvs, ((0, 0), (0, 1))), mesh.uv_quads)
        hits = flat.cast(origins, np.array([0, 0, -1]))
        covered = hits.found
        self._hits = Hits(
            covered[covered], hits.distance[covered], hits.triangle[covered], hits.shares[covered]
        )
        self.uvs = origins[covered, :2].astype(np.float32)
        self.quad = self._hits.triangle // 2
        self.positions = self.blend(mesh.positions)
        near = ndimage.distance_transform_edt(
            ~covered.reshape(size, size), return_distances=False, return_indices=True
        )
        self._nearest = (np.cumsum(covered) - 1).reshape(size, size)[near[0], near[1]]

    def blend(self, values: Array) -> Array:
        """Per-vertex values at each texel."""
        return self._hits.blend(values.astype(np.float32), self.mesh.quads)

    def blend_uvs(self, uvs: Array) -> Array:
        """Another layout's coordinates at each texel."""
        return self._hits.blend(uvs.astype(np.float32), self.mesh.uv_quads)

    def image(self, values: Array) -> Array:
        """The picture of per-texel values; empty texels take the nearest value, so that seams do not show."""
        return values[self._nearest]

    def normal_map(self, heights: Array) -> Array:
        """The tangent-space normals, from 0 to 1, of a relief given in metres."""
        down, right = np.gradient(self.image(heights))
        steps = [
            np.linalg.norm(step, axis=-1) for step in np.gradient(self.image(self.positions), axis=(0, 1))
        ]
        slopes = np.stack([-right / np.maximum(steps[1], 5e-5), down / np.maximum(steps[0], 5e-5)], axis=-1)
        normals = np.concatenate([np.clip(slopes, -1, 1), np.ones_like(slopes[..., :1])], axis=-1)
        return normals / np.linalg.norm(normals, axis=-1, keepdims=True) / 2 + 0.5


def sample(image: Array, uvs: Array, order: int = 1) -> Array:
    """Looks an image up with linear (1) or cubic (3) filtering."""
    if image.ndim == 3:
        return np.stack([sample(image[..., channel], uvs, order) for channel in range(image.shape[2])], -1)
    where = [uvs[..., 1] * image.shape[0] - 0.5, uvs[..., 0] * image.shape[1] - 0.5]
    return ndimage.map_coordinates(image, where, order=order, mode="nearest")


def noise(points: Array, size: float | tuple[float, ...], seed: int) -> Array:
    """Smooth noise with a deviation near 1 and features about `size` across, in two or three dimensions."""
    dimensions = points.shape[-1]
    lattice = np.random.default_rng(seed).standard_normal((61 if dimensions == 3 else 509,) * dimensions)
    scaled = np.moveaxis(points / np.asarray(size, np.float32), -1, 0)
    cell = np.floor(scaled)
    within = scaled - cell
    eased = np.mod(cell, len(lattice)) + within * within * (3 - 2 * within)
    padded = np.pad(lattice.astype(np.float32), (0, 1), mode="wrap")
    return 1.5 * ndimage.map_coordinates(padded, eased, order=1)


def unit_square(width: int, height: int) -> Array:
    """The UV of every texel of an image."""
    u, v = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    return np.stack([u, v], axis=-1).astype(np.float32)


def _encode(values: Array, size: int | None, kind: str, **options: int) -> bytes:
    image = Image.fromarray(np.round(np.clip(values, 0, 1) * 255).astype(np.uint8))
    if size:
        image = image.resize((size, size), Image.Resampling.BOX)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def colour_jpeg(linear: Array, quality: int = 90) -> bytes:
    return data_jpeg(to_srgb(linear), quality=quality)


def data_jpeg(values: Array, size: int | None = None, quality: int = 90) -> bytes:
    return _encode(values, size, "JPEG", quality=quality, subsampling=0, optimize=True)


def data_png(values: Array, size: int) -> bytes:
    return _encode(values, size, "PNG", compress_level=9)


def grey_png(linear: Array, alpha: Array) -> bytes:
    """In 32 levels, which strands and curls hide and which halve the file."""
    return _encode(np.round(np.dstack([to_srgb(linear), alpha]) * 31) / 31, None, "PNG", compress_level=9)


def colour_png(linear: Array, alpha: Array) -> bytes:
    rgb = np.broadcast_to(to_srgb(linear), (*alpha.shape, 3))
    return _encode(np.dstack([rgb, alpha]), None, "PNG", compress_level=9)
