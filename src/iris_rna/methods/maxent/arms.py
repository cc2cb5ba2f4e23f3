"""What a read's arms say about the pair that was crosslinked.

An arm reaches a Gamma-distributed distance to either side of its crosslinked base. Given
the arm, that base then has a Beta distribution along it, whatever the protocol's scale.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import gammainc

from iris_rna.folding.pair_set import PairSet, first_from
from iris_rna.model.duplexes import Duplexes
from iris_rna.runtime.crew import ALONE, Crew
from iris_rna.runtime.jit import in_place, inner

REACH_SHAPE = 4  # of the Gamma distribution
NEGLIGIBLE_FIT = 2e-3
BINS_PER_ARM = 12
LONGEST_ARM = 400
LARGEST_GAP_LIMIT = 25
BINS_PER_PART, ENTRIES_PER_CHUNK = 12_000, 8_000_000


@inner
def _profile(start: float, end: float, length: int, reach: float, fit: NDArray) -> tuple[int, int]:
    """The bases under an arm. Each one's fit to it, with a peak of 1, is written to `fit`."""
    first, stop = int(start), min(math.ceil(end), length)
    rate, peak = REACH_SHAPE / reach, 0.0
    for base in range(first, stop):
        fit[base] = 1.0
        for side in range(2):
            x = rate * max(end - base - 0.5 if side else base + 0.5 - start, 1e-3)
            density = at_least = math.exp(-x)
            for order in range(1, REACH_SHAPE):
                density *= x / order
                at_least += density
            # At an end of the RNA the reach is only known to be at least this long.
            fit[base] *= at_least if (end >= length if side else start <= 0) else density
        peak = max(peak, fit[base])
    for base in range(first, stop):
        fit[base] /= peak
    return first, stop


@in_place
def _fits(
    pairs: PairSet, arms: NDArray, reach: float, profiles: NDArray, chunk: tuple[NDArray, ...]
) -> int:
    """Write sparse rows for as many bins as fill `chunk`, and return their number."""
    values, columns, ends = chunk
    length, count, fit5, fit3 = len(pairs.column_start) - 1, 0, profiles[0], profiles[1]
    for row in range(len(arms)):
        first5, stop5 = _profile(arms[row, 0], arms[row, 1], length, reach, fit5)
        first3, stop3 = _profile(arms[row, 2], arms[row, 3], length, reach, fit3)
        if count + (stop5 - first5) * (stop3 - first3) >= len(values):
            return row
        for j in range(first3, stop3):
            for pair in range(first_from(pairs, j, stop5 - 1), pairs.column_start[j + 1]):
                if pairs.left[pair] < first5:
                    break
                values[count] = fit5[pairs.left[pair]] * fit3[j]
                columns[count] = pair
                count += values[count] > NEGLIGIBLE_FIT
        ends[row + 1] = count
    return len(arms)


