"""`predict_all`: every RNA of an experiment, into a folder."""

from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from iris_rna.formats.file_names import OF_COMPARISON, OF_INTERACTIONS
from iris_rna.formats.text import FilePath
from iris_rna.model.describe import counted
from iris_rna.model.settings import MIN_READS
from iris_rna.model.summary import FAILED, OK, SKIPPED, SummaryRow
from iris_rna.reads import explain_no_reads
from iris_rna.reads.diagnosis import explain_few_reads
from iris_rna.reads.reference import ReferenceSource
from iris_rna.reads.samples import ReadFiles
from iris_rna.run.fingerprints import job_fingerprint, run_fingerprint
from iris_rna.run.finished import Run
from iris_rna.run.inputs import Inputs, Selection
from iris_rna.run.job import Job
from iris_rna.run.overviews import Overviews
from iris_rna.run.request import Request, Samples, take_fields
from iris_rna.run.task import Outcome, compute, memory_needed
from iris_rna.runtime.caches import matplotlib_folder
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_cores, usable_memory
from iris_rna.runtime.progress import Progress, silent
from iris_rna.runtime.schedule import as_they_finish
from iris_rna.runtime.workers import SeparateProcesses, ThisProcess
from iris_rna.store.output_folder import OutputFolder
from iris_rna.store.result_folder import ResultFolder, folder_names

SUBMITTED_AT_ONCE = 1_000  # to an executor whose size we do not know


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    """Which RNAs are worth running, what is written, and where the work is done."""

    min_reads: int = MIN_READS
    report: bool = True
    threads: int | None = None
    executor: Executor | None = None


def _reason(error: BaseException) -> str:
    if isinstance(error, IrisError):
        return str(error)
    if isinstance(error, BrokenExecutor | MemoryError):
        return "Its worker was killed or ran out of memory. Run the same command again to resume."
    return f"{type(error).__name__}: {error}"


def _why_none_is_folded(rows: Iterable[SummaryRow], least: int) -> str:
    if least == 1:
        return "No usable read lies within the chosen RNAs."
    deepest = max(rows, key=lambda row: row.reads)
    return f"No RNA has {least:,} usable reads; the deepest, {deepest.rna}, has {deepest.reads:,}."


