"""What a worker does for one RNA. It touches no file, so it needs no shared disk."""

from dataclasses import dataclass

from iris_rna.formats.ensemble_json import ensemble_bytes
from iris_rna.model.summary import SummaryRow
from iris_rna.run.job import Job
from iris_rna.runtime.progress import Progress, silent
from iris_rna.store.result_folder import ENSEMBLE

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

    ensemble = job.run(threads, progress)
    progress("Drawing the report" if report else "Writing", 1.0)
    files = {**result_files(ensemble, page=report), ENSEMBLE: ensemble_bytes(ensemble)}
    return Outcome(SummaryRow.of(ensemble, folder), files)
