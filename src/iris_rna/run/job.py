"""One RNA's inputs, as types."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_rna.methods.maxent.reactivity import likely_probe
from iris_rna.model.constraints import Constraints
from iris_rna.model.control import Control
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.interactions import Interaction
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Rna, Span
from iris_rna.model.sample import Condition
from iris_rna.model.settings import LONGEST_RNA, Settings
from iris_rna.runtime.errors import IrisError


def folded_span(name: str, length: int, settings: Settings) -> Span:
    first, last = settings.region or (1, length)
    if last > length:
        raise IrisError(f"--region ends at {last:,}, but {name} has {length:,} bases.")
    if last - first >= LONGEST_RNA:
        raise IrisError(
            f"{name} has {last - first + 1:,} bases to fold, and the limit is {LONGEST_RNA:,}. "
            "Choose a --region or, if it is a chromosome, give an --annotation."
        )
    return Span(first - 1, last)


@dataclass(frozen=True)
class Job:
    """All that a prediction depends on. It pickles, so it can run anywhere."""

    rna: Rna
    duplexes: Duplexes
    fates: ReadFates
    settings: Settings
    control: Control | None = None
    reactivity: NDArray[np.float64] | None = None
    notes: tuple[str, ...] = ()
    read_parameters: dict[str, Any] = field(default_factory=dict)
    constraints: Constraints = field(default_factory=Constraints)
    conditions: tuple[Condition, ...] = ()  # to compare
    partners: tuple[Interaction, ...] = ()

    def __post_init__(self) -> None:
        name, length = self.rna.name, len(self.rna)
        folded_span(name, length, self.settings)
        for reads in (self.duplexes, self.control.duplexes if self.control else None):
            if reads is not None and (end := reads.arms.max(initial=0)) > length:
                raise IrisError(f"An arm ends at {end:,}, but {name} has {length:,} bases.")
        if self.reactivity is not None and self.reactivity.shape != (length,):
            raise IrisError(
                f"{name} has {length:,} bases but {self.reactivity.size:,} reactivities."
            )
        if self.reactivity is not None and np.isnan(self.reactivity).all():
            raise IrisError(f"The reactivities of {name} are all missing. Leave them out.")

    @property
    def span(self) -> Span:
        return folded_span(self.rna.name, len(self.rna), self.settings)

    @property
    def read_model(self) -> ReadModel:
        return ReadModel.at(self.settings.temperature)

    @property
    def probe(self) -> str | None:
        if self.reactivity is None:
            return None
        return self.settings.probe or likely_probe(self.reactivity, self.rna.sequence)
