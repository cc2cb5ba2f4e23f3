"""The pairs beyond the local span that reads make worth considering."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import PAIR_TYPE, encode
from iris_rna.folding.pair_set import PairSet, pair_set_of
from iris_rna.jit import compiled
from iris_rna.maxent.arms import ReadGroups

CELL = 8
LEAST_BONUS = 0.4  # kT per pair
MOST_CELLS_PER_BASE = 1.0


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


def distant_pairs(sequence: str, groups: ReadGroups, mu: NDArray, span: int) -> PairSet:
    """Pairs in the cells where the bonuses `mu` add up to most."""
    length = len(sequence)
    far = groups.arms[:, 3] - groups.arms[:, 0] > span
    groups, mu = groups.subset(far), mu[far]
    radius = min(int(groups.reach / CELL) + 1, 6)
    steps = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
    occupied = pair_set_of(length, (groups.centres // CELL).astype(np.int64)).pairs
    middles = (occupied[:, None] + steps).reshape(-1, 2) * CELL + CELL // 2
    cells = pair_set_of(length, np.clip(middles, 0, length - 1))
    bonus = groups.spread(mu, cells)
    best = np.argsort(-bonus, kind="stable")[: int(MOST_CELLS_PER_BASE * length)]
    chosen = cells.pairs[best[bonus[best] >= LEAST_BONUS]] // CELL
    return pair_set_of(length, _stacking_pairs(encode(sequence), chosen, span))
