"""Buttons, ear studs and hair bands."""

import numpy as np

from .figure import Figure
from .maths import MM, Array, colour, unit
from .mesh import Mesh, grid_quads, join
from .primitive import Material, Primitive, primitive
from .rays import Caster

SIDES = 10
BUTTON_PITCH = 78 * MM
# Radius and height, from the middle outwards.
BUTTON = np.array([(0.01, 1.6), (3.8, 1.6), (4.6, 2.4), (5.4, 1.6), (5.4, -0.5)]) * MM
PEARL = np.array([(0.01, 5.6), (2, 5), (3.2, 3.4), (3.2, 1.6), (1.6, -0.5)]) * MM
BAND = np.array([(7, 5), (12, 4.5), (14, 2), (14, -2), (12, -4.5), (7, -5)]) * MM
# On the left ear lobe, in reference millimetres.
PIERCING = np.array([74, -33, -55])


def _turned(profile: Array, place: Array, normal: Array, weights: Array) -> Mesh:
    first = unit(np.cross([0, 1, 0], normal))
    turn = np.arange(SIDES + 1)[:, None] * 2 * np.pi / SIDES
    spokes = np.cos(turn) * first + np.sin(turn) * np.cross(normal, first)
    points = (place + profile[:, None, :1] * spokes + profile[:, None, 1:] * normal).reshape(-1, 3)
    quads, count = grid_quads(len(profile), SIDES + 1), len(points)
    quads = np.where(quads % (SIDES + 1) == SIDES, quads - SIDES, quads)
    return Mesh(
        points, quads, np.zeros((count, 2)), quads, np.tile(weights, (count, 1)), np.zeros((count, 0, 3))
    )


def build_buttons(shirt: Mesh, tint: str) -> Primitive:
    """A row down the front, from where the neckline closes."""
    heights = np.arange(shirt.positions[:, 1].max(), shirt.positions[:, 1].min(), -MM)
    caster = Caster.of(shirt)
    hits = caster.cast(np.column_stack([0 * heights, heights, 1 + 0 * heights]), np.array([0, 0, -1]))
    places = hits.blend(shirt.positions, shirt.quads)
    weights = hits.blend(shirt.weights, shirt.quads)
    front = np.flatnonzero(hits.found & (places[:, 2] > shirt.positions[:, 2].mean()))
    buttons = []
    for at in range(front[0] + 32, front[-1] - 25, round(BUTTON_PITCH / MM)):
        normal = unit(np.cross(places[at + 6] - places[at - 6], [1, 0, 0]))
        buttons.append(_turned(BUTTON, places[at] + normal * MM, normal, weights[at]))
    return primitive(join(buttons), Material("buttons", "plain", 0.35, tint=colour(tint)))


def build_studs(figure: Figure, tint: str) -> Primitive:
    normals, studs = figure.skin.normals(), []
    for side in (1, -1):
        outwards = unit(np.array([side, 0, 0.5]))
        distance = np.linalg.norm(figure.reference - PIERCING * [side, 1, 1], axis=1)
        vertex = np.argmin(distance + 100 * (normals @ outwards < 0.5))
        studs.append(_turned(PEARL, figure.skin.positions[vertex], outwards, figure.rig.rigid("Head", 1)))
    return primitive(join(studs), Material("studs", "plain", 0.22, tint=colour(tint)))


def build_ties(figure: Figure, ties: list[tuple[Array, Array]], tint: str) -> Primitive:
    bands = [_turned(BAND, place, axis, figure.rig.rigid("Head", 1)) for place, axis in ties]
    return primitive(join(bands), Material("ties", "plain", 0.8, tint=colour(tint)))
