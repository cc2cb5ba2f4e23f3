"""The best mixtures of one, two or more states in a domain, and how well they fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import Energies
from iris_rna.methods.maxent import search
from iris_rna.methods.maxent.arms import OFF_CENTRE
from iris_rna.methods.maxent.likelihood import KNOT, STATE, STEM, Attribution, attribute
from iris_rna.methods.maxent.pool import Pool

READ_WEIGHT = 0.25
DONORS_PER_SWEEP = 150
OFF_CENTRE_COST = 8.0  # kT
SWEEPS = 3
CONVERGED_STEPS = 40
FREE_FIT_STEPS = 12

KNOT_COST = 22.0  # kT, set against the helix's stacking and its reads


@dataclass(frozen=True)
class Mixture:
    rows: NDArray[np.int64]
    states: int
    score: float
    reads: Attribution

    @property
    def has_knots(self) -> bool:
        return bool(self.rows[:, KNOT].any())

    def stems_of(self, state: int, *, knots: bool = False) -> NDArray[np.int64]:
        return self.rows[(self.rows[:, STATE] == state) & (self.rows[:, KNOT] == knots), STEM]


class MixtureSearch:
    def __init__(self, model: Energies, pool: Pool, cost: float = 0.0) -> None:
        self.cost = cost  # of its assumptions, in kT
        self.pool, self.depth = pool, float(pool.reads.counts.sum())
        self.posterior = search.Posterior(
            model, pool.stems, pool.reads, pool.span.start, len(pool.span), READ_WEIGHT, KNOT_COST
        )
        self._ends, self._donors = pool.samples.indptr.astype(int), pool.samples.indices.astype(int)
        self._next_donor = 0
        self._first_samples = list(self._starts(np.empty((0, 3), np.int64), 0))

    @cached_property
    def best_log_prior(self) -> float:
        """What a state can score on energy alone, against which each state's own is set."""
        return max(search.log_prior(self.posterior, each, 1) for each in self._first_samples)

    def best_sample_score(self) -> float:
        return max(search.log_posterior(self.posterior, each, 1) for each in self._first_samples)

    def _starts(self, rows: NDArray, state: int) -> Iterator[NDArray]:
        """`rows` with each of some samples as a new state."""
        ends = self._fresh_donors()
        for a, b in pairwise(ends):
            yield search.replaced(self.pool.stems, rows, state, ends[:0], self._donors[a:b])

    def _judged(self, rows: NDArray, states: int) -> Mixture:
        reads = attribute(self.pool.stems, self.pool.reads, rows, states, CONVERGED_STEPS)
        return Mixture(rows, states, search.log_posterior(self.posterior, rows, states), reads)

    def _fresh_donors(self) -> NDArray:
        first = self._next_donor % (len(self._ends) - DONORS_PER_SWEEP)
        self._next_donor += DONORS_PER_SWEEP
        return self._ends[first : first + DONORS_PER_SWEEP + 1]

    def improved(self, rows: NDArray, states: int, sweeps: int) -> Mixture:
        for _ in range(sweeps):
            for state in reversed(range(states)):
                ends = self._fresh_donors()
                rows, _ = search.recombine(self.posterior, rows, states, state, ends, self._donors)
            for a, b in combinations(range(states), 2):
                rows = search.trade(self.posterior, rows, states, a, b)
        return self._judged(rows, states)

    def without_state(self, mixture: Mixture, state: int) -> Mixture:
        rows = mixture.rows[mixture.rows[:, STATE] != state]
        rows[:, STATE] -= rows[:, STATE] > state
        return self._judged(rows, mixture.states - 1)

    def with_another_state(self, fewer: Mixture | None) -> Mixture:
        """`fewer` is nested. The new state starts as the best of some samples; then all adapt."""
        rows = np.empty((0, 3), np.int64) if fewer is None else fewer.rows
        new = 0 if fewer is None else fewer.states
        starts = self._starts(rows, new)
        best = max(starts, key=lambda each: search.log_posterior(self.posterior, each, new + 1))
        return self.improved(best, new + 1, SWEEPS)

    def free_log_likelihood(self) -> float:
        """The fit of a model that knows no structure: a free rate at every place."""
        pool = self.pool
        densities, exposure = pool.densities(pool.grid), pool.groups.visibility(pool.grid) + 1e-3
        rates = np.full(pool.grid.size, self.depth / exposure.sum())
        for _ in range(FREE_FIT_STEPS):
            rates *= (pool.reads.counts / (densities @ rates + 1e-9)) @ densities / exposure
        intensity = densities @ rates + 1e-9
        return float(
            pool.reads.counts @ np.log(intensity * pool.reads.area / max(self.depth, 1e-9))
        )


def searches_for(model: Energies, pool: Pool) -> list[MixtureSearch]:
    """With centred crosslinks; and with off-centre ones too, if samples fit those better."""
    centred = MixtureSearch(model, pool)
    others = [MixtureSearch(model, pool.with_shapes(s), OFF_CENTRE_COST) for s in OFF_CENTRE]
    best = max([centred, *others], key=lambda each: each.best_sample_score() - each.cost)
    return [centred] if best is centred else [centred, best]
