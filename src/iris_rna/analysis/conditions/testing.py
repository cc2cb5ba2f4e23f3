"""Negative binomial tests of counts against their exposures, with a dispersion from replicates.

A condition is a list of the samples' columns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

FEWEST_READS = 10  # in the samples that are compared
FEWEST_EXPECTED = 2.0
TELLING = 0.05  # the largest variance of an exposure beside which replicates can be compared
FEWEST_STRONG, STRONG_SHARE = 20, 0.125
PRIOR_DEGREES = 10.0  # how firmly a group whose replicates disagree is held to the others' noise
DISPERSIONS = (1e-4, 10.0)


class Table(NamedTuple):
    """`Counts`, with a row per group and a column per sample, for one later condition."""

    reads: NDArray[np.float64]
    exposure: NDArray[np.float64]
    variance: NDArray[np.float64]
    split_variance: NDArray[np.float64]
    chance_share: NDArray[np.float64]

    def rows(self, rows: NDArray) -> "Table":
        return Table(*(each[rows] for each in self))

    def of(self, samples: Sequence[int]) -> tuple[NDArray, NDArray]:
        return self.reads[:, samples], self.exposure[:, samples]


class Dispersion(NamedTuple):
    """Counts have the variance mean + `value` x mean^2. Without `degrees` it is not known."""

    value: float
    degrees: float


class Contrast(NamedTuple):
    """The natural log of a ratio, with the ends of its 90% interval."""

    log_ratio: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    p_values: NDArray[np.float64]


def _means(reads: NDArray, exposure: NDArray, dispersion: float) -> NDArray[np.float64]:
    """The likeliest means that are in proportion to the exposures."""
    weights = np.ones(reads.shape)
    for _ in range(4):
        means = (
            exposure * ((weights * reads).sum(axis=1) / (weights * exposure).sum(axis=1))[:, None]
        )
        weights = 1 / (1 + dispersion * means)
    return np.maximum(means, 1e-12)


def _deviance(reads: NDArray, means: NDArray, dispersion: float) -> NDArray[np.float64]:
    size = 1 / dispersion
    against = (reads + size) * np.log1p((reads - means) / (means + size))
    return 2 * (special.xlogy(reads, reads / means) - against).sum(axis=1)


def _information(means: NDArray, dispersion: float) -> NDArray[np.float64]:
    return (means / (1 + dispersion * means)).sum(axis=1)


def estimate_dispersion(table: Table, conditions: Sequence[Sequence[int]]) -> Dispersion:
    """That of all groups or, if it is larger, of the strongest, whose tests it decides.

    The many weak groups are mostly background, which varies less than helices do.
    """
    table = table.rows(table.split_variance < TELLING)
    order = np.argsort(-table.reads.sum(axis=1), kind="stable")
    strongest = order[: max(FEWEST_STRONG, int(STRONG_SHARE * len(order)))]
    return max(_likeliest(each, conditions) for each in (table, table.rows(strongest)))


def _likeliest(table: Table, conditions: Sequence[Sequence[int]]) -> Dispersion:
    """The maximum of Cox and Reid's adjusted likelihood."""
    parts = []
    for samples in (each for each in conditions if len(each) > 1):
        # A replicate that should have no read there says nothing of how replicates vary.
        reads, exposure = table.of(samples)
        second = np.sort(_means(reads, exposure, 0), axis=1)[:, -2]
        parts.append(table.rows(second >= FEWEST_EXPECTED).of(samples))
    if not (degrees := sum(own.size - len(own) for own, _ in parts)):
        return Dispersion(DISPERSIONS[0], 0)

    def cost(log_value: float) -> float:
        value, total = np.exp(log_value), 0.0
        for own, exposed in parts:
            means, size = _means(own, exposed, value), 1 / value
            likelihood = special.gammaln(own + size) - special.gammaln(size)
            likelihood += own * np.log(means / (means + size)) - size * np.log1p(means / size)
            total += np.log(_information(means, value)).sum() / 2 - likelihood.sum()
        return total

    best = optimize.minimize_scalar(cost, bounds=np.log(DISPERSIONS), options={"xatol": 1e-3})
    return Dispersion(float(np.exp(best.x)), degrees)


def is_testable(table: Table, both: Sequence[Sequence[int]]) -> NDArray[np.bool_]:
    """The rule does not look at how the reads divide, so it biases no test."""
    reads, shares = np.array(
        [[each.sum(axis=1) for each in table.of(own)] for own in both]
    ).swapaxes(0, 1)
    total = reads.sum(axis=0)
    return (total >= FEWEST_READS) & (total * shares.min(axis=0) >= shares.sum(axis=0))


def _log_ratio(
    table: Table, both: Sequence[Sequence[int]], dispersion: float
) -> tuple[NDArray, NDArray]:
    """Of the second condition's rate over the first's, and its variance.

    One added read, shared as the exposures are, keeps it finite and pulls it toward no change.
    """
    logs, variance = [], np.zeros(len(table.reads))
    whole = sum(table.of(own)[1].sum(axis=1, keepdims=True) for own in both)
    for reads, exposure in map(table.of, both):
        means = _means(reads + exposure / whole, exposure, dispersion)
        logs.append(np.log(means[:, 0] / exposure[:, 0]))
        variance += 1 / _information(means, dispersion)
    return logs[1] - logs[0], variance


def _with_interval(
    ratio: NDArray, variance: NDArray, statistic: NDArray, dispersion: Dispersion
) -> Contrast:
    degrees = dispersion.degrees or np.inf
    reach = special.stdtrit(degrees, 0.95) * np.sqrt(variance)
    p_values = 2 * special.stdtr(degrees, -np.sqrt(statistic))
    return Contrast(ratio, ratio - reach, ratio + reach, p_values)


def contrast(table: Table, both: Sequence[Sequence[int]], dispersion: Dispersion) -> Contrast:
    """The second of `both` over the first, by a quasi-likelihood F test."""
    value, every = dispersion.value, [*both[0], *both[1]]
    within = sum(_deviance(y, _means(y, own, value), value) for y, own in map(table.of, both))
    same = _means(*table.of(every), value)
    between = np.maximum(_deviance(table.reads[:, every], same, value) - within, 0)
    scale = np.maximum((PRIOR_DEGREES + within) / (PRIOR_DEGREES + len(every) - 2), 1)
    counting = sum(1 / _information(own, value) for own in np.split(same, [len(both[0])], axis=1))
    statistic = between / (scale + table.variance / counting)
    ratio, variance = _log_ratio(table, both, value)
    return _with_interval(ratio, scale * variance + table.variance, statistic, dispersion)


def without_chance(reads: NDArray, chance: NDArray) -> NDArray[np.float64]:
    return np.maximum(reads - chance, reads / 2)


def odds_contrast(
    one: Table, other: Table, both: Sequence[Sequence[int]], dispersion: Dispersion
) -> Contrast:
    """The change in the odds of `one` against `other`, in which their efficiencies cancel.

    Chance reads do not follow the states, and so hide part of the change. Their number is only
    known to lie between none and the background's, and is taken to be uniform in that range.
    """
    (first, a), (second, b) = (_log_ratio(side, both, dispersion.value) for side in (one, other))
    least, variance = first - second, a + b + one.variance
    cleaned = (
        side._replace(reads=without_chance(side.reads, side.chance_share[:, None] * side.exposure))
        for side in (one, other)
    )
    first, second = (_log_ratio(side, both, dispersion.value)[0] for side in cleaned)
    hidden = first - second - least
    statistic = least**2 / variance
    return _with_interval(least + hidden / 2, variance + hidden**2 / 12, statistic, dispersion)
