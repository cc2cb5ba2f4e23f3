"""Minimum-energy structures that hold one stem or two, from one pass per stem."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import free_energies
from iris_rna.folding.fold import Fold
from iris_rna.folding.pair_set import PairSet, all_pairs
from iris_rna.folding.tables import new_segments
from iris_rna.folding.traceback import REWARD, new_trace, trace_stems, trace_structure
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.model.structure import Pairs, pairs_from_partners
from iris_rna.runtime.crew import ALONE, Crew
from iris_rna.runtime.jit import compiled
from iris_rna.runtime.progress import Progress, silent

LONGEST_OPTIMUM = 6_000  # the traceback's tables are square
STEMS_PER_NOTICE = 64


class Folds(NamedTuple):
    partners: NDArray[np.int16]  # [fold, i]: the base that i opens a pair with, or -1
    energies: NDArray[np.float64]  # kcal/mol; inf where no structure meets the constraint


@compiled
def _around_stem(pairs: PairSet, i: int, j: int, length: int) -> tuple[NDArray, NDArray]:
    """Which pairs can coexist with a stem, and weights that enforce it among those."""
    kept, weight, count = np.empty(len(pairs.left), np.int64), np.zeros_like(pairs.left), 0
    for pair in range(len(kept)):
        p, q = pairs.left[pair], pairs.right[pair]
        own = i <= p < i + length and p + q == i + j
        within = i + length <= p and q <= j - length
        beyond = (p < i or p > j) and (q < i or q > j)
        if own or within or beyond:
            kept[count], weight[count] = pair, -REWARD * own
            count += 1
    return kept[:count], weight[:count]


def fold_with_stems(
    sequence: str,
    stems: NDArray,
    constraints: NDArray,
    progress: Progress = silent,
    temperature: float = BODY_TEMPERATURE,
    crew: Crew = ALONE,
) -> Folds:
    """Fold once per row of `constraints`: two compatible rows of `stems`, or one row twice.

    A stem is (i, j, length): its outermost pair, and at least two pairs in all.
    """
    model, every_pair = free_energies(sequence, temperature), all_pairs(sequence)
    partners = np.full((len(constraints), len(sequence)), -1, np.int16)
    energies = np.empty(len(constraints), np.int64)

    def fold_with(first: int) -> None:
        kept, weight = _around_stem(every_pair, *stems[first])
        fold = Fold(model, every_pair.subset(kept), weight)
        trace = new_trace(
            model, fold.pairs, fold.inside, fold.surroundings(model.one), new_segments(model)
        )
        rows = np.flatnonzero(constraints[:, 0] == first)
        found_partners, found_energies = partners[rows], energies[rows]
        trace_stems(trace, stems[constraints[rows, 1]], found_partners, found_energies)
        partners[rows], energies[rows] = found_partners, found_energies + REWARD * stems[first, 2]

    firsts = np.unique(constraints[:, 0])
    for done in range(0, len(firsts), STEMS_PER_NOTICE):
        progress("Folding candidates", done / len(firsts))
        crew.map(fold_with, firsts[done : done + STEMS_PER_NOTICE])
    return Folds(partners, np.where(energies < REWARD // 2, energies / 100, np.inf))


def minimum_energy_pairs(
    sequence: str, temperature: float = BODY_TEMPERATURE, crew: Crew = ALONE
) -> Pairs:
    """The structure that ViennaRNA gives, about ten times sooner on a long RNA."""
    model, pairs = free_energies(sequence, temperature), all_pairs(sequence)
    fold = Fold(model, pairs, np.zeros(pairs.size, np.int32), crew)
    trace = new_trace(model, pairs, fold.inside, fold.inside.closed[:0], new_segments(model))
    partners = np.full(len(sequence), -1, np.int16)
    trace_structure(trace, np.full(3, -1), partners)
    return pairs_from_partners(partners)
