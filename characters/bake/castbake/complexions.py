"""The overlays that tint a face. The player shows mix(skin, rgb, alpha * weight)."""

import numpy as np

from .maths import Array, bell, blob, colour, luminance, mix, ramp
from .recipe import Skin
from .skin import Face, shaded
from .texels import colour_png, noise


def paint_complexions(face: Face, skin: Skin, openness: Array) -> dict[str, bytes]:
    points, folded = face.points, face.folded
    flush, pallor = colour(skin.flush), colour(skin.pallor)
    # Painted hair and the lash line keep their colour.
    bare = (1 - face.brows) ** 2 * (1 - face.hair) ** 2 * ramp(face.from_eye, 1, 5)
    # The tint fades toward the collar, which is lower in front.
    bare *= ramp(points[:, 1] + 0.45 * points[:, 2], -235, -125)
    light = face.canvas.blend(openness)
    uneven = 1 + 0.05 * noise(points, 7, 21)
    cheeks = blob(folded, (42, -27, 10), (27, 21, 40))
    nose = blob(folded, (0, -22, 40), (17, 13, 22))

    blush = (0.62 * cheeks + 0.24 * nose + 0.45 * face.ears) * (1 - face.lips)
    red = (0.33 + 0.3 * cheeks + 0.12 * nose + 0.25 * face.ears) * (1 - 0.7 * face.lips)
    pale = mix(pallor, pallor * [0.6, 0.52, 0.58], np.maximum(face.lips, 0.7 * ramp(face.from_eye, 13, 2)))
    layers = {
        "redCheeks": (flush, blush * uneven * bare),
        "redHead": (shaded(flush * np.array([0.92, 0.8, 0.8]), light), red * uneven * bare),
        "pale": (shaded(pale, light), 0.42 * bare),
        "tears": _tears(face, skin, nose),
    }
    image = face.canvas.image
    return {
        name: colour_png(image(np.broadcast_to(rgb, points.shape)), image(alpha))
        for name, (rgb, alpha) in layers.items()
    }


def _tears(face: Face, skin: Skin, nose: Array) -> tuple[Array, Array]:
    x, y, z = face.points.T
    tone = colour(skin.tone)
    lower = ramp(face.below_eye - face.above_eye, -1, 1)
    sore = ramp(face.from_eye, 11, 0) * (0.65 * lower + 0.35 * ramp(face.from_eye, 1.5, 3) * (1 - lower))
    wet, glint = np.zeros_like(x), lower * bell(face.from_eye - 0.4, 0.45) * 0.6
    for start, drift, end in ((23, 8, -58), (37, 6, -38), (-25, -9, -47), (-36, -7, -64)):
        fallen = np.clip(y / end, 0, 1)
        off = x - start - drift * fallen**1.4 - 0.5 * np.sin(y / 5 + start)
        drop = bell(y - end - 2, 2.4)
        width = 1.5 + 1.1 * drop + 1.5 * ramp(face.below_eye, 4, 0)
        trail = ramp(y, end - 1, end + 1) * (face.below_eye > 0) * (z > -25)
        wet = np.maximum(wet, trail * ramp(np.abs(off) / width, 1.25, 0.7))
        glint = np.maximum(glint, trail * bell(off + 0.3, 0.4 * np.minimum(width, 2)) * (0.62 + 0.38 * drop))
    rgb = mix(colour(skin.flush) * 0.85, tone * [0.6, 0.5, 0.5], wet)
    rgb = mix(rgb, colour("#fff8f4") * luminance(tone) ** 0.5 * 1.2, glint)
    return rgb, np.maximum.reduce([sore * (1 - face.brows) + 0.35 * nose, 0.7 * wet, glint])
