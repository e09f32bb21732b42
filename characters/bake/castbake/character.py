"""Puts one character together."""

from dataclasses import dataclass, replace

import numpy as np

from .body import build_body
from .cards import build_cards
from .clothes import showing_skin, tailor
from .complexions import paint_complexions
from .dye import dye
from .eyes import build_eyes, eyeballs
from .figure import Figure, build_figure
from .hair_cropped import build_cropped
from .hair_gathered import groom_gathered
from .hair_loose import groom_loose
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
from .trinkets import build_buttons, build_studs


@dataclass(frozen=True)
class Character:
    rig: Rig
    parts: list[Primitive]
    complexions: dict[str, bytes]

    @property
    def triangle_count(self) -> int:
        return sum(len(part.triangles) for part in self.parts)


def build_hair(figure: Figure, hair: Hair) -> tuple[list[Primitive], list[Mesh]]:
    """The hair, and what of it shades the face."""
    skull = Skull(figure, hanging=hair.style == "loose")
    if hair.style == "cropped":
        return build_cropped(figure, skull, hair), []
    groom = groom_loose if hair.style == "loose" else groom_gathered
    cards, mass = build_cards(groom(skull, hair), hair, figure)
    return [cards], [mass]


def build_character(sources: Sources, recipe: Recipe, face_texels: int = 2048) -> Character:
    body = build_body(sources, recipe)
    figure = build_figure(body)
    balls = eyeballs(figure)
    opening = trace_opening(figure, balls)
    pieces = tailor(sources, body, figure.skin, recipe.outfit)
    shown = showing_skin(figure, pieces)

    hair, hair_mass = build_hair(figure, recipe.hair)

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
    return Character(
        replace(figure.rig, positions=figure.rig.positions + lift),
        [replace(part, positions=part.positions + lift) for part in parts],
        complexions,
    )
