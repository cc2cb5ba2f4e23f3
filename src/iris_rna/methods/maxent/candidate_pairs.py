"""The pairs that the fit considers: local ones, and distant ones that have a reason."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import MIN_HAIRPIN, PAIR_TYPE, encode
from iris_rna.folding.pair_set import PairSet, pair_set_of
from iris_rna.folding.partition import LOCAL_SPAN, Partition
from iris_rna.methods.maxent.arms import ReadBins
from iris_rna.model.structure import Pairs
from iris_rna.runtime.jit import compiled

CELL = 8
LEAST_BONUS = 0.1  # kT per pair
MOST_CELLS_PER_BASE = 1.0
FORMED = 0.01
NEIGHBOURHOOD = 13  # cells
# A distant pair makes its whole block sweep all that it encloses, so the floor rises with the span.
LOCAL_FLOOR, HIGHEST_FLOOR, FLOOR_POWER = 3e-5, 0.02, 4


def union(*sets: PairSet) -> PairSet:
    return pair_set_of(sets[0].length, np.concatenate([each.pairs for each in sets]))


def likely(ensemble: Partition, least: float = 0.0) -> PairSet:
    pairs = ensemble.pairs
    spans = np.maximum(np.arange(pairs.length) / LOCAL_SPAN, 1)
    floors = np.minimum(LOCAL_FLOOR * spans**FLOOR_POWER, HIGHEST_FLOOR).clip(min=least)
    return pairs.subset(ensemble.probabilities > floors[pairs.right - pairs.left])


@compiled
def _stacking_pairs(bases: NDArray, cells: NDArray, span: int) -> NDArray:
    """The pairs in `cells` that can stack on a neighbour."""
    found, count = np.empty((len(cells) * CELL * CELL, 2), np.int64), 0
    for left, right in cells:
        for i in range(left * CELL, (left + 1) * CELL):
            for j in range(max(right * CELL, i + span), min((right + 1) * CELL, len(bases) - 1)):
                inward = PAIR_TYPE[bases[i + 1], bases[j - 1]] >= 0
                outward = PAIR_TYPE[bases[i - 1], bases[j + 1]] >= 0
                if PAIR_TYPE[bases[i], bases[j]] >= 0 and (inward or outward):
                    found[count, 0], found[count, 1] = i, j
                    count += 1
    return found[:count]


def _cells_around(places: NDArray, radius: int, length: int) -> PairSet:
    """The middles of the cells within `radius` cells of `places`."""
    steps = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
    occupied = pair_set_of(length, (places // CELL).astype(np.int64)).pairs
    middles = (occupied[:, None] + steps).reshape(-1, 2) * CELL + CELL // 2
    return pair_set_of(length, np.clip(middles, 0, length - 1))


def _pairs_in(sequence: str, middles: Pairs, shortest: int) -> PairSet:
    found = _stacking_pairs(encode(sequence), middles // CELL, shortest)
    return pair_set_of(len(sequence), found)


def pairs_under_reads(sequence: str, bins: ReadBins, mu: NDArray, *, distant: bool) -> PairSet:
    """Distant or local pairs in the cells where the bonuses `mu` add up to most."""
    own = (bins.arms[:, 3] - bins.arms[:, 0] > LOCAL_SPAN) == distant
    bins, mu = bins.subset(own), mu[own]
    cells = _cells_around(bins.centres, min(int(bins.reach / CELL) + 1, 6), len(sequence))
    bonus = bins.spread(mu, cells)
    best = np.argsort(-bonus, kind="stable")[: int(MOST_CELLS_PER_BASE * len(sequence))]
    middles = cells.pairs[best[bonus[best] >= LEAST_BONUS]]
    return _pairs_in(sequence, middles, LOCAL_SPAN if distant else MIN_HAIRPIN + 1)


def pairs_beside(sequence: str, ensemble: Partition) -> PairSet:
    """Pairs near the long ones that `ensemble` forms: an arm often runs on where reads do not."""
    pairs, shortest = ensemble.pairs, LOCAL_SPAN - NEIGHBOURHOOD * CELL
    formed = pairs.subset((ensemble.probabilities > FORMED) & (pairs.right - pairs.left > shortest))
    cells = _cells_around(formed.pairs, NEIGHBOURHOOD, len(sequence))
    return _pairs_in(sequence, cells.pairs, shortest)
