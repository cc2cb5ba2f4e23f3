"""Proportions of states, from the reads that each alone explains.

A helix gives reads at the proportion of its state, times a log-normal efficiency of its own.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtri

from iris_rna.model.read_model import ReadModel

Interval = tuple[float, float]
TWO_SIDED = ndtri(0.95)  # sds of a 90% interval


def typical_rate(reads: NDArray, exposure: NDArray | float = 1.0) -> tuple[NDArray, NDArray]:
    """The typical rate of some groups, and their effective number. Small ones hardly count."""
    shares = reads / reads.sum(axis=-1, keepdims=True)
    log_rates = np.log(np.maximum(reads, 1) / exposure)
    return np.exp((shares * log_rates).sum(axis=-1)), 1 / (shares**2).sum(axis=-1)


def estimate_proportions(
    own_reads: NDArray, exposure: NDArray | float, model: ReadModel
) -> tuple[NDArray[np.float64], list[Interval]]:
    """Both have a row per state and a column per group. `exposure` is in visible pairs."""
    rates, helices = typical_rate(own_reads, exposure)
    shares = rates / rates.sum()
    variance = model.efficiency_sd**2 / helices + 1 / own_reads.sum(axis=1)
    return shares, _intervals(shares, _of_log_odds(shares, variance))


def move_proportions(
    shares: NDArray, intervals: list[Interval], reads: NDArray, expected: NDArray
) -> tuple[NDArray[np.float64], list[Interval]]:
    """Those of some samples, with `reads` of each state where the pool's `shares` imply `expected`.

    The helices' efficiencies are as unknown as in the pool.
    """
    moved = shares * (reads + 0.5) / (expected + 0.5)
    moved /= moved.sum()
    pooled = (np.diff(logit(intervals))[:, 0] / (2 * TWO_SIDED)) ** 2
    return moved, _intervals(moved, pooled + _of_log_odds(moved, 1 / (reads + 0.5)))


def _of_log_odds(shares: NDArray, variance: NDArray) -> NDArray[np.float64]:
    """Their variance, from that of each state's log rate."""
    return variance + (shares**2 @ variance - shares**2 * variance) / (1 - shares) ** 2


def _intervals(shares: NDArray, variance: NDArray) -> list[Interval]:
    reach = TWO_SIDED * np.sqrt(variance)
    low, high = (expit(logit(shares) + sign * reach).tolist() for sign in (-1, 1))
    return list(zip(low, high, strict=True))
