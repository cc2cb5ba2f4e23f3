"""How closely predicted pairs agree with true ones."""

from typing import NamedTuple

import numpy as np

from iris_rna.model.structure import PairProbabilities, Pairs, pair_keys


class Agreement(NamedTuple):
    sensitivity: float
    precision: float
    f1: float


def agreement(predicted: Pairs, known: Pairs) -> Agreement:
    """Exact pairs only: one that has slipped by a base is wrong."""
    shared = len(np.intersect1d(pair_keys(predicted), pair_keys(known)))
    return Agreement(
        shared / max(len(known), 1),
        shared / max(len(predicted), 1),
        2 * shared / max(len(known) + len(predicted), 1),
    )


def pair_f1(predicted: Pairs, known: Pairs) -> float:
    return agreement(predicted, known).f1


def likely_pairs(probabilities: PairProbabilities) -> Pairs:
    return probabilities.pairs[probabilities.values > 0.5]


def overlap(predicted: PairProbabilities, true: PairProbabilities) -> float:
    """2 sum min(P, T) / (sum P + sum T)"""
    both = predicted.values.sum() + true.values.sum()
    return (
        float(2 * np.minimum(predicted.at(true.pairs), true.values).sum() / both) if both else 1.0
    )
