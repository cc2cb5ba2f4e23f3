"""How the arms of two molecules pair, when each base must first leave its own RNA's fold."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import Partition
from iris_rna.folding.prior import prior_weights
from iris_rna.groups.hybrids import FIRST_SHUFFLES, middle_of, shuffled_energies
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.model.structure import (
    PairProbabilities,
    Pairs,
    as_pairs,
    stems_of,
)

FLANK = 60  # nt to either side of an arm that fold with it
LINKER = "NNNN"
SHUFFLES = 24
SHORTEST_HELIX = 3


class Hybrid(NamedTuple):
    """`pairs` has a base of each RNA. `opened` has, for each RNA, its own helices that use them."""

    pairs: Pairs
    opened: tuple[list[Pairs], list[Pairs]]


NO_HYBRID = Hybrid(as_pairs(()), ([], []))


def _beats_shuffles(first: str, second: str, model: ReadModel) -> bool:
    energy, *chance = shuffled_energies(first, second, FIRST_SHUFFLES)
    if energy >= np.mean(chance):
        return False
    energy, *chance = shuffled_energies(first, second, SHUFFLES)
    return bool(energy <= np.mean(chance) - model.hybrid_sds * np.std(chance))


@lru_cache(maxsize=256)
def _own_fold(window: str, model: ReadModel) -> PairProbabilities:
    return Partition(prior_weights(window, model.prior), all_pairs(window, len(window))).notable()


def _opened(own: PairProbabilities, bases: Pairs) -> list[Pairs]:
    stems = stems_of(own.at_least(0.5).pairs, SHORTEST_HELIX)
    return [stem for stem in stems if np.isin(stem, bases).sum() > 1]


def hybrid_between(sequences: tuple[str, str], arms: tuple[Span, Span], model: ReadModel) -> Hybrid:
    """No pairs unless they beat those of shuffled arms, and pay well for what they open."""
    spans = [middle_of(arm) for arm in arms]
    first, second = (sequence[span.slice] for sequence, span in zip(sequences, spans, strict=True))
    if not _beats_shuffles(first, second, model):
        return NO_HYBRID
    folds, paired = [], []
    for sequence, span in zip(sequences, spans, strict=True):
        start = max(span.start - FLANK, 0)
        window = sequence[start : span.end + FLANK]
        folds.append(_own_fold(window, model).shifted(start))
        paired.append(_own_fold(window, model).paired(len(window))[span.shifted(-start).slice])
    joined = first + LINKER + second
    pairs = all_pairs(joined, len(joined))
    pairs = pairs.subset((pairs.left < len(first)) & (pairs.right >= len(first)))
    cost = model.opening_cost * np.r_[paired[0], np.zeros(len(LINKER)), paired[1]]
    bound = Partition(
        prior_weights(joined, model.prior), pairs, -cost[pairs.left] - cost[pairs.right]
    )
    # A stretch that pairs with its own copy can fold on itself nearly as well.
    least = model.least_binding / (2 if sequences[0] is sequences[1] else 1)
    found = pairs.pairs[bound.probabilities > 0.5]
    if bound.log_z < least or len(found) <= SHORTEST_HELIX:
        return NO_HYBRID
    found = found + np.array([spans[0].start, spans[1].start - len(first) - len(LINKER)])
    found = found[np.argsort(found[:, 0])]
    return Hybrid(found, (_opened(folds[0], found[:, 0]), _opened(folds[1], found[:, 1])))
