"""The states of one domain: how many, which, and in what proportions."""

import numpy as np
from scipy.special import expit

from iris_rna.folding.energies import Energies
from iris_rna.maxent.likelihood import KNOT
from iris_rna.maxent.mixtures import Mixture, MixtureSearch
from iris_rna.maxent.pool import Pool
from iris_rna.maxent.proportions import estimate_proportions
from iris_rna.maxent.search import LEAST_DISTANCE
from iris_rna.solution import DomainState
from iris_rna.structure import PairProbabilities, Pairs, crosses, pair_keys, split_into_stems

MOST_STATES = 4
FEWEST_CLUSTERED_READS = 20
LEAST_GAIN = 8.0  # log-likelihood that one more state or pseudoknot must add
LEAST_GAIN_PER_READ = 0.008
GAIN_PER_MISFIT = 0.3
STATE_COST = 2.0  # kT

MOST_TRUST = 0.85
TRUST_LOG_ODDS = -1.0
CHANCE_MISFIT = 0.25  # log-likelihood per base that a free model gains on noise alone
TOLERATED_MISFIT = 0.15  # per read
DECODE_ABOVE = 0.3


def decode(probabilities: PairProbabilities) -> Pairs:
    """A nested structure of the likeliest pairs, without doubtful lone ones."""
    likely = probabilities.at_least(DECODE_ABOVE)
    chosen, count = np.empty_like(likely.pairs), 0
    for i, j in likely.pairs[np.argsort(-likely.values, kind="stable")]:
        if not (
            crosses(chosen[:count], i, j).any()
            or ((chosen[:count] == i) | (chosen[:count] == j)).any()
        ):
            chosen[count], count = (i, j), count + 1
    chosen = chosen[:count]
    kept = probabilities.at(chosen) > 0.5
    for rows in split_into_stems(chosen):
        kept[rows] |= len(rows) > 1
    return chosen[kept]


def _with_knots(nested: Pairs, knots: list[Pairs]) -> tuple[Pairs, tuple[Pairs, ...]]:
    """Keep the knots whose bases are free. Of two crossing sides, the smaller is the knot."""
    kept = []
    for knot in knots:
        if np.isin(nested, knot).any():
            continue
        crossed = crosses(nested, *knot[0])
        if crossed.sum() < len(knot):
            nested, others = np.concatenate([nested[~crossed], knot]), nested[crossed]
            kept += [others[rows] for rows in split_into_stems(others) if len(rows) > 2]
        else:
            kept.append(knot)
    return nested, tuple(kept)


class StateFinder:
    def __init__(self, model: Energies, pool: Pool, random: np.random.Generator) -> None:
        self.pool, self.random = pool, random
        self.search = MixtureSearch(model, pool)
        self.depth = self.search.depth
        self.free_fit = self.search.free_log_likelihood() - CHANCE_MISFIT * min(
            len(pool.span), self.depth / 2
        )

    def misfit(self, mixture: Mixture) -> float:
        """The log-likelihood, per read, that no structure accounts for."""
        return max(self.free_fit - mixture.reads.log_likelihood, 0) / max(self.depth, 1)

    def _needed_gain(self, misfit: float) -> float:
        """Where the model fits badly, a gain must be larger to mean anything."""
        return max(LEAST_GAIN, self.depth * (LEAST_GAIN_PER_READ + GAIN_PER_MISFIT * misfit))

    def _earns_its_place(self, richer: Mixture, simpler: Mixture) -> bool:
        gain = richer.reads.log_likelihood - simpler.reads.log_likelihood
        return gain > self._needed_gain(self.misfit(richer))

    def _knotted(self, mixture: Mixture) -> Mixture:
        knotted = self.search.with_knots(mixture)
        return knotted if self._earns_its_place(knotted, mixture) else mixture

    def best_mixture(self, count: int | None) -> Mixture:
        nested = self.search.with_another_state(None)
        if count is not None:
            while nested.states < count:
                richer = self.search.with_another_state(nested)
                if richer.score == -np.inf:
                    break
                nested = richer
            return self._knotted(nested)
        best = self._knotted(nested)
        while nested.states < MOST_STATES:
            richer = self.search.with_another_state(nested)
            if richer.score == -np.inf or not self._earns_its_place(richer, nested):
                break
            nested, richer = richer, self._knotted(richer)
            # Crossing helices are a pseudoknot or two states: the likelier wins.
            extra = (richer.states - best.states) * (self.search.best_log_prior + STATE_COST)
            if not best.rows[:, KNOT].any() or richer.score - extra > best.score:
                best = richer
        return best

    def states_of(
        self, mixture: Mixture, fitted: PairProbabilities
    ) -> tuple[list[DomainState], PairProbabilities]:
        """Each state is its searched structure, as far as that is trusted; for the rest it
        is the part of the `fitted` ensemble that lies nearest to that structure."""
        pool, count = self.pool, mixture.states
        proportions = estimate_proportions(mixture.reads, self.random)
        trust = MOST_TRUST * expit(proportions.log_odds_even + TRUST_LOG_ODDS)
        trust *= np.exp(-((self.misfit(mixture) / TOLERATED_MISFIT) ** 2))
        trust *= self.depth / (self.depth + FEWEST_CLUSTERED_READS)
        self.debug = (proportions.log_odds_even, self.misfit(mixture), trust)
        nearest = np.argmin([pool.distances(mixture.stems_of(k)) for k in range(count)], axis=0)
        states, parts = [], []
        for k in range(count):
            searched = pool.pairs_of(mixture.stems_of(k))
            knots = [pool.pairs_of(np.array([stem])) for stem in mixture.stems_of(k, knots=True)]
            sharp = PairProbabilities.of_mixture([searched], [1.0])
            soft = (
                fitted
                if count == 1
                else pool.mean_of(nearest == k)
                if (nearest == k).any()
                else sharp
            )
            nested, kept = _with_knots(
                decode(PairProbabilities.summed([sharp, soft], [trust, 1 - trust])), knots
            )
            sharp = PairProbabilities.of_mixture([searched, *knots], [1.0] * (len(knots) + 1))
            parts.append(PairProbabilities.summed([sharp, soft], [trust, 1 - trust]))
            low, high = proportions.intervals[k]
            states.append(DomainState(nested, kept, float(proportions.mean[k]), (low, high)))
        return sorted(states, key=lambda state: -state.proportion), PairProbabilities.summed(
            parts, proportions.mean
        )


def _distinct(states: list[DomainState]) -> bool:
    keys = [pair_keys(state.nested) for state in states]
    return all(
        len(np.setxor1d(a, b)) >= LEAST_DISTANCE for k, a in enumerate(keys) for b in keys[:k]
    )


def find_states(
    model: Energies,
    pool: Pool,
    fitted: PairProbabilities,
    count: int | None,
    random: np.random.Generator,
) -> tuple[list[DomainState], PairProbabilities]:
    """The states, largest first, and the pair probabilities that agree with them."""
    finder = StateFinder(model, pool, random)
    mixture = finder.best_mixture(count)
    states, probabilities = finder.states_of(mixture, fitted)
    while count is None and not _distinct(states):
        mixture = finder.best_mixture(mixture.states - 1)
        states, probabilities = finder.states_of(mixture, fitted)
    global DEBUG
    DEBUG = finder.debug
    return states, probabilities
