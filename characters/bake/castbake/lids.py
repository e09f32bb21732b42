"""Traces the edges of the eyelids and hangs the lashes on them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .figure import Figure
from .maths import MM, Array, colour, ramp
from .mesh import Mesh, grid_quads, join
from .primitive import Material, Primitive, primitive
from .rays import Caster
from .recipe import Eyes
from .strokes import Strokes
from .texels import colour_png

COLUMNS = 17
BACKWARDS = np.array([0, 0, -1])


@dataclass(frozen=True)
class Opening:
    """The left eye's outline seen from the front, from the inner corner outwards."""

    x: Array
    upper: Array
    lower: Array


def trace_opening(figure: Figure, balls: Mesh) -> Opening:
    centre = figure.rig.position("LeftEye")
    xs, ys = (centre[axis] + np.linspace(-18 * MM, 18 * MM, 360) for axis in (0, 1))
    origins = np.stack([*np.meshgrid(xs, ys, indexing="ij"), np.ones((360, 360))], -1).reshape(-1, 3)
    skin, ball = (
        Caster.of(mesh).cast(origins, BACKWARDS).distance for mesh in (figure.skin.select(figure.head), balls)
    )
    seen = ((ball < skin) | (skin > 1 - centre[2] + 0.03)).reshape(360, 360)
    columns = seen.any(axis=1)
    upper = np.where(seen, ys, -np.inf).max(axis=1)[columns]
    lower = np.where(seen, ys, np.inf).min(axis=1)[columns]
    return Opening(xs[columns], gaussian_filter1d(upper, 3), gaussian_filter1d(lower, 3))


def build_lashes(figure: Figure, opening: Opening, eyes: Eyes) -> Primitive:
    caster = Caster.of(figure.skin)
    strips = [
        _strip(figure, caster, opening, side, lid, eyes.lashes * MM) for side in (1, -1) for lid in (1, -1)
    ]
    mesh = join(strips)
    material = Material("lashes", "hair", 0.9, colour_png(colour("#17100d"), _texture()), blended=True)
    return primitive(mesh, material, normals=mesh.normals())


def _strip(figure: Figure, caster: Caster, opening: Opening, side: int, lid: int, reach: float) -> Mesh:
    """`side` is 1 for the left eye, `lid` 1 for the upper lid."""
    along = np.linspace(0, 1, COLUMNS)
    x = np.interp(along, [0, 1], [opening.x[0] + 3 * MM, opening.x[-1]])
    y = np.interp(x, opening.x, opening.upper + 0.5 * MM if lid > 0 else opening.lower - 1.0 * MM)
    hits = caster.cast(np.stack([x * side, y, np.ones(COLUMNS)], -1), BACKWARDS)
    skin = figure.skin
    roots, root_morphs = (hits.blend(values, skin.quads) for values in (skin.positions, skin.morphs))

    lengths = reach * (1 if lid > 0 else 0.5) * np.interp(along, [0, 0.3, 0.75, 1], [0.4, 0.8, 1, 0.8])
    fan = side * np.interp(along, [0, 0.4, 1], [-0.2, 0.12, 0.85])
    pitches = [-0.1, 0.35, 0.85] if lid > 0 else [-0.45, -0.75, -1.0]
    # A lid turns about the eye's centre as it moves, and its lashes turn with it.
    turns = root_morphs[..., 1] / (11 * MM)

    def step(pitch: Array) -> Array:
        spread = fan.reshape(-1, *[1] * (pitch.ndim - 1))
        direction = np.stack(
            [np.sin(spread) * np.cos(pitch), np.sin(pitch), np.cos(spread) * np.cos(pitch)], -1
        )
        return (direction.T * lengths).T / len(pitches)

    rows, morphs = [roots], [root_morphs]
    for pitch in pitches:
        rest = step(np.full(COLUMNS, pitch))
        rows.append(rows[-1] + rest)
        morphs.append(morphs[-1] + step(pitch + turns) - rest[:, None])
    u, v = np.meshgrid(along, np.linspace(0.01, 0.49, len(rows)) + (0 if lid > 0 else 0.5))
    quads = grid_quads(len(rows), COLUMNS)[:, :: side * lid]
    weights = figure.rig.rigid("Head", u.size)
    uvs = np.stack([u, v], -1).reshape(-1, 2)
    return Mesh(np.concatenate(rows), quads, uvs, quads, weights, np.concatenate(morphs).astype(np.float32))


def _texture() -> Array:
    """The upper lashes in the top half and the lower ones below, roots up."""
    random = np.random.default_rng(3)
    strokes = Strokes((0, 0), (2, 1), 256)
    t = np.linspace(0, 1, 8)
    for top, count, width, opacity in ((0, 170, 0.014, 1.0), (0.5, 60, 0.009, 0.7)):
        for root in random.uniform(0.03, 1.97, count):
            gather = (np.round(root * 14) / 14 - root) * 0.8 + random.normal(0, 0.02)
            reach = random.uniform(0.25, 0.48)
            strokes.draw(np.stack([root + gather * t**1.5, top + 0.005 + reach * t], -1), width, opacity)
    alpha = strokes.image()
    return alpha * ramp(np.linspace(0, 1, alpha.shape[1]), -0.1, 0.25)
