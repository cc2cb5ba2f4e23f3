"""Samples of the fitted ensemble within one domain, as lists of stems."""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from iris_rna.folding.energies import MIN_HAIRPIN, PAIR_TYPE
from iris_rna.folding.pair_set import PairSet, pair_set_of
from iris_rna.folding.partition import Partition
from iris_rna.methods.maxent.arms import ReadGroups, Shapes
from iris_rna.model.rna import Span
from iris_rna.model.structure import PairProbabilities, Pairs
from iris_rna.runtime.jit import compiled

FAIR = slice(0, None, 2)  # the samples of the fitted ensemble; the others only serve the search
GRID_STEP = 3
SHORTEST_SPARE, SHORTEST_TRIMMED, MOST_TRIMMED = 5, 3, 3
# Beyond this depth the model's errors exceed the sampling noise, so counts are scaled down.
MOST_READS_PER_BASE = 10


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


@compiled
def _long_stems(bases: NDArray, start: int, room: NDArray) -> NDArray:
    """Rows of (i, j, size) for every long run of complementary bases."""
    found = [(0, 0, 0)]  # Numba needs one element to know the list's shape
    for i in range(start, start + len(room)):
        for j in range(i + 2 * SHORTEST_SPARE, room[i - start]):
            runs_on = i > start and j + 1 < room[i - start - 1]
            if runs_on and PAIR_TYPE[bases[i - 1], bases[j + 1]] >= 0:
                continue
            size = 0
            while (
                j - i - 2 * size > MIN_HAIRPIN and PAIR_TYPE[bases[i + size], bases[j - size]] >= 0
            ):
                size += 1
            if size >= SHORTEST_SPARE:
                found.append((i, j, size))
    return np.array(found)[1:]


def _keys(stems: NDArray) -> NDArray[np.int64]:
    return stems[:, 0] << 40 | stems[:, 1] << 20 | stems[:, 2]


def _spare_stems(sampled: NDArray, bases: NDArray, span: Span, room: NDArray) -> NDArray:
    """Stems that no nested sample may hold: pseudoknots, and stems cut short to fit one."""
    _, first, uses = np.unique(_keys(sampled), return_index=True, return_counts=True)
    whole = np.concatenate([sampled[first[uses > 2]], _long_stems(bases, span.start, room)])
    cuts = [(a, -a, -a - b) for a in range(MOST_TRIMMED + 1) for b in range(MOST_TRIMMED + 1 - a)]
    trimmed = (whole[:, None] + cuts).reshape(-1, 3)
    return trimmed[trimmed[:, 2] >= SHORTEST_TRIMMED]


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
        ensemble: Partition,
        opened: NDArray,
        taken: NDArray,
        groups: ReadGroups,
        base_bonus: NDArray,
    ) -> None:
        self.span, self.groups = span, groups
        pairs, bases = ensemble.pairs, ensemble.model.bases
        self._walls = np.sort(np.r_[taken, span.end, pairs.length])
        room = self._walls[np.searchsorted(self._walls, np.arange(*span))]
        rows = _sampled_stems(pairs, np.ascontiguousarray(opened[:, span.slice]), span.start, room)
        listed = np.concatenate([rows[:, 1:], _spare_stems(rows[:, 1:], bases, span, room)])
        _, first, stem_of_row = np.unique(_keys(listed), return_index=True, return_inverse=True)
        i, j, size = np.ascontiguousarray(listed[first].T)
        ends = np.searchsorted(rows[:, 0], np.arange(len(opened) + 1))
        self.samples = sparse.csr_array(
            (np.ones(len(rows)), stem_of_row[: len(rows)], ends), (len(opened), len(i))
        )

        stem, members = _members(i, j, size)
        self.pairs = pair_set_of(pairs.length, members)
        self.holds = sparse.csr_array(
            (np.ones(len(stem)), (stem, self.pairs.rows_of(members))), (len(i), self.pairs.size)
        )
        bonus = self.holds @ (base_bonus[self.pairs.left] + base_bonus[self.pairs.right])
        exposure = self.holds @ groups.visibility(self.pairs)
        self.stems = Stems(i, j, size, bonus, exposure, *self._stem_densities())
        self.step = max(GRID_STEP, int(groups.reach) // 4)
        places = np.arange(span.start + self.step // 2, span.end, self.step)
        self.grid = pair_set_of(
            pairs.length, places[np.column_stack(np.triu_indices(len(places), 1))]
        )
        thinning = min(1, MOST_READS_PER_BASE * len(span) / max(groups.counts.sum(), 1))
        area = groups.visibility(self.grid).sum() * self.step**2
        self.reads = Reads(groups.counts * thinning, max(area, 1.0))

    def _stem_densities(self) -> tuple[NDArray, NDArray, NDArray]:
        density = (self.holds @ self.densities(self.pairs).T).tocsr()
        return density.indptr.astype(np.int32), density.indices.astype(np.int32), density.data

    def with_shapes(self, shapes: Shapes) -> "Pool":
        """The same samples, with crosslinks placed differently along the arms."""
        other = copy(self)
        other.groups = replace(self.groups, shapes=shapes)
        starts, groups, density = other._stem_densities()
        other.stems = self.stems._replace(starts=starts, groups=groups, density=density)
        return other

    def has_room(self, pairs: Pairs) -> NDArray[np.bool_]:
        return pairs[:, 1] < self._walls[np.searchsorted(self._walls, pairs[:, 0])]

    def densities(self, pairs: PairSet) -> sparse.csr_array:
        """Entry [g, p]: the density of pair p's reads at group g, against a uniform 1."""
        return sparse.diags_array(1 / self.groups.areas) @ self.groups.fit(pairs)

    def pairs_of(self, stems: NDArray) -> Pairs:
        return _members(self.stems.i[stems], self.stems.j[stems], self.stems.size[stems])[1]

    def mean_of(self, samples: NDArray) -> PairProbabilities:
        """The pair frequencies among the chosen fair samples."""
        frequencies = (samples / samples.sum()) @ self.samples[FAIR] @ self.holds
        return PairProbabilities(self.pairs.pairs, frequencies).at_least(1e-9)

    def distances(self, stems: NDArray) -> NDArray[np.float64]:
        """Each fair sample's base-pair distance from the structure made of `stems`."""
        own = self.holds[stems].sum(axis=0)
        return self.samples[FAIR] @ (self.holds @ (1 - 2 * own)) + own.sum()
