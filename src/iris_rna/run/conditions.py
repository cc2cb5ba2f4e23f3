"""One RNA in several conditions: found once on all samples, then counted and fitted for each."""

from dataclasses import replace
from typing import NamedTuple

from iris_rna.analysis.conditions.counting import Counter
from iris_rna.groups.calling import count_on_groups
from iris_rna.methods.maxent.fitted import fit_some_reads
from iris_rna.methods.maxent.method import MaxentSolver
from iris_rna.model.comparison import Counted
from iris_rna.model.duplexes import ReadFates
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.sample import Condition
from iris_rna.model.solution import Solution
from iris_rna.run.job import Job
from iris_rna.run.solving import Solver, one_blas_thread
from iris_rna.runtime.crew import Crew
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, part_of, silent

POOLED_SHARE = 0.7  # of the time


class InConditions(NamedTuple):
    pooled: Ensemble
    ensembles: list[Ensemble]
    counted: Counted


def _job_of(job: Job, condition: Condition) -> Job:
    duplexes = job.duplexes.of_samples(condition.samples)
    note = f"This is condition {condition.name}. The result of all samples has the reads' fates."
    if job.settings.method != "paper":
        note += " Groups, domains and switches were found on all samples together."
    return replace(
        job,
        duplexes=duplexes,
        fates=ReadFates(round(job.fates.used * duplexes.total / job.duplexes.total)),
        control=job.control and job.control.serving(condition.samples, condition.controls),
        partners=(),
        notes=(note, *job.notes),
        read_parameters={**job.read_parameters, "condition": condition.name},
    )


def _solver_of(condition: Condition, pooled: Solver, counter: Counter) -> Solver:
    job, duplexes = _job_of(pooled.job, condition), pooled.duplexes.of_samples(condition.samples)
    control = job.control and job.control.within(job.span)
    groups = count_on_groups(counter.groups, duplexes, control) if duplexes.total else None
    if pooled.fitted is None:
        return replace(Solver.of(job, pooled.crew, silent), groups=groups)
    fitted = fit_some_reads(pooled.fitted, groups, lambda rows: counter.weigh(rows, condition))
    return Solver(job, duplexes, control, groups, MaxentSolver(fitted, job.settings.seed).solve)


def solve_conditions(job: Job, threads: int = 1, progress: Progress = silent) -> InConditions:
    count = job.settings.k
    with one_blas_thread():
        solver = Solver.of(job, Crew(threads), part_of(progress, 0, POOLED_SHARE))
        if solver.groups is None:
            raise IrisError("No usable read lies in the --region, so there is nothing to compare.")
        solution = solver.solve(count)
        pooled = solver.ensemble(solution, count)
        progress("Fitting each condition", POOLED_SHARE)
        varying = solver.fitted.varying_groups() if solver.fitted else []
        counter = Counter(solver.groups, job.conditions, varying)

        def fit(condition: Condition) -> tuple[Ensemble, Solution]:
            own = _solver_of(condition, solver, counter)
            solution = own.solve(count)
            return own.ensemble(solution, count, pooled), solution

        ensembles, solutions = zip(*solver.crew.map(fit, job.conditions), strict=True)
        return InConditions(pooled, list(ensembles), counter.counted(pooled, solution, solutions))
