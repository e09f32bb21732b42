"""Turns a quad mesh into the triangles that are stored, within a budget."""

import ctypes
from dataclasses import dataclass
from typing import Literal

import meshoptimizer
import numpy as np

from .maths import Array
from .mesh import Mesh, triangles, vertex_normals


@dataclass(frozen=True)
class Material:
    name: str
    surface: Literal["skin", "eye", "hair", "mouth", "cloth", "plain"]
    roughness: float
    colour_map: bytes | None = None
    normal_map: bytes | None = None
    roughness_map: bytes | None = None
    crease_map: bytes | None = None
    blended: bool = False
    tint: Array | None = None


@dataclass(frozen=True)
class Primitive:
    material: Material
    triangles: Array
    positions: Array
    normals: Array
    uvs: Array
    weights: Array
    morphs: Array
    normal_morphs: Array
    colours: Array | None


def primitive(
    mesh: Mesh,
    material: Material,
    *,
    kept: Array | None = None,
    budget: int | None = None,
    colours: Array | None = None,
    normals: Array | None = None,
    care: Array | None = None,
) -> Primitive:
    """The `kept` quads, shaded as part of the whole mesh and simplified to `budget` triangles.

    `colours`, `normals` and `care` are per vertex; simplifying spares the vertices with more `care`.
    """
    normal_morphs = np.zeros_like(mesh.morphs)
    if normals is None:
        normals = mesh.normals()
        for morph in range(mesh.morphs.shape[1]):
            normal_morphs[:, morph] = (
                vertex_normals(mesh.positions + mesh.morphs[:, morph], mesh.quads) - normals
            )

    chosen = slice(None) if kept is None else kept
    corners = np.stack([triangles(mesh.quads[chosen]), triangles(mesh.uv_quads[chosen])], axis=-1)
    pairs, indices = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    vertex, uv = pairs.T
    indices = indices.ravel().astype(np.uint32)
    if budget and len(indices) > 3 * budget:
        importance = np.ones((len(vertex), 1)) if care is None else care[vertex, None]
        traits = [
            normals[vertex] * importance * 0.006,
            mesh.uvs[uv] * 0.1,
            _main_axes(mesh.weights[vertex], 8) * 0.02,
        ]
        if mesh.morphs.shape[1]:
            traits.append(_main_axes(mesh.morphs[vertex].reshape(len(vertex), -1), 16) * 1.5)
        indices = _simplify(
            indices, mesh.positions[vertex], np.hstack(traits), budget, lock_rim=kept is not None
        )
    if not material.blended:  # blended triangles are drawn in the order given
        meshoptimizer.optimize_vertex_cache(indices, indices.copy(), len(indices), len(vertex))

    used = indices[np.sort(np.unique(indices, return_index=True)[1])]
    renumber = np.zeros(len(vertex), int)
    renumber[used] = np.arange(len(used))
    vertex, uv = vertex[used], uv[used]
    still = np.abs(mesh.morphs[vertex]).max(axis=2, keepdims=True) < 5e-5
    return Primitive(
        material,
        renumber[indices].reshape(-1, 3),
        mesh.positions[vertex],
        normals[vertex],
        mesh.uvs[uv],
        mesh.weights[vertex],
        np.where(still, 0, mesh.morphs[vertex]),
        np.where(still, 0, normal_morphs[vertex]),
        None if colours is None else colours[vertex],
    )


def _main_axes(values: Array, count: int) -> Array:
    """The values along their `count` principal axes."""
    values = values.astype(float)
    return values @ np.linalg.eigh(values.T @ values)[1][:, -count:]


def _simplify(indices: Array, positions: Array, traits: Array, budget: int, lock_rim: bool) -> Array:
    """`traits` are scaled so that a difference in them weighs as much as that many metres."""
    traits = np.ascontiguousarray(traits / np.ptp(positions, axis=0).max(), np.float32)
    result = np.zeros_like(indices)
    size = ctypes.c_size_t  # the wrapper does not declare this function's argument types
    count = meshoptimizer.simplify_with_attributes(
        result,
        indices,
        np.ascontiguousarray(positions, np.float32),
        traits,
        np.ones(traits.shape[1], np.float32),
        index_count=size(len(indices)),
        vertex_count=size(len(positions)),
        vertex_positions_stride=size(12),
        vertex_attributes_stride=size(4 * traits.shape[1]),
        attribute_count=size(traits.shape[1]),
        target_index_count=size(3 * budget),
        target_error=ctypes.c_float(1),
        options=meshoptimizer.SIMPLIFY_LOCK_BORDER if lock_rim else 0,
    )
    return result[:count]
