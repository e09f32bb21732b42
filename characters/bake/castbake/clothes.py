"""Tailors and dyes the garments, and finds the skin that they leave showing."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from .body import Body
from .figure import Figure
from .maths import MM, Array, colour, luminance, ramp, to_linear
from .mesh import Mesh, islands, relax
from .primitive import Material, Primitive, primitive
from .rays import Caster, openness
from .recipe import Garment
from .sources import Sources
from .texels import Canvas, colour_jpeg, data_jpeg, noise, sample
from .worn import Worn, fit

SOCK_QUADS = 126


@dataclass(frozen=True)
class Piece:
    garment: Garment
    asset: Worn
    mesh: Mesh


def tailor(sources: Sources, body: Body, outfit: tuple[Garment, ...]) -> list[Piece]:
    """The outfit's top, trousers and shoes, each tucked under the one before."""
    pieces: list[Piece] = []
    for garment in outfit:
        asset = fit(sources, f"clothes/{garment.asset}", body.mesh.without_morphs())
        mesh = _cut(asset.mesh, garment, body.rig.position("Spine")[1]).subdivided()
        if pieces and pieces[-1].garment.asset != garment.asset:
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


def _tucked(inner: Mesh, outer: Mesh) -> Mesh:
    """Pulls `inner` in wherever it comes through `outer`."""
    normals = inner.normals()
    hits = Caster.of(outer).cast(inner.positions - normals * 15 * MM, normals)
    excess = np.clip(19 * MM - hits.distance, 0, None)
    excess = np.maximum(excess, relax(excess, inner.quads, 4) * 1.5)
    return replace(inner, positions=inner.positions - normals * excess[:, None])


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


def dye(piece: Piece, blockers: Caster) -> Primitive:
    garment, source = piece.garment, piece.mesh
    uvs = 0.005 + 0.99 * (source.uvs - source.uvs.min(axis=0)) / np.ptp(source.uvs, axis=0)
    mesh = replace(source, uvs=uvs)
    canvas = Canvas(mesh, {"top": 1536, "trousers": 1024, "shoes": 512}[garment.piece])
    source_uvs = canvas.blend_uvs(source.uvs)

    print_ = luminance(to_linear(sample(piece.asset.image("mapDiffuse"), source_uvs, 3))).clip(0.002)
    shade = (print_ / np.median(print_)) ** garment.pattern
    shade *= 1 + 0.025 * noise(canvas.positions, 1.5 * MM, 31) + 0.012 * noise(canvas.positions, 9 * MM, 32)
    shade *= 0.35 + 0.65 * ramp(canvas.blend(openness(mesh, blockers, 40 * MM, 32)), -0.2, 1.1)
    normal_map = None
    if "mapNormal" in piece.asset.maps:
        folds = gaussian_filter(piece.asset.image("mapNormal")[..., :3], (0.6, 0.6, 0))
        normal_map = data_jpeg(canvas.image(sample(folds, source_uvs, 3)))
    colour_map = colour_jpeg(canvas.image(colour(garment.colour) * shade[:, None]), 85)
    material = Material(garment.piece, "cloth", garment.roughness, colour_map, normal_map)
    return primitive(mesh, material, budget=garment.budget)
