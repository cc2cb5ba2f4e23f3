"""Clusters of reads, by mean shift from the densest place down."""

import heapq

import numpy as np
from numpy.typing import NDArray

from iris_rna.groups.contact_map import ContactMap, cells_near, sums_around
from iris_rna.model.structure import pair_keys
from iris_rna.runtime.jit import compiled, subroutine

MOST_SHIFTS = 20


@subroutine
def _mode(
    reads: ContactMap, counts: NDArray, x: float, y: float, found: NDArray
) -> tuple[float, float]:
    """Mean shift under a kernel that falls to 0 at the radius, so that modes move smoothly."""
    for _ in range(MOST_SHIFTS):
        total = shift_x = shift_y = 0.0
        for row in cells_near(reads, x, y, reads.radius, found):
            dx, dy = reads.points[row, 0] - x, reads.points[row, 1] - y
            weight = counts[row] * (1.001 - (dx**2 + dy**2) / reads.radius**2)
            total, shift_x, shift_y = total + weight, shift_x + weight * dx, shift_y + weight * dy
        x, y = x + shift_x / total, y + shift_y / total
        if abs(shift_x) + abs(shift_y) < 0.05 * total:
            break
    return x, y


@compiled
def find_modes(reads: ContactMap, fewest: int) -> NDArray[np.float64]:
    """The modes, densest first. A cluster takes the free reads in its disc."""
    free, found = reads.counts.copy(), np.empty(len(reads.counts), np.int64)
    density = sums_around(reads, free, reads.points, reads.radius)
    modes, count = np.empty((len(free), 2)), 0
    heap = [(-density[row], row) for row in range(len(free)) if density[row] >= fewest]
    heapq.heapify(heap)
    while heap:
        listed, row = heapq.heappop(heap)
        if not free[row]:
            continue
        x, y = reads.points[row, 0], reads.points[row, 1]
        left = free[cells_near(reads, x, y, reads.radius, found)].sum()
        if left < -listed:
            if left >= fewest:
                heapq.heappush(heap, (-left, row))
            continue
        x, y = _mode(reads, free, x, y, found)
        members = cells_near(reads, x, y, reads.radius, found)
        if free[members].sum() >= fewest:
            modes[count, 0], modes[count, 1] = x, y
            free[members] = 0
            count += 1
            heapq.heappush(heap, (listed, row))  # The shift may have left it behind.
    return modes[:count]


@compiled
def _first_near(modes: ContactMap, centres: NDArray) -> NDArray[np.intp]:
    first, found = np.empty(len(centres), np.intp), np.empty(len(modes.keys), np.int64)
    for read in range(len(centres)):
        first[read] = -1
        for row in cells_near(modes, centres[read, 0], centres[read, 1], modes.radius, found):
            if first[read] < 0 or modes.cell_of[row] < first[read]:
                first[read] = modes.cell_of[row]
    return first


def assign(centres: NDArray, modes: NDArray, radius: float) -> NDArray[np.intp]:
    """For each read, the first mode within `radius` of it, or -1."""
    cell = 2.0 * radius
    keys = pair_keys((modes // cell).astype(np.uint32))
    order = np.argsort(keys)
    # A map with a row for each mode, whose `cell_of` is that mode's number.
    listed = ContactMap(0, 0.0, float(radius), cell, keys[order], modes[order], np.empty(0), order)
    return _first_near(listed, centres)


@compiled
def first_disc_of_cells(reads: ContactMap, modes: NDArray) -> NDArray[np.int32]:
    """As `assign`, for cells, in time that follows the modes and not the reads."""
    group_of, found = np.full(len(reads.keys), -1, np.int32), np.empty(len(reads.keys), np.int64)
    for group in range(len(modes) - 1, -1, -1):
        group_of[cells_near(reads, modes[group, 0], modes[group, 1], reads.radius, found)] = group
    return group_of
