"""Domains: stretches that pair and crosslink mostly within themselves."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from iris_rna.model.rna import Span
from iris_rna.model.structure import PairProbabilities

SHORTEST, TYPICAL, LONGEST = 100, 450, 800
# Costs are in average borders.
SIZE_COST = 0.5  # of a typical domain; it grows with the square of the size
BORDER_COST = 0.15  # even where nothing crosses, so that short RNAs stay whole
BREAKING_COST = 5.0
SURROUNDINGS = 300


def _crossing(length: int, links: NDArray, weights: NDArray) -> NDArray[np.float64]:
    """For each border, before base x, the weight of the links that it cuts."""
    spans = links[:, 1] - links[:, 0]
    # No domain could hold a link much longer than the typical one, so it sets no border.
    weights = weights * np.clip((LONGEST - spans) / (LONGEST - TYPICAL), 0, 1)
    opened, closed = (np.bincount(ends + 1, weights, length + 1) for ends in links.T)
    return np.cumsum(opened - closed, dtype=float)


def find_domains(
    length: int,
    probabilities: PairProbabilities,
    read_centres: NDArray,
    read_weights: NDArray,
    *,
    longest: int = LONGEST,
    unbroken: Sequence[Span] = (),
) -> list[Span]:
    """The division that cuts the fewest pairs and reads, with domains of a workable size."""
    if length < 2 * SHORTEST:
        return [Span(0, length)]
    pairs = _crossing(length, probabilities.pairs, probabilities.values)
    reads = _crossing(length, read_centres.astype(int), read_weights)
    cut = pairs / (pairs.mean() + 1) + reads / (reads.mean() + 1)
    # A border is a dip relative to its surroundings, however dense these are.
    cut = cut / (uniform_filter1d(cut, SURROUNDINGS) + 0.2) + BORDER_COST
    for span in unbroken:
        cut[span.start + 1 : span.end] += BREAKING_COST * (len(span) <= longest)
    cost, start_of = np.full(length + 1, np.inf), np.zeros(length + 1, int)
    cost[0] = 0
    for end in range(SHORTEST, length + 1):
        starts = np.arange(max(end - longest, 0), end - SHORTEST + 1)
        options = cost[starts] + SIZE_COST * ((end - starts) / TYPICAL) ** 2
        start_of[end] = starts[np.argmin(options)]
        cost[end] = options.min() + cut[end]
    borders = [length]
    while borders[-1]:
        borders.append(start_of[borders[-1]])
    return [Span(start, end) for end, start in pairwise(borders)][::-1]
