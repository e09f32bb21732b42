"""Paints the skin. Head and neck get a texture of their own, most of which goes to the face."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter

from .facial_hair import beard_cover, brow_cover, scalp_cover
from .figure import Figure
from .lids import Opening
from .maths import MM, Array, bell, blob, colour, luminance, mix, ramp, to_linear
from .primitive import Material
from .recipe import Recipe
from .smile import CORNER_X, CORNER_Y
from .sources import Sources, read_image
from .texels import Canvas, colour_jpeg, data_jpeg, data_png, noise, sample
from .wrinkles import age_lines, expression_lines, relief_shade

# Where things are in MakeHuman's UVs, which lay the head on its side.
FACE_MIDDLE = np.array([0.875, 0.5167])
CHEEK = np.array([0.885, 0.57])
# What more blood under the skin does to its colour.
FLUSH = np.array([0.95, 0.52, 0.6], np.float32)
# The corner of the face's texture that the head leaves free.
NECK_CORNER, NECK_SIZE = np.array([0.004, 0.932]), np.array([0.21, 0.064])


def face_uvs(figure: Figure) -> Array:
    """The head's island turned upright and filling the square, magnified about the face; and the neck's."""
    warped = np.arctan((figure.skin.uvs - FACE_MIDDLE) / [0.13, 0.115])[:, ::-1] * [-1, 1]
    used = warped[figure.skin.uv_quads[figure.head]].reshape(-1, 2)
    uvs = 0.004 + 0.992 * (warped - used.min(axis=0)) / np.ptp(used, axis=0)
    on_neck = np.unique(figure.skin.uv_quads[figure.neck])
    neck = figure.skin.uvs[on_neck]
    uvs[on_neck] = NECK_CORNER + NECK_SIZE * (neck - neck.min(axis=0)) / np.ptp(neck, axis=0)
    return uvs


@dataclass(frozen=True)
class Face:
    """What the painters know about each texel of the head and neck."""

    canvas: Canvas
    source_uvs: Array
    points: Array  # reference millimetres
    folded: Array  # the same, mirrored on to the left side
    lips: Array
    ears: Array
    brows: Array
    hair: Array  # scalp and beard
    along_eye: Array  # 0 at the inner corner, 1 at the outer
    above_eye: Array  # millimetres from the upper lid's edge
    below_eye: Array
    from_eye: Array  # millimetres from the opening


def survey_face(sources: Sources, figure: Figure, opening: Opening, recipe: Recipe, size: int) -> Face:
    skin = figure.skin.without_morphs()
    covered = figure.head | figure.neck
    head = replace(skin, quads=skin.quads[covered], uvs=face_uvs(figure), uv_quads=skin.uv_quads[covered])
    canvas = Canvas(head, size)
    source_uvs, points = canvas.blend_uvs(skin.uvs), canvas.blend(figure.reference)
    folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])
    lips = ramp(sample(gaussian_filter(sources.mask("lips"), 2.5), source_uvs), 0.42, 0.97)
    ears = sample(gaussian_filter(sources.mask("ears"), 2), source_uvs)
    hair = scalp_cover(points, recipe.hair) * ramp(ears, 0.5, 0.05)
    if recipe.skin.beard:
        hair = np.maximum(hair, recipe.skin.beard * beard_cover(points, lips))

    x, y = np.abs(canvas.positions[:, 0]), canvas.positions[:, 1]
    above = (y - np.interp(x, opening.x, opening.upper)) / MM
    below = (np.interp(x, opening.x, opening.lower) - y) / MM
    beside = (x - np.clip(x, opening.x[0], opening.x[-1])) / MM
    from_eye = np.hypot(np.maximum(np.maximum(above, below), 0), beside) + 100 * (points[:, 2] < -25)
    along = (x - opening.x[0]) / np.ptp(opening.x)
    brows = brow_cover(points, recipe.brows)
    return Face(canvas, source_uvs, points, folded, lips, ears, brows, hair, along, above, below, from_eye)


def _bare_skin(sources: Sources, recipe: Recipe, uvs: Array, points: Array, trust: Array) -> Array:
    """The recipe's tone, varied as the photograph is (as far as `trust` says) and mottled."""
    photo = to_linear(read_image(sources.worn / "skins" / recipe.skin.photo)[..., :3])
    cheek = sample(gaussian_filter(photo, (6, 6, 0)), CHEEK[None])
    variation = (
        np.clip(sample(gaussian_filter(photo, (0.6, 0.6, 0)), uvs, 3) / cheek, 0.3, 3) ** trust[:, None]
    )
    mottle = 0.016 * noise(points, 11, 7) + 0.018 * noise(points, 4, 1) + 0.022 * noise(points, 1.4, 2)
    mottle *= 1 + 0.7 * recipe.skin.aged - 0.4 * recipe.ages.get("child", 0)
    mottle -= 0.16 * recipe.skin.aged * ramp(noise(points, 3.2, 8) + 0.5 * noise(points, 18, 9), 1.9, 2.8)
    return (
        colour(recipe.skin.tone) * variation * np.exp(mottle[:, None] * np.array([0.7, 1.2, 1.3], np.float32))
    )


