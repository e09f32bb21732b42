"""Two even rows of teeth with their gums. Lengths are millimetres on the reference head."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from .maths import Array, colour, mix, ramp, run_length, unit
from .mesh import grid_quads

# Half of the upper arch, as distances to the side and backwards from the front of the incisors.
ARCH = np.array([(0, 0), (8.4, 1.3), (14.2, 4.4), (18.8, 10), (21.6, 16.5), (23.6, 23), (26.5, 42)])


@dataclass(frozen=True)
class Row:
    rootwards: int  # 1 is up
    inset: float  # from the upper arch
    lean: float  # how far the roots slope inwards, for each millimetre of height
    bite: float  # the height of the front edges above those of the upper row
    widths: tuple[float, ...]
    heights: tuple[float, ...]
    setbacks: tuple[float, ...]  # of each edge from the biting plane


UPPER = Row(
    1, 0, 0.08, 0, (8.5, 6.7, 7.3, 6.8, 6.8, 10), (10.5, 9, 10, 8.5, 8, 7.5), (0, 0.7, 0.5, 1.1, 1.5, 1.9)
)
LOWER = Row(
    -1,
    2.4,
    0.33,
    1.2,
    (5.3, 5.7, 6.6, 6.8, 7, 10.5),
    (8.5, 8.5, 9.5, 8.5, 8, 7.5),
    (0, 0, -0.2, -0.3, -0.7, -1),
)

# A crown's outline from the root over the edge to the back: height and depth, as shares of the tooth's.
CROWN = np.array([(1.1, 0.2), (0.6, 0), (0.17, 0.04), (0, 0.2), (0.03, 0.75), (0.8, 1.3)])
ACROSS = np.array([-1, -0.78, 0, 0.78, 1])


@dataclass(frozen=True)
class Patch:
    points: Array  # row, column, xyz
    colours: Array

    def quads(self) -> Array:
        return grid_quads(*self.points.shape[:2])


def _on_arch(row: Row, along: Array, height: Array, depth: Array) -> Array:
    """`along` is measured round the arch from its middle, and `depth` inwards from it."""
    points = np.concatenate([ARCH[:0:-1] * [-1, 1], ARCH]) * [1, -1]
    run = run_length(points)
    arch = CubicSpline(run - run[-1] / 2, points)
    along, height, depth = np.broadcast_arrays(along * row.rootwards, height, depth)
    inwards = unit(arch(along, 1))[..., ::-1] * [1, -1]
    flat = arch(along) + inwards * (depth + row.inset + row.lean * height)[..., None]
    return np.stack([flat[..., 0], row.bite + height * row.rootwards, flat[..., 1]], axis=-1)


def build_row(row: Row) -> list[Patch]:
    edges = np.concatenate([[0], np.cumsum(row.widths)])
    level, back = CROWN.T[..., None]
    rim = np.abs(ACROSS) ** 5
    patches = []
    for index, (width, height, setback) in enumerate(zip(row.widths, row.heights, row.setbacks, strict=True)):
        thickness, cusp = np.interp(index, [1, 2, 3], [2.4, 3.5, 7]), 0.7 * (index >= 2)
        heights = setback + level * height + (0.6 * rim + cusp * np.abs(ACROSS)) * ramp(level, 0.5, 0)
        depths = back * thickness + (0.4 * rim + 0.35 * ACROSS**2) * (1 - back)
        enamel = mix(colour("#f4efe6"), colour("#e6d6ba"), ramp(level + 0 * rim, 0.3, 1.2))
        enamel = enamel * ((1 - 0.3 * rim) * (1 - 0.5 * ramp(back, 0.2, 1)))[..., None]
        for side in (1, -1):
            along = side * (edges[index] + width / 2) + ACROSS * width / 2
            patches.append(Patch(_on_arch(row, along, heights, depths), enamel))

    # The gum's edge arches over each tooth and dips between them.
    half = np.interp(np.arange(3 * len(row.widths) + 1) / 3, np.arange(len(edges)), edges)
    line = np.interp(half, (edges[1:] + edges[:-1]) / 2, np.add(row.heights, row.setbacks))
    line -= 2.2 * (np.arange(len(half)) % 3 == 0)
    along, line = np.concatenate([-half[:0:-1], half]), np.concatenate([line[:0:-1], line])
    heights = np.stack([np.full_like(line, 19), line + 1.2, line - 0.6])
    gum = _on_arch(row, along, heights, np.array([[2.0], [-0.2], [0.35]]))
    return [*patches, Patch(gum, np.broadcast_to(colour("#c77d7b"), gum.shape))]
