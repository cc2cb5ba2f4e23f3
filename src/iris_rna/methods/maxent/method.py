"""From a fitted ensemble and its switches to the states of each domain."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from iris_rna.folding.decode import smaller_side_as_knots
from iris_rna.methods.maxent.fitted import Fitted
from iris_rna.methods.maxent.imposed import imposed_states
from iris_rna.methods.maxent.linkage import Variant, findings_of, home_of
from iris_rna.methods.maxent.lone_state import ANY_SIZE, lone_state_interval
from iris_rna.methods.maxent.proportions import Interval
from iris_rna.methods.maxent.repeats import slipping_spans, with_one_register
from iris_rna.methods.maxent.states import (
    knot_probabilities,
    knots_with_room,
    mixture,
    rank_probabilities,
)
from iris_rna.methods.maxent.switches import Rivalry
from iris_rna.model.rna import Span
from iris_rna.model.solution import DomainSolution, DomainState, Solution
from iris_rna.model.structure import PairProbabilities, Pairs, dot_bracket_from_pairs, within

STORED_SAMPLES, STORED_SAMPLES_OF_MANY_DOMAINS = 100, 30


class MaxentSolver:
    """`solve` gives any number of states from one fit."""

    def __init__(self, fitted: Fitted, seed: int) -> None:
        self.fitted, self.seed = fitted, seed
        self.sequence, self.spans, self.samples = fitted.sequence, fitted.spans, fitted.samples
        self.evidence = fitted.fit.evidence

    def _candidates(self) -> Iterator[tuple[str, ...]]:
        """Some samples of each domain, for figures. Nothing else depends on the seed."""
        count = STORED_SAMPLES if len(self.spans) == 1 else STORED_SAMPLES_OF_MANY_DOMAINS
        opened = self.fitted.ensemble.sample(count, np.random.default_rng(self.seed))
        pairs = self.fitted.ensemble.pairs.pairs
        for span in self.spans:
            drawn = (pairs[rows[rows >= 0]] for rows in opened[:, span.slice])
            own = (each[within(each, span)] - span.start for each in drawn)
            yield tuple(dict.fromkeys(dot_bracket_from_pairs(len(span), each) for each in own))

    def _lone_interval(self, span: Span, structure: Pairs) -> Interval:
        if self.fitted.groups is None or self.fitted.proximity or not len(self.evidence.bins):
            return ANY_SIZE
        return lone_state_interval(self.samples, self.fitted.groups, span, structure)

    def _variants_in(self, domain: int | None, sets: list[list[Variant]]) -> list[Variant]:
        """The fullest set with a helix in a domain or, for None, between domains."""
        own = (
            variants
            for variants in sets
            if any(home_of(stem, self.spans) == domain for v in variants for stem in v.stems)
        )
        return max(own, key=len, default=[Variant()])

    def _domain_states(
        self, domain: int, sets: list[list[Variant]], knots: list[Rivalry], ranks: list[Pairs]
    ) -> list[DomainState]:
        span, states = self.spans[domain], []
        stems = [knot.stems[1] for knot in knots if home_of(knot.pairs, self.spans) == domain]
        for variant, whole in zip(self._variants_in(domain, sets), ranks, strict=False):
            nested, crossing = smaller_side_as_knots(whole[within(whole, span)], stems)
            interval = variant.interval or self._lone_interval(
                span, np.concatenate([whole, *stems])
            )
            states.append(DomainState(nested, crossing, variant.proportion, interval))
        return states

    def _impose(
        self, count: int, domains: list[DomainSolution], between: Pairs, mixed: PairProbabilities
    ) -> tuple[list[DomainSolution], PairProbabilities]:
        """Domains that have not `count` states get that many, which leave `between` its place."""
        pairs, walls = self.samples.pairs, np.sort(between.ravel())
        has_room = np.equal(*np.searchsorted(walls, (pairs + np.array([0, 1])).T))
        weigh, result = self.fitted.groups is not None and not self.fitted.proximity, []
        for domain in domains:
            if len(domain.states) != count:
                kept = has_room & within(pairs, domain.span)
                states, own = imposed_states(self.samples, self.evidence.model, kept, count, weigh)
                domain = replace(domain, states=states)
                if states[0].interval:
                    others = mixed.where(~within(mixed.pairs, domain.span))
                    mixed = PairProbabilities.summed([others, own]).capped(len(self.sequence))
            result.append(domain)
        return result, mixed

    def _notes(self, domains: list[DomainSolution], count: int | None) -> Iterator[str]:
        if not len(self.evidence.bins):
            cause = "No usable read lies here"
            if self.fitted.groups is not None:
                cause = "The reads cluster no more than by chance"
            guided = ", guided by the reactivities" if self.fitted.fit.base_bonus.any() else ""
            yield f"{cause}, so this is the energy model's fold{guided}: predicted, not measured."
        elif self.fitted.proximity:
            yield (
                "These reads show which regions are near each other, not which bases pair. "
                "They guide the fold gently, and cannot reveal a second state."
            )
        if self.fitted.fit.constraints:
            yield "The fold obeys your constraints. Their probabilities are assumed, not measured."
        if (count or 1) > 1 and any(s.interval is None for d in domains for s in d.states):
            yield (
                "Where reads cannot tell states apart, the proportions are shares of the folded "
                "ensemble, and have no interval."
            )
        if few := [str(domain.span) for domain in domains if len(domain.states) < (count or 1)]:
            yield f"Bases {', '.join(few)} have fewer than {count} distinct structures."

    def solve(self, count: int | None) -> Solution:
        sequence, length = self.sequence, len(self.sequence)
        sets = [variants for variants in self.fitted.sets if count in (None, len(variants))]
        knots = knots_with_room(self.fitted.knots, sets)
        if count and count > 1:  # States that are imposed are nested.
            homes = ((knot, home_of(knot.pairs, self.spans)) for knot in knots)
            knots = [knot for knot, home in homes if self._variants_in(home, sets)[0].sides]
        candidates = self.fitted.fit.crew.aside(lambda: list(self._candidates()))
        ranks = [self.fitted.ensemble.notable()]
        if sets or knots:
            refit = partial(rank_probabilities, self.fitted.fit, ranks[0], sets, knots)
            ranks = self.fitted.fit.crew.map(refit, range(max(map(len, sets), default=1)))
        crossing = [knot_probabilities(knot, self.samples.pairs) for knot in knots]
        probabilities = PairProbabilities.summed([mixture(ranks, sets, length), *crossing])
        known = self.fitted.fit.constraints
        slipping = [span for span in slipping_spans(sequence, ranks[0]) if not known.within(span)]
        temperature = self.evidence.model.prior.temperature
        structures = [with_one_register(sequence, rank, slipping, temperature) for rank in ranks]
        domains = [
            DomainSolution(span, self._domain_states(at, sets, knots, structures), drawn)
            for at, (span, drawn) in enumerate(zip(self.spans, candidates(), strict=True))
        ]
        distant = [s[~np.any([within(s, span) for span in self.spans], 0)] for s in structures]
        if count and count > 1:
            domains, probabilities = self._impose(count, domains, distant[0], probabilities)
        between = [
            DomainState(pairs, (), variant.proportion, variant.interval)
            for pairs, variant in zip(distant, self._variants_in(None, sets), strict=False)
        ]
        notes = list(self._notes(domains, count))
        notes += (
            f"Bases {span} are a repeat that pairs in many registers. One is drawn, and it slips."
            for span in slipping
        )
        parameters = {"as_proximity": self.fitted.proximity}
        findings = [finding for variants in sets for finding in findings_of(variants)]
        return Solution(
            domains,
            probabilities,
            between,
            self.fitted.read_free,
            parameters,
            tuple(notes),
            findings,
        )
