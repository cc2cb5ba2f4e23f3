"""One structure from pair probabilities."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.structure import (
    PairProbabilities,
    Pairs,
    crosses,
    split_into_stems,
    stems_of,
)
from iris_rna.runtime.jit import compiled

LEAST_PROBABILITY = 0.15
SHORTEST_DOUBTFUL = 3


@compiled
def _compatible_with_earlier(pairs: Pairs) -> NDArray[np.bool_]:
    kept = np.ones(len(pairs), np.bool_)
    for row in range(len(pairs)):
        i, j = pairs[row, 0], pairs[row, 1]
        for earlier in range(row):
            p, q = pairs[earlier, 0], pairs[earlier, 1]
            if kept[earlier] and not (j < p or q < i or i < p < q < j or p < i < j < q):
                kept[row] = False
                break
    return kept


def nested_subset(pairs: Pairs) -> Pairs:
    """The pairs that neither cross an earlier one nor share a base with it."""
    return pairs[_compatible_with_earlier(pairs)]


def decode(probabilities: PairProbabilities) -> Pairs:
    """A nested structure of the likeliest pairs.

    Pairs of probability 0.5 or less fill what is left, but only as part of a helix.
    """
    likely = probabilities.at_least(LEAST_PROBABILITY)
    ranked = likely.pairs[np.argsort(-likely.values, kind="stable")]
    chosen = nested_subset(ranked)
    kept = likely.at(chosen) > 0.5
    for rows in split_into_stems(chosen):
        kept[rows] = kept[rows].any() or len(rows) >= SHORTEST_DOUBTFUL
    return chosen[kept]


def smaller_side_as_knots(nested: Pairs, knots: list[Pairs]) -> tuple[Pairs, tuple[Pairs, ...]]:
    """Of a helix and the pairs that it crosses, the larger side gets the round brackets."""
    kept = []
    for knot in knots:
        crossed = crosses(nested, *knot[0])
        if crossed.sum() < len(knot):
            nested, others = np.concatenate([nested[~crossed], knot]), nested[crossed]
            kept += stems_of(others, 3)
        else:
            kept.append(knot)
    return nested, tuple(kept)
