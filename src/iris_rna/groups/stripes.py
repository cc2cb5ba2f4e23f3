"""The reads that a stripe puts at a place, judged by the rest of the stripe.

A stripe is a stretch that is ligated to everything, the more so the nearer. It is cut into
segments no shorter than a cluster, and its height is their median. So a few helices that share
an arm make no stripe, and a stripe is never mistaken for a row of clusters.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d

from iris_rna.groups.contact_map import ContactMap
from iris_rna.runtime.jit import compiled

SEGMENTS = 11  # that give a height. Where an RNA has no room for them, the rest count as empty.
GROWTH = 2**0.25  # of distant segments


def _segment_edges(reads: ContactMap) -> NDArray[np.float64]:
    edges = [reads.arm]
    while edges[-1] < reads.length:
        edges.append(max(edges[-1] + 2 * reads.radius, edges[-1] * GROWTH))
    return np.array(edges)


@compiled
def _medians(heights: NDArray, room: NDArray, wanted: NDArray) -> NDArray[np.float64]:
    """For each base and segment, the median of the nearest segments on both sides of the base."""
    medians, ranked = np.zeros(wanted.shape), np.zeros(SEGMENTS)
    for base in range(len(wanted)):
        for segment in range(wanted.shape[1]):
            if not wanted[base, segment]:
                continue
            taken = 0
            for step in range(4 * SEGMENTS):
                side, away = step % 2, (step + 2) // 4
                other = segment + (away if step % 4 > 1 else -away)
                if 0 <= other < room[base, side] and taken < SEGMENTS:
                    height, rank = heights[base, side, other], taken
                    while rank and ranked[rank - 1] < height:
                        ranked[rank] = ranked[rank - 1]
                        rank -= 1
                    ranked[rank] = height
                    taken += 1
            medians[base, segment] = ranked[SEGMENTS // 2] if taken > SEGMENTS // 2 else 0.0
    return medians


def reads_in_stripes(reads: ContactMap, places: NDArray, radius: float) -> NDArray[np.float64]:
    """For each place and arm, the reads that the arm's stripe puts within `radius`."""
    edges = _segment_edges(reads)
    shape = reads.length, 2, len(edges)
    segment_of = np.searchsorted(edges, np.diff(reads.points)[:, 0], "right") - 1
    # Reads nearer than the first edge land in the last segment, for which no base has room.
    cells = (reads.points.round().astype(int) * 2 + [1, 0]) * len(edges)
    cells += segment_of[:, None] % len(edges)
    counts = np.bincount(cells.ravel(), reads.counts.repeat(2), np.prod(shape)).reshape(shape)
    chords = 2 * np.sqrt(radius**2 - np.arange(-int(radius), int(radius) + 1) ** 2)
    # Reads fall as 1 / distance, so the height is reads per e-fold of distance.
    heights = convolve1d(counts[..., :-1], chords, axis=0, mode="constant") / np.diff(np.log(edges))
    bases = np.arange(reads.length)
    ends = np.column_stack([bases, bases[::-1]]) - reads.arm / 2
    room = np.searchsorted(edges[1:], ends, "right")

    spans = np.maximum(np.diff(places), reads.arm)
    asked = places.round().astype(int), np.searchsorted(edges, spans, "right") - 1
    wanted = np.zeros((reads.length, len(edges)), bool)
    wanted[asked] = True
    return _medians(heights, room, wanted)[asked] / spans
