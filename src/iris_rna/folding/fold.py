"""One inside pass and, on demand, the outside pass that goes with it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding import tables
from iris_rna.folding.energies import Energies
from iris_rna.folding.inside import fill_blocks, fill_prefixes
from iris_rna.folding.outside import surround_blocks, surround_prefixes
from iris_rna.folding.pair_set import PairSet

# Python, and so Ctrl-C, gets a turn between batches of blocks.
BLOCKS_PER_CALL = 16


class Fold:
    """The filled inside tables of `pairs`, each pair with a factor `weight` of its own."""

    def __init__(self, model: Energies, pairs: PairSet, weight: NDArray) -> None:
        self.model, self.pairs = model, pairs
        self.inside = tables.new_inside(pairs, weight)
        self.segments, self._near = tables.new_segments(model), tables.new_nearby(model)
        for blocks in self.batches(backward=True):
            fill_blocks(model, pairs, self.inside, self.segments, self._near, blocks)
        fill_prefixes(model, pairs, self.inside, 0)

    def batches(self, *, backward: bool = False) -> Iterator[NDArray]:
        blocks = np.arange(len(self.pairs.reach))[:: -1 if backward else 1].copy()
        for start in range(0, len(blocks), BLOCKS_PER_CALL):
            yield blocks[start : start + BLOCKS_PER_CALL]

    def surroundings(self, whole: float) -> NDArray:
        """For each pair, everything outside it, times `whole`."""
        model, pairs, inside = self.model, self.pairs, self.inside
        outside, around = tables.new_outside(model, pairs), tables.new_segments(model)
        surround_prefixes(model, pairs, inside, outside, whole)
        for blocks in self.batches():
            surround_blocks(
                model, pairs, inside, outside, self.segments, around, self._near, blocks
            )
        return outside.closed
