"""Other ways to get pair probabilities from an RNA and its reads."""

from collections import Counter

import numpy as np
import RNA
from common import shuffled

import iris_rna as iris
from iris_rna.folding.constrained import minimum_energy_pairs
from iris_rna.folding.energies import boltzmann_weights
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import Partition, boltzmann_probabilities
from iris_rna.folding.vienna import minimum_energy_fold
from iris_rna.methods.paper.score import support_matrix
from iris_rna.model.structure import (
    PairProbabilities,
    crosses,
    dot_bracket_from_pairs,
    pairs_from_dot_bracket,
    split_into_stems,
    stem_pairs,
)

BONUS_PER_SUPPORT = 0.5  # kT
COMRADES_STEMS, COMRADES_ORDERS, COMRADES_READS = 75, 20, 3000


def mfe(rna, duplexes, k):
    return PairProbabilities.of_mixture([minimum_energy_pairs(rna.sequence)], [1.0])


def no_reads(rna, duplexes, k):
    return boltzmann_probabilities(rna.sequence).at_least(0.001)


def ours(rna, duplexes, k):
    return iris.predict(rna, duplexes).pair_probabilities


def shuffled_reads(rna, duplexes, k):
    return ours(rna, shuffled(duplexes, len(rna)), k)


def fixed_bonus(rna, duplexes, k):
    """A constant times the paper's log support, on every pair."""
    pairs = all_pairs(rna.sequence)
    bonus = BONUS_PER_SUPPORT * support_matrix(duplexes, len(rna))[pairs.left, pairs.right]
    return Partition(boltzmann_weights(rna.sequence), pairs, bonus).notable().at_least(0.001)


def paper(rna, duplexes, k):
    """With F raised, where the default gives more constraints than memory holds."""
    try:
        return iris.predict(rna, duplexes, method="paper", k=k).pair_probabilities
    except iris.IrisError:
        pass
    try:
        return iris.predict(rna, duplexes, method="paper", k=k, fraction=0.9).pair_probabilities
    except iris.IrisError as error:
        print(f"The paper's method fails on {rna.name}, and scores 0: {error}")
        return PairProbabilities()


def _cofolded_stems(sequence, duplexes):
    reads = Counter()
    sample = duplexes[np.random.default_rng(0).permutation(len(duplexes))[:COMRADES_READS]]
    for (a, b, c, d), count in zip(sample.arms.tolist(), sample.counts, strict=True):
        duplex = RNA.duplexfold(sequence[a:b], sequence[c:d])
        if duplex.energy >= 0:
            continue
        left, right = duplex.structure.split("&")
        places = np.r_[
            a + duplex.i - len(left) : a + duplex.i,
            c + duplex.j - 1 : c + duplex.j - 1 + len(right),
        ]
        pairs = places[pairs_from_dot_bracket(left + right)]
        for rows in split_into_stems(pairs):
            if len(rows) > 1 and np.diff(pairs[rows[-1]]) > 3:
                reads[(*pairs[rows[0]], len(rows))] += count
    return reads.most_common(COMRADES_STEMS)


def comrades(rna, duplexes, k):
    """Cofold each read's arms; force the best stems greedily, in orders shuffled by weight."""
    stems, random = _cofolded_stems(rna.sequence, duplexes), np.random.default_rng(0)
    counts, folds = np.array([count for _, count in stems]), []
    for turn in range(COMRADES_ORDERS):
        forced = np.empty((0, 2), int)
        for row in np.argsort(-counts / (random.exponential(size=len(stems)) if turn else 1)):
            stem = stem_pairs(*stems[row][0])
            if not np.isin(stem, forced).any() and not crosses(forced, *stem[0]).any():
                forced = np.concatenate([forced, stem])
        fold, _ = minimum_energy_fold(rna.sequence, dot_bracket_from_pairs(len(rna), forced))
        folds.append(pairs_from_dot_bracket(fold))
    return PairProbabilities.of_mixture(folds, [1 / len(folds)] * len(folds))


METHODS = {
    "maxent": ours,
    "MFE": mfe,
    "Turner, no reads": no_reads,
    "maxent, no reads": lambda rna, duplexes, k: ours(rna, None, k),
    "shuffled reads": shuffled_reads,
    "fixed bonus": fixed_bonus,
    "paper, true K": paper,
    "COMRADES-style": comrades,
}