class _Batch:
    def __init__(
        self,
        inputs: Inputs,
        run: str,
        output: OutputFolder,
        options: BatchOptions,
        overviews: Overviews,
    ) -> None:
        library, selection = inputs.library, inputs.deep_enough(options.min_reads)
        self.run, self.output, self.options = run, output, options
        self.overviews = overviews
        self.fates, self.sample_fates = library.fates, library.sample_fates
        self.rows = {
            name: SummaryRow(name, library.length(name), library.used(name), SKIPPED)
            for name in library.names
        }
        self.folders: dict[str, str] = {}
        self.jobs: dict[str, Job] = {}
        self.fingerprints: dict[str, str] = {}
        self.notes = [*library.notes, *inputs.diagnoses]
        self.retired = False
        least = selection.fewest_reads
        for name, row in self.rows.items():
            if row.reads >= least:
                self._plan(name, inputs, selection)
            elif selection.singled_out and not library.fates_of(name).joined:
                self._fail(name, IrisError(explain_no_reads(library.fates_of(name))))
            else:
                note = f"fewer than {least:,} usable reads" if least > 1 else "no usable read"
                self.rows[name] = replace(row, note=note)
        self.notes += inputs.evidence_notes(several=len(self.jobs) > 1)
        if all(row.status == SKIPPED for row in self.rows.values()) and not self.fingerprints:
            cause = _why_none_is_folded(self.rows.values(), least)
            advice = explain_few_reads(library.fates, library.diagnoses)
            if not overviews.interactions.reads:
                raise IrisError(f"{cause} {advice}")
            if least == 1:
                advice = "To fold one without reads, leave out -r."
            elif library.diagnoses:  # which are notes already
                advice = "To fold on the reads there are, lower --min-reads or give --rna."
            self.notes.append(f"{cause} None is folded. {advice}")

    def _plan(self, name: str, inputs: Inputs, selection: Selection) -> None:
        try:
            partners = tuple(self.overviews.partners[name])
            self.jobs[name] = replace(inputs.job(name, selection), partners=partners)
            self.fingerprints[name] = job_fingerprint(self.jobs[name], self.options.report)
        except IrisError as error:
            self._fail(name, error)

    def _fail(self, name: str, error: BaseException) -> None:
        self.rows[name] = replace(self.rows[name], status=FAILED, note=_reason(error))

    def _folder(self, name: str) -> ResultFolder:
        return ResultFolder(self.output.path / self.folders[name])

    def unfinished(self) -> list[str]:
        """Takes up the finished results of an earlier run, and lists the rest, longest first."""
        settled = {rna: row.folder for rna, row in self.output.finished_rows(self.run).items()}
        self.folders = folder_names(self.rows, settled)
        waiting = []
        for name, expected in self.fingerprints.items():
            if (row := self._folder(name).finished_row(expected)) is None:
                waiting.append(name)
            else:
                self.rows[name] = row
                self._folder(name).take_up(self.run, self.notes)
        if resumed := len(self.fingerprints) - len(waiting):
            self.notes.append(f"Kept {resumed:,} finished results of the same inputs and settings.")
        return sorted(waiting, key=lambda name: -self.rows[name].length)

    def _retire_earlier_results(self) -> None:
        # Not before there is a new result: a run that fails leaves the folder as it was.
        if not self.retired:
            self.retired = True
            current = {self.folders[name]: value for name, value in self.fingerprints.items()}
            self.output.retire_all_but(self.run, current, self.notes)

    def store(self, name: str, future: Future) -> None:
        try:
            outcome: Outcome = future.result()
            self._folder(name).refuse_foreign(outcome.files)
        except Exception as error:
            self._fail(name, error)
            return
        self._retire_earlier_results()
        self._folder(name).write(
            outcome.files, self.notes, self.fingerprints[name], outcome.row, self.run
        )
        self.rows[name] = outcome.row

    def _rows_of_folder(self) -> list[SummaryRow]:
        """Ours, among those of earlier runs that only chose other RNAs."""
        manifest, finished = self.output.manifest(), self.output.finished_rows(self.run)
        listed = {row.rna: row for row in manifest.rows} if manifest.run == self.run else {}
        rows = listed | self.rows | finished
        if others := len(finished.keys() - self.fingerprints.keys()):
            self.notes.append(
                f"Left {counted(others, 'other result')} of the same inputs and settings in place."
            )
        return [row for row in rows.values() if row.status != OK or row.rna in finished]

    def finish(self) -> Run:
        rows, comparison = tuple(self.rows.values()), None
        found, folder = self.overviews.interactions, self.output.path
        done = [row for row in rows if row.status == OK]
        has_result = done or (found.reads and not self.jobs)
        if any(self.jobs[row.rna].settings.region for row in done):
            inside = counted(sum(row.reads for row in done), "usable read")
            self.notes.append(f"The --region holds {inside}, and the result rests on those alone.")
        if has_result or not self.output.results():
            self._retire_earlier_results()
            listed = self._rows_of_folder()
            if has_result or any(row.status == OK for row in listed):
                comparison = self.overviews.comparison(folder, listed)
            files = self.overviews.files(folder, listed, comparison, self.options.report)
            self.output.write(files, self.notes, self.run, listed)
        return Run(
            folder, rows, self.fates, tuple(self.notes), self.sample_fates, found, comparison
        )

    def results(
        self, names: list[str], progress: Progress
    ) -> Generator[tuple[str, Future], None, None]:
        executor, threads = self.options.executor, self.options.threads or usable_cores()
        slots, memory = SUBMITTED_AT_ONCE, float("inf")
        # An RNA on its own has all cores, and shows its own progress.
        alone = (threads, progress) if executor is None and len(names) == 1 else ()
        with ExitStack() as stack:
            if alone:
                executor = ThisProcess()
            elif executor is None:
                slots, memory = threads, usable_memory()
                executor = stack.enter_context(SeparateProcesses(slots))

            def submit(name: str) -> Future:
                return executor.submit(
                    compute, self.jobs[name], self.folders[name], self.options.report, *alone
                )

            def memory_of(name: str) -> int:
                row = self.rows[name]
                return memory_needed(row.length, row.reads, self.jobs[name].settings.method)

            total, done = sum(self.rows[name].length for name in names), 0
            if not alone and names:
                progress(f"Folding {len(names):,} RNAs", 0)
            for name, future in as_they_finish(names, submit, slots, memory_of, memory):
                yield name, future
                done += self.rows[name].length
                if not alone:
                    progress(f"Folding {len(names):,} RNAs", done / total)


def run_batch(request: Request, output: Path, options: BatchOptions, progress: Progress) -> Run:
    if request.holds_arrays:
        raise IrisError("predict_all takes files. For reads or values in memory, use predict.")
    folder = OutputFolder(output)
    folder.check(OF_COMPARISON if request.conditions else ())
    inputs = Inputs(request, progress, options.threads)
    overviews = Overviews(inputs, progress)
    if overviews.may_interact:
        folder.check(OF_INTERACTIONS)
    batch = _Batch(inputs, run_fingerprint(request, options.report), folder, options, overviews)
    with (
        folder.locked(),
        matplotlib_folder(last_resort=output) if options.report else nullcontext(),
        closing(batch.results(batch.unfinished(), progress)) as results,
    ):
        for name, future in results:
            batch.store(name, future)
        return batch.finish()


def predict_all(
    reference: ReferenceSource,
    reads: ReadFiles | None,
    output: FilePath,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Run:
    """Predict `rnas`, or every RNA with `min_reads` usable reads, and write the results.

    The RNAs run on `executor`, or else in `threads` processes. One that fails is marked so,
    and the others go on. Results that are already finished are kept. `report=False` writes no
    pages. The other keywords are those of `predict`, with files for all inputs.
    """
    batch_options = BatchOptions(**take_fields(BatchOptions, options))
    request = Request.of(reference=reference, reads=reads, **options)
    return run_batch(request, Path(output), batch_options, progress)


def compare(reference: ReferenceSource, samples: Samples, output: FilePath, **options: Any) -> Run:
    """As `predict_all`, and the run's `comparison` has each condition against the first.

    `samples` is a sample sheet, or maps each condition to its replicates: files or `Sample`s.
    """
    return predict_all(reference, None, output, samples=samples, compare=True, **options)
