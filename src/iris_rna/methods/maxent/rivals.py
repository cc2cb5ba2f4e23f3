"""Groups that the fitted ensemble explains in different molecules, and never together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from iris_rna.folding.partition import Partition
from iris_rna.groups.calling import Groups
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.model.structure import Pairs, split_into_stems

SAMPLES, PARTS = 1500, 2
ANTICORRELATED = -0.3
EXPLAINED = 2.0  # pairs, each counted by how well it fits a group's arms
LEAK = 0.4  # a side's reads are its own if the other side explains less than this share of them
SHORTEST_STEM = 3
FIRM = 0.6  # of a side's samples; a helix that slips between two registers hovers around half
CENTRAL = 0.15  # the least fit of a stem's best pair: a stem at the arms' ends has not their reads


class Samples:
    """Structures drawn from the fitted ensemble, and how well each pair fits the reads.

    The draws are the same for every seed: they stand in for integrals, and findings rest on them.
    """

    def __init__(self, ensemble: Partition, evidence: Evidence) -> None:
        self.ensemble, self.evidence = ensemble, evidence
        self.pairs, self.members = ensemble.pairs.pairs, evidence.members

    @cached_property
    def holds(self) -> sparse.csr_array:
        """By pair and sample."""

        def draw(seed: int) -> sparse.csr_array:
            count = SAMPLES // PARTS
            opened = self.ensemble.sample(count, np.random.default_rng(seed)).T
            paired = opened >= 0  # base by base, so that each pair's samples come out sorted
            sample = np.broadcast_to(np.arange(count, dtype=np.int32), opened.shape)[paired]
            entries = np.ones(len(sample), np.float32), (opened[paired], sample)
            return sparse.csr_array(entries, (len(self.pairs), count))

        return sparse.hstack(self.ensemble.crew.map(draw, range(PARTS)), "csr")

    @cached_property
    def bin_fit(self) -> sparse.csr_array:
        return self.evidence.bins.fit(self.ensemble.pairs, self.ensemble.crew)

    @cached_property
    def visibility(self) -> NDArray[np.float64]:
        return self.evidence.bins.visibility(self.ensemble.pairs)

    @cached_property
    def group_fit(self) -> sparse.csr_array:
        """By group and pair, with 1 at each group's best pair."""
        summed = self.members @ self.bin_fit
        peaks = np.full(summed.shape[0], 1e-9)
        np.maximum.at(peaks, summed.nonzero()[0], summed.data[summed.data > 0])
        return (summed / peaks[:, None]).tocsr()

    def summed(self, weights: sparse.csr_array) -> NDArray[np.float64]:
        """For each row of weights on the pairs, and each sample: the weight that it holds."""
        used = np.unique(weights.indices)
        return (weights[:, used] @ self.holds[used]).toarray()

    def frequencies(self, chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Of each pair, among the chosen samples."""
        return (self.holds @ chosen.astype(np.float32)) / chosen.sum()

    def own_reads(self, bins: NDArray[np.bool_], frequencies: NDArray) -> tuple[NDArray, NDArray]:
        """Per group: its reads in `bins`, and the visible pairs that a state has under them."""
        under = self.group_fit.multiply(1 / (2 * CENTRAL)).minimum(1).tocsr()
        return self.members @ bins, np.maximum(under @ (frequencies * self.visibility), 0.1)


@dataclass(frozen=True)
class Side:
    group: int
    samples: NDArray[np.bool_]  # those that take this side
    stems: list[Pairs]  # under the group, and only on this side; best first


def exclusive(explained: NDArray) -> NDArray[np.bool_]:
    """From the pairs that each state has under each bin: the bins that it alone explains."""
    runner_up = np.sort(explained, axis=0)[-2]
    return (explained >= 1) & (LEAK * explained > runner_up)


def _upper_class(values: NDArray) -> NDArray[np.bool_]:
    """Otsu's split of the values into two classes."""
    ordered, sizes = np.sort(values), np.arange(1, len(values))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (sizes * sizes[::-1])
    return values > ordered[np.argmax(between)]


def _side(
    samples: Samples, group: int, chosen: NDArray[np.bool_], rivals: NDArray[np.bool_]
) -> Side | None:
    """None unless a helix explains the group in the chosen samples, and nothing in its rival's."""
    row = samples.group_fit[[group]]
    holds, fit, pairs = samples.holds[row.indices], row.data, samples.pairs[row.indices]
    own, other = ((holds @ each.astype(float)) / each.sum() for each in (chosen, rivals))
    if fit @ own < EXPLAINED or fit @ other > LEAK * (fit @ own):
        return None
    typical = np.flatnonzero((own > 0.5) & (other < LEAK * own))
    stems = [typical[rows] for rows in split_into_stems(pairs[typical])]
    stems = [rows for rows in stems if (own[rows] > FIRM).sum() >= SHORTEST_STEM]
    stems = [rows for rows in stems if fit[rows].max() >= CENTRAL]
    stems.sort(key=lambda rows: -fit[rows] @ own[rows])
    return Side(group, chosen, [pairs[rows] for rows in stems]) if stems else None


def find_rivals(samples: Samples, groups: Groups) -> Iterator[tuple[Side, Side]]:
    """The side with more reads comes first."""
    called = np.flatnonzero(groups.significant)
    called = called[np.argsort(-groups.reads[called], kind="stable")]
    explained = samples.summed(samples.group_fit[called])
    scores = explained - explained.mean(axis=1, keepdims=True)
    scores /= scores.std(axis=1, keepdims=True) + 0.05
    for a, b in np.argwhere(np.triu(scores @ scores.T < ANTICORRELATED * SAMPLES)):
        first, second = _upper_class(explained[a]), _upper_class(explained[b])
        major = _side(samples, int(called[a]), first, second)
        if major and (minor := _side(samples, int(called[b]), second, first)):
            yield major, minor
