"""Fits the gap between each person's lips: closed along its whole width, or parted as a shape asks."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.csgraph import dijkstra

from .expressions import MORPH_NAMES
from .maths import MM, Array, ramp
from .mesh import Mesh, adjacency
from .visemes import VISEMES, Parting

CONTACT_RING = 4
OVERLAP = 0.55 * MM
CLOSED_PAIRS = ("mouthSmile", "mouthFrown", "mouthPress", "mouthDimple")
PARTINGS = {"mouthFunnel": Parting(3.5, -7, 30, 2.3)} | {
    f"viseme_{name}": viseme.parting for name, viseme in VISEMES.items() if viseme.parting
}


def fit_lips(skin: Mesh, ring: Array) -> Mesh:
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
    lowness, from_edge = np.clip(to_upper - to_lower, -1, 1), np.minimum(to_upper, to_lower)
    reach = ramp(from_edge, 20, 3)

    def edges(positions: Array) -> tuple[Array, Array, Array]:
        """Places from corner to corner, and the heights of the upper and the lower lip at them."""
        samples = np.linspace(positions[corners[0], 0], positions[corners[1], 0], 60)
        above, below = (np.interp(samples, positions[line, 0], positions[line, 1]) for line in (upper, lower))
        return samples, above, below

    def closing(positions: Array, least: float = 0) -> Array:
        """The offsets that make the lips meet. With `least` below 0, lips that overlap too far are parted."""
        samples, above, below = edges(positions)
        gap = gaussian_filter1d(np.maximum(above - below + OVERLAP, least), 1.5)
        return np.outer(np.interp(positions[:, 0], samples, gap) * lowness * reach / 2, [0, 1, 0])

    def opening(positions: Array, parting: Parting, lip_line: float) -> Array:
        """The offsets that give the gap its outline."""
        samples, above, below = edges(positions)
        across = np.abs(np.linspace(-1, 1, len(samples)))
        width = min(parting.width * MM / np.ptp(samples), 1)
        outline = np.clip(1 - (across / width) ** parting.squareness, 0, 1) ** 0.7
        gap = outline * ((parting.top - parting.bottom) * MM + OVERLAP) - OVERLAP
        centre = lip_line + (parting.top + parting.bottom) / 2 * MM
        seam = centre + ((above[0] + above[-1]) / 2 - centre) * across**2
        lifts = []
        for lift in (seam + gap / 2 - above, seam - gap / 2 - below):
            # The skin around the lips follows them loosely.
            lift = np.pad(lift, 30)
            places = np.linspace(-1, 1, len(lift)) * np.ptp(samples)
            tight, loose = (np.interp(positions[:, 0], places, gaussian_filter1d(lift, s)) for s in (1.5, 8))
            lifts.append(tight + (loose - tight) * ramp(ring - CONTACT_RING, 2, 12))
        # The inside of the lower lip falls away, or it would fill a small gap with pink.
        inside = ramp(ring, CONTACT_RING, 0) * np.interp(positions[:, 0], samples, outline)
        lifts[1] -= 2.5 * MM * inside
        return np.outer((lifts[0] * (1 - lowness) + lifts[1] * (1 + lowness)) * reach / 2, [0, 1, 0])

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
    lip_line = positions[contact[np.abs(across) < 8 * MM], 1].mean()
    for name, parting in PARTINGS.items():
        morph = MORPH_NAMES.index(name)
        morphs[:, morph] += opening(positions + morphs[:, morph], parting, lip_line)
    return replace(skin, positions=positions, morphs=morphs)
