"""Tailors the garments, and finds the skin that they leave showing."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from .bending import raise_hem, raise_waist, set_sleeves
from .body import Body
from .figure import Figure
from .maths import MM, Array, dot, length, ramp, unit
from .mesh import Mesh, islands, open_edges, relax
from .rays import Caster
from .recipe import Garment
from .rig import Rig
from .sources import Sources
from .worn import Worn, fit

SOCK_QUADS = 126


@dataclass(frozen=True)
class Piece:
    garment: Garment
    asset: Worn
    mesh: Mesh


def tailor(sources: Sources, body: Body, skin: Mesh, outfit: tuple[Garment, ...]) -> list[Piece]:
    """The outfit's top, trousers and shoes, each tucked under the one before."""
    pieces: list[Piece] = []
    for garment in outfit:
        asset = fit(sources, f"clothes/{garment.asset}", body.mesh.without_morphs())
        mesh = _cut(asset.mesh, garment, body.rig.position("Spine")[1]).subdivided()
        if garment.piece == "top":
            mesh = set_sleeves(_fitted(mesh, skin, garment.snug, body.rig), body.rig)
        if garment.draped:
            mesh = _draped(mesh, body.rig)
        if garment.shortened:
            mesh = raise_hem(mesh, body.rig)
        if garment.roomy:
            mesh = _let_out(mesh, garment.roomy, body.rig)
        if pieces and garment.piece == "shoes":
            mesh = _under_hems(_heeled(mesh, body.rig), pieces[-1].mesh, body.rig)
        elif pieces and pieces[-1].garment.shortened:
            mesh = raise_waist(mesh, pieces[-1].mesh, body.rig)
        elif pieces:
            mesh = _tucked(mesh, pieces[-1].mesh)
        pieces.append(Piece(garment, asset, mesh))
    return pieces


def _cut(mesh: Mesh, garment: Garment, waist: float) -> Mesh:
    if garment.piece == "shoes":
        island = islands(mesh.quads)
        return mesh.select(np.bincount(island)[island] != SOCK_QUADS)
    panel = islands(mesh.uv_quads)
    is_top = (np.bincount(panel, mesh.centres()[:, 1]) / np.maximum(np.bincount(panel), 1))[panel] > waist
    return mesh.select(is_top == (garment.piece == "top"))


def _draped(top: Mesh, rig: Rig) -> Mesh:
    """Stretches the front over the torso's convex hull, so that it hangs from the chest without clinging."""
    offsets = top.positions - rig.position("Spine2")
    _, y, z = offsets.T
    on_arms = top.weights[:, rig.below("LeftArm") | rig.below("RightArm")].sum(axis=1)
    torso = (on_arms < 0.15) & (y > -0.17) & (y < 0.11)
    planes = ConvexHull(offsets[torso]).equations
    outwards = unit(offsets * [0.6, 0, 1])
    approach = outwards @ planes[:, :3].T
    clearance = -(offsets @ planes[:, :3].T + planes[:, 3])
    to_hull = np.where(approach > 0.05, clearance / np.maximum(approach, 0.05), 0.06).min(axis=1).clip(0)
    amount = ramp(on_arms, 0.2, 0.02) * ramp(y, 0.09, 0.03) * ramp(y, -0.2, -0.1) * ramp(z, -0.02, 0.06)
    positions = top.positions + outwards * (0.85 * amount * to_hull)[:, None]
    amount[open_edges(top.quads, top.quads)] = 0
    return replace(top, positions=relax(positions, top.quads, 14, 0.5 * amount))


def _fitted(top: Mesh, skin: Mesh, snug: float, rig: Rig) -> Mesh:
    """Takes in the slack below the chest, and lifts collar and cuffs clear of the skin."""
    nearest = KDTree(skin.positions).query(top.positions, 4)[1]
    normals = unit(skin.normals()[nearest].mean(axis=1))
    slack = dot(top.positions - skin.positions[nearest].mean(axis=1), normals)
    below_chest = ramp(top.positions[:, 1] - rig.position("Spine2")[1], -0.04, -0.16)
    taken = relax(normals * (snug * below_chest * np.maximum(slack - 12 * MM, 0))[:, None], top.quads, 12)
    lifted = relax(normals * np.clip(3 * MM - slack, 0, 8 * MM)[:, None], top.quads, 2)
    folded = np.column_stack([np.abs(top.positions[:, 0]), top.positions[:, 1:]])
    over_shoulder = ramp(length(folded - rig.position("LeftArm") - [0, 0.04, 0]), 0.09, 0.04)
    positions = relax(top.positions - taken + lifted, top.quads, 10, 0.5 * over_shoulder)
    return replace(top, positions=positions)


