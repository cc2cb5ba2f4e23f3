"""Which reads stand behind which helices, and which stand behind none."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.structure import PairProbabilities, Pairs
from iris_rna.runtime.bisect import first_at_least
from iris_rna.runtime.jit import compiled

ARM_MARGIN = 0.15  # a crosslink hardly ever lies this near an arm's end
FEWEST_EXPECTED_PAIRS = 3


@compiled
def _behind(cores: NDArray, widest: int, i: int, j: int, size: int) -> NDArray:
    """Rows of `cores` (sorted) that hold both bases of one of the stem's pairs."""
    starts = cores[:, 0]
    low = first_at_least(starts, i - widest, 0, len(starts))
    rows = np.arange(low, first_at_least(starts, i + size, low, len(starts)))
    count = 0
    for row in rows:
        first = max(0, cores[row, 0] - i, j - cores[row, 3] + 1)
        last = min(size - 1, cores[row, 1] - 1 - i, j - cores[row, 2])
        rows[count] = row
        count += first <= last
    return rows[:count]


@compiled
def _expected_pairs(cores: NDArray, widest: int, pairs: Pairs, values: NDArray) -> NDArray:
    expected = np.zeros(len(cores))
    for pair in range(len(pairs)):
        for row in _behind(cores, widest, pairs[pair, 0], pairs[pair, 1], 1):
            expected[row] += values[pair]
    return expected


class Support:
    """A read stands behind a helix if one of its pairs lies well inside both arms."""

    def __init__(self, duplexes: Duplexes, length: int) -> None:
        arms = duplexes.whole_arms(length)
        margins = (ARM_MARGIN * np.diff(arms)[:, ::2]).astype(int).repeat(2, axis=1)
        margins[(arms == 0) | (arms == length)] = 0
        cores = arms + margins * (1, -1, 1, -1)
        order = np.argsort(cores[:, 0], kind="stable")
        self.duplexes, self._cores = duplexes[order], cores[order]
        self._widest = int((cores[:, 1] - cores[:, 0]).max(initial=0))

    def _rows(self, stem: Pairs) -> NDArray[np.int64]:
        return _behind(self._cores, self._widest, stem[0, 0], stem[0, 1], len(stem))

    def reads_by_file(self, *stems: Pairs) -> tuple[int, ...]:
        """A read behind several of `stems` counts once."""
        reads, rows = self.duplexes, reduce(np.union1d, map(self._rows, stems))
        return tuple(
            map(int, np.bincount(reads.source[rows], reads.counts[rows], len(reads.files)))
        )

    def reads_behind_both(self, stem: Pairs, other: Pairs) -> int:
        return self.duplexes[np.intersect1d(self._rows(stem), self._rows(other))].total

    def explained_by(self, stems: list[Pairs], pairs: PairProbabilities) -> NDArray[np.bool_]:
        """Behind one of `stems`, or over enough of `pairs`: a repeat has no one long stem."""
        expected = _expected_pairs(self._cores, self._widest, pairs.pairs, pairs.values)
        explained = expected >= FEWEST_EXPECTED_PAIRS
        for stem in stems:
            explained[self._rows(stem)] = True
        return explained
