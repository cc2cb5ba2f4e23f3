"""From a `Job` to its `Ensemble`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import ThreadpoolController

from iris_rna.analysis.assemble import ensemble_fields
from iris_rna.analysis.duplex_groups import describe_groups, recount_groups
from iris_rna.folding.energies import MAX_LOOP
from iris_rna.groups.calling import Groups, find_groups
from iris_rna.methods.maxent.reactivity import pairing_bonus
from iris_rna.model.control import Control
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.solution import Solution
from iris_rna.run.job import Job
from iris_rna.runtime.crew import ALONE, Crew
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent

if TYPE_CHECKING:
    from iris_rna.methods.maxent.fitted import Fitted

_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Threaded BLAS sums in an order that depends on the number of cores."""
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)

    with _thread_pools().limit(limits=1):
        yield


@dataclass(frozen=True)
class Solver:
    """A job's reads on the stretch that is folded, counted from it, and the fit to them."""

    job: Job
    duplexes: Duplexes
    control: Control | None
    groups: Groups | None
    solve: Callable[[Any], Solution]  # for a number of states, or None
    crew: Crew = ALONE
    fitted: "Fitted | None" = None

    @classmethod
    def of(cls, job: Job, crew: Crew, progress: Progress) -> "Solver":
        span, settings, model = job.span, job.settings, job.read_model
        sequence, duplexes = job.rna.sequence[span.slice], job.duplexes.within(span).merged()
        control = None if job.control is None else job.control.within(span)
        groups = partial(find_groups, duplexes, len(span), model, control)
        if settings.method == "paper":
            from iris_rna.methods.paper.method import PaperSolver

            found = crew.aside(groups)
            solve = PaperSolver(sequence, duplexes, settings, progress, crew).solve
            return cls(job, duplexes, control, found(), solve, crew)
        from iris_rna.methods.maxent.fitted import fit_reads
        from iris_rna.methods.maxent.method import MaxentSolver
        from iris_rna.methods.maxent.rounds import UnmetConstraintError

        bonus = np.zeros(len(job.rna))
        if job.reactivity is not None and job.probe:
            bonus = pairing_bonus(job.reactivity, job.rna.sequence, job.probe)
        known = bonus[span.slice], job.constraints.within(span)
        try:
            fitted = fit_reads(sequence, groups, *known, settings.proximity, model, crew, progress)
        except UnmetConstraintError as error:
            i, j = error.args[0][0] + span.start + 1
            raise IrisError(
                f"Bases {i} and {j} cannot pair within the other constraints. The loop between "
                f"two helices can have at most {MAX_LOOP} unpaired bases."
            ) from None
        states = MaxentSolver(fitted, settings.seed)
        return cls(job, duplexes, control, fitted.groups, states.solve, crew, fitted)

    def _fates(self) -> ReadFates:
        fates, whole = self.job.fates, self.job.duplexes.total
        if self.duplexes.total == whole:
            return fates
        # A read with several gaps can lie partly outside, so reads are split as duplexes are.
        used = round(fates.used * self.duplexes.total / whole)
        return replace(
            fates, used=used, dropped={**fates.dropped, "outside the region": fates.used - used}
        )

    def _parameters(self, count: int | None) -> dict[str, Any]:
        given = {**asdict(self.job.settings), "k": count, "probe": self.job.probe}
        given["constraints"] = str(self.job.constraints) or None
        if control := self.control:
            files = (s.files for s in control.duplexes.samples if s.name in control.depths.controls)
            given["control"] = tuple(file for own in files for file in own)
            given["control_scale"] = float(f"{control.depths.scale:.4g}")
            given["control_scaled_by"] = control.depths.basis
        known = {name: value for name, value in given.items() if value is not None}
        return known | self.job.read_parameters

    def ensemble(
        self, solution: Solution, count: int | None, pooled: Ensemble | None = None
    ) -> Ensemble:
        """With `pooled`, the groups are that result's."""
        job, rna, offset = self.job, self.job.rna, self.job.span.start
        shifted, described = solution.shifted(offset), {}
        reads, temperature = self.duplexes.shifted(offset), job.settings.temperature
        fields = self.crew.aside(
            partial(ensemble_fields, rna.sequence, shifted, reads, temperature)
        )
        if self.groups is not None and pooled is not None:
            described = recount_groups(pooled, self.groups, shifted.probabilities)
        elif self.groups is not None:
            sequence, findings = rna.sequence[job.span.slice], solution.findings or ()
            described = describe_groups(
                sequence, self.groups, solution.probabilities, findings, offset, self.crew
            )
        model = {"read_model": asdict(job.read_model)}
        return Ensemble(
            rna=rna.name,
            sequence=rna.sequence,
            method=job.settings.method,
            reads=self._fates(),
            parameters=self._parameters(count) | solution.parameters | model,
            notes=(*solution.notes, *job.notes),
            region=job.span if job.settings.region else None,
            locus=rna.locus,
            partners=job.partners,
            reactivity=None
            if job.reactivity is None
            else tuple(None if np.isnan(value) else value for value in job.reactivity.tolist()),
            **fields(),
            **described,
        )


def solve_each(
    job: Job, counts: Sequence[int | None], threads: int = 1, progress: Progress = silent
) -> list[Ensemble]:
    """An ensemble per number of structures, from one fit or one set of candidates."""
    with one_blas_thread():
        solver = Solver.of(job, Crew(threads), progress)
        return [solver.ensemble(solver.solve(count), count) for count in counts]


def solve(job: Job, threads: int = 1, progress: Progress = silent) -> Ensemble:
    return solve_each(job, [job.settings.k], threads, progress)[0]
