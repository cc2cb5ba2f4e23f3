"""What either method hands over, before it is described as an `Ensemble`."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.rna import Span
from iris_rna.model.structure import PairProbabilities, Pairs


@dataclass(frozen=True)
class DomainState:
    nested: Pairs
    knots: tuple[Pairs, ...] = ()
    proportion: float = 1.0
    interval: tuple[float, float] | None = None

    @property
    def pairs(self) -> Pairs:
        return np.concatenate([self.nested, *self.knots])

    def shifted(self, offset: int) -> "DomainState":
        knots = tuple(knot + offset for knot in self.knots)
        return replace(self, nested=self.nested + offset, knots=knots)


@dataclass(frozen=True)
class DomainSolution:
    span: Span
    states: list[DomainState]  # largest first
    candidates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    """A switch: for each side its stem, its group, and the state that holds it."""

    stems: tuple[Pairs, Pairs]
    groups: tuple[int, int]
    states: tuple[int, int]
    proportions: tuple[float, float]
    intervals: tuple[tuple[float, float] | None, ...]
    stability: float
    own_rows: tuple[NDArray[np.intp], ...]  # of its group's reads that it alone explains


@dataclass(frozen=True)
class Solution:
    """`between_domains` has the pairs that no domain holds, for each whole-molecule state.

    `findings` is None for a method that does not test its switches.
    """

    domains: list[DomainSolution]
    probabilities: PairProbabilities
    between_domains: list[DomainState]
    read_free: PairProbabilities | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    findings: list[Finding] | None = None

    def shifted(self, offset: int) -> "Solution":
        """A region's solution, in the numbering of its whole RNA."""
        domains = [
            replace(d, span=d.span.shifted(offset), states=[s.shifted(offset) for s in d.states])
            for d in self.domains
        ]
        findings = self.findings and [
            replace(each, stems=(each.stems[0] + offset, each.stems[1] + offset))
            for each in self.findings
        ]
        return replace(
            self,
            domains=domains,
            probabilities=self.probabilities.shifted(offset),
            between_domains=[state.shifted(offset) for state in self.between_domains],
            read_free=None if self.read_free is None else self.read_free.shifted(offset),
            findings=findings,
        )
