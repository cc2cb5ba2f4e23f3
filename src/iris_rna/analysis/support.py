"""Which reads stand behind which helices, and which stand behind none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.structure import PairProbabilities, Pairs
from iris_rna.runtime.bisect import first_at_least
from iris_rna.runtime.jit import compiled, in_place, inner

ARM_MARGIN = 0.15  # a crosslink hardly ever lies this near an arm's end
FEWEST_EXPECTED_PAIRS = 3


@inner
def _rows_near(cores: NDArray, widest: int, first: int, stop: int) -> tuple[int, int]:
    """Those of `cores` (sorted) whose 5' arm may reach the bases from `first` to `stop`."""
    low = first_at_least(cores[:, 0], first - widest, 0, len(cores))
    return low, first_at_least(cores[:, 0], stop, low, len(cores))


@inner
def _holds(cores: NDArray, row: int, i: int, j: int, size: int) -> bool:
    """Whether a read holds both bases of one of a stem's pairs."""
    first = max(0, cores[row, 0] - i, j - cores[row, 3] + 1)
    return first <= min(size - 1, cores[row, 1] - 1 - i, j - cores[row, 2])


@compiled
def _behind(cores: NDArray, widest: int, stems: NDArray) -> NDArray:
    """The rows that hold any of `stems`, which are rows of (i, j, size) in order of i."""
    low, high = _rows_near(cores, widest, stems[0, 0], stems[-1, 0] + stems[-1, 2])
    rows, count = np.empty(high - low + 1, np.int64), 0
    for row in range(low, high):
        rows[count], held = row, False
        for at in range(len(stems)):
            held |= _holds(cores, row, stems[at, 0], stems[at, 1], stems[at, 2])
        count += held
    return rows[:count]


@in_place
def _add_pairs(cores: NDArray, widest: int, pairs: Pairs, values: NDArray, sums: NDArray) -> None:
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        low, high = _rows_near(cores, widest, i, i + 1)
        for row in range(low, high):
            sums[row] += values[pair] * _holds(cores, row, i, j, 1)


def _as_rows(stems: Sequence[Pairs]) -> NDArray[np.int64]:
    return np.array(sorted((*stem[0], len(stem)) for stem in stems), np.int64)


class Support:
    """A read stands behind a helix if one of its pairs lies well inside both arms."""

    def __init__(self, duplexes: Duplexes, length: int) -> None:
        arms = duplexes.whole_arms(length)
        margins = (ARM_MARGIN * np.diff(arms)[:, ::2]).astype(int).repeat(2, axis=1)
        margins[(arms == 0) | (arms == length)] = 0
        cores = arms + margins * (1, -1, 1, -1)
        order = np.argsort(cores[:, 0], kind="stable")
        self.duplexes, self._cores = duplexes[order], np.asfortranarray(cores[order], np.int32)
        self._widest = int((cores[:, 1] - cores[:, 0]).max(initial=0))

    def _rows(self, *stems: Pairs) -> NDArray[np.int64]:
        return _behind(self._cores, self._widest, _as_rows(stems))

    def reads_when_slid(self, stems: Sequence[Pairs], shifts: NDArray) -> int:
        """The reads behind a helix's `stems`, summed over `shifts` along the RNA."""
        slid = _as_rows(stems) + np.outer(shifts, (1, 1, 0))[:, None]
        rows = (_behind(self._cores, self._widest, each) for each in slid)
        return sum(int(self.duplexes.counts[each].sum()) for each in rows)

    def reads_by_file(self, *stems: Pairs) -> tuple[int, ...]:
        """A read behind several of `stems` counts once."""
        reads, rows = self.duplexes, self._rows(*stems)
        return tuple(
            map(int, np.bincount(reads.source[rows], reads.counts[rows], len(reads.files)))
        )

    def reads_behind_both(self, stem: Pairs, other: Pairs) -> int:
        return int(
            self.duplexes.counts[np.intersect1d(self._rows(stem), self._rows(other), True)].sum()
        )

    def explained_by(self, stems: list[Pairs], pairs: PairProbabilities) -> NDArray[np.bool_]:
        """Behind one of `stems`, or over enough of `pairs`: a repeat has no one long stem."""
        expected = np.zeros(len(self._cores))
        _add_pairs(self._cores, self._widest, pairs.pairs, pairs.values, expected)
        explained = expected >= FEWEST_EXPECTED_PAIRS
        for stem in stems:
            explained[self._rows(stem)] = True
        return explained
