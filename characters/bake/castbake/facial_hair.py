"""Hair that is painted on the skin: brows, beard and scalp. Points are reference millimetres."""

import numpy as np

from .maths import Array, blob, ramp
from .recipe import Brows, Hair
from .strokes import Strokes
from .texels import noise

SKULL_CENTRE = np.array([0, 25, -62])

# The hairline's height, by degrees round the skull from the front.
HAIRLINE_AZIMUTHS = [0, 22, 38, 47, 54, 62, 70, 76, 84, 88, 100, 112, 124, 145, 180]
HAIRLINE_HEIGHTS = [66, 65, 61, 50, 34, 22, 8, -10, -10, 13, 18, 5, -28, -52, -60]


def scalp_depth(points: Array, bald: bool = False) -> Array:
    """Roughly how far inside the hairline each point lies; negative outside."""
    azimuth = np.degrees(np.arctan2(np.abs(points[:, 0]), points[:, 2] - SKULL_CENTRE[2]))
    fine = np.arange(-10.0, 191)
    heights = np.convolve(np.interp(fine, HAIRLINE_AZIMUTHS, HAIRLINE_HEIGHTS), np.ones(5) / 5, "same")
    slope = np.convolve(np.hypot(1, np.gradient(heights) / 1.3), np.ones(7) / 7, "same")
    depth = (points[:, 1] - np.interp(azimuth, fine, heights)) / np.interp(azimuth, fine, slope)
    pate = np.interp(points[:, 2], [-150, -110, -60, -25, 5], [78, 80, 72, 56, 25])
    return np.minimum(depth, 0.6 * (pate - points[:, 1])) if bald else depth


def scalp_cover(points: Array, hair: Hair) -> Array:
    depth = scalp_depth(points, hair.bald)
    if hair.style == "short":
        return ramp(depth + 3.5 * noise(points, (0.5, 2.5, 0.5), 11), -4, 14)
    if hair.style == "cropped":
        density = ramp(depth, -3, 5) * (0.78 + 0.2 * ramp(points[:, 1], -20, 50))
        return np.clip(density * (1 + 0.7 * (1.1 - density) * noise(points, 0.55, 11)), 0, 1)
    # Long hair thins out in front of the ears.
    thinning = 5 * ramp(points[:, 1], 30, 0) * ramp(points[:, 2], -75, -60)
    return ramp(depth - thinning + 1.2 * noise(points, (0.5, 4, 0.7), 11), -5, 4)


def brow_cover(points: Array, brows: Brows) -> Array:
    random = np.random.default_rng(5)
    strokes = Strokes((-65, 0), (65, 40), 9)
    stops = [0, 0.12, 0.35, 0.62, 0.8, 1]

    def middle(along: Array) -> Array:
        curve = np.polyfit(stops, np.array([0.2, 0.48, 0.85, 0.92, 0.42, -0.8]) * brows.arch, 4)
        return brows.height + np.polyval(curve, along)

    def half_width(along: Array) -> Array:
        return np.interp(along, stops, [0.85, 1, 0.95, 0.8, 0.55, 0.15]) * brows.thickness / 2

    inner, span = 11.5, 41.0
    t = np.linspace(0, 1, 6)
    for side in (1, -1):
        for along in random.uniform(0, 0.95, round(95 * brows.thickness)):
            across = np.clip(random.normal(-0.2, 0.52), -1.2, 1.1)
            root = [inner + span * along, middle(np.array(along)) + across * half_width(np.array(along))]
            # Hairs stand up at the nose and lie down outwards, and both edges lean to the middle.
            lean = np.interp(along, [0, 0.1, 0.3, 0.65, 1], [80, 48, 20, -4, -30]) - 16 * across
            angles = np.radians(lean + random.normal(0, 7) - 22 * (t - 0.3))
            steps = np.stack([np.cos(angles), np.sin(angles)], -1) * random.uniform(0.45, 0.9)
            path = (root + np.cumsum(steps, axis=0) - steps[0] * 1.5) * [side, 1]
            strokes.draw(path, 0.15, random.uniform(0.55, 1) * np.interp(along, [0, 0.15], [0.6, 1]))
    along = (np.abs(points[:, 0]) - inner) / span
    within = np.clip(along, 0, 1)
    shade = ramp(np.abs(points[:, 1] - middle(within)) / half_width(within), 1.35, 0.3)
    shade *= ramp(along, -0.05, 0.22) * ramp(along, 1.04, 0.85)
    return (1 - (1 - strokes.at(points[:, :2])) * (1 - 0.7 * shade)) * (points[:, 2] > -30)


def beard_cover(points: Array, lips: Array) -> Array:
    """A close-trimmed beard and moustache."""
    x, y, z = np.abs(points[:, 0]), points[:, 1], points[:, 2]
    cheek_line = np.interp(x, [0, 12, 22, 29, 38, 50, 58, 66], [-46, -45.5, -49, -56, -60, -52, -34, 0])
    density = ramp(y - cheek_line + 1.2 * noise(points, (0.5, 1.2, 0.8), 13), 4, -6) * ramp(
        z - np.interp(y, [-110, -70, -30], [-22, -48, -54]), -8, 8
    )
    density *= ramp(y, -116, -104) * (1 - lips)
    folded = np.stack([x, y, z], -1)
    density *= 1 - 0.85 * blob(folded, (15, -73, 20), (9, 7, 30))
    density *= 1 - 0.15 * ramp(x, 25, 45)
    return np.clip(density * (0.84 + 0.12 * noise(points, (0.25, 0.6, 0.35), 12)), 0, 1)