def shaded(rgb: Array, openness: Array) -> Array:
    """Occlusion in skin is warm, because red light scatters furthest."""
    return rgb * np.clip(openness[:, None], 0.03, 1) ** np.array([0.42, 0.6, 0.66], np.float32)


def paint_face(sources: Sources, figure: Figure, face: Face, recipe: Recipe, openness: Array) -> Material:
    skin, points, folded, canvas = recipe.skin, face.points, face.folded, face.canvas
    tone = colour(skin.tone)
    rgb = _bare_skin(sources, recipe, face.source_uvs, points, np.full(len(points), 0.55, np.float32))

    blood = (0.24 + 0.12 * skin.make_up) * blob(folded, (42, -30, 8), (23, 18, 30))
    blood += 0.24 * blob(folded, (0, -29, 42), (17, 11, 18)) + 0.1 * blob(folded, (0, -88, 22), (18, 12, 25))
    rgb = mix(rgb, rgb * FLUSH, (blood + 0.3 * face.ears) * (1 + 0.18 * noise(points, 2.2, 10)))
    # The thin skin under the eyes is darker and cooler.
    rgb = mix(rgb, rgb * [0.74, 0.72, 0.8], 0.55 * blob(folded, (22, -10, 10), (12, 6, 30)))
    freckles = ramp(noise(points, 1.1, 3), 1.3, 2.6) * blob(folded, (18, -18, 25), (36, 17, 40))
    rgb = mix(rgb, tone * [0.6, 0.45, 0.35], skin.freckles * freckles)
    # The neck's texels are too large for pores.
    fine = ramp(points[:, 1] + 0.45 * points[:, 2], -112, -85)
    pores = ramp(noise(points, 0.5, 4), 0.3, 2) * (1 - face.lips) * ramp(face.from_eye, 3, 10) * fine
    pores *= (0.7 + 0.7 * blob(folded, (18, -26, 25), (30, 22, 40))) * (1 - 0.6 * recipe.ages.get("child", 0))
    rgb *= 1 - np.outer(pores, [0.09, 0.125, 0.125])

    creases = noise(points, (0.55, 4.5, 4.5), 5)
    inwards = ramp(canvas.blend(figure.lip_ring), 8, 2)
    lips = mix(colour(skin.lips), colour("#a8484c"), 0.6 * inwards) * (1 + 0.075 * creases[:, None])
    rgb = mix(rgb, lips, face.lips * (0.9 - 0.45 * ramp(folded[:, 0], 13, 25)))
    # The crease between the lips deepens into a pit at each corner.
    parting = ramp(canvas.blend(figure.lip_ring), 9, 4) * ramp(folded[:, 0], -10, 20)
    pit = blob(folded[:, :2], (CORNER_X, CORNER_Y), (2.8, 2)) * (points[:, 2] > -10)
    rgb = mix(rgb, rgb * [0.36, 0.26, 0.25], np.maximum(0.7 * parting, 0.6 * pit))

    rgb = _paint_lids(rgb, face, recipe)
    rgb = mix(rgb, colour(recipe.brows.colour), face.brows)
    hairs = ramp(noise(points, (0.35, 0.9, 0.5), 14), -0.6, 1.6) * (recipe.hair.style in ("cropped", "short"))
    rgb = mix(rgb, mix(colour(recipe.hair.dark), colour(recipe.hair.light), hairs), face.hair)
    rgb = shaded(rgb, canvas.blend(openness))

    hairy = np.maximum(face.brows, face.hair)
    oily = blob(folded, (0, -18, 42), (13, 24, 20)) + 0.6 * blob(folded, (0, 38, 28), (35, 20, 30))
    roughness = 0.55 - 0.13 * oily - 0.2 * face.lips - 0.36 * ramp(face.from_eye, 1.3, 0.3) + 0.4 * hairy
    relief = -0.04 * pores + 0.03 * creases * face.lips + 0.024 * noise(points, 1.3, 6) * fine
    relief += 0.05 * hairy

    channels = [
        it * (1 - 0.85 * hairy) * (1 - face.lips)
        for it in expression_lines(points, len(recipe.name) + ord(recipe.name[0])).channels()
    ]
    lasting = skin.lines * sum(channels) + skin.aged * age_lines(points, face.lips) * (1 - hairy)
    shade = relief_shade(canvas, lasting)[..., None] * np.array([0.85, 1, 1.05], np.float32)
    crease_map = np.dstack([relief_shade(canvas, skin.creasing * it) for it in channels])
    return Material(
        "face",
        "skin",
        1,
        colour_jpeg(canvas.image(rgb) * np.maximum(1 + 0.85 * shade, 0.3)),
        data_jpeg(canvas.normal_map((relief + 0.35 * lasting) * MM), quality=85),
        data_jpeg(canvas.image(np.repeat(roughness[:, None], 3, axis=1)), size=512),
        data_png(128 / 255 + crease_map / 2, 768),
    )


