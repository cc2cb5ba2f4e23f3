"""The smooth part of the difference between two sets of reads, which is no change of structure.

    log odds that a read is in the first set  =  depth + f(5' arm) + g(3' arm) + h(span)

Each curve is a random walk with heavy-tailed steps, so it stays flat unless the reads say
otherwise, and can follow a sudden drop. A cell that lies far off the trend is left out of it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import expit, xlogy

ROUNDS = 12
DEPTH_VARIANCE = 100.0
FIRST_STEP_SD, TYPICAL_STEP_SD = 0.05, 0.03
STEP_DEGREES = 2.0  # of freedom of a step's t distribution
OUTLYING_DEVIANCE = 6.0
LEAST_SCATTER = 0.005  # the variance of a cell's own log odds around the trend


@dataclass(frozen=True)
class Terms:
    """A row per cell. `curve_of` gives each column's curve; column 0 is the depth.

    The cells of `clusters` scatter around the trend by an amount of their own, as they may change.
    """

    matrix: sparse.csr_array
    curve_of: NDArray[np.intp]
    clusters: NDArray[np.intp]  # 1 or 0

    @classmethod
    def of_curves(cls, clusters: NDArray[np.bool_], *coordinates: NDArray) -> "Terms":
        """Each curve has a knot at every whole number of its coordinate."""
        rows = np.arange(len(coordinates[0]))
        parts = [sparse.csr_array(np.ones((len(rows), 1)))]
        for along in coordinates:
            knot, part = np.divmod(along - np.floor(along.min()), 1)
            columns = np.r_[knot, knot + 1].astype(int)
            parts.append(sparse.csr_array((np.r_[1 - part, part], (np.tile(rows, 2), columns))))
        sizes = [each.shape[1] for each in parts]
        return cls(
            sparse.hstack(parts, "csr"), np.arange(len(parts)).repeat(sizes), clusters.astype(int)
        )


@dataclass(frozen=True)
class Trend:
    """Each cell's log odds and their variance, as the other cells predict them."""

    log_odds: NDArray[np.float64]
    variance: NDArray[np.float64]
    covariance: NDArray[np.float64]  # of the terms' coefficients


def _deviance(own: NDArray, total: NDArray, share: NDArray) -> NDArray[np.float64]:
    seen, mean = np.array([own, total - own]), total * np.array([share, 1 - share])
    return 2 * xlogy(seen, seen / np.maximum(mean, 1e-12)).sum(axis=0)


def fit_trend(terms: Terms, own: NDArray, others: NDArray, used: NDArray[np.bool_]) -> Trend:
    """`own` and `others` have the reads of each cell. Only the `used` cells shape the trend."""
    matrix, curve_of = terms.matrix, terms.curve_of
    size, total = len(curve_of), own + others
    starts = np.flatnonzero(np.diff(curve_of) == 0)
    steps = sparse.csr_array(np.eye(size)[starts + 1] - np.eye(size)[starts])
    curve = curve_of[starts] - 1
    step_variance = np.full(len(starts), FIRST_STEP_SD**2)
    typical = np.full(curve.max() + 1, FIRST_STEP_SD**2)
    depth = np.log((own.sum() + 0.5) / (others.sum() + 0.5))
    fitted, trusted, scatter = np.full(len(own), depth), used.astype(float), np.full(len(own), 0.1)
    for _ in range(ROUNDS):
        share = expit(fitted)
        information = np.maximum(total * share * (1 - share), 1e-9)
        response = fitted - depth + np.clip((own - total * share) / information, -1e3, 1e3)
        weights = trusted * information / (1 + scatter * information)
        precision = matrix.T @ matrix.multiply(weights[:, None])
        precision += steps.T @ steps.multiply(1 / step_variance[:, None])
        covariance = linalg.inv(precision.toarray() + np.eye(size) / DEPTH_VARIANCE)
        coefficients = covariance @ (matrix.T @ (weights * response))
        smooth, variance = matrix @ coefficients, _variances(matrix, covariance)
        fitted = depth + smooth.clip(-8, 8)

        leverage = np.minimum(weights * variance, 0.999)
        log_odds = depth + ((smooth - leverage * response) / (1 - leverage)).clip(-8, 8)
        variance /= 1 - leverage
        deviance = _deviance(own, total, expit(log_odds))
        deviance /= 1 + (scatter + variance) * information
        trusted = used * (OUTLYING_DEVIANCE / np.maximum(deviance, OUTLYING_DEVIANCE)) ** 2
        leverages = trusted * (weights / np.maximum(trusted, 1e-9)) ** 2
        excess = (response - smooth) ** 2 - (1 - leverage) / information
        total_excess, degrees = (
            np.bincount(terms.clusters, leverages * each) for each in (excess, 1 - leverage)
        )
        scatter = np.maximum(total_excess / (degrees + 1e-9), LEAST_SCATTER)[terms.clusters]

        # MacKay's updates: a variance is the squared steps over the number that the data set.
        squares = (steps @ coefficients) ** 2
        determined = 1 - _variances(steps, covariance) / step_variance
        scaled = np.bincount(curve, squares * typical[curve] / step_variance)
        typical = (scaled + TYPICAL_STEP_SD**2) / (np.bincount(curve, determined) + 1)
        step_variance = (STEP_DEGREES * typical[curve] + squares) / (STEP_DEGREES + determined)
    return Trend(log_odds, variance, covariance)


def _variances(rows: sparse.csr_array, covariance: NDArray) -> NDArray[np.float64]:
    """Of each row's combination. All rows have as many entries."""
    columns, values = (each.reshape(rows.shape[0], -1) for each in (rows.indices, rows.data))
    blocks = covariance[columns[:, :, None], columns[:, None]]
    return np.einsum("ra,rab,rb->r", values, blocks, values)
