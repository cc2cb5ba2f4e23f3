"""The free energy of the best duplex of two strands, for many couples in one pass.

The strands are set in a row, with a linker after each. Only a couple's two strands may pair, so
the innermost pair closes a "hairpin" over the linker, which costs what the end of a duplex does.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import RNA
from numpy.typing import NDArray

from iris_rna.folding.energies import (
    FACES,
    MIN_HAIRPIN,
    NO_NEIGHBOUR,
    PAIR_TYPES,
    Energies,
    encode,
    free_energies,
)
from iris_rna.folding.fold import Fold
from iris_rna.folding.pair_set import all_pairs

LINKER = "N" * MIN_HAIRPIN


@cache
def _duplex_model() -> Energies:
    model = free_energies("")
    neighbours = [NO_NEIGHBOUR, *range(1, NO_NEIGHBOUR + 1)]  # An N is the end of a strand.
    exterior = np.ascontiguousarray(model.exterior[:, neighbours][:, :, neighbours])
    ends = [exterior[PAIR_TYPES.index(PAIR_TYPES[kind][::-1]), b, a] for kind, a, b in FACES]
    return model._replace(exterior=exterior, hairpin_face=np.array([ends, ends]))


def duplex_energies(couples: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
    """In kcal/mol at 37 °C, as ViennaRNA's `duplexfold`; inf for strands that cannot pair."""
    strands = [strand + LINKER for couple in couples for strand in couple]
    row, sizes = "".join(strands), np.array([len(strand) for strand in strands])
    strand_of = np.arange(len(strands), dtype=np.int32).repeat(sizes)
    pairs = all_pairs(row, int(sizes.reshape(-1, 2).sum(axis=1).max()))
    pairs = pairs.subset(strand_of[pairs.left] == strand_of[pairs.right] ^ 1)
    model = _duplex_model()
    model = model._replace(
        bases=encode(row),
        hairpin_size=np.full(len(row), RNA.param().DuplexInit, np.int32),
        special_hairpin=np.empty((len(row), 0), np.int32),
        multi_span=np.full(len(row), model.one),
    )
    closed = Fold(model, pairs, np.zeros(pairs.size, np.int32)).inside.as_exterior_branch
    best = np.full(len(couples), np.inf)
    np.minimum.at(best, strand_of[pairs.left] // 2, closed / 100)
    return best
