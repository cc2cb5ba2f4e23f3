"""Proportions of states from the reads of their helices.

A helix gives reads at the summed proportions of its states, times an efficiency of its
own. The efficiencies are log-normal, with a spread that is itself unknown; it is inferred
from how much helices of the same states disagree, and integrated out.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.methods.maxent.likelihood import SHORT_HELIX, SILENT_IF_SHORT, Attribution
from iris_rna.runtime.jit import compiled

SPREADS = np.array([0.05, 0.25, 0.5, 0.75, 1.1, 1.8])
SPREAD_PRIOR = np.array([0.15, 0.05, 0.2, 0.3, 0.2, 0.1])
LOG_DEPTHS = np.linspace(-2.5, 0.8, 34)
ATTRIBUTION_SD = 0.08  # neighbouring helices trade some of their reads
VISIBILITY_SD = 0.4  # of the correction for a helix whose reads are nearly all lost
WRONG_HELIX = 0.04
PER_HELIX = 0.3  # the prior belief that a longer helix gives no more reads than a short one
CONCENTRATION = 2.5  # of the Dirichlet prior
DRAWS = 600
INTERVAL = (0.05, 0.95)

# Helices that all give reads at similar rates, against a few hot spots among silent ones.
EVEN, PATCHY = (0.7, 0.02), (1.8, 0.3)  # (spread, share of silent helices)


class Proportions(NamedTuple):
    mean: NDArray[np.float64]
    intervals: NDArray[np.float64]  # [state, low or high]
    log_odds_even: float


@compiled
def _log_evidence(
    counts: NDArray,
    size: NDArray,
    doubt: NDArray,
    shares: NDArray,
    spread: float,
    silent_if_long: float,
) -> NDArray:
    """For each row of `shares` (of the reads, by helix), with the depth integrated out."""
    result, terms = np.empty(len(shares)), np.empty(len(LOG_DEPTHS))
    observed = np.log(counts + 1.5)
    variance = spread**2 + doubt + 1 / (counts + 1.5)
    silent = np.where(size <= SHORT_HELIX, SILENT_IF_SHORT, silent_if_long)
    height = (1 - silent) / np.sqrt(variance)
    otherwise = silent * np.exp(-counts / 5) + WRONG_HELIX / 3
    depths = counts.sum() * np.exp(LOG_DEPTHS)
    for draw in range(len(shares)):
        for step, depth in enumerate(depths):
            product = 1.0
            for helix in range(len(counts)):
                deviation = observed[helix] - np.log(depth * shares[draw, helix] + 1.5)
                product *= (
                    height[helix] * np.exp(-0.5 * deviation**2 / variance[helix]) + otherwise[helix]
                )
            terms[step] = product
        result[draw] = np.log(terms.sum() + 1e-300)
    return result


def _prior_draws(states: int, random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Points of the simplex, and their log prior weights."""
    if states == 1:
        return np.ones((1, 1)), np.zeros(1)
    if states > 2:
        return random.dirichlet(np.full(states, CONCENTRATION), DRAWS), np.zeros(DRAWS)
    first = np.linspace(0.01, 0.99, 99)
    draws = np.column_stack([first, 1 - first])
    return draws, (CONCENTRATION - 1) * np.log(draws).sum(axis=1)


def _log_evidence_of(found: Attribution, draws: NDArray, per_pair: bool) -> Callable[..., NDArray]:
    """As a function of the spread and the silent share. Rates are per pair, or per helix."""
    crosslinkable = np.where(found.size <= SHORT_HELIX, 1 - SILENT_IF_SHORT, 1)
    by_pair = draws @ found.exposure.T
    shares = by_pair if per_pair else by_pair / found.size
    # Helices that no read could show say nothing.
    expected = by_pair.max(axis=0) / ((by_pair @ crosslinkable).mean() + 1e-9) * found.counts.sum()
    telling = np.maximum(expected, found.counts) > 3
    shares = np.ascontiguousarray((shares / ((shares @ crosslinkable)[:, None] + 1e-9))[:, telling])
    hidden = 1 - found.exposure.max(axis=1) / found.size
    doubt = ATTRIBUTION_SD**2 + (VISIBILITY_SD * hidden) ** 2
    return partial(
        _log_evidence, found.counts[telling], found.size[telling], doubt[telling], shares
    )


def estimate_proportions(found: Attribution, random: np.random.Generator) -> Proportions:
    draws, log_prior = _prior_draws(found.exposure.shape[1], random)
    per_pair, per_helix = (_log_evidence_of(found, draws, each) for each in (True, False))
    joint = np.array(
        [
            np.log(belief * chance) + log_prior + evidence(spread, WRONG_HELIX)
            for evidence, belief in ((per_pair, 1 - PER_HELIX), (per_helix, PER_HELIX))
            for spread, chance in zip(SPREADS, SPREAD_PRIOR, strict=True)
        ]
    )
    weights = np.exp(joint - joint.max()).sum(axis=0)
    bounds = np.quantile(draws, INTERVAL, axis=0, weights=weights, method="inverted_cdf").T
    even, patchy = (np.logaddexp.reduce(log_prior + per_pair(*each)) for each in (EVEN, PATCHY))
    return Proportions(weights @ draws / weights.sum(), bounds, float(even - patchy))
