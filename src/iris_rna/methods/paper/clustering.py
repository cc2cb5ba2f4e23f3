"""Average linkage of folds, with ties broken as SciPy breaks them.

The published ensembles depend on that order, down to the rounding of each mean. On a square table
it takes half the time that SciPy needs on its condensed one.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from iris_rna.folding.constrained import Folds
from iris_rna.runtime.crew import ALONE, Crew
from iris_rna.runtime.jit import compiled, inner

FOLDS_PER_PART = 500


@compiled
def _fill_rows(partners: NDArray, by_base: NDArray, sizes: NDArray, rows: NDArray) -> None:
    shared = np.empty(len(sizes), np.int16)
    for fold in range(len(partners)):
        shared[:], size = 0, 0
        for base in range(len(by_base)):
            partner, others = partners[fold, base], by_base[base]
            if partner >= 0:
                size += 1
                for other in range(len(shared)):
                    shared[other] += others[other] == partner
        for other in range(len(shared)):
            rows[fold, other] = size + sizes[other] - 2 * shared[other]


def fold_distances(partners: NDArray[np.int16], crew: Crew = ALONE) -> NDArray[np.float64]:
    """The pairs that only one of each two folds has."""
    by_base, sizes = partners.T.copy(), (partners >= 0).sum(axis=1)
    distances = np.empty((len(partners),) * 2)
    crew.in_parts(
        lambda part: _fill_rows(partners[part], by_base, sizes, distances[part]),
        len(partners),
        FOLDS_PER_PART,
    )
    return distances


@inner
def _catch_up(distances: NDArray, merged: NDArray, seen: NDArray, sizes: NDArray, row: int) -> None:
    """Copy in the distances to clusters that were `merged` since this row was last used.

    To write every merge's column at once would miss the cache twice as often.
    """
    for step in range(seen[row], len(merged)):
        if sizes[merged[step, 1]]:
            distances[row, merged[step, 1]] = distances[merged[step, 1], row]
    seen[row] = len(merged)


@compiled
def _merges(distances: NDArray) -> tuple[NDArray, NDArray]:
    """By a chain of nearest neighbours: each merge's lower and higher number, and its height.

    The merged cluster takes the higher number. `distances` is used up.
    """
    count = len(distances)
    merged, heights = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    alive, chain, top = np.arange(count), np.empty(count, np.int64), -1
    seen, sizes = np.zeros(count, np.int64), np.ones(count)
    for step in range(count - 1):
        if top < 0:
            top, chain[0] = 0, alive[0]
        while True:
            last, row = chain[top], distances[chain[top]]
            _catch_up(distances, merged[:step], seen, sizes, last)
            nearest = chain[top - 1] if top else -1
            height = row[nearest] if top else np.inf
            for other in alive:
                if row[other] < height and other != last:
                    nearest, height = other, row[other]
            if top and nearest == chain[top - 1]:
                break
            top += 1
            chain[top] = nearest
        _catch_up(distances, merged[:step], seen, sizes, nearest)
        low, high, top = min(last, nearest), max(last, nearest), top - 2
        merged[step, 0], merged[step, 1], heights[step] = low, high, height
        left, both = 0, sizes[low] + sizes[high]
        for other in alive:
            summed = sizes[low] * distances[low, other] + sizes[high] * distances[high, other]
            distances[high, other] = summed / both
            alive[left] = other
            left += other != low
        alive, sizes[high], sizes[low] = alive[:left], both, 0
    return merged, heights


def representatives(folds: Folds, clusters: int, crew: Crew = ALONE) -> NDArray[np.intp]:
    """The first lowest-energy fold of each cluster, clusters ordered by their first member."""
    count = len(folds.energies)
    if count <= clusters:
        return np.arange(count)
    merged, heights = _merges(fold_distances(folds.partners, crew))
    joined = merged[np.argsort(heights, kind="stable")[: count - clusters]]
    links = coo_array((np.ones(len(joined)), joined.T), (count, count))
    root = connected_components(links, directed=False)[1]
    members = (np.flatnonzero(root == label) for label in dict.fromkeys(root.tolist()))
    return np.array([rows[np.argmin(folds.energies[rows])] for rows in members], np.intp)
