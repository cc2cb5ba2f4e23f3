"""How dense reads lie, and how dense they would lie by chance."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from iris_rna.methods.maxent.arms import ReadGroups
from iris_rna.runtime.jit import compiled

CHANCE_SDS = 3.0
CHANCE_FLOOR = 0.5  # reads
UNEVEN_BACKGROUND = 0.6  # however deep the library, a cluster must rise this much above chance
PROBES_PER_BAND = 400


@compiled
def _density(centres: NDArray, counts: NDArray, queries: NDArray, width: float) -> NDArray:
    """Reads around each query under a Gaussian with peak 1. `centres` ascend in column 0."""
    result, lefts = np.zeros(len(queries)), centres[:, 0].copy()
    for query in range(len(queries)):
        x, y = queries[query, 0], queries[query, 1]
        for row in range(
            np.searchsorted(lefts, x - 3 * width), np.searchsorted(lefts, x + 3 * width)
        ):
            if abs(centres[row, 1] - y) < 3 * width:
                squared = (lefts[row] - x) ** 2 + (centres[row, 1] - y) ** 2
                result[query] += counts[row] * np.exp(-0.5 * squared / width**2)
    return result


def reads_around(groups: ReadGroups, places: NDArray, width: float) -> NDArray[np.float64]:
    order = np.argsort(groups.centres[:, 0], kind="stable")
    return _density(groups.centres[order], groups.counts[order], places, width)


def chance_level(groups: ReadGroups, places: NDArray, width: float) -> NDArray[np.float64]:
    """The typical density at each place's span. It is a median, so clusters hardly raise it."""
    shortest = 4 * groups.reach
    longest = max(groups.length - 2 * groups.reach, shortest + 1)
    edges = np.geomspace(shortest, longest, 2 + int(np.log(longest / shortest) / np.log(4)))
    # A golden-ratio lattice covers each band evenly and needs no seed.
    across = (np.arange(PROBES_PER_BAND) + 0.5) / PROBES_PER_BAND
    along = np.arange(PROBES_PER_BAND) * 0.6180339887 % 1
    levels = []
    for low, high in pairwise(edges):
        spans = low + (high - low) * across * np.where(high == edges[-1], across, 1)
        starts = along * np.maximum(groups.length - spans, 0)
        probes = reads_around(groups, np.column_stack([starts, starts + spans]), width)
        levels.append(min(probes.mean(), np.median(probes) + 0.2))
    return np.interp(np.diff(places)[:, 0], np.sqrt(edges[:-1] * edges[1:]), levels)


def noise(level: NDArray) -> NDArray:
    """The sd of a density: under a Gaussian window, its variance is half its mean."""
    return np.sqrt(level / 2)


def beyond_chance(groups: ReadGroups, width: float) -> tuple[NDArray, NDArray, NDArray]:
    """The density around each group, its chance level, and what chance cannot explain."""
    density = reads_around(groups, groups.centres, width)
    chance = chance_level(groups, groups.centres, width)
    allowance = np.maximum(CHANCE_SDS * noise(chance), UNEVEN_BACKGROUND * chance)
    return density, chance, np.maximum(density - 1 - CHANCE_FLOOR - chance - allowance, 0)
