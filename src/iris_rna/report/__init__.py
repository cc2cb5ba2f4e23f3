"""Figures, pages and exports, from stored results alone. Matplotlib loads on first use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from iris_rna.model.ensemble import Ensemble
    from iris_rna.model.summary import SummaryRow

REPORT = "report.html"
FIGURE_FORMATS = ("svg", "pdf", "png")


def result_files(ensemble: "Ensemble", *, page: bool = True) -> dict[str, bytes]:
    """The exports, and report.html if `page`, by file name."""
    from iris_rna.report.exports import exports

    files = exports(ensemble)
    if page:
        from iris_rna.report.page import report_page

        files[REPORT] = report_page(ensemble, list(files))
    return {name: text.encode() for name, text in files.items()}


def index_page(rows: Sequence["SummaryRow"], *, pages: bool = True) -> str:
    """index.html. With `pages`, a row links to its report, and otherwise to its folder."""
    from iris_rna.report.index import index_text

    return index_text(rows, REPORT if pages else "")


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
