"""Figures, pages and exports, from stored results alone. Matplotlib loads on first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iris_rna.formats.file_names import COMPARISON_PAGE, INDEX, INTERACTIONS_PAGE, REPORT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from iris_rna.model.comparison import Comparison
    from iris_rna.model.ensemble import Ensemble
    from iris_rna.model.interactions import Interactions
    from iris_rna.model.summary import SummaryRow

FIGURE_FORMATS = ("svg", "pdf", "png")


def result_files(ensemble: "Ensemble", *, page: bool = True) -> dict[str, bytes]:
    """The exports, and report.html if `page`, by file name."""
    from iris_rna.report.exports import exports

    files = exports(ensemble)
    if page:
        from iris_rna.report.page import report_page

        files[REPORT] = report_page(ensemble, list(files))
    return {name: text.encode() for name, text in files.items()}


def overview_pages(
    folder: Path,
    rows: Sequence["SummaryRow"],
    comparison: "Comparison | None",
    interactions: "Interactions",
) -> dict[str, str]:
    """The pages of the run in `folder` as a whole, by file name. Each links to the others."""
    from iris_rna.report.index import index_text

    names = [INDEX] * bool(rows) + [COMPARISON_PAGE] * bool(comparison)
    names += [INTERACTIONS_PAGE] * bool(interactions.reads)
    links = {name: [other for other in names if other != name] for name in names}
    pages = {INDEX: index_text(rows, links[INDEX])} if INDEX in names else {}
    if comparison:
        from iris_rna.report.comparison_page import comparison_page

        pages[COMPARISON_PAGE] = comparison_page(folder, comparison, links[COMPARISON_PAGE])
    if interactions.reads:
        from iris_rna.report.interactions_page import interactions_page

        folders = {row.rna: row.folder for row in rows if row.folder}
        pages[INTERACTIONS_PAGE] = interactions_page(
            interactions, folders, links[INTERACTIONS_PAGE]
        )
    return pages


def plot(ensemble: "Ensemble", kind: str = "arcs", **options: Any) -> "Figure":
    """The figure that the function of this name in `iris_rna.report.figures` draws."""
    from iris_rna.model.settings import one_of
    from iris_rna.report.figures import KINDS

    return KINDS[one_of(tuple(KINDS), kind, "The kind of figure")](ensemble, **options)


def __getattr__(name: str) -> Any:
    if name == "write_reports":
        from iris_rna.report.rewrite import write_reports

        return write_reports
    raise AttributeError(f"module 'iris_rna.report' has no attribute {name!r}")