def _paint_lids(rgb: Array, face: Face, recipe: Recipe) -> Array:
    make_up, tone = recipe.skin.make_up, colour(recipe.skin.tone)
    upper = ramp(face.above_eye - face.below_eye, -1, 1)
    outwards = ramp(face.along_eye, 0, 0.9)
    shadow = upper * ramp(face.from_eye, 9, 1) * (0.4 + 0.6 * outwards)
    rgb = mix(rgb, tone * [0.42, 0.33, 0.33], (0.15 + 0.25 * make_up) * shadow)
    waterline = ramp(face.from_eye, 0.9, 0.3)
    rgb = mix(rgb, colour("#c9857c") * luminance(tone) ** 0.3, 0.6 * waterline)
    liner = upper * ramp(face.from_eye / (0.8 + make_up * (0.3 + 0.8 * outwards)), 1.25, 0.6)
    lower_lashes = (1 - upper) * bell(face.from_eye - 1.2, 0.7) * (0.2 + 0.3 * outwards)
    return mix(rgb, colour("#1d1411"), (0.92 * liner + lower_lashes) * ramp(face.along_eye, 0, 0.22))


def paint_body(sources: Sources, figure: Figure, shown: Array, recipe: Recipe, openness: Array) -> Material:
    skin = figure.skin.without_morphs()
    canvas = Canvas(replace(skin, quads=skin.quads[shown], uv_quads=skin.uv_quads[shown]), 1024)
    points = canvas.blend(figure.reference)
    rgb = _bare_skin(sources, recipe, canvas.uvs, points, np.full(len(points), 0.55, np.float32))
    nails = sample(sources.mask("fingernails"), canvas.uvs)
    rgb = mix(rgb, (colour(recipe.skin.tone) + colour("#dba69c")) / 2, 0.8 * nails)
    return Material("body", "skin", 0.56, colour_jpeg(canvas.image(shaded(rgb, canvas.blend(openness)))))
