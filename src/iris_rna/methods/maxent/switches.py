"""Which rivals are findings: switches, and candidate pseudoknots."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from iris_rna.groups.calling import Groups
from iris_rna.groups.conflicts import are_apart
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.methods.maxent.rivals import Samples, Side, exclusive, find_rivals
from iris_rna.model.structure import Pairs, contested_bases, crosses

RESAMPLINGS = 400
LEAST_FITTED_SHARE = 0.04
FEWEST_CONTESTED = 4  # bases; neighbouring helices often dispute two or three
SHORTEST_KNOT = 4
MOST_PAIRED = 0.35  # the share of a pseudoknot's bases that may pair otherwise


@dataclass(frozen=True)
class Rivalry:
    """For each side: its group, its stem, its samples, how often these hold each pair, and the
    bins and the rows of its group that it alone explains. `reads` are the smaller group's."""

    groups: tuple[int, int]
    stems: tuple[Pairs, Pairs]
    samples: tuple[NDArray[np.bool_], NDArray[np.bool_]]
    frequencies: tuple[NDArray, NDArray]
    own_bins: NDArray[np.bool_]
    own_rows: tuple[NDArray[np.intp], ...]
    stability: float
    reads: float

    @property
    def pairs(self) -> Pairs:
        return np.concatenate(self.stems)


class _Judge:
    def __init__(self, samples: Samples, groups: Groups, evidence: Evidence) -> None:
        self.samples, self.groups, self.evidence = samples, groups, evidence

    def _both_stay_in_the_fit(
        self, bins: NDArray, factors: NDArray, explained: NDArray, share: float
    ) -> NDArray[np.bool_]:
        """Refit the first side's share to resampled weights, all else held: is it still inside?"""
        weights, contacts = self.evidence.weights[bins], self.evidence.model.contacts
        first, second = explained[:, bins]

        def imbalance(share: float, factors: NDArray) -> NDArray:
            gain = (first - second) / (contacts + share * first + (1 - share) * second)
            return logit(share) - factors @ (weights * gain)

        prior_odds = imbalance(share, np.ones(len(bins)))
        low, high = (imbalance(s, factors) for s in (LEAST_FITTED_SHARE, 1 - LEAST_FITTED_SHARE))
        return (low < prior_odds) & (prior_odds < high)

    def stability(self, sides: tuple[Side, Side], explained: NDArray, own_bins: NDArray) -> float:
        """The share of Poisson resamplings of the two groups' reads that pass every test."""
        model, random = self.evidence.model, np.random.default_rng(0)
        passes, own_reads, bins, factors = np.ones(RESAMPLINGS, bool), [], [], []
        for side, own in zip(sides, own_bins, strict=True):
            row = self.evidence.members[[side.group]]
            reads = random.poisson(row.data, (RESAMPLINGS, row.nnz))
            outlying = random.poisson(self.groups.reads[side.group] - row.sum(), RESAMPLINGS)
            passes &= reads.sum(axis=1) + outlying >= self.groups.critical_reads[side.group]
            own_reads.append(reads @ own[row.indices])
            bins.append(row.indices)
            factors.append(reads / row.data)
        fewer = np.min(own_reads, axis=0)
        passes &= fewer >= model.fewest_side_reads
        passes &= fewer >= model.least_side_share * np.sum(own_reads, axis=0)
        share = sides[0].samples.sum() / sum(side.samples.sum() for side in sides)
        passes &= self._both_stay_in_the_fit(np.hstack(bins), np.hstack(factors), explained, share)
        return float(passes.mean())

    def rivalry(self, sides: tuple[Side, Side], stems: tuple[Pairs, Pairs]) -> Rivalry:
        a, b = sides
        frequencies = self.samples.frequencies(a.samples), self.samples.frequencies(b.samples)
        explained = np.array([self.samples.bin_fit @ each for each in frequencies])
        own_bins = exclusive(explained)
        stability = self.stability(sides, explained, own_bins)
        groups, chosen = (a.group, b.group), (a.samples, b.samples)
        reads = self.groups.reads[list(groups)].min()
        rows = tuple(
            np.flatnonzero(self.evidence.rows_in(own) & (self.groups.group_of == group))
            for group, own in zip(groups, own_bins, strict=True)
        )
        return Rivalry(groups, stems, chosen, frequencies, own_bins, rows, stability, reads)

    def is_free(self, stem: Pairs, beside: Side) -> bool:
        touching = np.isin(self.samples.pairs, stem).nonzero()[0]  # a row for each of its bases
        held = self.samples.holds[touching] @ beside.samples
        return held.sum() / beside.samples.sum() <= MOST_PAIRED * stem.size


def find_switches(
    samples: Samples, groups: Groups, evidence: Evidence
) -> tuple[list[Rivalry], list[Rivalry]]:
    """The switches, and the pseudoknots with their crossing helix second; best read first."""
    judge = _Judge(samples, groups, evidence)
    switches, knots = [], []
    for a, b in find_rivals(samples, groups):
        stems = max(product(a.stems, b.stems), key=lambda both: contested_bases(*both))
        if contested_bases(*stems) >= FEWEST_CONTESTED:
            if are_apart(groups, a.group, b.group):
                switches.append(judge.rivalry((a, b), stems))
        elif crosses(a.stems[0], *b.stems[0][0]).any():
            for frame, knot in ((a, b), (b, a)):
                stem = knot.stems[0]
                stem = stem[~np.isin(stem, frame.stems[0]).any(axis=1)]
                if len(stem) >= SHORTEST_KNOT and judge.is_free(stem, frame):
                    knots.append(judge.rivalry((frame, knot), (frame.stems[0], stem)))
                    break

    def findings(rivalries: list[Rivalry]) -> list[Rivalry]:
        stable = (each for each in rivalries if each.stability >= evidence.model.least_stability)
        return sorted(stable, key=lambda each: -each.reads)

    return findings(switches), findings(knots)
