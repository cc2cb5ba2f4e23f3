"""report.html: one file that needs no network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from iris_rna.ensemble import Ensemble
from iris_rna.report import findings
from iris_rna.report.figures import KINDS
from iris_rna.report.figures.colouring import colourings_of
from iris_rna.report.figures.drawing import LONGEST_DRAWN
from iris_rna.report.helix_list import domains_of, list_helices
from iris_rna.report.inline_svg import inline_svg, packed
from iris_rna.report.templating import render
from iris_rna.report.view import View

# A landscape takes a partition function, whose cost grows with the cube of the length.
LANDSCAPE_BUDGET = 800**3
MOST_DOMAINS_WITH_ALL_FIGURES = 20
COLOURED = ("arcs", "structure")


@dataclass(frozen=True)
class PageFigure:
    kind: str
    name: str  # of its download
    svg: str
    is_packed: bool


@dataclass(frozen=True)
class Section:
    view: View
    figures: list[PageFigure]
    colourings: list[str]
    differences: list[str]


def kinds_for(view: View) -> Iterator[str]:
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
    if not view.spans_domains and view.length <= LONGEST_DRAWN:
        yield "landscape"


def figure_name(view: View, kind: str) -> str:
    return kind if view.number is None else f"domain-{view.number}-{kind}"


def _left_out(views: Sequence[View]) -> dict[View, set[str]]:
    """The figures that there is no time for. Domains with several states come first."""
    left_out, budget = {}, LANDSCAPE_BUDGET
    ranked = sorted(views, key=lambda view: (len(view.states) == 1, -view.domain.reads))
    for rank, view in enumerate(ranked):
        kinds = {"reads", "probabilities"} if rank >= MOST_DOMAINS_WITH_ALL_FIGURES else set()
        if view.length**3 <= budget and (len(views) == 1 or len(view.states) > 1):
            budget -= max(view.length, 400) ** 3
        else:
            kinds.add("landscape")
        left_out[view] = kinds
    return left_out


def _section(view: View, left_out: set[str], mutual_information: Any = None) -> Section:
    colourings, figures = colourings_of(view), []
    for kind in (kind for kind in kinds_for(view) if kind not in left_out):
        options: dict[str, Any] = {"colour_by": colourings} if kind in COLOURED else {}
        if kind == "probabilities" and mutual_information is not None:
            kind, options = "conservation", {"mutual_information": mutual_information}
        name, is_packed = figure_name(view, kind), view.number is not None
        svg = inline_svg(KINDS[kind](view, **options), name)
        figures.append(PageFigure(kind, name, packed(svg) if is_packed else svg, is_packed))

    return Section(view, figures, colourings, list(findings.differences(view)))


def report_page(ensemble: Ensemble, exports: Sequence[str], mutual_information: Any = None) -> str:
    helices = list_helices(ensemble)
    whole = View(ensemble, None, helices)
    numbers = range(1, len(domains_of(ensemble)) + 1)
    views = [View(ensemble, n, helices) for n in numbers] if whole.spans_domains else [whole]
    left_out = _left_out(views)
    # Threaded BLAS is slower on matrices this small, and sums in an order of its own.
    with threadpool_limits(1):
        sections = [_section(view, left_out[view], mutual_information) for view in views]
        overview = _section(whole, set()) if whole.spans_domains else None
    return render(
        "report.html",
        ensemble=ensemble,
        headline=findings.headline(ensemble),
        basis=findings.basis(ensemble),
        trust=list(findings.trust(ensemble, helices)),
        limits=list(findings.limits(ensemble)),
        overview=overview,
        sections=sections,
        between=[each for each in helices if each.domain is None],
        numbers={each.helix: each.number for each in helices},
        exports=exports,
    )