@dataclass(frozen=True)
class ReadBins:
    """Reads with nearly the same arm centres, as their mean arms and their number."""

    length: int
    arms: NDArray[np.float64]
    counts: NDArray[np.float64]
    reach: float = 12.0  # the library's mean, to one side of a crosslink
    shortest_arm: float = 15.0
    shortest_gap: float = 3.0

    def __len__(self) -> int:
        return len(self.counts)

    def subset(self, rows: NDArray) -> "ReadBins":
        return replace(self, arms=self.arms[rows], counts=self.counts[rows])

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        return (self.arms[:, ::2] + self.arms[:, 1::2] - 1) / 2

    def _fit_of_part(self, pairs: PairSet, part: slice) -> sparse.csr_array:
        arms, profiles = self.arms[part], np.empty((2, self.length))
        chunks: list[sparse.csr_array] = []
        while len(arms) or not chunks:
            values, columns = np.empty(ENTRIES_PER_CHUNK), np.empty(ENTRIES_PER_CHUNK, np.int32)
            ends = np.zeros(len(arms) + 1, np.int32)
            rows = _fits(pairs, arms, self.reach, profiles, (values, columns, ends))
            entries = values[: ends[rows]], columns[: ends[rows]], ends[: rows + 1]
            chunks.append(sparse.csr_array(entries, (rows, pairs.size)))
            arms = arms[rows:]
        return chunks[0] if len(chunks) == 1 else sparse.vstack(chunks, "csr")

    def fit(self, pairs: PairSet, crew: Crew = ALONE) -> sparse.csr_array:
        """Entry [b, p]: how well pair p fits the arms of bin b, from 0 to 1."""
        parts = crew.in_parts(partial(self._fit_of_part, pairs), len(self) or 1, BINS_PER_PART)
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, "csr")

    def spread(self, per_bin: NDArray, pairs: PairSet, crew: Crew = ALONE) -> NDArray[np.float64]:
        """`per_bin @ fit(pairs)`, in bounded memory."""

        def of_part(part: slice) -> tuple[NDArray, NDArray]:
            sums = per_bin[part] @ self._fit_of_part(pairs, part)
            return (rows := np.flatnonzero(sums)), sums[rows]

        total = np.zeros(pairs.size)
        for rows, sums in crew.in_parts(of_part, len(self), BINS_PER_PART):
            total[rows] += sums
        return total

    def visibility(self, pairs: PairSet) -> NDArray[np.float64]:
        """The share of each pair's reads that keep a usable gap and usable arms."""
        bases, reaches = np.arange(self.length), np.arange(int(4 * self.reach))
        shape, rate = REACH_SHAPE, REACH_SHAPE / (self.reach + 0.5)
        chance = np.diff(gammainc(shape, rate * np.maximum(np.r_[reaches, np.inf] - 0.5, 0)))
        # Given one side's reach, the other must make up the rest of a usable arm.
        usable = 1 - gammainc(shape, rate * np.maximum(self.shortest_arm - 1.5 - reaches, 0))
        inward = chance * usable / (chance @ usable)
        both_inward = np.r_[0, np.cumsum(np.convolve(inward, inward))]
        by_span = both_inward[(bases - int(self.shortest_gap)).clip(0, len(both_inward) - 1)]
        # An end of the RNA cuts the outward reach short.
        near_end = usable[np.minimum.outer(reaches, reaches)] @ chance
        by_end = (near_end / near_end[-1])[np.minimum(bases, len(reaches) - 1)]
        return by_span[pairs.right - pairs.left] * by_end[pairs.left] * by_end[::-1][pairs.right]


def bin_reads(duplexes: Duplexes, length: int) -> tuple[ReadBins, NDArray[np.intp]]:
    """The bins, and the bin of each row."""
    arms, counts = duplexes.whole_arms(length), duplexes.counts
    # Of a very long arm, only the middle is kept.
    arms += np.maximum(np.diff(arms)[:, ::2] - LONGEST_ARM, 0).repeat(2, 1) // 2 * (1, -1, 1, -1)
    sizes, gaps = np.diff(arms)[:, ::2], arms[:, 2] - arms[:, 1]
    mean_size = np.average(sizes.mean(axis=1), weights=counts)
    cell = ((arms[:, ::2] + arms[:, 1::2]) / 2 // max(2, mean_size // BINS_PER_ARM)).astype(int)
    keys = ((cell[:, 0] * length + cell[:, 1]) * 2 + (arms[:, 0] == 0)) * 2 + (arms[:, 3] == length)
    bin_of = np.unique(keys, return_inverse=True)[1]
    reads = np.bincount(bin_of, counts).astype(float)
    means = np.column_stack([np.bincount(bin_of, side * counts) / reads for side in arms.T])
    shortest_gap = min(
        np.quantile(gaps, 0.01, weights=counts, method="inverted_cdf"), LARGEST_GAP_LIMIT
    )
    reach = max(mean_size / 2 - 1, 2)
    return ReadBins(length, means, reads, reach, sizes.min(), shortest_gap), bin_of
