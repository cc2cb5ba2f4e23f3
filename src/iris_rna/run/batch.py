"""`predict_all`: every RNA of an experiment, into a folder."""

from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from iris_rna.formats.summary_table import summary_text
from iris_rna.formats.text import FilePath
from iris_rna.model.duplexes import ReadFates
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.settings import MIN_READS, Settings
from iris_rna.model.summary import FAILED, OK, SKIPPED, SummaryRow
from iris_rna.reads import ReadRules, explain_no_reads
from iris_rna.run.inputs import Files, Inputs, Reference
from iris_rna.run.task import Outcome, compute, fingerprint, memory_needed
from iris_rna.runtime.atomic import write_atomically
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_cores, usable_memory
from iris_rna.runtime.progress import Progress, silent
from iris_rna.runtime.schedule import as_they_finish
from iris_rna.runtime.workers import SeparateProcesses, ThisProcess
from iris_rna.store.output_folder import OutputFolder
from iris_rna.store.result_folder import ENSEMBLE, ResultFolder, folder_names

SUBMITTED_AT_ONCE = 1_000  # to an executor whose size we do not know


@dataclass(frozen=True, repr=False)
class Run:
    """What `predict_all` did: a row per RNA, and the fate of all reads."""

    folder: Path
    rows: tuple[SummaryRow, ...]
    fates: ReadFates
    notes: tuple[str, ...]

    def with_status(self, status: str) -> list[SummaryRow]:
        return [row for row in self.rows if row.status == status]

    def load(self, rna: str) -> Ensemble:
        for row in self.with_status(OK):
            if row.rna == rna:
                return Ensemble.load(self.folder / row.folder / ENSEMBLE)
        raise IrisError(f"This run has no result for {rna}.")

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(self.with_status(s)):,} {s}" for s in (OK, SKIPPED, FAILED))
        return f"RNAs: {counts}. Results are in {self.folder}"


def _reason(error: BaseException) -> str:
    if isinstance(error, IrisError):
        return str(error)
    if isinstance(error, BrokenExecutor | MemoryError):
        return "Its worker was killed or ran out of memory. Run the same command again to resume."
    return f"{type(error).__name__}: {error}"


