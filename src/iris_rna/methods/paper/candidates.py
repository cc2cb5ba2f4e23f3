"""The published pipeline on one stretch of RNA."""

from dataclasses import dataclass

import numpy as np

from iris_rna.folding.constrained import Folds, fold_with_stems
from iris_rna.methods.paper.clustering import representatives
from iris_rna.methods.paper.generate import constraints_of, supported_stems
from iris_rna.methods.paper.pick import Picker
from iris_rna.methods.paper.score import support_matrix
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import State
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.model.structure import dot_bracket_from_pairs, pairs_from_partners
from iris_rna.runtime.crew import ALONE, Crew
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent


class NoCandidatesError(IrisError):
    """The reads support no stem."""


@dataclass(frozen=True)
class PaperParameters:
    clusters: int
    fraction: float
    stem_lengths: tuple[int, ...]

    @classmethod
    def for_length(cls, length: int) -> "PaperParameters":
        if length < 160:
            return cls(100, 0.5, (3, 4, 5, 6))
        return cls(100, 0.75 if length < 300 else 0.9, (4, 5, 6, 7))


class Candidates:
    """Scoring and generating, done once. `pick` then answers for any K."""

    def __init__(
        self,
        sequence: str,
        duplexes: Duplexes,
        parameters: PaperParameters,
        progress: Progress = silent,
        temperature: float = BODY_TEMPERATURE,
        crew: Crew = ALONE,
    ) -> None:
        if not len(duplexes):
            raise NoCandidatesError("The paper's method needs reads, and there is none.")
        support = support_matrix(duplexes, len(sequence))
        self.stems = supported_stems(
            sequence, support, parameters.fraction, parameters.stem_lengths
        )
        if not len(self.stems):
            raise NoCandidatesError(
                f"No stem has more support than the {parameters.fraction:g} quantile. "
                "Lower -F, or add shorter stems to --krange."
            )
        self.constraints = constraints_of(self.stems)
        folds = fold_with_stems(sequence, self.stems, self.constraints, progress, temperature, crew)
        feasible = np.isfinite(folds.energies)
        folds = Folds(folds.partners[feasible], folds.energies[feasible])
        chosen = representatives(folds, parameters.clusters, crew)
        # With fewer distinct folds than clusters, one structure can be chosen twice.
        chosen = chosen[np.sort(np.unique(folds.partners[chosen], axis=0, return_index=True)[1])]
        pairs = [pairs_from_partners(partners) for partners in folds.partners[chosen]]
        self.dot_brackets = tuple(dot_bracket_from_pairs(len(sequence), each) for each in pairs)
        self.energies = folds.energies[chosen]
        self.picker = Picker(pairs, self.energies, support, temperature)

    def pick(self, count: int) -> tuple[State, ...]:
        """`count` states, largest first; fewer if there are fewer candidates."""
        chosen, proportions = self.picker.pick(min(count, len(self.dot_brackets)))
        states = (
            State(self.dot_brackets[row], float(proportion), float(self.energies[row]))
            for row, proportion in zip(chosen, proportions, strict=True)
        )
        return tuple(sorted(states, key=lambda state: -state.proportion))
