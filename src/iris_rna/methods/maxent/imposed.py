"""A number of states that the user sets, where the switches give another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.decode import decode
from iris_rna.methods.maxent.proportions import Interval, estimate_proportions
from iris_rna.methods.maxent.rivals import Samples, exclusive
from iris_rna.model.read_model import ReadModel
from iris_rna.model.solution import DomainState
from iris_rna.model.structure import PairProbabilities, Pairs, pair_keys

ROUNDS = 10


def _k_means(structures: NDArray, count: int) -> list[NDArray[np.bool_]]:
    """Classes of rows. The widest is split along its principal axis, so no seed is needed."""
    class_of = np.zeros(len(structures), int)
    for new in range(1, count):
        spreads = [
            structures[class_of == k].var(0).sum() * (class_of == k).sum() for k in range(new)
        ]
        if not max(spreads):
            break
        rows = np.flatnonzero(class_of == np.argmax(spreads))
        centred = structures[rows] - structures[rows].mean(axis=0)
        score = centred @ centred[np.argmax((centred**2).sum(axis=1))]
        for _ in range(ROUNDS):
            score = centred @ (score @ centred) / np.abs(score).sum()
        class_of[rows[score > 0]] = new
        for _ in range(ROUNDS):
            means = np.array([structures[class_of == k].mean(axis=0) for k in range(new + 1)])
            nearest = np.argmin((means**2).sum(axis=1) - 2 * structures @ means.T, axis=1)
            if len(np.unique(nearest)) == len(means):
                class_of = nearest
    return [class_of == k for k in range(class_of.max() + 1)]


def _distinct(structure: Pairs, earlier: list[Pairs]) -> bool:
    return all(len(np.setxor1d(pair_keys(structure), pair_keys(each))) for each in earlier)


def imposed_states(
    samples: Samples, model: ReadModel, kept: NDArray[np.bool_], count: int, weigh: bool
) -> tuple[list[DomainState], PairProbabilities]:
    """Classes of the samples, by their `kept` pairs, and the mixture of these classes.

    If `weigh`, and each class has reads of its own, those set the proportions.
    """
    rows = np.flatnonzero(kept & (np.diff(samples.holds.indptr) > 0))
    structures, pairs = samples.holds[rows].toarray().T, samples.pairs[rows]
    classes = _k_means(structures, count)
    means = np.array([structures[each].mean(axis=0) for each in classes])
    shares = np.mean(classes, axis=1)
    intervals: Sequence[Interval | None] = [None] * len(classes)
    if weigh and len(classes) > 1:
        frequencies = np.zeros((len(classes), len(samples.pairs)))
        frequencies[:, rows] = means
        own = map(samples.own_reads, exclusive(frequencies @ samples.bin_fit.T), frequencies)
        reads, exposure = np.stack(list(own), axis=1)
        if reads.sum(axis=1).min() >= model.fewest_side_reads:
            shares, intervals = estimate_proportions(reads, exposure, model)
    states: list[DomainState] = []
    for k in np.argsort(-shares, kind="stable"):
        nested = decode(PairProbabilities(pairs, means[k]))
        if not _distinct(nested, [state.nested for state in states]):
            members = structures[classes[k]]
            nested = pairs[members[np.argmin(((members - means[k]) ** 2).sum(axis=1))] > 0]
        states.append(DomainState(nested, (), float(shares[k]), intervals[k]))
    return states, PairProbabilities(pairs, shares @ means)
