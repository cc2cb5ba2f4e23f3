"""Boltzmann ensembles with a bonus per pair."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import Energies, boltzmann_weights
from iris_rna.folding.fold import Fold
from iris_rna.folding.pair_set import PairSet, all_pairs
from iris_rna.folding.sampling import Stretches, sample_blocks, sample_exterior_loops
from iris_rna.folding.semiring import WIDTH
from iris_rna.folding.tables import new_segments
from iris_rna.folding.wavefront import TURNS_PER_CALL
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.model.structure import PairProbabilities, Pairs
from iris_rna.runtime.crew import ALONE, Crew

# The 32 lanes of a block share one level. Past this, a perfect GC helix would spread
# them further apart than a float can hold.
MAX_BONUS = 14.0
FORCING_PER_BLOCK = 250.0
LOCAL_SPAN = 600  # every pair up to this span is considered
NOTABLE = 1e-4


def _forcing_bonus(forced: Pairs) -> NDArray[np.float64]:
    """A lone pair needs more than one of a helix, and leaves more of its block's range."""
    bases = np.sort(forced[:, 0])
    near = np.diff(np.searchsorted(bases, forced[:, :1] + np.array([-WIDTH, WIDTH])))[:, 0]
    return np.clip(FORCING_PER_BLOCK / near, MAX_BONUS, 3 * MAX_BONUS)


class Partition(Fold):
    """The ensemble in which each pair is favoured by `bonus`, in kT, up to MAX_BONUS.

    The `forced` pairs form, provided that `pairs` has them and none that excludes them.
    """

    def __init__(
        self,
        model: Energies,
        pairs: PairSet,
        bonus: NDArray | float = 0.0,
        forced: Pairs | None = None,
        crew: Crew = ALONE,
    ) -> None:
        weight = np.exp(np.minimum(bonus, MAX_BONUS, out=np.empty(pairs.size)))
        if forced is not None:
            weight[pairs.rows_of(forced)] = np.exp(_forcing_bonus(forced))
        super().__init__(model, pairs, weight, crew)

    @property
    def log_z(self) -> float:
        return float(np.log(self.inside.prefix[-1]) + np.log(2) * self.inside.prefix_level[-1])

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        return self.inside.closed * self.surroundings(1 / self.inside.prefix[-1])

    def notable(self) -> PairProbabilities:
        kept = self.probabilities >= NOTABLE
        return PairProbabilities(self.pairs.subset(kept).pairs, self.probabilities[kept])

    def sample(self, count: int, random: np.random.Generator) -> NDArray[np.int32]:
        """Entry [s, i] is the row of the pair that base i opens in sample s, or -1."""
        opened = np.full((self.pairs.length, count), -1, np.int32)
        sample_exterior_loops(self.pairs, self.inside, opened, random)
        segments = new_segments(self.model)
        one, level = segments.one_or_more, segments.level
        stretches = Stretches(np.zeros_like(one), one, np.zeros_like(one), level)
        every = np.arange(len(self.pairs.reach))
        for blocks in np.split(every, every[TURNS_PER_CALL::TURNS_PER_CALL]):
            sample_blocks(
                self.model,
                self.pairs,
                self.inside,
                segments,
                stretches,
                blocks,
                opened,
                random,
            )
        return opened.T


def boltzmann_probabilities(
    sequence: str, temperature: float = BODY_TEMPERATURE, crew: Crew = ALONE
) -> PairProbabilities:
    return Partition(
        boltzmann_weights(sequence, temperature), all_pairs(sequence, LOCAL_SPAN), crew=crew
    ).notable()
