"""Hair cards: ribbons textured with strands. V runs along the hair, from root to tip."""

from dataclasses import dataclass

import numpy as np

from .maths import Array, colour, mix, ramp, unit
from .mesh import Mesh, grid_quads, join
from .primitive import Material, Primitive, primitive
from .recipe import Hair
from .rig import Rig
from .texels import colour_png, noise

# The texture's columns, from solid to a few stray hairs, as the number of strands in each.
STRAND_COUNTS = (420, 150, 60, 9)
SOLID, FULL, THIN, STRAY = range(4)
COLUMN_WIDTH, HEIGHT = 192, 512


@dataclass(frozen=True)
class Card:
    path: Array
    facing: Array  # per point, away from the mass of hair
    width: Array  # per point
    density: int
    brightness: Array  # per point


def build_cards(cards: list[Card], hair: Hair, rig: Rig) -> Primitive:
    """Cards are drawn in the order given, so the innermost come first."""
    ribbons, normals, shades = [], [], []
    for index, card in enumerate(cards):
        along = unit(np.gradient(card.path, axis=0))
        across = unit(np.cross(card.facing, along))
        half = across * card.width[:, None] / 2
        positions = np.stack([card.path - half, card.path + half], axis=1).reshape(-1, 3)
        edges = (card.density + np.array([0.0, 1.0])[:: 1 if index % 2 else -1]) / len(STRAND_COUNTS)
        uvs = np.stack(np.meshgrid(edges, np.linspace(0, 1, len(card.path))), -1).reshape(-1, 2)
        quads, count = grid_quads(len(card.path), 2), len(positions)
        ribbons.append(Mesh(positions, quads, uvs, quads, rig.rigid("Head", count), np.zeros((count, 0, 3))))
        facing = np.cross(along, across)
        normals.append(
            unit(np.stack([facing - 0.12 * across, facing + 0.12 * across], axis=1)).reshape(-1, 3)
        )
        shades.append(np.repeat(card.brightness, 2))
    material = Material("hair", "hair", 0.45, _texture(hair), blended=True)
    colours = np.repeat(np.concatenate(shades)[:, None], 3, axis=1)
    return primitive(join(ribbons), material, normals=np.concatenate(normals), colours=colours)


def _texture(hair: Hair) -> bytes:
    random = np.random.default_rng(7)
    x, v = np.arange(COLUMN_WIDTH) + 0.5, (np.arange(HEIGHT)[:, None] + 0.5) / HEIGHT
    lights, alphas = [], []
    for column, count in enumerate(STRAND_COUNTS):
        light, alpha = np.zeros((2, HEIGHT, COLUMN_WIDTH))
        for _ in range(count):
            root = COLUMN_WIDTH * (0.06 + 0.88 * random.beta(1.5, 1.5))
            sway = random.uniform(1, 5) * np.sin(v * random.uniform(3, 9) + random.uniform(0, 7))
            middle = root + sway + (COLUMN_WIDTH / 2 - root) * 0.3 * v**3
            start, end = random.uniform(-0.02, 0.025), random.uniform(0.8, 1)
            cover = (
                np.clip(1.7 - np.abs(x - middle), 0, 1)
                * ramp(v, end, end - 0.1)
                * ramp(v, start, start + 0.02)
            )
            lock = noise(np.array([[root / 14, 7.0 * column]]), 1, 8)[0]
            light += (np.clip(0.5 + 0.14 * lock + random.normal(0, 0.22), 0, 1) - light) * cover
            alpha += (1 - alpha) * cover
        lights.append((light + 0.005) / (alpha + 0.01))
        alphas.append(alpha)
    return colour_png(mix(colour(hair.dark), colour(hair.light), np.hstack(lights)), np.hstack(alphas))
