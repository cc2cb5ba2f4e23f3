"""The states of one domain, their proportions, and pair probabilities that agree with them.

Each state is its searched structure, as far as the reads behave as the likelihood assumes.
For the rest it is the part of the fitted ensemble that lies nearest to that structure.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from iris_rna.folding.energies import Energies
from iris_rna.methods.maxent.decode import decode, smaller_side_as_knots
from iris_rna.methods.maxent.mixtures import Mixture, MixtureSearch, searches_for
from iris_rna.methods.maxent.pool import Pool
from iris_rna.methods.maxent.proportions import estimate_proportions
from iris_rna.methods.maxent.search import LEAST_DISTANCE
from iris_rna.methods.maxent.selection import Selector
from iris_rna.model.solution import DomainState
from iris_rna.model.structure import PairProbabilities, Pairs, crosses, pair_keys

FEWEST_CLUSTERED_READS = 20
MOST_TRUST = 0.9
MOST_CONTESTED = 0.35
TRUST_SLOPE = 2.0
TOLERATED_MISFIT = 0.1  # log-likelihood per read

Found = tuple[list[DomainState], PairProbabilities]


def _contested(knot: Pairs, probabilities: PairProbabilities) -> float:
    """The share of a pseudoknot's bases that are expected to pair otherwise."""
    elsewhere = np.isin(probabilities.pairs, knot).sum(axis=1) @ probabilities.values
    return float(elsewhere - 2 * probabilities.at(knot).sum()) / knot.size


def _pinned(
    probabilities: PairProbabilities, nested: Pairs, knots: list[Pairs]
) -> PairProbabilities:
    """With both sides of each pseudoknot likely, which no nested ensemble can make them."""
    if not knots:
        return probabilities
    crossed = np.any([crosses(nested, *knot[0]) for knot in knots], axis=0)
    pins = PairProbabilities.certain(nested[crossed], *knots)
    clashing = np.isin(probabilities.pairs, pins.pairs).any(axis=1)
    values = np.where(clashing, 1 - MOST_TRUST, 1) * probabilities.values
    rest = PairProbabilities(probabilities.pairs, values)
    return PairProbabilities.summed([rest, pins], [1, MOST_TRUST])


def _nearest_state(pool: Pool, mixture: Mixture) -> NDArray[np.intp]:
    return np.argmin([pool.distances(mixture.stems_of(k)) for k in range(mixture.states)], axis=0)


def _describe(
    selector: Selector, mixture: Mixture, fitted: PairProbabilities, random: np.random.Generator
) -> Found:
    pool, count, depth = selector.search.pool, mixture.states, selector.depth
    proportions = estimate_proportions(mixture.reads, random)
    trust = (
        MOST_TRUST
        * expit(TRUST_SLOPE * proportions.log_odds_even)
        * depth
        / (depth + FEWEST_CLUSTERED_READS)
    )
    trust *= np.exp(-((selector.misfit(mixture) / TOLERATED_MISFIT) ** 2))
    nearest = _nearest_state(pool, mixture)
    states, parts = [], []
    for k in range(count):
        searched = pool.pairs_of(mixture.stems_of(k))
        knots = [pool.pairs_of(stem) for stem in mixture.stems_of(k, knots=True)[:, None]]
        sharp = PairProbabilities.certain(searched)
        soft = fitted if count == 1 else pool.mean_of(nearest == k) if k in nearest else sharp
        blend = PairProbabilities.summed([sharp, soft], [trust, 1 - trust])
        knots = [knot for knot in knots if _contested(knot, blend) <= MOST_CONTESTED]
        pinned = _pinned(blend, searched, knots)
        parts.append(PairProbabilities.summed([pinned, blend], [trust, 1 - trust]))
        nested, kept = smaller_side_as_knots(decode(pinned, knots), knots)
        low, high = map(float, proportions.intervals[k])
        states.append(DomainState(nested, kept, float(proportions.mean[k]), (low, high)))
    states.sort(key=lambda state: -state.proportion)
    return states, PairProbabilities.summed(parts, proportions.mean)


def _distinct(states: list[DomainState]) -> bool:
    keys = [pair_keys(state.pairs) for state in states]
    return all(len(np.setxor1d(a, b)) >= LEAST_DISTANCE for a, b in combinations(keys, 2))


def find_states(
    model: Energies,
    pool: Pool,
    fitted: PairProbabilities,
    count: int | None,
    random: np.random.Generator,
) -> Found:
    """`count` states, or as many as the reads support; largest first."""
    selectors = map(Selector, searches_for(model, pool))
    results = ((s, s.best() if count is None else s.with_states(count)) for s in selectors)
    selector, mixture = max(results, key=lambda result: result[0].merit(result[1]))
    found = _describe(selector, mixture, fitted, random)
    while count is None and not _distinct(found[0]):
        mixture = selector.with_states(mixture.states - 1)
        found = _describe(selector, mixture, fitted, random)
    return found


def split_ensemble(model: Energies, pool: Pool, count: int) -> list[DomainState]:
    """`count` states where reads cannot weigh them: each has the samples nearest to it."""
    mixture = Selector(MixtureSearch(model, pool)).with_states(count)
    samples = np.bincount(_nearest_state(pool, mixture), minlength=mixture.states) + 1
    return [
        DomainState(
            pool.pairs_of(mixture.stems_of(k)), proportion=float(samples[k] / samples.sum())
        )
        for k in np.argsort(-samples, kind="stable")
    ]
