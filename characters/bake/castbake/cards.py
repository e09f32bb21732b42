"""Hair cards: ribbons textured with strands. V runs along the hair, from root to tip."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from .figure import Figure
from .maths import MM, Array, colour, dot, mix, ramp, unit
from .mesh import Mesh, grid_quads, join
from .primitive import Material, Primitive, primitive
from .rays import Caster, openness
from .recipe import Hair
from .rig import Rig
from .texels import grey_png, noise
from .tresses import Tress, with_tresses

# The texture's columns, from solid to a few stray hairs, as the number of strands in each.
STRAND_COUNTS = (420, 130, 42, 7)
SOLID, FULL, THIN, STRAY = range(4)
COLUMN_WIDTH, HEIGHT = 128, 512
CLEARANCE = 1.2 * MM


@dataclass(frozen=True)
class Card:
    path: Array
    facing: Array  # per point, away from the mass of hair
    width: Array  # per point
    density: int
    lightness: Array  # per point, from the hair's dark colour at 0 to its light one at 1
    tresses: Array | None = None  # per point, the share that swings with each


@dataclass(frozen=True)
class Groom:
    cards: list[Card]
    tresses: list[Tress] = field(default_factory=list)
    ties: list[tuple[Array, Array]] = field(default_factory=list)  # the middle and the axis of each band


def _ribbon(card: Card, mirrored: bool, rig: Rig) -> tuple[Mesh, Array]:
    """The card and its normals, which are rounded as if it were a lock."""
    along = unit(np.gradient(card.path, axis=0))
    across = unit(np.cross(card.facing, along))
    half = across * card.width[:, None] / 2
    positions = np.stack([card.path - half, card.path + half], axis=1).reshape(-1, 3)
    edges = (card.density + np.array([1.0, 0.0] if mirrored else [0.0, 1.0])) / len(STRAND_COUNTS)
    uvs = np.stack(np.meshgrid(edges, np.linspace(0, 1, len(card.path))), -1).reshape(-1, 2)
    quads, count = grid_quads(len(card.path), 2), len(positions)
    facing = np.cross(along, across)
    normals = unit(np.stack([facing - 0.2 * across, facing + 0.2 * across], axis=1)).reshape(-1, 3)
    weights = rig.rigid("Head", count)
    if card.tresses is not None:
        shares = np.repeat(card.tresses, 2, axis=0)
        weights *= 1 - shares.sum(axis=1, keepdims=True)
        weights[:, [rig.names.index(f"Tress{number}") for number in range(shares.shape[1])]] = shares
    # Ends that hang by the neck lag behind the head, so that a turn or tilt keeps them off the shoulders.
    lag = 0.3 * ramp(positions[:, 1] - rig.position("Head")[1], -0.01, -0.12)
    weights = mix(weights, rig.rigid("Spine2", count), lag)
    return Mesh(positions, quads, uvs, quads, weights, np.zeros((count, 0, 3))), normals


def _clear_of_skin(mesh: Mesh, figure: Figure) -> Mesh:
    """Lifts the corners that dip into the head, where they would cut a jagged line."""
    head = figure.skin.without_morphs().select(figure.head)
    nearest = KDTree(head.positions).query(mesh.positions, 3)[1]
    normals = unit(head.normals()[nearest].mean(axis=1))
    height = dot(mesh.positions - head.positions[nearest].mean(axis=1), normals)
    lift = np.where(height > -8 * MM, np.maximum(CLEARANCE - height, 0), 0)
    return replace(mesh, positions=mesh.positions + normals * lift[:, None])


def build_cards(groom: Groom, hair: Hair, figure: Figure) -> tuple[Primitive, Mesh]:
    """The hair, and the part of it that blocks light. Thinner cards are drawn later."""
    cards = sorted(groom.cards, key=lambda card: card.density)
    rig = with_tresses(figure.rig, groom.tresses)
    ribbons, normals = zip(
        *(_ribbon(card, index % 2 == 0, rig) for index, card in enumerate(cards)), strict=True
    )
    mesh = _clear_of_skin(join(list(ribbons)), figure)
    mass = join([ribbon for ribbon, card in zip(ribbons, cards, strict=True) if card.density <= FULL])
    mass = replace(mass, weights=figure.rig.rigid("Head", len(mass.positions)))
    lightness = np.concatenate([np.repeat(card.lightness, 2) for card in cards]).clip(0, 1)
    shade = 0.35 + 0.65 * ramp(openness(mesh, Caster.of(mass), 0.02, 24, clearance=0.0025), 0, 0.9)
    colours = mix(colour(hair.dark), colour(hair.light), lightness) * shade[:, None]
    material = Material("hair", "hair", 0.45, _texture(), blended=True, tint=colours.max(axis=0))
    return primitive(
        mesh, material, normals=np.concatenate(normals), colours=colours / colours.max(axis=0)
    ), mass


def _texture() -> bytes:
    random = np.random.default_rng(7)
    x, v = np.arange(COLUMN_WIDTH) + 0.5, (np.arange(HEIGHT)[:, None] + 0.5) / HEIGHT
    lights, alphas = [], []
    for column, count in enumerate(STRAND_COUNTS):
        light, alpha = np.zeros((2, HEIGHT, COLUMN_WIDTH))
        roots = COLUMN_WIDTH * (0.06 + 0.88 * random.beta(1.9, 1.9, count))
        locks = noise(np.column_stack([roots / 10, np.full(count, 7.0 * column)]), 1, 8)
        for root, lock in zip(roots, locks, strict=True):
            sway = random.uniform(1, 3 + column) * np.sin(v * random.uniform(3, 11) + random.uniform(0, 7))
            middle = root + sway + (COLUMN_WIDTH / 2 - root) * 0.45 * v**4
            start, end = random.uniform(-0.01, 0.035), random.uniform(0.84, 1)
            cover = (
                np.clip(1.25 - np.abs(x - middle), 0, 1)
                * ramp(v, end, end - 0.08)
                * ramp(v, start, start + 0.03)
            )
            light += (np.clip(0.62 + 0.1 * lock + random.normal(0, 0.19), 0.15, 1) - light) * cover
            alpha += (1 - alpha) * cover
        lights.append((light + 0.006) / (alpha + 0.01))
        alphas.append(alpha)
    return grey_png(np.hstack(lights), np.hstack(alphas))
