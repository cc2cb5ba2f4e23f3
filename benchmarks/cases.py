"""Simulated cases with a known ensemble, and the scores of a prediction on them.

The defaults were tuned on every other human RNA of 130-280 nt. These cases are the rest.
"""

from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np
from common import human_rnas

import iris_rna as iris
from iris_rna.analysis.scores import pair_f1
from iris_rna.analysis.simulation import Helices
from iris_rna.model.structure import PairProbabilities, pairs_from_dot_bracket


@dataclass(frozen=True)
class Case:
    rna: iris.Rna
    structures: list[str]
    proportions: list[float]
    duplexes: iris.Duplexes

    @property
    def truth(self):
        pairs = list(map(pairs_from_dot_bracket, self.structures))
        return PairProbabilities.of_mixture(pairs, self.proportions)

    def matched(self, states):
        """The mean F1 of `states`, and these in the order of the true ones."""
        true = list(map(pairs_from_dot_bracket, self.structures))
        states = [*states, *states][: len(true)]

        def f1(order):
            return np.mean([pair_f1(s.pairs, t) for s, t in zip(order, true, strict=True)])

        best = max(permutations(states), key=f1)
        return f1(best), best


@cache
def held_out_folds():
    folds = []
    for seed, rna in enumerate([r for r in human_rnas().values() if 130 <= len(r) <= 280][1::2]):
        try:
            folds.append((rna, iris.random_structures(rna, 2, seed=seed)))
        except iris.IrisError:
            continue
    return folds


def cases(states, simulator=iris.simulate, major=None, **experiment):
    found = []
    for seed, (rna, structures) in enumerate(held_out_folds(), 1000):
        share = major or np.random.default_rng(seed).uniform(0.5, 0.85)
        truth = structures[:states], [share, 1 - share] if states == 2 else [1.0]
        try:
            duplexes = simulator(*truth, iris.Experiment(**experiment), seed=seed)
        except iris.IrisError:
            continue
        found.append(Case(rna, *truth, duplexes))
    return found


def simulate_otherwise(structures, proportions, experiment, seed):
    """Other assumptions: arms of 30-55 nt, crosslinks off their centre, and false hot spots."""
    random, length, reads = np.random.default_rng(seed), len(structures[0]), experiment.reads
    helices = Helices(structures, iris.Experiment(efficiency_sd=1.0), random)
    sites, rates = helices.pairs, helices.rates(proportions, 0, random)
    anywhere = np.sort(random.integers(length, size=(20 * reads, 2)), axis=1)
    hot_spots = anywhere[np.diff(anywhere)[:, 0] > 70][:2]
    parts = []
    for share, drawn in (
        (0.7, sites[random.choice(len(sites), 20 * reads, p=rates / rates.sum())]),
        (0.15, hot_spots.repeat(10 * reads, axis=0)),
        (0.15, anywhere),
    ):
        sizes = random.integers(30, 56, drawn.shape)
        starts = random.permutation(drawn) - (sizes * random.beta(2, 3.5, drawn.shape)).astype(int)
        arms = np.stack([starts, starts + sizes], axis=2).reshape(-1, 4).clip(0, length)
        parts.append(arms[(np.diff(arms) >= (16, 3, 16)).all(axis=1)][: int(share * reads)])
    return iris.Duplexes(np.concatenate(parts))
