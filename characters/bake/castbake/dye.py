"""Colours a tailored garment and gives it its seams and folds."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from .clothes import Piece
from .creases import top_relief, trouser_relief
from .maths import MM, colour, luminance, mix, ramp, to_linear, unit
from .needlework import needlework, stripes
from .primitive import Material, Primitive, primitive
from .rays import Caster, openness
from .rig import Rig
from .texels import Canvas, colour_jpeg, data_jpeg, sample


def dye(piece: Piece, blockers: Caster, rig: Rig) -> Primitive:
    garment, source = piece.garment, piece.mesh
    uvs = 0.005 + 0.99 * (source.uvs - source.uvs.min(axis=0)) / np.ptp(source.uvs, axis=0)
    mesh = replace(source, uvs=uvs)
    canvas = Canvas(mesh, {"top": 1536, "trousers": 768, "shoes": 512}[garment.piece])
    source_uvs = canvas.blend_uvs(source.uvs)

    printed = luminance(to_linear(sample(piece.asset.image("mapDiffuse"), source_uvs, 3))).clip(0.002)
    shade = (printed / np.median(printed)) ** garment.pattern
    shade *= 0.35 + 0.65 * ramp(canvas.blend(openness(mesh, blockers, 40 * MM, 32)), -0.2, 1.1)
    relief = np.zeros(len(shade))
    if garment.piece == "top":
        stitches = needlework(canvas, garment, rig)
        creases = garment.creases * top_relief(canvas.positions, rig)
        shade *= stitches.shade * np.exp(0.07 * creases / MM)
        relief = stitches.relief + creases
    elif garment.piece == "trousers":
        relief = trouser_relief(canvas.positions, rig)
        shade *= np.exp(0.09 * relief / MM)
    normal_map = None
    if garment.weave != "leather":
        normals = canvas.normal_map(relief)
        if "mapNormal" in piece.asset.maps:
            folds = gaussian_filter(piece.asset.image("mapNormal")[..., :3], (0.6, 0.6, 0))
            normals[..., :2] += canvas.image(sample(folds[..., :2], source_uvs, 3)) - 0.5
        normal_map = data_jpeg(unit(normals - 0.5) / 2 + 0.5, quality=80)
    rgb = colour(garment.colour)
    if garment.stripes:
        rgb = mix(rgb, colour(garment.stripes), stripes(canvas, rig))
    colour_map = colour_jpeg(canvas.image(rgb * shade[:, None]), 80)
    material = Material(garment.piece, "cloth", garment.roughness, colour_map, normal_map)
    return primitive(mesh, material, budget=garment.budget)
