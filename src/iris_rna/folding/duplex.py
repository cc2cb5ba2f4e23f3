"""The best duplex of two strands, as ViennaRNA's `duplexfold` at 37 °C, for many couples at once.

The strands are set in a row, with a linker after each. Only a couple's two strands may pair, so
the innermost pair closes a "hairpin" over the linker, which costs what the end of a duplex does.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import RNA
from numpy.typing import NDArray

from iris_rna.folding import loops
from iris_rna.folding.energies import (
    FACES,
    MAX_LOOP,
    MIN_HAIRPIN,
    NO_NEIGHBOUR,
    PAIR_TYPES,
    Energies,
    encode,
    free_energies,
)
from iris_rna.folding.fold import Fold
from iris_rna.folding.pair_set import PairSet, all_pairs, first_from
from iris_rna.model.structure import Pairs, as_pairs
from iris_rna.runtime.jit import in_place, inner

LINKER = "N" * MIN_HAIRPIN


@cache
def _duplex_model() -> Energies:
    model = free_energies("")
    neighbours = [NO_NEIGHBOUR, *range(1, NO_NEIGHBOUR + 1)]  # An N is the end of a strand.
    exterior = np.ascontiguousarray(model.exterior[:, neighbours][:, :, neighbours])
    ends = [exterior[PAIR_TYPES.index(PAIR_TYPES[kind][::-1]), b, a] for kind, a, b in FACES]
    return model._replace(exterior=exterior, hairpin_face=np.array([ends, ends]))


@inner
def _next_inward(model: Energies, pairs: PairSet, closed: NDArray, pair: int) -> int:
    """The pair that follows in the best duplex, or -1."""
    i, j = pairs.left[pair], pairs.right[pair]
    for q in range(j - 1, max(j - MAX_LOOP - 2, i), -1):
        for enclosed in range(first_from(pairs, q, i) - 1, pairs.column_start[q] - 1, -1):
            loop = loops.interior(model, i, j, pairs.left[enclosed], q)
            if closed[enclosed] + loop == closed[pair]:
                return enclosed
    return -1


@in_place
def _trace(model: Energies, pairs: PairSet, closed: NDArray, pair: int, path: NDArray) -> int:
    count = 0
    while pair >= 0:
        path[count], count = pair, count + 1
        pair = _next_inward(model, pairs, closed, pair)
    return count


class BestDuplexes:
    """`energies` are in kcal/mol, and 0 for a couple with no duplex below that."""

    def __init__(self, couples: Sequence[tuple[str, str]]) -> None:
        strands = [strand + LINKER for couple in couples for strand in couple]
        row, sizes = "".join(strands), np.array([len(strand) for strand in strands])
        self._starts = np.r_[0, np.cumsum(sizes)]
        strand_of = np.arange(len(strands), dtype=np.int32).repeat(sizes)
        pairs = all_pairs(row, int(np.diff(self._starts[::2]).max()))
        pairs = pairs.subset(strand_of[pairs.left] == strand_of[pairs.right] ^ 1)
        model = _duplex_model()
        model = model._replace(
            bases=encode(row),
            hairpin_size=np.full(len(row), RNA.param().DuplexInit, np.int32),
            special_hairpin=np.empty((len(row), 0), np.int32),
            multi_span=np.full(len(row), model.one),
        )
        self._fold = Fold(model, pairs, np.zeros(pairs.size, np.int32))
        self._rows = pairs.column_start[self._starts[::2]]
        by_couple = np.split(self._fold.inside.as_exterior_branch, self._rows[1:-1])
        self.energies = np.array([each.min(initial=0) for each in by_couple]) / 100

    def pairs(self, couple: int) -> Pairs:
        """Each as a base of the first strand and one of the second, from the first's 5' end."""
        if not self.energies[couple]:
            return as_pairs(())
        fold, (low, high) = self._fold, self._rows[couple : couple + 2]
        outermost = low + fold.inside.as_exterior_branch[low:high].argmin()
        path = np.empty(high - low, np.int64)
        path = path[: _trace(fold.model, fold.pairs, fold.inside.closed, outermost, path)]
        found = np.column_stack([fold.pairs.left[path], fold.pairs.right[path]])
        return found - self._starts[2 * couple : 2 * couple + 2]
