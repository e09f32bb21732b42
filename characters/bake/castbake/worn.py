"""Fits MakeHuman's worn assets (clothes, shoes, the tongue) to a shaped body."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from .maths import Array
from .mesh import Mesh, blend_rows
from .sources import BASE_VERTICES, BakeError, Sources, read_image

# The assets known to be CC0. For each axis: two body vertices and their distance when the asset was made.
ALLOWED = Path(__file__).with_name("allowed.tsv")


@dataclass(frozen=True)
class Worn:
    mesh: Mesh
    maps: dict[str, Path]

    def image(self, key: str) -> Array:
        return read_image(self.maps[key])


def fit(sources: Sources, name: str, body: Mesh) -> Worn:
    """`body` is the whole base mesh, its invisible helper vertices included."""
    rows = [line.split("\t") for line in ALLOWED.read_text().splitlines()[1:]]
    rules = next((row[1:] for row in rows if row[0] == name), None)
    if rules is None:
        raise BakeError(f"{name} is not in {ALLOWED.name}, the list of assets known to be CC0")
    scale = []
    for axis, rule in enumerate(rules):
        first, second, distance = rule.split()
        scale.append(
            abs(body.positions[int(first), axis] - body.positions[int(second), axis]) / float(distance)
        )

    folder = sources.worn / "proxies" / name
    asset = json.loads((folder / f"{folder.name}.json").read_text())
    anchors = np.array(asset["ref_vIdxs"])
    blend = sparse.csr_matrix(
        (np.ravel(asset["weights"]), (np.repeat(np.arange(len(anchors)), 3), anchors.ravel())),
        shape=(len(anchors), BASE_VERTICES),
    )
    weights = np.maximum(blend @ body.weights, 0)
    quads, uv_quads = _faces(asset["faces"])
    mesh = Mesh(
        blend @ body.positions + np.array(asset["offsets"]) * scale,
        quads,
        np.reshape(asset["uvs"][0], (-1, 2)) * [1, -1] + [0, 1],
        uv_quads,
        weights / weights.sum(axis=1, keepdims=True),
        blend_rows(blend, body.morphs),
    )
    maps = {key: folder / path for key, path in asset["materials"][0].items() if key.startswith("map")}
    return Worn(mesh, maps)


def _faces(stream: list[int]) -> tuple[Array, Array]:
    """Decodes three.js JSON faces: a flag word, then the index groups that its bits announce."""
    quads, uv_quads, at = [], [], 0
    while at < len(stream):
        flags = stream[at]
        corners = 4 if flags & 1 else 3
        uvs_at = at + 1 + corners + bool(flags & 2)
        quads.append([stream[at + 1 + min(corner, corners - 1)] for corner in range(4)])
        uv_quads.append([stream[uvs_at + min(corner, corners - 1)] for corner in range(4)])
        at = uvs_at + corners * bool(flags & 8) + bool(flags & 16) + corners * bool(flags & 32)
    return np.array(quads), np.array(uv_quads)
