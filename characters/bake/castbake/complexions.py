"""The overlays that tint a face. The player shows mix(skin, rgb, alpha * weight)."""

import numpy as np

from .maths import Array, bell, blob, colour, luminance, mix, ramp
from .recipe import Skin
from .skin import FLUSH, Face, shaded
from .texels import colour_png, noise


def paint_complexions(face: Face, skin: Skin, openness: Array) -> dict[str, bytes]:
    points, folded = face.points, face.folded
    flush, pallor = colour(skin.tone) * FLUSH, colour(skin.pallor)
    # Painted hair and the lash line keep their colour.
    bare = (1 - face.brows) ** 2 * (1 - face.hair) ** 2 * ramp(face.from_eye, 1, 5)
    # The tint fades toward the collar, which is lower in front.
    bare *= ramp(points[:, 1] + 0.45 * points[:, 2], -235, -125)
    light = face.canvas.blend(openness)
    uneven = 1 + 0.1 * noise(points, 9, 21) + 0.07 * noise(points, 2.5, 22)
    cheeks = blob(folded, (46, -33, 2), (29, 27, 50))
    nose = blob(folded, (0, -22, 40), (17, 13, 22))

    blush = (0.5 * cheeks + 0.1 + 0.6 * face.ears) * (1 - face.lips) * ramp(face.from_eye, 2, 14)
    red = (0.42 + 0.25 * cheeks + 0.05 * nose + 0.25 * face.ears) * (1 - 0.7 * face.lips)
    pale = mix(pallor, pallor * [0.6, 0.52, 0.58], np.maximum(face.lips, 0.7 * ramp(face.from_eye, 13, 2)))
    layers = {
        "redCheeks": (shaded(flush, light), blush * uneven * bare),
        "redHead": (shaded(flush * np.array([0.9, 0.72, 0.72]), light), red * uneven * bare),
        "pale": (shaded(pale, light), 0.42 * bare),
        "tears": _tears(face, skin, nose),
    }
    image = face.canvas.image
    return {
        name: colour_png(image(np.broadcast_to(rgb, points.shape)), image(alpha))
        for name, (rgb, alpha) in layers.items()
    }


def _tears(face: Face, skin: Skin, nose: Array) -> tuple[Array, Array]:
    """Water only darkens the skin a little. The player makes it shine, by the depth in alpha."""
    x, y, z = face.points.T
    tone = colour(skin.tone)
    lower = ramp(face.below_eye - face.above_eye, -1, 1)
    sore = ramp(face.from_eye, 9, 0) * (0.6 * lower + 0.35 * ramp(face.from_eye, 1.5, 3) * (1 - lower))
    brim = lower * bell(face.from_eye - 0.5, 0.4) * np.clip(0.55 + 0.4 * noise(face.points, 2.5, 23), 0, 1)
    wet = np.zeros_like(x)
    for start, drift, end in ((27, 12, -84), (41, 6, -36), (-31, -12, -66)):
        fallen = np.clip(y / end, 0, 1)
        off = x - start - drift * np.sin(1.9 * fallen) - 0.9 * np.sin(y / 7 + start) * fallen
        width = 2 + 0.3 * np.sin(y / 4.5 + start) + bell(y - end - 2.5, 3) + 2.5 * ramp(face.below_eye, 7, 0)
        trail = ramp(y, end - 1, end + 1.5) * (face.below_eye > 0) * (z > -30)
        wet = np.maximum(wet, trail * np.clip(1 - (off / width) ** 2, 0, 1))
    rgb = mix(tone * FLUSH * 0.9, tone * [0.56, 0.45, 0.44], ramp(wet, 0, 0.3))
    rgb = mix(rgb, colour("#fff8f4") * luminance(tone) ** 0.4, brim)
    return rgb, np.maximum.reduce([sore * (1 - face.brows) + 0.4 * nose, 0.75 * wet, brim])
