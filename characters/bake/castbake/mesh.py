"""A quad mesh whose morphs and skin weights follow it through every edit."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .maths import Array, unit


@dataclass(frozen=True)
class Mesh:
    positions: Array  # vertex, xyz
    quads: Array  # a triangle repeats its last corner
    uvs: Array
    uv_quads: Array
    weights: Array  # vertex, joint
    morphs: Array  # vertex, morph, xyz; no morphs on what the face does not move

    def select(self, kept: Array) -> "Mesh":
        """The quads marked in `kept`, without unused vertices."""
        vertices, quads = np.unique(self.quads[kept], return_inverse=True)
        uvs, uv_quads = np.unique(self.uv_quads[kept], return_inverse=True)
        return Mesh(
            self.positions[vertices],
            quads.reshape(-1, 4),
            self.uvs[uvs],
            uv_quads.reshape(-1, 4),
            self.weights[vertices],
            self.morphs[vertices],
        )

    def without_morphs(self) -> "Mesh":
        return replace(self, morphs=self.morphs[:, :0])

    def centres(self) -> Array:
        return self.positions[self.quads].mean(axis=1)

    def normals(self) -> Array:
        return vertex_normals(self.positions, self.quads)

    def subdivided(self) -> "Mesh":
        """One Catmull-Clark step. Quad `i` becomes quads `4i` to `4i + 3`."""
        blend, quads = _catmull_clark(self.quads, len(self.positions))
        uv_blend, uv_quads = _catmull_clark(self.uv_quads, len(self.uvs))
        return Mesh(
            blend @ self.positions,
            quads,
            uv_blend @ self.uvs,
            uv_quads,
            blend @ self.weights,
            blend_rows(blend, self.morphs),
        )


def blend_rows(blend: sparse.csr_matrix, values: Array) -> Array:
    """Applies a vertex-blending matrix to per-vertex values of any shape."""
    flat = values.reshape(len(values), values[0].size)
    return (blend.astype(values.dtype) @ flat).reshape(blend.shape[0], *values.shape[1:])


def join(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    uv_starts = np.cumsum([0] + [len(mesh.uvs) for mesh in meshes])
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.quads + starts[i] for i, mesh in enumerate(meshes)]),
        np.concatenate([mesh.uvs for mesh in meshes]),
        np.concatenate([mesh.uv_quads + uv_starts[i] for i, mesh in enumerate(meshes)]),
        np.concatenate([mesh.weights for mesh in meshes]),
        np.concatenate([mesh.morphs for mesh in meshes]),
    )


def grid_quads(rows: int, columns: int) -> Array:
    """The quads of a row-major grid of vertices; they face along row direction x column direction."""
    index = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], -1).reshape(-1, 4)


def triangles(quads: Array) -> Array:
    """Quad `i` becomes triangles `2i` and `2i + 1`."""
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def vertex_normals(positions: Array, quads: Array) -> Array:
    corners = positions[quads]
    areas = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    sums = [np.bincount(quads.ravel(), np.repeat(areas[:, axis], 4), len(positions)) for axis in range(3)]
    return unit(np.stack(sums, axis=1))


def adjacency(quads: Array, count: int) -> sparse.csr_matrix:
    starts, ends = quads.ravel(), np.roll(quads, -1, axis=1).ravel()
    links = sparse.csr_matrix((np.ones(len(starts)), (starts, ends)), shape=(count, count))
    return ((links + links.T) > 0).astype(float)


def islands(quads: Array) -> Array:
    """A label for each quad, the same for those that are connected."""
    return connected_components(adjacency(quads, quads.max() + 1), directed=False)[1][quads[:, 0]]


def open_edges(quads: Array, numbering: Array) -> Array:
    """The edges that only one of the quads has, as pairs of the matching corners in `numbering`."""
    sides, named = (np.stack([q, np.roll(q, -1, axis=1)], axis=-1).reshape(-1, 2) for q in (quads, numbering))
    _, edge, uses = np.unique(np.sort(sides, axis=1), axis=0, return_inverse=True, return_counts=True)
    return named[uses[edge.ravel()] == 1]


def relax(values: Array, quads: Array, steps: int, amount: Array | float = 0.5) -> Array:
    """Moves per-vertex values towards their neighbours' mean; `amount` may be given per vertex."""
    links = adjacency(quads, len(values))
    share = np.broadcast_to(amount, len(values)) * (links.getnnz(axis=1) > 0)
    blend = (sparse.diags(1 - share) + sparse.diags(share) @ _row_means(links)).tocsr()
    for _ in range(steps):
        values = blend_rows(blend, values)
    return values


def _row_means(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    return sparse.diags(1 / np.maximum(np.asarray(matrix.sum(axis=1)).ravel(), 1e-9)) @ matrix


def _incidence(rows: Array, count: int) -> sparse.csr_matrix:
    owners = np.repeat(np.arange(len(rows)), rows.shape[1])
    return sparse.csr_matrix((np.ones(rows.size), (owners, rows.ravel())), shape=(len(rows), count))


def _catmull_clark(quads: Array, count: int) -> tuple[sparse.csr_matrix, Array]:
    sides = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    edges, edge_of, uses = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
    edge_of = edge_of.reshape(-1, 4)
    quad_vertices, edge_vertices = _incidence(quads, count), _incidence(edges, count)
    centres, midpoints = quad_vertices / 4, edge_vertices / 2
    inner = (uses == 2).astype(float)
    beside = _row_means(_incidence(edge_of, len(edges)).T) @ centres
    edge_points = sparse.diags(1 - inner / 2) @ midpoints + sparse.diags(inner / 2) @ beside

    valence = np.maximum(np.bincount(edges.ravel(), minlength=count), 1)
    same = sparse.identity(count)
    around = _row_means(quad_vertices.T) @ centres + 2 * _row_means(edge_vertices.T) @ midpoints
    smooth = sparse.diags(1 / valence) @ (around + sparse.diags(valence - 3.0) @ same)
    rim_edges = edge_vertices.T @ sparse.diags(1 - inner)
    rim = (same + _row_means(rim_edges) @ midpoints) / 2
    on_rim = np.asarray(rim_edges.sum(axis=1)).ravel() > 0
    corner = valence <= 2
    vertex_points = (
        sparse.diags(1.0 * corner)
        + sparse.diags(1.0 * (on_rim & ~corner)) @ rim
        + sparse.diags(1.0 * (~on_rim & ~corner)) @ smooth
    )

    after = edge_of + count
    middle = np.broadcast_to(np.arange(len(quads))[:, None] + count + len(edges), quads.shape)
    children = np.stack([quads, after, middle, np.roll(after, 1, axis=1)], axis=-1).reshape(-1, 4)
    return sparse.vstack([vertex_points, edge_points, centres]).tocsr(), children
