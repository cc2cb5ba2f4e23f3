"""The ensemble closest to the prior that explains the reads.

    maximise  sum_b c_b log(e + m_b) - costs . P - KL(Q || prior),   m = fit @ P

Its solution gives each pair the bonus `mu @ fit - costs`, with mu_b = c_b / (e + m_b).
L-BFGS finds mu on the convex dual, at one inside-outside pass a step.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from iris_rna.folding.energies import Energies
from iris_rna.folding.pair_set import PairSet, pair_set_of
from iris_rna.folding.partition import Partition
from iris_rna.methods.maxent.candidate_pairs import union
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.model.constraints import Constraints
from iris_rna.runtime.crew import ALONE, Crew
from iris_rna.runtime.progress import Progress, silent

MOST_STEPS, MOST_BACKTRACKS = 14, 4
# The dual can still fall by at most half its squared gradient. In kT:
SETTLED, SETTLED_PER_BASE = 0.05, 1e-5
MOST_PAIRS_UNDER_ARMS = 200
NO_CONSTRAINTS = Constraints()


class Dual:
    """The dual on one set of pairs, in x = sqrt(c) log(mu), which evens out its curvature."""

    def __init__(self, fit: "Fit", pairs: PairSet) -> None:
        self.fold, self.pairs, self.weights = fit.fold, pairs, fit.weights
        self.contacts, self.scale = fit.evidence.model.contacts, np.sqrt(fit.weights)
        self.fit, self.fixed = fit.bins.fit(pairs, fit.crew), fit.fixed_bonus(pairs)

    def x_at(self, pairs_under_arms: NDArray | float) -> NDArray[np.float64]:
        return self.scale * np.log(self.weights / (self.contacts + pairs_under_arms))

    def __call__(self, x: NDArray) -> tuple[float, NDArray, Partition]:
        """The value, the gradient and the ensemble."""
        mu = np.exp(x / self.scale)
        ensemble = self.fold(self.pairs, self.fixed + mu @ self.fit)
        value = ensemble.log_z + (self.contacts * mu - self.weights * x / self.scale).sum()
        expected = mu * (self.contacts + self.fit @ ensemble.probabilities)
        return value, (expected - self.weights) / self.scale, ensemble


class Fit:
    """`base_bonus` is added, in kT, for each base that is paired."""

    def __init__(
        self,
        prior: Energies,
        evidence: Evidence,
        base_bonus: NDArray,
        constraints: Constraints = NO_CONSTRAINTS,
        crew: Crew = ALONE,
    ) -> None:
        self.prior, self.evidence, self.base_bonus = prior, evidence, base_bonus
        self.bins, self.weights = evidence.bins, evidence.weights
        self.constraints, self.crew = constraints, crew
        self.mu = self.weights / (evidence.model.contacts + 1)

    def fixed_bonus(self, pairs: PairSet) -> NDArray[np.float64]:
        bonus = np.zeros(pairs.size)
        if self.base_bonus.any():
            bonus += self.base_bonus[pairs.left] + self.base_bonus[pairs.right]
        return bonus - self.evidence.costs(pairs) if self.evidence.coverage.any() else bonus

    def allowed(self, pairs: PairSet) -> PairSet:
        """Those that the constraints leave, and all that they force."""
        if not self.constraints:
            return pairs
        loops = self.constraints.loops(pairs.length)
        left = pairs.subset(loops[pairs.left] == loops[pairs.right])
        return union(left, pair_set_of(pairs.length, self.constraints.pairs))

    def fold(self, pairs: PairSet, bonus: NDArray) -> Partition:
        return Partition(self.prior, pairs, bonus, self.constraints.pairs, self.crew)

    def ensemble(self, pairs: PairSet) -> Partition:
        pairs = self.allowed(pairs)
        from_reads = self.bins.spread(self.mu, pairs, self.crew)
        return self.fold(pairs, self.fixed_bonus(pairs) + from_reads)

    def solve(self, pairs: PairSet, progress: Progress = silent) -> Partition:
        if not len(self.bins):
            return self.ensemble(pairs)
        dual, lowest, steps = Dual(self, self.allowed(pairs)), np.inf, 0
        best: list[Partition] = []

        def value_and_gradient(x: NDArray) -> tuple[float, NDArray]:
            nonlocal lowest, steps
            progress("Fitting the ensemble", min(steps / MOST_STEPS, 1))
            value, gradient, ensemble = dual(x)
            steps += 1
            if value < lowest:
                lowest, self.mu, best[:] = value, np.exp(x / dual.scale), [ensemble]
                if gradient @ gradient / 2 < min(SETTLED, SETTLED_PER_BASE * pairs.length):
                    gradient = np.zeros_like(gradient)  # which ends the search
            return value, gradient

        minimize(
            value_and_gradient,
            dual.scale * np.log(self.mu),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(dual.x_at(MOST_PAIRS_UNDER_ARMS), dual.x_at(0)),
            options={"maxfun": MOST_STEPS, "maxls": MOST_BACKTRACKS, "ftol": 0},
        )
        return best[0]
