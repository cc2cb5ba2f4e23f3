"""From reads to domains and their states."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from iris_rna.methods.maxent.arms import ReadGroups
from iris_rna.methods.maxent.decode import decode
from iris_rna.methods.maxent.domains import find_domains
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.methods.maxent.fit import fit_ensemble
from iris_rna.methods.maxent.pool import FAIR, Pool
from iris_rna.methods.maxent.states import FEWEST_CLUSTERED_READS, find_states, split_ensemble
from iris_rna.model.duplexes import Duplexes, Extent
from iris_rna.model.rna import Span
from iris_rna.model.settings import Settings
from iris_rna.model.solution import DomainSolution, DomainState, Solution
from iris_rna.model.structure import PairProbabilities, dot_bracket_from_pairs, within
from iris_rna.runtime.progress import Progress, part_of, silent

SAMPLES = 600
STORED_SAMPLES, STORED_SAMPLES_OF_MANY_DOMAINS = 100, 30
FITTING_SHARE = 0.65  # of the time


def _stored_samples(pool: Pool, count: int) -> tuple[str, ...]:
    span, ends = pool.span, pool.samples.indptr
    structures = (
        pool.pairs_of(pool.samples.indices[ends[s] : ends[s + 1]]) for s in range(0, 2 * count, 2)
    )
    return tuple(
        dict.fromkeys(dot_bracket_from_pairs(len(span), p - span.start) for p in structures)
    )


def _joined(
    local: list[PairProbabilities], between: PairProbabilities, length: int
) -> PairProbabilities:
    """All pairs. Those within domains give way where a base would pair more than fully."""
    inner = PairProbabilities.summed(local)
    room = np.minimum((1 - between.paired(length)).clip(0) / (inner.paired(length) + 1e-12), 1)
    fitting = PairProbabilities(inner.pairs, inner.values * room[inner.pairs].min(axis=1))
    return PairProbabilities.summed([fitting, between])


def domains_of(sequence: str, duplexes: Duplexes, longest: int, progress: Progress) -> list[Span]:
    evidence = Evidence.of(ReadGroups.of(duplexes, len(sequence)), None, proximity=False)
    fitted = fit_ensemble(sequence, evidence, np.zeros(len(sequence)), progress)
    return find_domains(fitted.ensemble.notable(), evidence, longest)


class MaxentSolver:
    """Fits and samples the ensemble once; `solve` then finds any number of states in it."""

    def __init__(
        self,
        sequence: str,
        duplexes: Duplexes,
        control: Duplexes | None,
        base_bonus: NDArray,
        settings: Settings,
        threads: int = 1,
        progress: Progress = silent,
    ) -> None:
        self.base_bonus, self.seed = base_bonus, settings.seed
        self.threads, self.progress = threads, progress
        self.length, self.has_reads = len(sequence), len(duplexes) > 0
        # Points are too vague to tell which helix a read came from.
        points = duplexes[duplexes.extent != Extent.WHOLE_ARMS].total
        self.proximity = settings.proximity or 2 * points > duplexes.total
        groups = ReadGroups.of(duplexes, self.length)
        controls = None if control is None else ReadGroups.of(control, self.length)
        self.evidence = Evidence.of(groups, controls, self.proximity)
        fitting = part_of(progress, 0, FITTING_SHARE)
        self.fitted = fit_ensemble(sequence, self.evidence, base_bonus, fitting)
        self.probabilities = self.fitted.ensemble.notable()
        self.spans = find_domains(self.probabilities, self.evidence)
        inside = np.any([within(self.probabilities.pairs, span) for span in self.spans], axis=0)
        self.between = self.probabilities.where(~inside)
        self.settled = self.between.pairs[self.between.values > 0.5]
        random = np.random.default_rng(self.seed)
        self.samples = np.empty((2 * SAMPLES, self.length), np.int32)
        self.samples[FAIR] = self.fitted.ensemble.sample(SAMPLES, random)
        self.samples[1::2] = self.fitted.bolder().sample(SAMPLES, random)

    def _domain(self, span: Span, count: int | None) -> tuple[DomainSolution, PairProbabilities]:
        ensemble, evidence, pairs = self.fitted.ensemble, self.evidence, self.probabilities.pairs
        own_reads = within(evidence.groups.centres, span)
        groups = evidence.groups.subset(own_reads)
        pool = Pool(span, ensemble, self.samples, self.settled.ravel(), groups, self.base_bonus)
        own = self.probabilities.where(within(pairs, span) & pool.has_room(pairs))
        informed = (
            not self.proximity and evidence.clustered[own_reads].sum() >= FEWEST_CLUSTERED_READS
        )
        if pool.samples.nnz and informed:
            random = np.random.default_rng((self.seed, span.start))
            states, own = find_states(ensemble.model, pool, own, count, random)
        elif pool.samples.nnz and count and count > 1:
            states = split_ensemble(ensemble.model, pool, count)
        else:
            states = [DomainState(decode(own), interval=(1.0, 1.0))]
        stored = STORED_SAMPLES if len(self.spans) == 1 else STORED_SAMPLES_OF_MANY_DOMAINS
        return DomainSolution(span, states, _stored_samples(pool, stored)), own

    def _notes(self, domains: list[DomainSolution], count: int | None) -> Iterator[str]:
        evidence = self.evidence
        if not evidence.weights.any() and evidence.clustered.sum() < FEWEST_CLUSTERED_READS:
            cause = (
                "The reads cluster no more than by chance"
                if self.has_reads
                else "No usable read lies here"
            )
            guided = ", guided by the reactivities" if self.base_bonus.any() else ""
            yield f"{cause}, so this is the Boltzmann ensemble{guided}: predicted, not measured."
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
        domains, local = [], []
        with ThreadPoolExecutor(self.threads) as threads:
            for domain, own in threads.map(lambda span: self._domain(span, count), self.spans):
                domains.append(domain)
                local.append(own)
                done = FITTING_SHARE + (1 - FITTING_SHARE) * domain.span.end / self.length
                self.progress("Finding states", done)
        probabilities = _joined(local, self.between, self.length)
        notes = tuple(self._notes(domains, count))
        parameters = {"as_proximity": self.proximity}
        return Solution(
            domains, probabilities, self.settled, self.fitted.read_free, parameters, notes
        )
