"""Teeth, tongue and the moist linings of the mouth and eye sockets."""

from dataclasses import replace

import numpy as np

from .body import Body
from .figure import Figure
from .maths import MM, Array, colour, mix, ramp
from .mesh import islands
from .primitive import Material, Primitive, primitive
from .rays import Caster, openness
from .sources import Sources
from .worn import fit

DROP = np.array([0, -2.0 * MM, 0])


def build_mouth(sources: Sources, body: Body, figure: Figure) -> list[Primitive]:
    teeth = fit(sources, "teeth/Teeth_Base", body.mesh).mesh
    teeth = replace(teeth, positions=teeth.positions + DROP)
    tongue = fit(sources, "tongue/tongue01", body.mesh).mesh
    tongue = replace(tongue, positions=tongue.positions + DROP)
    front = teeth.positions[:, 2].max()

    def daylight(positions: Array) -> Array:
        """How much light gets this deep into the mouth."""
        depth = front - positions[:, 2] + 0.4 * np.abs(positions[:, 0])
        return (0.02 + 0.98 * np.exp(-np.square(np.maximum(depth, 0) / (21 * MM))))[:, None]

    island = islands(teeth.quads)
    is_gum = np.zeros(len(teeth.positions))
    is_gum[teeth.quads[island == np.bincount(island).argmax()]] = 1
    enamel = mix(colour("#efe7d8"), colour("#b96a68"), is_gum) * daylight(teeth.positions)
    enamel *= openness(teeth, Caster.of(teeth), 3 * MM, 32)[:, None] ** 0.5
    visible = teeth.centres()[:, 2] > front - 42 * MM

    skin = figure.skin
    in_mouth = ramp(figure.reference[:, 1], -17, -18)
    lining = mix(colour("#b8766e"), colour("#70302f") * daylight(skin.positions), in_mouth)
    return [
        primitive(teeth, Material("teeth", "mouth", 0.3), kept=visible, budget=2600, colours=enamel),
        primitive(
            tongue, Material("tongue", "mouth", 0.45), colours=colour("#bb6465") * daylight(tongue.positions)
        ),
        primitive(
            skin,
            Material("lining", "mouth", 0.6),
            kept=figure.mouth_lining | figure.sockets,
            budget=800,
            colours=lining,
        ),
    ]
