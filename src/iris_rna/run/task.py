"""What a worker does for one RNA. It touches no file, so it needs no shared disk."""

import hashlib
from dataclasses import dataclass

import msgspec

from iris_rna.formats.ensemble_json import encode_value, ensemble_bytes
from iris_rna.model.summary import SummaryRow
from iris_rna.run.job import Job
from iris_rna.runtime.progress import Progress, silent
from iris_rna.runtime.version import __version__
from iris_rna.store.result_folder import ENSEMBLE

# Measured peaks, rounded up.
BYTES_PER_WORKER, BYTES_PER_BASE, BYTES_PER_READ = 450 << 20, 45 << 10, 1 << 10
BYTES_FOR_CLUSTERING = 1 << 30


@dataclass(frozen=True)
class Outcome:
    row: SummaryRow
    files: dict[str, bytes]


def fingerprint(job: Job, report: bool) -> str:
    """Changes with anything that a result depends on, and with nothing else."""
    digest = hashlib.sha256()
    described = (
        __version__,
        report,
        job.rna,
        job.fates,
        job.settings,
        job.notes,
        job.read_parameters,
    )
    digest.update(msgspec.json.encode(described, enc_hook=encode_value))
    for reads in (job.duplexes, job.control):
        digest.update(repr(reads and (len(reads), reads.files)).encode())
        for column in (reads.arms, reads.counts, reads.source, reads.extent) if reads else ():
            digest.update(column.tobytes())
    digest.update(b"" if job.reactivity is None else job.reactivity.tobytes())
    return digest.hexdigest()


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
