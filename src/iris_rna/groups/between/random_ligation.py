"""How many reads random ligation would put between two places.

Each place is ligated in proportion to its other reads, which shows both its RNA's abundance and
its coverage. The test is that of a 2 x 2 table, so it holds however uneven these are.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from iris_rna.groups.between.layout import Layout
from iris_rna.groups.contact_map import ContactMap, centres_of, sums_around
from iris_rna.groups.significance import SHIFTS_PER_DISC, Expectation
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.read_model import ReadModel
from iris_rna.model.structure import pair_keys

BALANCING_ROUNDS = 100

# By the number of each pooled sample: its cells of a map, and its share of their reads.
SampleShares = dict[int, tuple[NDArray, NDArray]]


class _Stripes:
    """The weight of the arms within a distance of any position."""

    def __init__(self, positions: NDArray, weights: NDArray, reach: float) -> None:
        self.bases, base_of = np.unique(positions.round().astype(np.uint32), return_inverse=True)
        self.before, self.reach = np.r_[0, np.cumsum(np.bincount(base_of.ravel(), weights))], reach

    def at(self, places: NDArray) -> NDArray[np.float64]:
        low, high = (
            np.searchsorted(self.bases, np.maximum(places + side, 0).astype(np.uint32))
            for side in (-self.reach, self.reach + 1.5)
        )
        return self.before[high] - self.before[low]


def activities(arms: NDArray) -> NDArray[np.float64]:
    """For RNAs with so many arms, u such that each two share u x u reads.

    It allows for the ligations within one RNA, which are not among these reads.
    """
    u = arms / np.sqrt(arms.sum() + 1)
    for _ in range(BALANCING_ROUNDS):
        u = np.sqrt(u * arms / np.maximum(u.sum() - u, 1e-12))
    return u


class _Margins:
    """The sums of the 2 x 2 table of any two places, in one sample or in all."""

    def __init__(self, reads: ContactMap, layout: Layout, model: ReadModel) -> None:
        self.prior, weights = model.coverage_prior, reads.counts.repeat(2)
        self.arms = np.bincount(layout.rnas_at(reads.points).ravel(), weights, len(layout.starts))
        self.arms_per_activity = self.arms / np.maximum(activities(self.arms), 1e-12)
        self.stripes = _Stripes(reads.points, weights, reads.radius)

    def at(self, places: NDArray, rnas: NDArray, own: NDArray) -> tuple[NDArray, ...]:
        """Each place's reads; those that are not `own`; the reads of neither; and all reads."""
        stripes, whole = self.stripes.at(places), self.arms_per_activity[rnas].prod(axis=1)
        rest = np.maximum(whole - stripes.sum(axis=1) + own, 0) + self.prior
        return stripes, np.maximum(stripes - own[:, None], 0), rest, whole


class BetweenRnas:
    def __init__(
        self, reads: ContactMap, layout: Layout, model: ReadModel, samples: SampleShares
    ) -> None:
        self.layout, self.model, self.total = layout, model, reads.counts.sum()
        rnas = layout.rnas_at(reads.points).astype(np.int32)
        self.pairs, pair_of = np.unique(pair_keys(rnas), return_inverse=True)
        self.pair_reads = np.bincount(pair_of, reads.counts)
        del rnas, pair_of
        self.pooled, self.samples = _Margins(reads, layout, model), []
        for cells, shares in samples.values():
            own = reads.only(cells, shares)
            self.samples.append((own, _Margins(own, layout, model)))

    def _sample_by_sample(self, places: NDArray, rnas: NDArray) -> NDArray[np.float64]:
        """Two places that are both much read in one sample meet more often than the pool shows."""
        mean = np.zeros(len(places))
        for reads, margins in self.samples:
            own = sums_around(reads, reads.counts, places, reads.radius)
            _, others, rest, _ = margins.at(places, rnas, own)
            mean += others.prod(axis=1) / rest
        return mean

    def expected(self, places: NDArray, own: NDArray) -> tuple[Expectation, NDArray[np.float64]]:
        """Where `own` reads lie around each place; and the number of tests that it stands for."""
        rnas = self.layout.rnas_at(places)
        stripes, others, rest, whole = self.pooled.at(places, rnas, own)
        others, arms = others + 1, self.pooled.arms[rnas]
        # Two RNAs that lie side by side in the cell are joined more often all along.
        elsewhere = np.maximum(
            self.pair_reads[np.searchsorted(self.pairs, pair_keys(rnas))] - own, 0
        )
        surely = np.maximum(elsewhere - 2 * np.sqrt(elsewhere), 0)
        as_a_pair = surely / (np.maximum(arms - own[:, None], 0) + 1).prod(axis=1)
        mean = others.prod(axis=1) * np.maximum(1 / rest, as_a_pair)
        mean = np.maximum(mean, self._sample_by_sample(places, rnas))
        dispersion = self.model.dispersion + (1 / others).sum(axis=1)
        # Each place has a share of the tests in proportion to the reads of its two stripes.
        tests = SHIFTS_PER_DISC * self.total * whole / np.maximum(stripes, 1).prod(axis=1)
        return Expectation(mean, dispersion), np.maximum(tests, 1)


