"""The seams, hems, ribbing and stripes that are painted on a top."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from .maths import MM, Array, bell, dot, ramp, unit
from .mesh import Mesh, islands, open_edges
from .recipe import Garment
from .rig import Rig
from .texels import Canvas, noise

RIB_PITCH, STRIPE_PITCH = 7 * MM, 52 * MM
CUFF, NECKBAND, PLACKET = 55 * MM, 24 * MM, 13 * MM


@dataclass(frozen=True)
class Needlework:
    """Per texel: a factor on the colour, and a height in metres."""

    shade: Array
    relief: Array


def needlework(canvas: Canvas, garment: Garment, rig: Rig) -> Needlework:
    mesh, points = canvas.mesh, canvas.positions
    folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])
    from_armhole = dot(folded - rig.position("LeftArm"), unit(np.array([1, -0.12, 0]))) - 4 * MM
    by_shoulder = ramp(points[:, 1] - rig.position("LeftArm")[1], -0.13, -0.09)
    groove = 0.7 * bell(from_armhole, 1.4 * MM) * by_shoulder
    if garment.weave == "knit":
        ribs, band_edge = _ribbing(mesh, points)
        groove = np.maximum(groove, band_edge)
        heather = 0.07 * noise(points, (1.3 * MM, 3 * MM, 1.3 * MM), 31)
        return Needlework(
            1 - 0.3 * groove + 0.13 * ribs + heather, (0.5 * ribs - 0.8 * groove + heather) * MM
        )

    from_edge = _distance(mesh, open_edges(mesh.quads, mesh.quads), points)
    on_forearm = folded[:, 0] > rig.position("LeftForeArm")[0]
    in_front = points[:, 2] > rig.position("Spine1")[2] + 0.03
    below_collar = ramp(points[:, 1] - rig.position("Neck")[1], -0.07, -0.1)
    groove += 0.5 * bell(from_edge - 5 * MM, MM) + bell(from_edge - CUFF, 1.4 * MM) * on_forearm
    groove += 0.8 * bell(folded[:, 0] - PLACKET, 1.2 * MM) * in_front * below_collar * (from_edge > 8 * MM)
    threads = 0.025 * noise(points, (0.9 * MM, 7 * MM, 0.9 * MM), 31)
    threads += 0.025 * noise(points, (7 * MM, 0.9 * MM, 7 * MM), 32)
    pucker = noise(points, 7 * MM, 33) * bell(from_armhole, 10 * MM) * by_shoulder
    return Needlework(1 - 0.25 * groove + threads, (0.25 * pucker - 0.5 * groove) * MM)


def stripes(canvas: Canvas, rig: Rig) -> Array:
    """From 0 to 1: level bands round the body, and rings round the sleeves."""
    points, shoulder = canvas.positions, rig.position("LeftArm")
    folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])
    on_arm = canvas.blend(canvas.mesh.weights[:, rig.below("LeftArm") | rig.below("RightArm")].sum(axis=1))
    down = np.where(
        on_arm > 0.5,
        dot(folded - shoulder, unit(rig.position("LeftHand") - shoulder)),
        shoulder[1] - points[:, 1],
    )
    return ramp(np.cos(2 * np.pi * down / STRIPE_PITCH), 0.3, 0.45)


def _distance(mesh: Mesh, edges: Array, points: Array) -> Array:
    """From each point to the nearest of the edges, up to 7 cm."""
    dots = np.linspace(mesh.positions[edges[:, 0]], mesh.positions[edges[:, 1]], 12).reshape(-1, 3)
    return np.minimum(KDTree(dots, leafsize=48).query(points, distance_upper_bound=0.07)[0], 0.07)


def _ribbing(mesh: Mesh, points: Array) -> tuple[Array, Array]:
    """The ribs (-1 to 1) round the neck, cuffs and hem, and the line where each band is sewn on."""
    rim = open_edges(mesh.quads, mesh.quads)
    opening = islands(rim)
    ribs, band_edge = np.zeros((2, len(points)))
    for label in np.unique(opening):
        loop = mesh.positions[rim[opening == label, 0]]
        centre = loop.mean(axis=0)
        axes = np.linalg.svd(loop - centre, full_matrices=False)[2][:2]
        width = NECKBAND if centre[1] > mesh.positions[:, 1].max() - 0.1 else CUFF
        distance = _distance(mesh, rim[opening == label], points)
        count = round(2 * np.pi * np.linalg.norm(loop - centre, axis=1).mean() / RIB_PITCH)
        turn = np.arctan2(*(axes @ (points - centre).T))
        ribs += np.cos(count * turn) * ramp(distance, width, width - 2 * MM)
        band_edge += bell(distance - width, 1.4 * MM)
    return ribs, band_edge
