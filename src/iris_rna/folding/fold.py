"""One inside pass and, on demand, the outside pass that goes with it."""

from collections.abc import Callable
from functools import partial

from numpy.typing import NDArray

from iris_rna.folding import tables
from iris_rna.folding.energies import Energies
from iris_rna.folding.inside import fill_blocks, fill_prefixes
from iris_rna.folding.outside import surround_blocks, surround_prefixes
from iris_rna.folding.pair_set import PairSet
from iris_rna.folding.wavefront import Front, sweep

PAIRS_PER_THREAD, MOST_THREADS = 8_000, 8


class Fold:
    """The filled inside tables of `pairs`, each pair with a factor `weight` of its own."""

    def __init__(self, model: Energies, pairs: PairSet, weight: NDArray, threads: int = 1) -> None:
        self.model, self.pairs = model, pairs
        self.threads = max(min(threads, pairs.size // PAIRS_PER_THREAD, MOST_THREADS), 1)
        self.inside, self.segments = tables.new_inside(pairs, weight), tables.new_segments(model)

        def worker(number: int) -> Callable[[Front], bool]:
            segments = tables.new_segments(model) if number else self.segments
            return partial(
                fill_blocks, model, pairs, self.inside, segments, tables.new_nearby(model)
            )

        sweep(len(pairs.reach), self.threads, worker)
        fill_prefixes(model, pairs, self.inside, 0)

    def surroundings(self, whole: float) -> NDArray:
        """For each pair, everything outside it, times `whole`."""
        model, pairs, inside = self.model, self.pairs, self.inside
        outside = tables.new_outside(model, pairs)
        surround_prefixes(model, pairs, inside, outside, whole)

        def worker(number: int) -> Callable[[Front], bool]:
            segments = tables.new_segments(model) if number else self.segments
            scratch = segments, tables.new_segments(model), tables.new_nearby(model)
            return partial(surround_blocks, model, pairs, inside, outside, *scratch)

        sweep(len(pairs.reach), self.threads, worker)
        return outside.closed
