"""From duplex groups to a fitted ensemble, its switches, and the states of each domain."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.decode import smaller_side_as_knots
from iris_rna.folding.partition import NOTABLE
from iris_rna.folding.prior import prior_weights
from iris_rna.groups.calling import Groups
from iris_rna.methods.domains import find_domains
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.methods.maxent.fit import Fit, fit_ensemble
from iris_rna.methods.maxent.imposed import imposed_states
from iris_rna.methods.maxent.linkage import Variant, findings_of, home_of, linked_sets
from iris_rna.methods.maxent.lone_state import ANY_SIZE, lone_state_interval
from iris_rna.methods.maxent.proportions import Interval
from iris_rna.methods.maxent.repeats import slipping_spans, with_one_register
from iris_rna.methods.maxent.rivals import Samples
from iris_rna.methods.maxent.states import (
    knot_probabilities,
    knots_with_room,
    mixture,
    rank_probabilities,
)
from iris_rna.methods.maxent.switches import Rivalry, find_switches
from iris_rna.model.duplexes import Extent
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.model.settings import Settings
from iris_rna.model.solution import DomainSolution, DomainState, Solution
from iris_rna.model.structure import PairProbabilities, Pairs, dot_bracket_from_pairs, within
from iris_rna.runtime.progress import Progress, part_of, silent

STORED_SAMPLES, STORED_SAMPLES_OF_MANY_DOMAINS = 100, 30
FITTING_SHARE = 0.7  # of the time


class MaxentSolver:
    """Fits the ensemble and finds its switches once; `solve` then gives any number of states."""

    def __init__(
        self,
        sequence: str,
        groups: Groups | None,
        base_bonus: NDArray,
        settings: Settings,
        model: ReadModel,
        threads: int = 1,
        progress: Progress = silent,
    ) -> None:
        self.sequence, self.groups, self.seed = sequence, groups, settings.seed
        self.threads = threads
        self.proximity, length = settings.proximity, len(sequence)
        if groups is not None:
            # Points are too vague to tell which helix a read came from.
            reads = groups.duplexes
            self.proximity |= 2 * reads[reads.extent != Extent.WHOLE_ARMS].total > reads.total
        weight = model.proximity_weight if self.proximity else 1.0
        self.evidence = Evidence.of(groups, length, model, weight)
        self.fit = Fit(prior_weights(sequence, model.prior), self.evidence, base_bonus)
        self.ensemble, self.read_free = fit_ensemble(
            sequence, self.fit, part_of(progress, 0, FITTING_SHARE)
        )
        self.fitted = self.ensemble.notable()

        progress("Testing switches", FITTING_SHARE)
        switches: list[Rivalry] = []
        knots: list[Rivalry] = []
        if groups is not None and groups.significant.sum() > 1 and not self.proximity:
            switches, knots = find_switches(self.samples, groups, self.evidence)
        bases = [each.pairs for each in (*switches, *knots)]
        self.spans = find_domains(
            length,
            self.fitted,
            self.evidence.bins.centres,
            self.evidence.weights,
            unbroken=[Span(each.min(), each.max() + 1) for each in bases],
        )
        self.sets = linked_sets(switches, self.spans, self.samples, model) if switches else []
        self.knots = [knot for knot in knots if home_of(knot.pairs, self.spans) is not None]

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.ensemble, self.evidence)

    def _candidates(self) -> Iterator[tuple[str, ...]]:
        """Some samples of each domain, for figures. Nothing else depends on the seed."""
        count = STORED_SAMPLES if len(self.spans) == 1 else STORED_SAMPLES_OF_MANY_DOMAINS
        opened = self.ensemble.sample(count, np.random.default_rng(self.seed))
        pairs = self.ensemble.pairs.pairs
        for span in self.spans:
            drawn = (pairs[rows[rows >= 0]] for rows in opened[:, span.slice])
            own = (each[within(each, span)] - span.start for each in drawn)
            yield tuple(dict.fromkeys(dot_bracket_from_pairs(len(span), each) for each in own))

    def _lone_interval(self, span: Span, structure: Pairs) -> Interval:
        if self.groups is None or self.proximity or not len(self.evidence.bins):
            return ANY_SIZE
        return lone_state_interval(self.samples, self.groups, span, structure)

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
        weigh, result = self.groups is not None and not self.proximity, []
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
            if self.groups is not None:
                cause = "The reads cluster no more than by chance"
            guided = ", guided by the reactivities" if self.fit.base_bonus.any() else ""
            yield f"{cause}, so this is the energy model's fold{guided}: predicted, not measured."
        elif self.proximity:
            yield (
                "These reads show which regions are near each other, not which bases pair. "
                "They guide the fold gently, and cannot reveal a second state."
            )
        if (count or 1) > 1 and any(s.interval is None for d in domains for s in d.states):
            yield (
                "Where reads cannot tell states apart, the proportions are shares of the folded "
                "ensemble, and have no interval."
            )
        if few := [str(domain.span) for domain in domains if len(domain.states) < (count or 1)]:
            yield f"Bases {', '.join(few)} have fewer than {count} distinct structures."

    def solve(self, count: int | None) -> Solution:
        sequence, length = self.sequence, len(self.sequence)
        sets = [variants for variants in self.sets if count in (None, len(variants))]
        knots = knots_with_room(self.knots, sets)
        if count and count > 1:  # States that are imposed are nested.
            homes = ((knot, home_of(knot.pairs, self.spans)) for knot in knots)
            knots = [knot for knot, home in homes if self._variants_in(home, sets)[0].sides]
        ranks = [self.fitted]
        if sets or knots:
            pairs = self.ensemble.pairs.subset(self.ensemble.probabilities >= NOTABLE)
            refit = partial(rank_probabilities, self.fit, pairs, sets, knots)
            with ThreadPoolExecutor(self.threads) as threads:
                ranks = list(threads.map(refit, range(max(map(len, sets), default=1))))
        crossing = [knot_probabilities(knot, self.samples) for knot in knots]
        probabilities = PairProbabilities.summed([mixture(ranks, sets, length), *crossing])
        slipping = slipping_spans(sequence, ranks[0])
        structures = [with_one_register(sequence, rank, slipping) for rank in ranks]
        domains = [
            DomainSolution(span, self._domain_states(at, sets, knots, structures), candidates)
            for at, (span, candidates) in enumerate(
                zip(self.spans, self._candidates(), strict=True)
            )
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
        parameters = {"as_proximity": self.proximity}
        findings = [finding for variants in sets for finding in findings_of(variants)]
        return Solution(
            domains, probabilities, between, self.read_free, parameters, tuple(notes), findings
        )