class _Batch:
    def __init__(self, inputs: Inputs, output: OutputFolder, min_reads: int, report: bool) -> None:
        self.inputs, self.output, self.report = inputs, output, report
        library = inputs.library
        self.rows = {
            name: SummaryRow(name, library.length(name), library.used(name), SKIPPED)
            for name in library.names
        }
        self.folders = folder_names(library.names)
        self.fingerprints: dict[str, str] = {}
        self.notes = list(library.notes)
        self.retired = False
        least = 0 if not inputs.has_reads else 1 if inputs.singled_out else min_reads
        inputs.rnas_to_run = sum(row.reads >= least for row in self.rows.values())
        for name, row in self.rows.items():
            if row.reads >= least:
                self._plan(name)
            elif inputs.singled_out:
                self._fail(name, IrisError(explain_no_reads(library.fates_of(name))))
            else:
                self.rows[name] = replace(row, note=f"fewer than {least:,} usable reads")
        if all(row.status == SKIPPED for row in self.rows.values()) and not self.fingerprints:
            deepest = max(self.rows.values(), key=lambda row: row.reads)
            raise IrisError(
                f"No RNA has {least:,} usable reads; the deepest, {deepest.rna}, has "
                f"{deepest.reads:,}. Lower --min-reads, or name an RNA with --rna."
            )

    def _plan(self, name: str) -> None:
        try:
            self.fingerprints[name] = fingerprint(self.inputs.job(name), self.report)
        except IrisError as error:
            self._fail(name, error)

    def _fail(self, name: str, error: BaseException) -> None:
        self.rows[name] = replace(self.rows[name], status=FAILED, note=_reason(error))

    def _folder(self, name: str) -> ResultFolder:
        return ResultFolder(self.output.path / self.folders[name])

    def unfinished(self) -> list[str]:
        """Takes up the finished results of an earlier run, and lists the rest, longest first."""
        waiting = []
        for name, expected in self.fingerprints.items():
            if (row := self._folder(name).finished_row(expected)) is None:
                waiting.append(name)
            else:
                self.rows[name] = row
        if resumed := len(self.fingerprints) - len(waiting):
            self.notes.append(f"Kept {resumed:,} finished results of the same inputs and settings.")
        return sorted(waiting, key=lambda name: -self.rows[name].length)

    def _retire_earlier_results(self) -> None:
        # Not before there is a new result: a run that fails leaves the folder as it was.
        if not self.retired:
            self.retired = True
            current = {self.folders[name]: value for name, value in self.fingerprints.items()}
            if archive := self.output.retire_all_but(current):
                self.notes.append(
                    f"Moved an earlier run's results into {archive}. Another -o keeps runs apart."
                )

    def store(self, name: str, future: Future) -> None:
        try:
            outcome: Outcome = future.result()
            self._folder(name).refuse_foreign(outcome.files)
        except Exception as error:
            self._fail(name, error)
            return
        self._retire_earlier_results()
        self._folder(name).write(outcome.files, self.fingerprints[name], outcome.row)
        self.rows[name] = outcome.row

    def finish(self) -> Run:
        from iris_rna.report import index_page

        rows = tuple(self.rows.values())
        if any(row.status == OK for row in rows) or not self.output.results():
            self._retire_earlier_results()
            if self.report and len(rows) > 1:
                write_atomically(self.output.index, index_page(rows))
            write_atomically(self.output.summary, summary_text(rows))
        return Run(self.output.path, rows, self.inputs.library.fates, tuple(self.notes))

    def results(
        self, names: list[str], executor: Executor | None, threads: int, progress: Progress
    ) -> Generator[tuple[str, Future], None, None]:
        inputs, slots, memory = self.inputs, SUBMITTED_AT_ONCE, float("inf")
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
                    compute, inputs.job(name), self.folders[name], self.report, *alone
                )

            def memory_of(name: str) -> int:
                row = self.rows[name]
                return memory_needed(row.length, row.reads, inputs.settings.method)

            total, done = sum(self.rows[name].length for name in names), 0
            if not alone and names:
                progress(f"Folding {len(names):,} RNAs", 0)
            for name, future in as_they_finish(names, submit, slots, memory_of, memory):
                yield name, future
                done += self.rows[name].length
                if not alone:
                    progress(f"Folding {len(names):,} RNAs", done / total)


def predict_all(
    reference: Reference,
    reads: Files,
    output: FilePath,
    *,
    rnas: Sequence[str] = (),
    min_reads: int = MIN_READS,
    control: Files | None = None,
    reactivity: FilePath | None = None,
    annotation: FilePath | None = None,
    rules: ReadRules | None = None,
    rename: Mapping[str, str] | None = None,
    report: bool = True,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Run:
    """Predict `rnas`, or every RNA with `min_reads` usable reads, and write the results.

    The RNAs run on `executor`, or else in `threads` processes. One that fails is marked so,
    and the others go on. Results that are already finished are kept. The other keywords are
    those of `predict`.
    """
    chosen, folder = Settings(**settings), OutputFolder(Path(output))
    folder.refuse_foreign()
    inputs = Inputs(
        reference,
        reads,
        chosen,
        rnas=[rnas] if isinstance(rnas, str) else rnas,
        control=control,
        reactivity=reactivity,
        annotation=annotation,
        rules=rules,
        rename=rename,
        progress=progress,
    )
    batch = _Batch(inputs, folder, min_reads, report)
    with (
        folder.locked(),
        closing(
            batch.results(batch.unfinished(), executor, threads or usable_cores(), progress)
        ) as results,
    ):
        for name, future in results:
            batch.store(name, future)
        return batch.finish()
