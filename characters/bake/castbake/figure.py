"""The subdivided skin, with the regions and landmarks that the other parts are built on."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from .body import Body
from .lips import fit_lips
from .maths import Array
from .mesh import Mesh, adjacency, islands
from .rig import Rig

# A vertex of the base mesh inside each of these UV islands.
NOSE_TIP, PALATE = 297, 639


@dataclass(frozen=True)
class Figure:
    skin: Mesh
    rig: Rig
    reference: Array  # see `Body.reference`
    head: Array  # these four mark quads
    neck: Array  # with as much of the chest as a collar can show
    mouth_lining: Array
    sockets: Array
    lip_ring: Array  # edges from the mouth's lining; the lips end near 14

    @property
    def between_eyes(self) -> Array:
        return self.rig.position("LeftEye") * [0, 1, 1]


def build_figure(body: Body) -> Figure:
    island = islands(body.mesh.uv_quads)
    head, lining = (
        island == island[(body.mesh.quads == vertex).any(axis=1)][0] for vertex in (NOSE_TIP, PALATE)
    )
    sockets = ~head & ~lining & (body.reference[body.mesh.quads[:, 0], 1] > -20)
    head, lining, sockets = (np.repeat(marks, 4) for marks in (head, lining, sockets))

    everything = np.ones(len(island), bool)
    skin = body.mesh.select(everything).subdivided()
    reference = replace(body.mesh.without_morphs(), positions=body.reference).select(everything).subdivided()
    links = adjacency(skin.quads, len(skin.positions))
    lip_ring = dijkstra(links, indices=np.unique(skin.quads[lining]), min_only=True)
    skin = fit_lips(skin, lip_ring)
    x, y, _ = reference.centres().T
    neck = ~(head | lining | sockets) & (y > -320) & (np.abs(x) < 105)
    return Figure(skin, body.rig, reference.positions, head, neck, lining, sockets, lip_ring)
