"""How much each bin of reads counts in the fit."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import uniform_filter1d

from iris_rna.folding.pair_set import PairSet
from iris_rna.groups.calling import Groups
from iris_rna.groups.contact_map import sums_around
from iris_rna.methods.maxent.arms import ReadBins, bin_reads
from iris_rna.model.read_model import ReadModel

NEIGHBOURHOOD = 2.0  # radii, over which reads share one weight
COVERAGE_WINDOW = 301
NEGLIGIBLE_WEIGHT = 1e-4


def _weight_per_read(groups: Groups, model: ReadModel) -> NDArray[np.float64]:
    """Helices crosslink very unequally, so a place's weight is the logarithm of its reads."""
    reads, share = groups.background.reads, groups.background.signal_share
    radius = NEIGHBOURHOOD * reads.radius
    signal = sums_around(reads, reads.counts * share, reads.points, radius, True) + 1e-9
    # On an RNA hardly longer than a read, all reads fall in one place whatever its structure.
    possible_places = max(reads.length - 2 * reads.arm, 1) ** 2 / 2
    elsewhere = max(1 - np.pi * reads.radius**2 / possible_places, 0)
    weights = model.weight * np.log1p(signal / model.linear_reads) * share / signal
    arms = groups.duplexes.whole_arms(reads.length)
    gaps = np.maximum(arms[:, 2] - arms[:, 1], 0)
    return elsewhere * weights[reads.cell_of] * np.minimum((gaps + 1) / model.telling_gap, 1)


@dataclass(frozen=True)
class Evidence:
    """The bins that count. `members` has each group's reads in each bin."""

    model: ReadModel
    bins: ReadBins
    weights: NDArray[np.float64]
    members: sparse.csr_array
    coverage: NDArray[np.float64]  # per base, 0 to 1: how telling a lack of reads is
    bin_of: NDArray[np.intp]  # each row of the reads, or -1

    @classmethod
    def of(cls, groups: Groups | None, length: int, model: ReadModel, weight: float) -> "Evidence":
        if groups is None:
            nothing = ReadBins(length, np.empty((0, 4)), np.empty(0))
            members, bin_of = sparse.csr_array((0, 0)), np.empty(0, np.intp)
            return cls(model, nothing, np.empty(0), members, np.zeros(length), bin_of)
        counts, grouped = groups.duplexes.counts, groups.group_of >= 0
        bins, bin_of = bin_reads(groups.duplexes, length)
        weights: NDArray = np.bincount(bin_of, weight * _weight_per_read(groups, model) * counts)
        members = sparse.csr_array(
            (counts[grouped].astype(float), (groups.group_of[grouped], bin_of[grouped])),
            (len(groups), len(bins)),
        )
        arms = np.bincount(bins.centres.astype(int).ravel(), weights.repeat(2), length)
        density = np.maximum(uniform_filter1d(arms, COVERAGE_WINDOW), 0)
        coverage = density / (density + model.half_coverage)
        return cls(model, bins, weights, members, coverage, bin_of).subset(
            weights > NEGLIGIBLE_WEIGHT
        )

    def subset(self, kept: NDArray[np.bool_]) -> "Evidence":
        members = self.members[:, np.flatnonzero(kept)]
        bin_of = np.r_[np.where(kept, np.cumsum(kept) - 1, -1), -1][self.bin_of]
        bins, weights = self.bins.subset(kept), self.weights[kept]
        return replace(self, bins=bins, weights=weights, members=members, bin_of=bin_of)

    def rows_in(self, bins: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.r_[bins, False][self.bin_of]

    def costs(self, pairs: PairSet) -> NDArray[np.float64]:
        """What each pair pays for the reads that it should give."""
        covered = np.sqrt(self.coverage[pairs.left] * self.coverage[pairs.right])
        return self.model.pair_cost * covered
