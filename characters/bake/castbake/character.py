"""Puts one character together."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .body import build_body
from .cards import build_cards
from .clothes import showing_skin, tailor
from .complexions import paint_complexions
from .dye import dye
from .eyes import build_eyes, eyeballs
from .figure import Figure, build_figure
from .hair_bunches import groom_bunches
from .hair_cropped import build_cropped
from .hair_gathered import groom_gathered
from .hair_loose import groom_loose
from .hair_short import groom_short
from .lids import build_lashes, trace_opening
from .maths import MM, blob
from .mesh import Mesh
from .mouth import build_mouth
from .primitive import Primitive, primitive
from .rays import Caster, openness
from .recipe import Hair, Recipe
from .rig import Rig
from .skin import face_uvs, paint_body, paint_face, survey_face
from .skull import Skull
from .sources import Sources
from .tresses import Tress, spring_bones, with_tresses
from .trinkets import build_buttons, build_studs, build_ties

GROOMS = {"loose": groom_loose, "gathered": groom_gathered, "bunches": groom_bunches, "short": groom_short}


@dataclass(frozen=True)
class Character:
    rig: Rig
    parts: list[Primitive]
    complexions: dict[str, bytes]
    extensions: dict[str, Any]  # of glTF

    @property
    def triangle_count(self) -> int:
        return sum(len(part.triangles) for part in self.parts)


def build_hair(figure: Figure, hair: Hair) -> tuple[list[Primitive], list[Mesh], list[Tress]]:
    """The hair, what of it shades the face, and what swings."""
    skull = Skull(figure, hanging=hair.style == "loose")
    if hair.style == "cropped":
        return build_cropped(figure, skull, hair), [], []
    groom = GROOMS[hair.style](skull, hair)
    cards, mass = build_cards(groom, hair, figure)
    return [cards, *([build_ties(figure, groom.ties, hair.ties)] if hair.ties else [])], [mass], groom.tresses


def build_character(sources: Sources, recipe: Recipe, face_texels: int = 2048) -> Character:
    body = build_body(sources, recipe)
    figure = build_figure(body)
    balls = eyeballs(figure)
    opening = trace_opening(figure, balls)
    pieces = tailor(sources, body, figure.skin, recipe.outfit)
    shown = showing_skin(figure, pieces)

    hair, hair_mass, tresses = build_hair(figure, recipe.hair)

    skin = figure.skin
    blockers = Caster.of(
        skin.select(shown | figure.head), balls, *hair_mass, *(piece.mesh for piece in pieces)
    )
    light = openness(skin, blockers, 30 * MM, 48)
    face = paint_face(
        sources, figure, survey_face(sources, figure, opening, recipe, face_texels), recipe, light
    )
    care = 0.5 + 1.5 * blob(figure.reference, (0, -35, 25), (60, 70, 55))
    head, arms = figure.head | (shown & figure.neck), shown & ~figure.neck
    parts = [
        primitive(replace(skin, uvs=face_uvs(figure)), face, kept=head, budget=15200, care=care),
        primitive(
            skin.without_morphs(), paint_body(sources, figure, arms, recipe, light), kept=arms, budget=3800
        ),
        build_eyes(balls, recipe.eyes),
        *build_mouth(sources, body, figure),
        *(dye(piece, blockers, figure.rig) for piece in pieces),
        *(build_buttons(piece.mesh, piece.garment.buttons) for piece in pieces if piece.garment.buttons),
        *([build_studs(figure, recipe.studs)] if recipe.studs else []),
        build_lashes(figure, opening, recipe.eyes),
        *hair,
    ]
    complexions = paint_complexions(survey_face(sources, figure, opening, recipe, 768), recipe.skin, light)

    lift = np.array([0, -min(part.positions[:, 1].min() for part in parts), 0])
    rig = with_tresses(figure.rig, tresses)
    return Character(
        replace(rig, positions=rig.positions + lift),
        [replace(part, positions=part.positions + lift) for part in parts],
        complexions,
        {"VRMC_springBone": spring_bones(rig, tresses)} if tresses else {},
    )
