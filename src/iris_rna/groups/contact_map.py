"""Reads as points: the centre of the 5' arm against that of the 3' arm."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.structure import pair_keys
from iris_rna.runtime.bisect import first_at_least
from iris_rna.runtime.jit import compiled, subroutine

CELLS_PER_RADIUS = 7


class ContactMap(NamedTuple):
    """The occupied cells of a fine grid, sorted by `keys`, each at the mean of its reads."""

    length: int
    arm: float  # the library's mean arm length
    radius: float  # of a cluster
    cell: float
    keys: NDArray[np.int64]
    points: NDArray[np.float64]
    counts: NDArray[np.float64]
    cell_of: NDArray[np.intp]  # for each row of the reads

    def only(self, cells: NDArray, shares: NDArray | float = 1.0) -> "ContactMap":
        """Some cells, with a share of their reads. `cell_of` keeps the old numbers."""
        return self._replace(
            keys=self.keys[cells], points=self.points[cells], counts=self.counts[cells] * shares
        )


def centres_of(arms: NDArray) -> NDArray[np.float64]:
    """The lower first, even where one arm lies inside the other."""
    return np.sort((arms[:, ::2] + arms[:, 1::2] - 1) / 2, axis=1)


def contact_map(
    duplexes: Duplexes, length: int, radius_in_arms: float, arm: float | None = None
) -> ContactMap:
    arms, counts = duplexes.whole_arms(length), duplexes.counts
    arm = arm or float(np.diff(arms)[:, ::2].mean(axis=1) @ counts / counts.sum())
    return map_of_points(centres_of(arms), counts, length, arm, radius_in_arms)


def map_of_points(
    centres: NDArray, counts: NDArray, length: int, arm: float, radius_in_arms: float
) -> ContactMap:
    radius = max(radius_in_arms * arm, 2.0)
    cell = max(radius // CELLS_PER_RADIUS, 1.0)
    keys, cell_of = np.unique(pair_keys((centres / cell).astype(np.uint32)), return_inverse=True)
    reads = np.bincount(cell_of, counts).astype(float)
    points = np.column_stack([np.bincount(cell_of, side * counts) / reads for side in centres.T])
    return ContactMap(length, arm, radius, cell, keys, points, reads, cell_of)


@subroutine
def cells_near(reads: ContactMap, x: float, y: float, radius: float, found: NDArray) -> NDArray:
    """The cells within `radius` of a point. They are written to the start of `found`."""
    count, low, high = 0, int(max(y - radius, 0) // reads.cell), int((y + radius) // reads.cell)
    for column in range(int(max(x - radius, 0) // reads.cell), int((x + radius) // reads.cell) + 1):
        row = first_at_least(reads.keys, column << 32 | low, 0, len(reads.keys))
        while row < len(reads.keys) and reads.keys[row] <= (column << 32 | high):
            if (reads.points[row, 0] - x) ** 2 + (reads.points[row, 1] - y) ** 2 <= radius**2:
                found[count] = row
                count += 1
            row += 1
    return found[:count]


@compiled
def sums_around(
    reads: ContactMap, values: NDArray, places: NDArray, radius: float, tapered: bool = False
) -> NDArray[np.float64]:
    """The sum of a value per cell over the disc around each place; if tapered, under a biweight."""
    sums, found = np.zeros(len(places)), np.empty(len(values), np.int64)
    for place in range(len(places)):
        x, y = places[place, 0], places[place, 1]
        for row in cells_near(reads, x, y, radius, found):
            squared = (reads.points[row, 0] - x) ** 2 + (reads.points[row, 1] - y) ** 2
            sums[place] += values[row] * (1 - tapered * squared / radius**2) ** 2
    return sums
