"""What either method hands over, before it is described as an `Ensemble`."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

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


@dataclass(frozen=True)
class DomainSolution:
    span: Span
    states: list[DomainState]  # largest first
    candidates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Solution:
    domains: list[DomainSolution]
    probabilities: PairProbabilities
    between_domains: Pairs  # compatible with every state
    read_free: PairProbabilities | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def shifted(self, offset: int) -> "Solution":
        """A region's solution, in the numbering of its whole RNA."""
        domains = [
            replace(
                domain,
                span=domain.span.shifted(offset),
                states=[
                    replace(s, nested=s.nested + offset, knots=tuple(k + offset for k in s.knots))
                    for s in domain.states
                ],
            )
            for domain in self.domains
        ]
        return replace(
            self,
            domains=domains,
            probabilities=self.probabilities.shifted(offset),
            between_domains=self.between_domains + offset,
            read_free=None if self.read_free is None else self.read_free.shifted(offset),
        )
