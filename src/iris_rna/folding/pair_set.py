"""The pairs that a fold may use."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import MIN_HAIRPIN, PAIR_TYPE, encode
from iris_rna.folding.semiring import WIDTH
from iris_rna.model.structure import Pairs
from iris_rna.runtime.jit import compiled, inner


class PairSet(NamedTuple):
    """Pairs by 3' base (their *column*), and within a column from the nearest partner out."""

    left: NDArray[np.int32]
    right: NDArray[np.int32]
    column_start: NDArray[np.int64]
    reach: NDArray[np.int64]  # per block of WIDTH 5' bases: one past its last column

    @property
    def size(self) -> int:
        return len(self.left)

    @property
    def length(self) -> int:
        return len(self.column_start) - 1

    @property
    def pairs(self) -> Pairs:
        return np.column_stack([self.left, self.right]).astype(np.int64)

    def subset(self, kept: NDArray) -> "PairSet":
        return _indexed(self.length, self.left[kept], self.right[kept])

    def rows_of(self, pairs: Pairs) -> NDArray[np.int64]:
        """Where each of `pairs` is in the set, or -1."""
        return _rows_of(self, np.ascontiguousarray(pairs, np.int64))


@compiled
def _indexed(length: int, left: NDArray[np.int32], right: NDArray[np.int32]) -> PairSet:
    column_start = np.zeros(length + 1, np.int64)
    reach = np.zeros((length + WIDTH - 1) // WIDTH, np.int64)
    for pair in range(len(left)):
        column_start[right[pair] + 1] += 1
        reach[left[pair] // WIDTH] = right[pair] + 1
    return PairSet(left, right, np.cumsum(column_start), reach)


@inner
def first_from(pairs: PairSet, j: int, i: int) -> int:
    """The first row of column `j` whose 5' base is `i` or lower."""
    low, high = pairs.column_start[j], pairs.column_start[j + 1]
    while low < high:
        middle = (low + high) // 2
        if pairs.left[middle] > i:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _rows_of(pair_set: PairSet, pairs: Pairs) -> NDArray[np.int64]:
    rows = np.full(len(pairs), -1)
    for query in range(len(pairs)):
        i, j = pairs[query, 0], pairs[query, 1]
        pair = first_from(pair_set, j, i)
        if pair < pair_set.column_start[j + 1] and pair_set.left[pair] == i:
            rows[query] = pair
    return rows


@compiled
def _local(bases: NDArray[np.int64], span: int) -> PairSet:
    length = len(bases) - 1
    left = np.empty(length * min(span, length) + 1, np.int32)
    right = np.empty_like(left)
    count = 0
    for j in range(length):
        for i in range(j - MIN_HAIRPIN - 1, max(j - span, -1), -1):
            left[count], right[count] = i, j
            count += PAIR_TYPE[bases[i], bases[j]] >= 0
    return _indexed(length, left[:count].copy(), right[:count].copy())


def all_pairs(sequence: str, span: int | None = None) -> PairSet:
    """Every AU, GC and GU pair that covers at most `span` bases."""
    return _local(encode(sequence), span or len(sequence))


def pair_set_of(length: int, pairs: Pairs) -> PairSet:
    # Several times faster than np.unique, which hashes: these come in sorted runs.
    keys = np.sort(pairs[:, 1] * length + (length - 1 - pairs[:, 0]), kind="stable")
    keys = keys[np.diff(keys, prepend=-1) > 0]
    left, right = length - 1 - keys % length, keys // length
    return _indexed(length, left.astype(np.int32), right.astype(np.int32))
