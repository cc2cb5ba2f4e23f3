"""What a worker does for one RNA. It touches no file, so it needs no shared disk."""

from dataclasses import dataclass

from iris_rna.formats.ensemble_json import stored_bytes
from iris_rna.formats.file_names import COUNTS, ENSEMBLE
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.summary import SummaryRow
from iris_rna.run.job import Job
from iris_rna.run.solving import solve
from iris_rna.runtime.progress import Progress, silent
from iris_rna.store.result_folder import condition_folders

# Measured peaks, rounded up.
BYTES_PER_WORKER, BYTES_PER_BASE, BYTES_PER_READ = 450 << 20, 45 << 10, 1 << 10
BYTES_FOR_CLUSTERING = 1 << 30


@dataclass(frozen=True)
class Outcome:
    row: SummaryRow
    files: dict[str, bytes]


def memory_needed(length: int, reads: int, method: str) -> int:
    clustering = BYTES_FOR_CLUSTERING if method == "paper" else 0
    return BYTES_PER_WORKER + BYTES_PER_BASE * length + BYTES_PER_READ * reads + clustering


def compute(
    job: Job, folder: str, report: bool, threads: int = 1, progress: Progress = silent
) -> Outcome:
    from iris_rna.report import result_files

    files: dict[str, bytes] = {}
    by_condition: list[Ensemble] = []
    if job.conditions:
        from iris_rna.run.conditions import solve_conditions

        ensemble, by_condition, counted = solve_conditions(job, threads, progress)
        files[COUNTS] = stored_bytes(counted)
    else:
        ensemble = solve(job, threads, progress)
    progress("Drawing the report" if report else "Writing", 1.0)
    prefixes = ["", *(f"{name}/" for name in condition_folders(job.conditions))]
    for prefix, each in zip(prefixes, [ensemble, *by_condition], strict=True):
        own = {**result_files(each, page=report), ENSEMBLE: stored_bytes(each)}
        files |= {prefix + name: content for name, content in own.items()}
    return Outcome(SummaryRow.of(ensemble, folder), files)
