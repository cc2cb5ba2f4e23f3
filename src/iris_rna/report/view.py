"""The stretch of a result that a figure shows: one domain, or all that was folded."""

from dataclasses import replace
from functools import cached_property
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from iris_rna.methods.paper.score import support_matrix
from iris_rna.model.describe import counted
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import Domain, Ensemble
from iris_rna.model.helix_list import domains_of, list_helices
from iris_rna.model.settings import PROBES
from iris_rna.model.structure import PairProbabilities, Pairs, pair_keys
from iris_rna.runtime.errors import IrisError

MOST_CELLS = 400  # along a side of a map; longer stretches put several bases in a cell


def _all_domains(ensemble: Ensemble) -> Domain:
    span = ensemble.span
    states = (replace(s, dot_bracket=s.dot_bracket[span.slice]) for s in ensemble.structures)
    return Domain(span, tuple(states), reads=ensemble.reads.used)


class View:
    """Its arrays count from the stretch's first base; adding `first` gives printed positions."""

    def __init__(self, ensemble: Ensemble, domain: int | None = None) -> None:
        domains = domains_of(ensemble)
        if domain is not None and domain not in range(1, len(domains) + 1):
            raise IrisError(
                f"{ensemble.rna} has {counted(len(domains), 'domain')}, so there is no domain "
                f"{domain}. Domains count from 1."
            )
        self.ensemble, self.number = ensemble, domain
        self.spans_domains = domain is None and len(domains) > 1
        self.domain = _all_domains(ensemble) if self.spans_domains else domains[(domain or 1) - 1]
        self.span, self.states = self.domain.span, self.domain.structures
        self.length, self.first = len(self.span), self.span.start + 1
        self.sequence = ensemble.sequence[self.span.slice]
        self.letters = ascii_uppercase[: len(self.states)]
        self.cell = -(-self.length // (MOST_CELLS // 2 if self.spans_domains else MOST_CELLS))

    @classmethod
    def of(cls, source: "Ensemble | View", domain: int | None) -> "View":
        return source if isinstance(source, View) else cls(source, domain)

    def require_at_most(self, longest: int, figure: str) -> None:
        if self.length > longest:
            fix = "Choose a domain" if self.spans_domains else "Predict a shorter region"
            raise IrisError(f"{figure} holds {longest:,} bases, not {self.length:,}. {fix}.")

    @property
    def name(self) -> str:
        condition = self.ensemble.parameters.get("condition")
        return self.ensemble.rna if condition is None else f"{self.ensemble.rna} in {condition}"

    def proportion_label(self, index: int) -> str:
        state = self.states[index]
        label = f"State {self.letters[index]}, {state.proportion:.0%}"
        if state.interval:
            label += " (90% interval {:.0%} to {:.0%})".format(*state.interval)
        return label

    def state_label(self, index: int) -> str:
        state, name = self.states[index], f"State {self.letters[index]}"
        if self.spans_domains:
            return f"{name} of each domain" if len(self.states) > 1 else name
        if len(self.states) == 1:
            return f"{name}, {state.free_energy:.1f} kcal/mol".replace("-", "\N{MINUS SIGN}")
        return self.proportion_label(index)

    @cached_property
    def pairs(self) -> list[Pairs]:
        return [state.pairs for state in self.states]

    def in_every_state(self, pairs: Pairs) -> NDArray[np.bool_]:
        return np.all([np.isin(pair_keys(pairs), pair_keys(own)) for own in self.pairs], axis=0)

    @cached_property
    def long_range_stems(self) -> list[tuple[Pairs, float]]:
        """The pairs and the probability of each helix between domains."""
        between = (each.helix for each in list_helices(self.ensemble) if each.is_between_domains)
        return [(helix.pairs - self.span.start, helix.probability) for helix in between]

    @cached_property
    def probabilities(self) -> PairProbabilities:
        whole, span = self.ensemble.pair_probabilities, self.span
        inside = (whole.pairs[:, 0] >= span.start) & (whole.pairs[:, 1] < span.end)
        return whole.where(inside).shifted(-span.start)

    @cached_property
    def paired(self) -> NDArray[np.float64]:
        """The probability that each base pairs, within the stretch or beyond it."""
        whole = self.ensemble.pair_probabilities.paired(len(self.ensemble.sequence))
        return whole[self.span.slice].clip(0, 1)

    @cached_property
    def paired_outside(self) -> list[int]:
        """Bases that every state leaves free for a partner in another domain."""
        marks = self.ensemble.structures[0].dot_bracket[self.span.slice]
        own = self.states[0].dot_bracket
        return [base for base, mark in enumerate(marks) if mark != own[base] == "."]

    @cached_property
    def reactivity(self) -> NDArray[np.float64] | None:
        values = np.array((self.ensemble.reactivity or ())[self.span.slice], float)
        return values if np.isfinite(values).any() else None

    @property
    def reactivity_name(self) -> str:
        probe = self.ensemble.parameters.get("probe")
        return f"{probe} reactivity" if probe in PROBES else "Reactivity"

    @property
    def reactivity_top(self) -> float:
        """Where the scale of colours ends."""
        known = self.reactivity
        return 1 if known is None else max(1, round(float(np.nanquantile(known, 0.95)), 1))

    @cached_property
    def duplexes(self) -> Duplexes:
        stored = self.ensemble.duplexes
        wide = Duplexes(stored.whole_arms(len(self.ensemble.sequence)), stored.counts)
        return wide.within(self.span)

    @property
    def reads_per_stored(self) -> float:
        """Above 1 where only a sample of a deep library was stored."""
        return max(self.ensemble.reads.used / max(self.ensemble.duplexes.total, 1), 1)

    def require_reads(self) -> None:
        if not len(self.duplexes):
            raise IrisError(f"The result holds no reads in bases {self.span} to draw.")

    @cached_property
    def support(self) -> NDArray[np.float64]:
        """The paper's support, ln(1 + reads), between cells of `cell` bases."""
        self.require_reads()
        arms, cells = self.duplexes.arms, -(-self.length // self.cell)
        if self.cell > 1:
            centres = self.duplexes.centres // self.cell
            reach = np.rint(np.diff(arms)[:, ::2] / 2 / self.cell).clip(min=1)
            ends = centres.repeat(2, axis=1) + reach.repeat(2, axis=1) * (-1, 1, -1, 1)
            arms = ends.clip(0, cells).astype(np.int32)
        stored = support_matrix(Duplexes(arms, self.duplexes.counts), cells)
        return np.log1p(np.expm1(stored) * self.reads_per_stored)

    def support_at(self, pairs: Pairs) -> NDArray[np.float64]:
        return self.support[tuple((pairs // self.cell).T)]
