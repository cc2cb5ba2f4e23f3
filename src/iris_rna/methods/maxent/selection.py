"""How many states and pseudoknots the reads of a domain support."""

import numpy as np

from iris_rna.methods.maxent.knots import with_knots
from iris_rna.methods.maxent.mixtures import Mixture, MixtureSearch

MOST_STATES = 4
LEAST_GAIN = 8.0  # log-likelihood that one more state or pseudoknot must add
LEAST_GAIN_PER_READ = 0.008
GAIN_PER_MISFIT = 0.25
CHANCE_MISFIT = 0.25  # log-likelihood per base that a free model gains on noise alone


class Selector:
    def __init__(self, search: MixtureSearch) -> None:
        self.search, self.depth = search, search.depth
        chance = CHANCE_MISFIT * min(len(search.pool.span), self.depth / 2)
        self._free_fit = search.free_log_likelihood() - chance

    def misfit(self, mixture: Mixture) -> float:
        """The log-likelihood, per read, that no structure accounts for."""
        return max(self._free_fit - mixture.reads.log_likelihood, 0) / max(self.depth, 1)

    def _earns_its_place(self, richer: Mixture, simpler: Mixture) -> bool:
        """Where the model fits badly, a gain must be larger to mean anything."""
        needed = self.depth * (LEAST_GAIN_PER_READ + GAIN_PER_MISFIT * self.misfit(richer))
        gain = richer.reads.log_likelihood - simpler.reads.log_likelihood
        # The more states there are, the more ways one more has to fit noise.
        return richer.score > -np.inf and gain > max(LEAST_GAIN, needed) * simpler.states

    def _knotted(self, mixture: Mixture) -> Mixture:
        knotted = with_knots(self.search, mixture)
        return knotted if self._earns_its_place(knotted, mixture) else mixture

    def merit(self, mixture: Mixture) -> float:
        """The posterior, comparable between numbers of states and between searches."""
        return mixture.score - mixture.states * self.search.best_log_prior - self.search.cost

    def with_states(self, count: int) -> Mixture:
        """`count` states, or as many distinct ones as there are."""
        mixture = self.search.with_another_state(None)
        while mixture.states < count:
            richer = self.search.with_another_state(mixture)
            if richer.score == -np.inf:
                break
            mixture = richer
        return self._knotted(mixture)

    def best(self) -> Mixture:
        search = self.search
        nested = search.with_another_state(None)
        best = self._knotted(nested)
        while nested.states < MOST_STATES:
            richer = search.with_another_state(nested)
            if not self._earns_its_place(richer, nested):
                break
            fewer = [search.without_state(richer, state) for state in range(richer.states)]
            # The gain may only show that the search with fewer states was stuck.
            retried = max(fewer, key=lambda each: each.score)
            retried = search.improved(retried.rows, retried.states, 1)
            if retried.score > nested.score and not self._earns_its_place(richer, retried):
                return max([best, self._knotted(retried)], key=self.merit)
            # Crossing helices are a pseudoknot or two states: the likelier wins.
            simpler = [best, *(with_knots(search, each) for each in fewer if each.states == 1)]
            rivals = [each for each in simpler if each.has_knots]
            nested, best = richer, max([self._knotted(richer), *rivals], key=self.merit)
        return best
