"""Ray casting against meshes, and the ambient occlusion that is baked from it."""

from dataclasses import dataclass

import numpy as np
from embreex import mesh_construction, rtcore_scene

from .maths import MM, Array, unit
from .mesh import Mesh, join, relax, triangles


@dataclass(frozen=True)
class Hits:
    found: Array
    distance: Array  # infinite where nothing was found
    triangle: Array
    shares: Array  # of the triangle's three corners

    def blend(self, values: Array, quads: Array) -> Array:
        """Per-vertex values at the points that were hit."""
        return np.einsum("rc,rc...->r...", self.shares, values[triangles(quads)[self.triangle]])


class Caster:
    def __init__(self, positions: Array, faces: Array) -> None:
        """`faces` are quads or triangles."""
        corners = triangles(faces) if faces.shape[1] == 4 else faces
        self._scene = rtcore_scene.EmbreeScene(robust=True)
        mesh_construction.TriangleMesh(self._scene, positions.astype(np.float32), corners.astype(np.int32))

    @classmethod
    def of(cls, *meshes: Mesh) -> "Caster":
        whole = join([mesh.without_morphs() for mesh in meshes])
        return cls(whole.positions, whole.quads)

    def cast(self, origins: Array, directions: Array) -> Hits:
        origins, directions = (
            np.ascontiguousarray(array, np.float32) for array in np.broadcast_arrays(origins, directions)
        )
        raw = self._scene.run(origins, directions, output=1)
        found = raw["primID"] >= 0
        u, v = np.where(found, raw["u"], 0), np.where(found, raw["v"], 0)
        distance = np.where(found, raw["tfar"], np.inf)
        return Hits(found, distance, np.maximum(raw["primID"], 0), np.stack([1 - u - v, u, v], axis=1))


def openness(
    mesh: Mesh, blockers: Caster, reach: float, rays: int = 64, clearance: float = 0.3 * MM
) -> Array:
    """For each vertex, the cosine-weighted share of its sky that nothing within `reach` hides."""
    normals = mesh.normals()
    origins = mesh.positions + normals * clearance
    hidden = np.zeros(len(origins))
    for index in range(rays):
        # A normal plus a point of a Fibonacci sphere is distributed by the cosine.
        height = 1 - (2 * index + 1) / rays
        turn, radius = index * 2.399963, np.sqrt(1 - height * height)
        scatter = np.array([radius * np.cos(turn), height, radius * np.sin(turn)])
        distance = blockers.cast(origins, unit(normals + scatter)).distance
        hidden += np.clip(2 - 2 * distance / reach, 0, 1)
    return relax(1 - hidden / rays, mesh.quads, 2)