class WithinRna:
    """For overlapping arms, which may be two random copies, or one fragment that was read twice.

    The first follows the product of the coverages, and the second runs all along the RNA.
    Both are expected sample by sample too, as a pool flattens each sample's hot spots.
    """

    def __init__(
        self,
        reads: ContactMap,
        layout: Layout,
        model: ReadModel,
        samples: SampleShares,
        lengths: NDArray,
        duplexes_on: Callable[[int], Duplexes],
    ) -> None:
        self.layout, self.model, self.radius = layout, model, reads.radius
        self.lengths, self.duplexes_on = lengths, duplexes_on
        self.overlapping = self._by_rna(reads)
        self.samples = {sample: reads.only(*shares) for sample, shares in samples.items()}

    def _by_rna(self, reads: ContactMap) -> NDArray:
        return np.bincount(self.layout.rnas_at(reads.points[:, 0]), reads.counts, len(self.lengths))

    def _coverage(self, places: NDArray, rnas: NDArray) -> tuple[NDArray, NDArray]:
        """Of all samples and then of each: the RNA's reads with an arm at each place, and all."""
        near = np.zeros((1 + len(self.samples), *places.shape))
        totals = np.zeros(near.shape[:2])
        order = np.argsort(rnas, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(rnas[order])) + 1) if len(rnas) else ():
            rna = rnas[rows[0]]
            reads, on_rna = self.duplexes_on(rna), places[rows] - self.layout.starts[rna]
            centres = centres_of(reads.whole_arms(self.lengths[rna]))
            subsets = (reads.sample == sample for sample in self.samples)
            for at, own in enumerate((slice(None), *subsets)):
                if total := reads.counts[own].sum():
                    stripes = _Stripes(centres[own], reads.counts[own].repeat(2), self.radius)
                    near[at, rows], totals[at, rows] = np.minimum(stripes.at(on_rna), total), total
        return near, totals

    def expected(self, places: NDArray, own: NDArray) -> tuple[Expectation, NDArray[np.float64]]:
        rnas = self.layout.rnas_at(places[:, 0])
        near, totals = self._coverage(places, rnas)
        elsewhere = np.maximum(self.overlapping[rnas] - own, 0) + 1
        others = [
            self._by_rna(reads)[rnas] - sums_around(reads, reads.counts, places, self.radius)
            for reads in self.samples.values()
        ]
        # The reads within an RNA lack those that join a place to itself, so a place with the
        # share s of all ligated arms has only s / (1 + s) of theirs.
        windows = np.maximum(self.lengths[rnas] / (2 * self.radius), 2)
        arms = (2 * totals + windows)[..., None] - near
        near[0] += 1
        shares = near / arms
        share = shares.mean(axis=2)
        all_along = np.maximum([elsewhere, *others], 0) * share / (1 - share)
        means = totals * shares.prod(axis=2) + all_along
        mean = np.maximum(means[0], means[1:].sum(axis=0))
        dispersion = self.model.dispersion + (totals[0] > 0) / near[0].mean(axis=1)
        dispersion += (all_along[0] / means[0]) ** 2 / elsewhere
        tests = SHIFTS_PER_DISC * np.count_nonzero(self.overlapping) / share[0]
        return Expectation(mean, dispersion), tests
