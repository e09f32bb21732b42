"""The soft folds of worn clothes, as a relief."""

import numpy as np

from .maths import MM, Array, bell, blob, dot, length, ramp, unit
from .rig import Rig
from .texels import noise


def _ridges(across: Array, along: Array, seed: int) -> Array:
    """Rounded ridges one unit apart and one unit long, with sharper valleys between them."""
    return np.hypot(noise(np.column_stack([across, along]), 1, seed), 0.55) - 1


def trouser_relief(points: Array, rig: Rig) -> Array:
    """Heights in metres: pulls across the lap, folds at the knees, and cloth that gathers on the shoes."""
    hip, knee, ankle = (rig.position("Left" + name)[1] for name in ("UpLeg", "Leg", "Foot"))
    x, y, z = points.T
    wander, around = 12 * MM * noise(points, 60 * MM, 56), (x + z) / 0.11
    lap = _ridges((y - 0.45 * np.abs(x) + wander) / 0.028, around, 57) * bell(y - hip + 0.07, 0.06)
    rings = _ridges((y + 0.3 * z + 2 * wander) / 0.035, around, 58)
    hanging = _ridges((x + 0.15 * y + wander) / 0.045, y / 0.3, 59) * ramp(y, hip - 0.05, hip - 0.2)
    return (
        1.8 * lap + rings * (2.4 * bell(y - knee, 0.07) + 3.2 * bell(y - ankle - 0.07, 0.07)) + 2 * hanging
    ) * MM


def top_relief(points: Array, rig: Rig) -> Array:
    """Heights in metres: rings round the elbows and cuffs, pulls from the armpits and slack at the waist."""
    shoulder, elbow, wrist = (rig.position("Left" + name) for name in ("Arm", "ForeArm", "Hand"))
    folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])
    # Folds wander, and the two sides differ.
    wander = 9 * MM * noise(points, 55 * MM, 51)
    apart = 17.0 * (points[:, 0] > 0)

    def ridges(across: Array, along: Array, seed: int) -> Array:
        return _ridges(across, along + apart, seed)

    axis = unit(wrist - shoulder)
    down_arm = dot(folded - elbow, axis)
    sleeve = ramp(length(folded - elbow - down_arm[:, None] * axis), 0.125, 0.1) * ramp(down_arm, -0.17, -0.1)
    to_wrist = dot(wrist - elbow, axis) - down_arm
    bunching = 0.25 + bell(down_arm, 0.06) + 0.8 * bell(to_wrist - 0.09, 0.035)
    rings = ridges((down_arm + wander) / 0.02, (folded[:, 1] + folded[:, 2]) / 0.07, 52)
    relief = 1.5 * rings * sleeve * bunching * ramp(to_wrist, 0.05, 0.07)

    from_armpit = (folded - shoulder - [0, -0.085, 0])[:, :2]
    fan = np.arctan2(from_armpit[:, 0] + 0.4 * wander, from_armpit[:, 1])
    reach = length(from_armpit)
    relief += 1.7 * ridges(fan / 0.3, reach / 0.16, 53) * bell(reach - 0.035, 0.03) * ramp(reach, 0.01, 0.04)

    waist = rig.position("Spine")[1] + 0.02
    slant = points[:, 1] - 0.55 * folded[:, 0] + wander
    flanks = blob(folded[:, :2], (0.12, waist), (0.075, 0.075))
    relief += 2.4 * ridges(slant / 0.026, folded[:, 0] / 0.12, 54) * flanks
    hanging = blob(folded[:, :2], (0.07, waist + 0.07), (0.06, 0.1)) * ramp(folded[:, 0], 0.01, 0.04)
    relief += (
        2.2
        * ridges((folded[:, 0] - 0.2 * points[:, 1] + wander / 2) / 0.03, points[:, 1] / 0.2, 55)
        * hanging
    )
    # Cloth that has been worn for a day is never flat.
    relief += 1.3 * ridges((points[:, 0] + 0.5 * points[:, 1] + 2 * wander) / 0.045, points[:, 1] / 0.12, 60)
    return relief * MM
