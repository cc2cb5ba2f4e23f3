"""The ensemble closest to Boltzmann's that explains the reads.

    maximise  sum_g c_g log(e + m_g) - silence . P - KL(Q || Boltzmann),   m = fit @ P

Its solution gives each pair the bonus `mu @ fit - silence`, with mu_g = c_g / (e + m_g).
L-BFGS finds mu on the convex dual, at one inside-outside pass a step.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from iris_rna.folding.energies import boltzmann_weights
from iris_rna.folding.pair_set import PairSet, all_pairs, pair_set_of
from iris_rna.folding.partition import LOCAL_SPAN, Partition
from iris_rna.methods.maxent.distant import pairs_beside, pairs_under_reads
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.model.structure import PairProbabilities
from iris_rna.runtime.progress import Progress, part_of, silent

BACKGROUND = 1.5  # e: lets a cluster stay unexplained
PRUNE_BELOW = 1e-6
TOLERATED_LOSS = 2e-3  # the share of pair probability that may lie outside the pruned set
MOST_ROUNDS = 3
MOST_STEPS = 15
# A distant pair makes its whole block sweep all that it encloses, so a pass costs the square
# of the length. Above this one, distant pairs must be likelier to stay, and the fit is shorter.
GENOME_LENGTH = 8_000
GENOME_ROUNDS, GENOME_STEPS, GENOME_DISTANT_BELOW = 2, 7, 0.02
BOLDNESS = 6.0  # how many times harder a wholly unexplained group pulls in `Fitted.bolder`


@dataclass(frozen=True)
class Fitted:
    ensemble: Partition
    read_free: PairProbabilities
    shift: NDArray | float = 0.0  # per pair: bonus moved from explained reads to the others

    def bolder(self) -> Partition:
        """An ensemble that favours the unexplained reads, to reach states that ours lacks."""
        ensemble = self.ensemble
        return Partition(
            ensemble.model, ensemble.pairs, np.log(ensemble.inside.weight) + self.shift
        )


def _union(length: int, *sets: PairSet) -> PairSet:
    return pair_set_of(length, np.concatenate([each.pairs for each in sets]))


def _likely(ensemble: Partition) -> PairSet:
    pairs = ensemble.pairs
    costly = (pairs.right - pairs.left >= LOCAL_SPAN) & (pairs.length > GENOME_LENGTH)
    floor = np.where(costly, GENOME_DISTANT_BELOW, PRUNE_BELOW)
    return pairs.subset(ensemble.probabilities > floor)


class _Problem:
    def __init__(self, sequence: str, evidence: Evidence, base_bonus: NDArray) -> None:
        self.model = boltzmann_weights(sequence)
        self.evidence, self.base_bonus = evidence, base_bonus
        active = evidence.weights > 1e-4
        self.groups, self.weights = evidence.groups.subset(active), evidence.weights[active]
        self.mu = self.weights / (BACKGROUND + 1)

    def prior_bonus(self, pairs: PairSet) -> NDArray:
        return self.base_bonus[pairs.left] + self.base_bonus[pairs.right]

    def ensemble(self, pairs: PairSet) -> Partition:
        bonus = self.prior_bonus(pairs) - self.evidence.silence(pairs)
        return Partition(self.model, pairs, bonus + self.groups.spread(self.mu, pairs))

    def solve(self, pairs: PairSet, most_steps: int, progress: Progress) -> Partition:
        fit, weights = self.groups.fit(pairs), self.weights
        fixed = self.prior_bonus(pairs) - self.evidence.silence(pairs)
        scale = np.sqrt(weights)  # evens out the curvature
        lowest, steps = np.inf, 0
        best: list[Partition] = []

        def dual(x: NDArray) -> tuple[float, NDArray]:
            nonlocal lowest, steps
            progress("Fitting the ensemble", min(steps / most_steps, 1))
            mu = np.exp(x / scale)
            ensemble = Partition(self.model, pairs, fixed + mu @ fit)
            value = ensemble.log_z + (BACKGROUND * mu - weights * x / scale).sum()
            gradient = (mu * (BACKGROUND + fit @ ensemble.probabilities) - weights) / scale
            steps += 1
            if value < lowest:
                lowest, self.mu, best[:] = value, mu, [ensemble]
            return value, gradient

        bounds = Bounds(*(scale * np.log(weights / (BACKGROUND + m)) for m in (200, 0)))
        options = {"maxfun": most_steps, "ftol": 1e-7, "gtol": 0.01}
        minimize(
            dual,
            scale * np.log(self.mu),
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options=options,
        )
        return best[0]


def fit_ensemble(
    sequence: str, evidence: Evidence, base_bonus: NDArray, progress: Progress = silent
) -> Fitted:
    """`base_bonus` is added, in kT, for each base that is paired."""
    length, problem = len(sequence), _Problem(sequence, evidence, base_bonus)
    local, is_genome = all_pairs(sequence, LOCAL_SPAN), length > GENOME_LENGTH
    rounds, steps = (GENOME_ROUNDS, GENOME_STEPS) if is_genome else (MOST_ROUNDS, MOST_STEPS)
    progress("Folding without reads", 0)
    prior = Partition(problem.model, local, problem.prior_bonus(local))
    read_free = prior.notable()
    if not len(problem.groups):
        return Fitted(prior, read_free)
    del prior
    progress("Choosing pairs", 0.15)
    distant = pairs_under_reads(sequence, problem.groups, problem.mu)

    def likely_of_all(also: PairSet) -> Partition:
        """The current bonuses on every pair. Distant ones join the pruned local ones."""
        ensemble = problem.ensemble(local)
        if not distant.size:
            return ensemble
        ensemble = problem.ensemble(_union(length, _likely(ensemble), distant, also))
        if is_genome:
            return ensemble
        beside = pairs_beside(sequence, ensemble)
        return problem.ensemble(_union(length, ensemble.pairs, beside)) if beside.size else ensemble

    # Pairs that are likely without reads stay, as the first bonuses may overshoot.
    pairs = pair_set_of(length, read_free.at_least(1e-3).pairs)
    whole = likely_of_all(pairs)
    for turn in range(rounds):
        pairs = _union(length, pairs, _likely(whole))
        del whole
        left = 0.7 * 0.3**turn
        ensemble = problem.solve(pairs, steps, part_of(progress, 1 - left, 1 - 0.5 * left))
        if turn == rounds - 1:
            break
        whole = likely_of_all(pairs)
        rows = whole.pairs.rows_of(pairs.pairs)
        if whole.probabilities[rows].sum() >= (1 - TOLERATED_LOSS) * whole.probabilities.sum():
            break
    unexplained = problem.mu * BACKGROUND / problem.weights
    shift = problem.groups.spread(problem.mu * (BOLDNESS * unexplained**2 - 1), pairs)
    return Fitted(ensemble, read_free, shift)
