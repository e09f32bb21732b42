"""Shapes and weights the clothes where joints turn furthest: at the shoulders and the hips."""

from dataclasses import replace

import numpy as np

from .maths import MM, length, mix, ramp, unit
from .mesh import Mesh, open_edges, relax
from .rays import Caster
from .rig import Rig

# Metres above the hip joints, in an adult.
LAP, RIBS = 0.085, 0.28


def _lap(rig: Rig) -> float:
    """A child's thighs are thinner."""
    return float(np.interp(rig.position("LeftUpLeg")[1], [0.72, 0.8], [0.6 * LAP, LAP]))


def set_sleeves(top: Mesh, rig: Rig) -> Mesh:
    """Cloth far from the upper arm's bone would swing out in a hump when the arm turns."""
    positions, weights = top.positions, top.weights
    for side in ("Left", "Right"):
        shoulder = rig.position(side + "Arm")
        bone = rig.position(side + "ForeArm") - shoulder
        along = (positions - shoulder) @ bone / (bone @ bone)
        spokes = positions - shoulder - np.outer(along, bone)
        radius = length(spokes)
        on_arm = weights[:, rig.below(side + "Arm")].sum(axis=1)

        # The sleeve is taken in toward the girth that it has above the elbow.
        girth = np.median(radius[(on_arm > 0.9) & (np.abs(along - 0.7) < 0.1)])
        excess = np.maximum(radius - girth, 0) * ramp(on_arm, 0.25, 0.85) * ramp(along, 0.95, 0.6)
        positions = positions - relax(unit(spokes) * 0.5 * excess[:, None], top.quads, 8)

        # Cloth bends more gradually than skin, which also keeps the armpits from crumpling.
        near = ramp(length(top.positions - shoulder - 0.1 * bone) / length(bone), 0.8, 0.5)
        near *= ramp(length(top.positions - rig.position("Neck")), 0.08, 0.14)  # the collar follows the skin
        weights = relax(weights, top.quads, 70, 0.5 * near)

        # Under the arm, the sleeve twists with it and the side stays at the ribs, or they spread like a wing.
        under = ramp(unit(spokes) @ unit(np.cross(np.cross([0, 1, 0], bone), bone)), 0, 0.7)
        arm, twist = rig.below(side + "Arm"), rig.names.index(side + "ArmTwist")
        twisted = 0.75 * under * weights[:, twist]
        weights[:, rig.names.index(side + "Arm")] += twisted
        weights[:, twist] -= twisted
        share = weights[:, arm].sum(axis=1)
        weights[:, arm] *= (1 - 0.6 * under * ramp(share, 0.75, 0.2))[:, None]
        weights /= weights.sum(axis=1, keepdims=True)
        # A fold in the armpit would turn inside out.
        positions = relax(positions, top.quads, 10, 0.4 * near * under * ramp(np.abs(share - 0.5), 0.45, 0.2))
    return replace(top, positions=positions, weights=weights)


def raise_hem(top: Mesh, rig: Rig) -> Mesh:
    """Slides a long top up its own surface, until its hem is where a seated person's lap begins."""
    hip, lap = rig.position("LeftUpLeg") * [0, 1, 1], _lap(rig)
    in_sleeve = top.weights[:, rig.below("LeftArm") | rig.below("RightArm")].sum(axis=1) > 0.3
    torso = top.select(~in_sleeve[top.quads].any(axis=1))
    x, y, z = (top.positions - hip).T
    turn = np.arctan2(x, z)
    rim = np.unique(open_edges(top.quads, top.quads))
    hem = rim[~in_sleeve[rim] & (y[rim] < lap)]
    hem_height = np.interp(turn, turn[hem], y[hem], period=2 * np.pi)
    lift = (lap - hem_height) * np.clip((RIBS - y) / (RIBS - hem_height), 0, None) ** 1.3 * ~in_sleeve

    axis, outwards = hip + np.outer(y + lift, [0, 1, 0]), unit(np.column_stack([x, 0 * y, z]))
    hits = Caster.of(torso).cast(axis, outwards)
    moved = hits.found & (lift > 0)
    positions, weights = top.positions.copy(), top.weights.copy()
    positions[moved] = axis[moved] + outwards[moved] * hits.distance[moved, None]
    weights[moved] = hits.blend(torso.weights, torso.quads)[moved]
    return replace(top, positions=positions, weights=weights)


def raise_waist(trousers: Mesh, top: Mesh, rig: Rig) -> Mesh:
    """Draws the trousers up inside a raised hem, and makes them bend with it."""
    hip, lap = rig.position("LeftUpLeg") * [0, 1, 1], _lap(rig)
    x, y, z = (trousers.positions - hip).T
    y = y + 0.07 * np.clip((y + 0.04) / 0.1, 0, 1)
    outwards, radius = unit(np.column_stack([x, 0 * y, z])), np.hypot(x, z)
    hits = Caster.of(top).cast(hip + np.outer(np.maximum(y, lap + 3 * MM), [0, 1, 0]), outwards)
    covered = ramp(y, lap - 0.09, lap) * hits.found
    radius -= covered * np.clip(radius - hits.distance + 6 * MM, 0, None)
    return replace(
        trousers,
        positions=hip + np.outer(y, [0, 1, 0]) + outwards * radius[:, None],
        weights=mix(trousers.weights, hits.blend(top.weights, top.quads), covered),
    )
