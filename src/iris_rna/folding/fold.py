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
from iris_rna.runtime.crew import ALONE, Crew

PAIRS_PER_THREAD, MOST_THREADS = 16_000, 8


class Fold:
    """The filled inside tables of `pairs`, each pair with a factor `weight` of its own."""

    def __init__(
        self, model: Energies, pairs: PairSet, weight: NDArray, crew: Crew = ALONE
    ) -> None:
        self.model, self.pairs, self.crew = model, pairs, crew
        self.inside = inside = tables.new_inside(pairs, weight)

        def worker() -> Callable[[Front], bool]:
            scratch = tables.new_segments(model), tables.new_nearby(model)
            return partial(fill_blocks, model, pairs, inside, *scratch)

        self._sweep(worker)
        fill_prefixes(model, pairs, inside, 0)

    def _sweep(self, worker: Callable[[], Callable[[Front], bool]]) -> None:
        most = min(1 + self.pairs.size // PAIRS_PER_THREAD, MOST_THREADS)
        sweep(len(self.pairs.reach), self.crew, most, worker)

    def surroundings(self, whole: float) -> NDArray:
        """For each pair, everything outside it, times `whole`."""
        model, pairs, inside = self.model, self.pairs, self.inside
        outside = tables.new_outside(model, pairs)
        surround_prefixes(model, pairs, inside, outside, whole)

        def worker() -> Callable[[Front], bool]:
            segments, around = tables.new_segments(model), tables.new_segments(model)
            scratch = segments, around, tables.new_nearby(model)
            return partial(surround_blocks, model, pairs, inside, outside, *scratch)

        self._sweep(worker)
        return outside.closed