def _let_out(trousers: Mesh, room: float, rig: Rig) -> Mesh:
    """Straightens tight legs by widening them at the knee and the ankle, and lets the hems down."""
    hip, knee, ankle = (rig.position("Left" + name)[1] for name in ("UpLeg", "Leg", "Foot"))
    heights = [ankle, ankle + 0.1, knee - 0.13, knee, hip - 0.15]
    share = relax(np.interp(trousers.positions[:, 1], heights, [1.2, 1.2, 0.35, 0.8, 0]), trousers.quads, 8)
    outwards = relax(trousers.normals() * [1, 0, 1], trousers.quads, 4)
    drop = np.outer(ramp(trousers.positions[:, 1], knee, ankle), [0, -20 * MM, 0])
    return replace(trousers, positions=trousers.positions + outwards * (room * MM * share)[:, None] + drop)


def _tucked(inner: Mesh, outer: Mesh) -> Mesh:
    """Pulls `inner` in wherever it comes through `outer`."""
    normals = inner.normals()
    hits = Caster.of(outer).cast(inner.positions - normals * 15 * MM, normals)
    excess = np.clip(19 * MM - hits.distance, 0, None)
    excess = np.maximum(excess, relax(excess, inner.quads, 4) * 1.5)
    return replace(inner, positions=inner.positions - normals * excess[:, None])


def _heeled(shoes: Mesh, rig: Rig) -> Mesh:
    """Builds the heels down to the level of the toes, from which shaping the feet lifts them."""
    _, y, z = shoes.positions.T
    ankle, toes = rig.position("LeftFoot"), rig.position("LeftToeBase")
    gap = y[z < ankle[2] - 0.025].min() - y.min()
    share = np.interp(z, [ankle[2] - 0.04, toes[2]], [1, 0]) * ramp(y, ankle[1] + 0.02, ankle[1] - 0.05)
    return replace(shoes, positions=shoes.positions - np.outer(gap * share, [0, 1, 0]))


def _under_hems(shoes: Mesh, trousers: Mesh, rig: Rig) -> Mesh:
    """Draws the top of each shoe toward the ankle until it is inside the trouser leg."""
    x, y, _ = shoes.positions.T
    ankle = rig.position("LeftFoot")
    axis = np.column_stack([np.sign(x) * ankle[0], y, np.full_like(y, ankle[2])])
    spokes = shoes.positions - axis
    room = Caster.of(trousers).cast(axis, unit(spokes)).distance - 3 * MM
    # Further out than this is the instep, which the hem rests on.
    excess = np.clip(length(spokes) - room, 0, None) * (length(spokes) - room < 25 * MM)
    excess = np.maximum(excess, relax(excess, shoes.quads, 4))
    return replace(shoes, positions=shoes.positions - unit(spokes) * excess[:, None])


def showing_skin(figure: Figure, pieces: list[Piece]) -> Array:
    """Marks the quads of neck, arms and hands that can be seen, with a margin under the cloth."""
    skin, cloth = figure.skin, Caster.of(*(piece.mesh for piece in pieces))
    normals = skin.normals()
    bare = cloth.cast(skin.positions - normals * 5 * MM, normals).distance > 60 * MM
    quads = bare[skin.quads].all(axis=1) & (skin.centres()[:, 1] > 0.4)
    island = islands(skin.quads[quads])
    seen = np.unique(skin.quads[quads][np.bincount(island)[island] > 2000])
    near = KDTree(skin.positions[seen]).query(skin.centres(), distance_upper_bound=25 * MM)[0] < np.inf
    return near & ~(figure.head | figure.mouth_lining | figure.sockets)
