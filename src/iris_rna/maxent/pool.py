"""Samples of the fitted ensemble within one domain, as lists of stems."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from iris_rna.folding.pair_set import PairSet, pair_set_of
from iris_rna.jit import compiled
from iris_rna.maxent.arms import ReadGroups
from iris_rna.rna import Span
from iris_rna.structure import PairProbabilities, Pairs

GRID_STEP = 3


class Stems(NamedTuple):
    """Runs of stacked pairs, from (i, j) inward, and how their reads would fall."""

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    size: NDArray[np.int64]
    bonus: NDArray[np.float64]  # from reactivities, in kT
    exposure: NDArray[np.float64]  # visibility, summed over the pairs
    starts: NDArray[np.int32]  # these three are a sparse matrix, stems by read groups
    groups: NDArray[np.int32]
    density: NDArray[np.float64]


class Reads(NamedTuple):
    counts: NDArray[np.float64]
    area: float  # the exposure of a uniform background


@compiled
def _sampled_stems(pairs: PairSet, opened: NDArray, start: int, room: NDArray) -> NDArray:
    """Rows of (sample, i, j, size). A pair counts if it ends before `room` of its 5' base."""
    found, count = np.empty((opened.size // 2 + 1, 4), np.int64), 0
    for sample in range(len(opened)):
        previous = -1
        for offset in range(opened.shape[1]):
            pair = opened[sample, offset]
            j = pairs.right[pair] if pair >= 0 else -1
            if j < 0 or j >= room[offset]:
                j = -1
            elif j == previous - 1:
                found[count - 1, 3] += 1
            else:
                found[count, 0], found[count, 1] = sample, start + offset
                found[count, 2], found[count, 3] = j, 1
                count += 1
            previous = j
    return found[:count]


def _members(i: NDArray, j: NDArray, size: NDArray) -> tuple[NDArray[np.intp], Pairs]:
    """The pairs of some stems, each with the number of its stem."""
    stem = np.arange(len(i)).repeat(size)
    depth = np.arange(len(stem)) - (np.cumsum(size) - size)[stem]
    return stem, np.column_stack([i[stem] + depth, j[stem] - depth])


class Pool:
    """`taken` lists the bases that pair with another domain; no stem may cross them."""

    def __init__(
        self,
        span: Span,
        pairs: PairSet,
        opened: NDArray,
        taken: NDArray,
        groups: ReadGroups,
        base_bonus: NDArray,
    ) -> None:
        self.span, self.groups = span, groups
        self._walls = np.sort(np.r_[taken, span.end, pairs.length])
        room = self._walls[np.searchsorted(self._walls, np.arange(*span))]
        rows = _sampled_stems(pairs, np.ascontiguousarray(opened[:, span.slice]), span.start, room)
        keys = (rows[:, 1] * pairs.length + rows[:, 2]) * pairs.length + rows[:, 3]
        _, first, stem_of_row = np.unique(keys, return_index=True, return_inverse=True)
        i, j, size = np.ascontiguousarray(rows[first, 1:].T)
        ends = np.searchsorted(rows[:, 0], np.arange(len(opened) + 1))
        self.samples = sparse.csr_array(
            (np.ones(len(rows)), stem_of_row, ends), (len(opened), len(i))
        )

        stem, members = _members(i, j, size)
        self.pairs = pair_set_of(pairs.length, members)
        self.holds = sparse.csr_array(
            (np.ones(len(stem)), (stem, self.pairs.rows_of(members))), (len(i), self.pairs.size)
        )
        density = (self.holds @ self.densities(self.pairs).T).tocsr()
        self.stems = Stems(
            i,
            j,
            size,
            self.holds @ (base_bonus[self.pairs.left] + base_bonus[self.pairs.right]),
            self.holds @ groups.visibility(self.pairs),
            density.indptr.astype(np.int32),
            density.indices.astype(np.int32),
            density.data,
        )
        self.step = max(GRID_STEP, int(groups.reach) // 4)
        places = np.arange(span.start + self.step // 2, span.end, self.step)
        self.grid = pair_set_of(
            pairs.length, places[np.column_stack(np.triu_indices(len(places), 1))]
        )
        self.reads = Reads(
            groups.counts, max(groups.visibility(self.grid).sum() * self.step**2, 1.0)
        )

    def has_room(self, pairs: Pairs) -> NDArray[np.bool_]:
        return pairs[:, 1] < self._walls[np.searchsorted(self._walls, pairs[:, 0])]

    def densities(self, pairs: PairSet) -> sparse.csr_array:
        """Entry [g, p]: the density of pair p's reads at group g, against a uniform 1."""
        return sparse.diags_array(1 / self.groups.areas) @ self.groups.fit(pairs)

    def pairs_of(self, stems: NDArray) -> Pairs:
        return _members(self.stems.i[stems], self.stems.j[stems], self.stems.size[stems])[1]

    def mean_of(self, samples: NDArray) -> PairProbabilities:
        """The pair frequencies among the chosen samples."""
        frequencies = (samples / samples.sum()) @ self.samples @ self.holds
        return PairProbabilities(self.pairs.pairs, frequencies).at_least(1e-9)

    def distances(self, stems: NDArray) -> NDArray[np.float64]:
        """Each sample's base-pair distance from the structure made of `stems`."""
        own = self.holds[stems].sum(axis=0)
        return self.samples @ (self.holds @ (1 - 2 * own)) + own.sum()
