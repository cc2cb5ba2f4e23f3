"""What share of the reads at a place each sample would have, were its structure the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from iris_rna.analysis.conditions.testing import TELLING
from iris_rna.analysis.conditions.trend import Terms, fit_trend
from iris_rna.model.comparison import Counts


class Cells(NamedTuple):
    """Reads by place: the groups first, and then the other reads on a coarse grid."""

    terms: Terms
    of_row: NDArray[np.intp]
    reads: NDArray[np.float64]  # by cell and sample


class Exposures:
    """`conditions` lists the samples of each, the reference first.

    The `varying` cells are known to follow the states, and so say nothing of the background.
    """

    def __init__(
        self, cells: Cells, conditions: Sequence[Sequence[int]], varying: NDArray[np.bool_]
    ) -> None:
        self.cells, reads = cells, cells.reads
        pooled = [reads[:, samples].sum(axis=1) for samples in conditions]
        self.trends = [fit_trend(cells.terms, own, pooled[0], ~varying) for own in pooled[1:]]
        odds = [1.0, *(np.exp(trend.log_odds) for trend in self.trends)]
        shares, self.split_variance = np.ones(reads.shape), np.zeros(len(reads))
        for samples, total, own_odds in zip(conditions, pooled, odds, strict=True):
            # Of two samples, the second has what the first leaves.
            for sample in samples if len(samples) > 2 else samples[:-1]:
                own = reads[:, sample]
                trend = fit_trend(cells.terms, own, total - own, ~varying)
                # Where the other reads cannot say how replicates split, a cell's own reads do.
                seen = (own + expit(trend.log_odds)) / (total + 1)
                shares[:, sample] = np.where(trend.variance < TELLING, expit(trend.log_odds), seen)
                self.split_variance = np.maximum(self.split_variance, trend.variance)
            if len(samples) == 2:
                shares[:, samples[1]] -= shares[:, samples[0]]
            shares[:, samples] *= (own_odds / shares[:, samples].sum(axis=1))[:, None]
        self.shares = shares / shares.sum(axis=1, keepdims=True)

    def of_cell(self, cell: int) -> Counts:
        variances = [trend.variance[cell] for trend in self.trends]
        return Counts.of(
            self.cells.reads[cell], self.shares[cell], variances, self.split_variance[cell]
        )

    def variances_between(self, one: NDArray, other: NDArray) -> list[float]:
        """Of the log ratio of two mixtures of `varying` cells, for each later condition."""
        contrast = (one / one.sum() - other / other.sum()) @ self.cells.terms.matrix
        return [float(contrast @ trend.covariance @ contrast) for trend in self.trends]
