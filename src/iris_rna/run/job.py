"""One RNA, from types to an `Ensemble`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from iris_rna.analysis.assemble import ensemble_fields
from iris_rna.analysis.duplex_groups import describe_groups
from iris_rna.groups.calling import Groups, find_groups
from iris_rna.methods.maxent.reactivity import likely_probe, pairing_bonus
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Rna, Span
from iris_rna.model.settings import LONGEST_RNA, Settings
from iris_rna.model.solution import Solution
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent

_thread_pools = cache(ThreadpoolController)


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
    control: Duplexes | None = None
    reactivity: NDArray[np.float64] | None = None
    notes: tuple[str, ...] = ()
    read_parameters: dict[str, Any] = field(default_factory=dict)
    read_model: ReadModel = field(default_factory=ReadModel)

    def __post_init__(self) -> None:
        name, length = self.rna.name, len(self.rna)
        folded_span(name, length, self.settings)
        for reads in (self.duplexes, self.control):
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
    def probe(self) -> str | None:
        if self.reactivity is None:
            return None
        return self.settings.probe or likely_probe(self.reactivity, self.rna.sequence)

    def _solver(
        self, duplexes: Duplexes, groups: Groups | None, threads: int, progress: Progress
    ) -> Callable[[Any], Solution]:
        span, settings = self.span, self.settings
        sequence = self.rna.sequence[span.slice]
        if settings.method == "paper":
            from iris_rna.methods.paper.method import PaperSolver

            return PaperSolver(sequence, duplexes, settings, progress).solve
        from iris_rna.methods.maxent.method import MaxentSolver

        bonus = np.zeros(len(self.rna))
        if self.reactivity is not None and self.probe:
            bonus = pairing_bonus(self.reactivity, self.rna.sequence, self.probe)
        return MaxentSolver(
            sequence, groups, bonus[span.slice], settings, self.read_model, threads, progress
        ).solve

    def _fates_within(self, duplexes: Duplexes) -> ReadFates:
        fates, whole = self.fates, self.duplexes.total
        if duplexes.total == whole:
            return fates
        # A read with several gaps can lie partly outside, so reads are split as duplexes are.
        used = round(fates.used * duplexes.total / whole)
        return replace(
            fates, used=used, dropped={**fates.dropped, "outside the region": fates.used - used}
        )

    def _ensemble(
        self, solution: Solution, duplexes: Duplexes, groups: Groups | None, count: int | None
    ) -> Ensemble:
        rna, offset = self.rna, self.span.start
        given = {**asdict(self.settings), "k": count, "probe": self.probe}
        parameters = {
            **{name: value for name, value in given.items() if value is not None},
            **({} if self.control is None else {"control": self.control.files}),
            **self.read_parameters,
            **solution.parameters,
            "read_model": asdict(self.read_model),
        }
        described: dict[str, Any] = {}
        if groups is not None:
            sequence, findings = rna.sequence[self.span.slice], solution.findings or ()
            described = describe_groups(sequence, groups, solution.probabilities, findings, offset)
        reactivity = self.reactivity
        return Ensemble(
            rna=rna.name,
            sequence=rna.sequence,
            method=self.settings.method,
            reads=self._fates_within(duplexes),
            parameters=parameters,
            notes=(*solution.notes, *self.notes),
            region=self.span if self.settings.region else None,
            locus=rna.locus,
            reactivity=None
            if reactivity is None
            else tuple(None if np.isnan(value) else value for value in reactivity.tolist()),
            **ensemble_fields(rna.sequence, solution.shifted(offset), duplexes.shifted(offset)),
            **described,
        )

    def run_for_each(
        self, counts: Sequence[int | None], threads: int = 1, progress: Progress = silent
    ) -> list[Ensemble]:
        """An ensemble per number of structures, from one fit or one set of candidates."""
        import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)

        duplexes = self.duplexes.within(self.span).merged()
        control = None if self.control is None else self.control.within(self.span).merged()
        # Threaded BLAS sums in an order that depends on the number of cores.
        with _thread_pools().limit(limits=1):
            progress("Finding duplex groups", 0)
            groups = find_groups(duplexes, len(self.span), self.read_model, control)
            solve = self._solver(duplexes, groups, threads, progress)
            return [self._ensemble(solve(count), duplexes, groups, count) for count in counts]

    def run(self, threads: int = 1, progress: Progress = silent) -> Ensemble:
        return self.run_for_each([self.settings.k], threads, progress)[0]
