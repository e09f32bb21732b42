"""Closes the lips along their whole width, at rest and in the shapes that must stay closed."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.csgraph import dijkstra

from .expressions import MORPH_NAMES
from .maths import MM, Array, ramp
from .mesh import Mesh, adjacency

CONTACT_RING = 4
OVERLAP = 0.35 * MM
CLOSED_PAIRS = ("mouthSmile", "mouthFrown", "mouthPress", "mouthDimple")


def seal_lips(skin: Mesh, ring: Array) -> Mesh:
    """`ring` counts the edges from each vertex to the mouth's lining."""
    contact = np.flatnonzero(ring == CONTACT_RING)
    links = adjacency(skin.quads, len(ring))
    across = skin.positions[contact, 0]
    corners = contact[[across.argmin(), across.argmax()]]
    # Without its two corners the contact ring falls into the two lips.
    lips = np.setdiff1d(contact, corners)
    middle = lips[np.argsort(np.abs(skin.positions[lips, 0]))[:2]]
    top = middle[skin.morphs[middle, MORPH_NAMES.index("jawOpen"), 1].argmax()]
    is_upper = np.isfinite(dijkstra(links[lips][:, lips], indices=np.searchsorted(lips, top)))
    upper, lower = (line[np.argsort(skin.positions[line, 0])] for line in (lips[is_upper], lips[~is_upper]))
    to_upper, to_lower = (dijkstra(links, indices=line, min_only=True) for line in (upper, lower))
    pull = np.clip(to_upper - to_lower, -1, 1) * ramp(np.minimum(to_upper, to_lower), 20, 3)

    def closing(positions: Array, least: float = 0) -> Array:
        """The offsets that make the lips meet. With `least` below 0, lips that overlap too far are parted."""
        samples = np.linspace(positions[corners[0], 0], positions[corners[1], 0], 60)
        above, below = (np.interp(samples, positions[line, 0], positions[line, 1]) for line in (upper, lower))
        gap = gaussian_filter1d(np.maximum(above - below + OVERLAP, least), 1.5)
        gap[[0, -1]] = 0
        return np.outer(np.interp(positions[:, 0], samples, gap) * pull / 2, [0, 1, 0])

    positions = skin.positions + closing(skin.positions, least=-3 * MM)
    morphs = skin.morphs.copy()
    pressed = MORPH_NAMES.index("viseme_PP")
    morphs[:, pressed] += closing(positions + morphs[:, pressed])
    on_left = ramp(positions[:, :1], -10 * MM, 10 * MM)
    for name in CLOSED_PAIRS:
        left, right = MORPH_NAMES.index(name + "Left"), MORPH_NAMES.index(name + "Right")
        correction = closing(positions + morphs[:, left] + morphs[:, right])
        morphs[:, left] += correction * on_left
        morphs[:, right] += correction * (1 - on_left)
    return replace(skin, positions=positions, morphs=morphs)
