"""Pages, exports and figure files, made again from stored results."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from itertools import chain
from pathlib import Path
from typing import Any

from iris_rna.formats.file_names import COMPARISON, ENSEMBLE, INTERACTIONS, REPORT
from iris_rna.formats.summary_table import read_summary
from iris_rna.formats.text import FilePath
from iris_rna.model.comparison import Comparison
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.interactions import Interactions
from iris_rna.model.rna import Rna
from iris_rna.model.settings import one_of
from iris_rna.model.summary import OK, SummaryRow
from iris_rna.report import FIGURE_FORMATS, overview_pages, result_files
from iris_rna.report.comparison_page import comparison_plates
from iris_rna.report.figures import KINDS
from iris_rna.report.figures.drawing import LONGEST_DRAWN
from iris_rna.report.figures.plate import Plate
from iris_rna.report.figures.voronoi import LONGEST_FOLDED
from iris_rna.report.interactions_page import interaction_plates
from iris_rna.report.page import report_page
from iris_rna.report.view import View
from iris_rna.runtime.disk import require_writable
from iris_rna.runtime.errors import FormatError, IrisError
from iris_rna.runtime.machine import usable_cores
from iris_rna.runtime.progress import Progress, silent
from iris_rna.runtime.schedule import as_they_finish
from iris_rna.runtime.workers import SeparateProcesses, ThisProcess
from iris_rna.store.output_folder import OutputFolder
from iris_rna.store.result_folder import ResultFolder

RNAS_PER_WORKER = 2  # with fewer, a process takes longer to start than it saves


def _kinds_for(view: View) -> Iterator[str]:
    """The figures that a stretch has the data for, but for the one that needs an alignment."""
    if view.spans_domains:
        yield "overview"
    else:
        yield "arcs"
        if view.length <= LONGEST_DRAWN:
            yield "structure"
    if len(view.duplexes):
        yield from ("support",) if view.spans_domains else ("reads", "support")
    if not view.spans_domains:
        yield "probabilities"
    if view.reactivity is not None and view.number is None:
        yield "reactivity"
    if not view.spans_domains and view.length <= LONGEST_FOLDED:
        yield "landscape"


def _figure_files(
    view: View, formats: Sequence[str], covariation: Any
) -> Iterator[tuple[str, bytes]]:
    wanted: dict[str, dict[str, Any]] = {kind: {} for kind in _kinds_for(view)}
    if covariation is not None:
        wanted["conservation"] = {"mutual_information": covariation}
    for kind, options in wanted.items() if formats else ():
        plate = KINDS[kind](view, **options)
        name = kind if view.number is None else f"domain-{view.number}-{kind}"
        for suffix in formats:
            yield f"{name}.{suffix}", plate.to_bytes(suffix)


def _rewrite(
    folder: Path, formats: Sequence[str], domain: int | None, alignment: FilePath | None
) -> tuple[SummaryRow, list[Path], list[str]]:
    ensemble, covariation = Ensemble.load(folder / ENSEMBLE), None
    view = View(ensemble, domain)
    if alignment is not None:
        from iris_rna.analysis.evaluation.conservation import mutual_information_from

        covariation = mutual_information_from(alignment, Rna(ensemble.rna, ensemble.sequence))
    files = result_files(ensemble, page=False)
    files[REPORT] = report_page(ensemble, list(files), covariation).encode()
    files.update(_figure_files(view, formats, covariation))
    stored = ResultFolder(folder.resolve())
    notes: list[str] = []
    stored.write(files, notes)
    for path in stored.untouched_files():
        if path.suffix == ".bp" and path.name not in files:  # it has no arcs, which IGV cannot open
            path.unlink()
    written: list[Path] = []
    for part in stored.parts():
        _, theirs, kept = _rewrite(folder / part.path.name, formats, domain, alignment)
        written, notes = written + theirs, notes + kept
    written += [folder / name for name in files]
    return SummaryRow.of(ensemble, folder.name), written, notes


def _result_folders(path: Path) -> list[Path]:
    if (path / ENSEMBLE).is_file():
        return [path]
    folders = [file.parent for file in sorted(path.glob(f"[!.]*/{ENSEMBLE}"))]
    if OutputFolder(path).summary.exists():  # among a run's results, a copy is the user's own
        folders = [folder for folder in folders if not ResultFolder(folder).is_copy()] or folders
    folders = [folder for folder in folders if not folder.is_symlink()]
    if not folders and not (path / INTERACTIONS).is_file():
        cause = f"holds no {ENSEMBLE}" if path.is_dir() else "is not a folder"
        raise IrisError(f"{path} {cause}. Give the folder that iris predict wrote, or one RNA's.")
    return folders


def _with_the_others(rows: list[SummaryRow], output: OutputFolder) -> list[SummaryRow]:
    """Skipped and failed RNAs have no folder, and IRIS 0.1 lists them in summary.tsv only."""
    try:
        listed = output.manifest().rows or read_summary(output.summary)
    except ValueError:
        cause = "it has been edited. Move it away, and try again."
        raise FormatError(output.summary, cause) from None
    return rows + [row for row in listed if row.status != OK]


def _overviews(folder: Path, rows: list[SummaryRow], formats: Sequence[str]) -> dict[str, Any]:
    comparison = Comparison.load(folder) if (folder / COMPARISON).is_file() else None
    found = Interactions.load(folder) if (folder / INTERACTIONS).is_file() else Interactions()
    plates: Iterator[tuple[str, Plate]] = iter(())
    if comparison and formats:
        plates = ((name, plate) for _, name, _, _, plate in comparison_plates(folder, comparison))
    if found.reads and formats:
        plates = chain(plates, (each[1:] for each in interaction_plates(found)))
    files = {f"{name}.{kind}": plate.to_bytes(kind) for name, plate in plates for kind in formats}
    return {**files, **overview_pages(folder, rows, comparison, found)}


def write_reports(
    folder: FilePath,
    *,
    formats: Sequence[str] = (),
    domain: int | None = None,
    alignment: FilePath | None = None,
    threads: int | None = None,
    progress: Progress = silent,
    notify: Callable[[str], None] = warnings.warn,
) -> list[Path]:
    """Write the pages and exports of a run's folder, or of one RNA's, and list the files.

    Figures are also written as files in each of `formats`: those of the whole RNA or, in SVG
    unless told otherwise, those of one `domain`. An `alignment` adds the conservation figure.
    `notify` is told of each file that was kept because it has been edited.
    """
    path = Path(folder)
    path = path.parent if path.name == ENSEMBLE and path.is_file() else path
    formats = [formats] if isinstance(formats, str) else formats
    formats = [one_of(FIGURE_FORMATS, each, "--format") for each in formats]
    formats = formats or ([] if domain is None else ["svg"])
    folders, output = _result_folders(path), OutputFolder(path)
    if len(folders) > 1 and (domain is not None or alignment is not None):
        raise IrisError(
            f"--domain and --alignment are for one RNA, and {path} holds {len(folders):,}. "
            f"Give one's folder, such as {folders[0]}."
        )
    if is_run := folders != [path]:
        output.check()
    require_writable(path)
    rows, written, failures, notes = [], [], [], []
    workers = min(threads or usable_cores(), len(folders) // RNAS_PER_WORKER)
    with output.locked(), SeparateProcesses(workers) if workers > 1 else ThisProcess() as executor:
        progress("Drawing", 0)

        def submit(each: Path) -> Future:
            return executor.submit(_rewrite, each, formats, domain, alignment)

        for each, future in as_they_finish(folders, submit, max(workers, 1), lambda _: 0, 0):
            try:
                row, files, kept = future.result()
            except IrisError as error:  # one bad result must not cost the others their pages
                failures.append(error)
            except BrokenExecutor:
                failures.append(FormatError(each, "its worker was killed. Try again."))
            else:
                rows.append(row)
                written += files
                notes += kept
            progress("Drawing", (len(rows) + len(failures)) / len(folders))
        rows.sort(key=lambda row: row.folder)
        if is_run and output.summary.exists():
            rows = _with_the_others(rows, output)
        if is_run and (overviews := _overviews(path, rows, formats)):
            output.write(overviews, notes)
            written += [path / name for name in overviews]
    for note in notes:
        notify(note)
    if failures:
        more = f" {len(failures) - 1:,} more results failed." if len(failures) > 1 else ""
        raise IrisError(f"{failures[0]}{more}")
    return written
