"""The eyeballs and their texture."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from .figure import Figure
from .maths import MM, Array, bell, colour, length, mix, ramp
from .mesh import Mesh, grid_quads, join
from .primitive import Material, Primitive, primitive
from .recipe import Eyes
from .texels import colour_jpeg, noise, unit_square

PUPIL_RADIUS = 2.4 * MM
# How far the middle of the iris lies behind the cornea, as refraction shows it.
IRIS_DEPTH = 1.9 * MM
TEXTURE_RADIUS = 16 * MM
LATITUDES = np.radians([0.01, 6, 12, 18, 23, 28, 35, 46, 60, 78, 100, 125])
LONGITUDES = 20
# Degrees. They centre the iris between the lids, so that a straight gaze does not look vacant.
TOE_IN, TOE_DOWN = 2.0, 1.0


def eye_radius(figure: Figure) -> float:
    """The largest eyeball that the lids close over."""
    lids = figure.skin.positions[np.unique(figure.skin.quads[figure.head])] - figure.rig.position("LeftEye")
    return float(np.median(np.sort(length(lids))[:60]))


def eyeballs(figure: Figure) -> Mesh:
    polar, turn = np.meshgrid(LATITUDES, np.arange(LONGITUDES + 1) * 2 * np.pi / LONGITUDES, indexing="ij")
    directions = np.stack([np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)], -1)
    cornea = 0.55 * MM * ramp(polar, np.radians(32), 0)
    offsets = (directions * (eye_radius(figure) + cornea)[..., None]).reshape(-1, 3)
    quads = grid_quads(len(LATITUDES), LONGITUDES + 1)
    quads = np.where(quads % (LONGITUDES + 1) == LONGITUDES, quads - LONGITUDES, quads)
    uvs = 0.5 + offsets[:, :2] * [1, -1] / (2 * TEXTURE_RADIUS)
    rig, still = figure.rig, np.zeros((len(offsets), 0, 3), np.float32)
    aims = {
        name: Rotation.from_euler("yx", [-side * TOE_IN, TOE_DOWN], degrees=True)
        for name, side in (("LeftEye", 1), ("RightEye", -1))
    }
    return join(
        [
            Mesh(
                rig.position(name) + aim.apply(offsets),
                quads,
                uvs,
                quads,
                rig.rigid(name, len(offsets)),
                still,
            )
            for name, aim in aims.items()
        ]
    )


def build_eyes(balls: Mesh, eyes: Eyes) -> Primitive:
    """The iris is sunk, so that it has depth. Its normals are the cornea's, which mirrors the light."""
    normals = balls.normals()
    from_middle = length(balls.uvs - 0.5) * 2 * TEXTURE_RADIUS / (eyes.iris * MM)
    sunk = IRIS_DEPTH * np.clip(1 - from_middle**2, 0, 1) * (normals[:, 2] > 0)
    mesh = replace(balls, positions=balls.positions - np.outer(sunk, [0, 0, 1]))
    return primitive(mesh, Material("eyes", "eye", 0.08, colour_jpeg(_texture(eyes), 93)), normals=normals)


def _texture(eyes: Eyes) -> Array:
    points = (unit_square(512, 512) - 0.5) * 2 * TEXTURE_RADIUS
    radius, iris_radius = length(points), eyes.iris * MM
    spoke = points / radius[..., None]
    out = (radius - PUPIL_RADIUS) / (iris_radius - PUPIL_RADIUS)

    def fibres(count: float, stretch: float, seed: int) -> Array:
        return noise(np.dstack([spoke * count / 6.28, out * stretch]), 1, seed)

    iris = mix(colour(eyes.inner), colour(eyes.outer), ramp(out + 0.07 * fibres(24, 1, 1), 0.15, 0.6))
    grain = 0.22 * fibres(150, 1.5, 2) + 0.2 * fibres(50, 3, 3) + 0.25 * bell(out - 0.35, 0.12)
    # Light through the cornea gathers on the side of the iris away from it, which is mostly below.
    gathered = 0.45 * spoke[..., 1] * bell(out - 0.55, 0.45)
    iris = iris * (np.exp(grain + gathered) * (1 - 0.75 * ramp(out, 0.72, 1)))[..., None]
    iris = mix(iris, colour("#050404"), ramp(out, 0.05, -0.04))

    sclera = mix(colour(eyes.white), colour(eyes.white) * [0.88, 0.62, 0.58], ramp(radius, 8 * MM, 16 * MM))
    veins = bell(fibres(26, 0.9, 4) + 0.3 * noise(points, 0.7 * MM, 5), 0.07) * ramp(
        radius, 7.5 * MM, 14 * MM
    )
    sclera = mix(sclera, colour("#b8605a"), 0.3 * veins)
    ball = mix(iris, sclera, ramp(radius, iris_radius - 0.25 * MM, iris_radius + 0.45 * MM) ** 1.5)
    # The upper lid follows the gaze up and down, so its shade can be painted on the ball.
    under_lid = ramp(-points[..., 1] + 25 * points[..., 0] ** 2, 0.5 * MM, 6.5 * MM)
    return ball * ((1 - 0.6 * under_lid) * (1 - 0.3 * ramp(radius, 8 * MM, 15 * MM)))[..., None]
