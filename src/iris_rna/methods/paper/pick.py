"""Picking: the K candidates that best balance free energy and support (Eqs. 5-11)."""

from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from iris_rna.folding.energies import thermal_energy
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.model.structure import Pairs, pair_keys, pairs_from_keys
from iris_rna.runtime.errors import IrisError

MOST_WITHOUT_LASSO = 50
MOST_SUBSETS = 3_000_000
LASSO_HALVINGS = 60


def _nonnegative_minimum(gram: NDArray, linear: NDArray) -> NDArray:
    """The w >= 0 that minimises w'Gw / 2 - b'w. A trace of ridge lets G be singular."""
    factor = np.linalg.cholesky(gram + 1e-9 * np.eye(len(gram)))
    return nnls(factor.T, np.linalg.solve(factor, linear), maxiter=30 * len(gram))[0]


class Picker:
    """Both regressions work on X'X and X'y, so no n x n x C tensor is ever built."""

    def __init__(
        self,
        candidates: list[Pairs],
        energies: NDArray,
        support: NDArray,
        temperature: float = BODY_TEMPERATURE,
    ) -> None:
        keys, columns = np.unique(pair_keys(np.concatenate(candidates)), return_inverse=True)
        holds = np.zeros((len(candidates), len(keys)))
        holds[np.arange(len(candidates)).repeat([len(c) for c in candidates]), columns] = 1
        # Each pair is two cells of a symmetric matrix.
        self.gram = 2 * holds @ holds.T
        self.linear = 2 * holds @ support[tuple(pairs_from_keys(keys).T)]
        self.cells, self.total_support = support.size, support.sum()
        supports = self.linear / self.gram.diagonal()
        spread, kt = np.ptp(supports), thermal_energy(temperature)
        self.balance = np.ptp(energies) / kt / spread if spread > 1e-12 else 0.0
        self.scores = -energies / kt + self.balance * supports

    def _shortlist(self, count: int) -> NDArray[np.intp]:
        """Eq. 7, as scikit-learn's positive LASSO with an intercept defines it."""
        if len(self.scores) <= MOST_WITHOUT_LASSO:
            return np.arange(len(self.scores))
        sizes = self.gram.diagonal()
        gram = self.gram - np.outer(sizes, sizes) / self.cells
        linear = self.linear - sizes * self.total_support / self.cells
        for halvings in range(LASSO_HALVINGS):
            weights = _nonnegative_minimum(gram, linear - self.cells / 2**halvings)
            if np.count_nonzero(weights) > count:
                return np.flatnonzero(weights)
        # The path never passed K: fill up with the best of the rest.
        return np.sort(np.lexsort((-self.scores, weights == 0))[: count + 1])

    def pick(self, count: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The chosen candidates and their proportions."""
        shortlist = self._shortlist(count)
        if (subsets := comb(len(shortlist), count)) > MOST_SUBSETS:
            raise IrisError(
                f"Choosing {count} of {len(shortlist)} candidates means {subsets:,} regressions. "
                f"Lower -K, or raise -C above {MOST_WITHOUT_LASSO} so that the LASSO applies."
            )
        best = (-np.inf, shortlist[:count], np.ones(count))
        for subset in map(np.array, combinations(shortlist, count)):
            if self.scores[subset].max() <= best[0]:
                continue
            weights = _nonnegative_minimum(self.gram[np.ix_(subset, subset)], self.linear[subset])
            proportions = weights / weights.sum() if weights.any() else np.full(count, 1 / count)
            if (score := proportions @ self.scores[subset]) > best[0]:
                best = (score, subset, proportions)
        return best[1], best[2]
