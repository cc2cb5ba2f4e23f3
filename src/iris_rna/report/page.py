"""report.html: one file that needs no network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from threadpoolctl import threadpool_limits

from iris_rna.ensemble import Ensemble
from iris_rna.report import findings
from iris_rna.report.figures import KINDS
from iris_rna.report.figures.colouring import colourings_of
from iris_rna.report.figures.drawing import LONGEST_DRAWN
from iris_rna.report.figures.plate import house_style
from iris_rna.report.helix_list import domains_of, list_helices
from iris_rna.report.inline_svg import inline_svg, packed
from iris_rna.report.templating import render
from iris_rna.report.view import View

# Rough seconds to draw a figure, from a domain's bases and states, most wanted first. They are
# estimates rather than a clock so that a result always gives the same page.
COSTS: dict[str, Callable[[int, int], float]] = {
    "arcs": lambda bases, states: 0.05 + 3e-5 * bases * states,
    "structure": lambda bases, states: 0.02 + 7e-5 * bases * states,
    "support": lambda bases, states: 0.04 + 0.03 * states,
    "reads": lambda bases, states: 0.06,
    "landscape": lambda bases, states: 0.3 + 5.5e-9 * bases**3,
    "probabilities": lambda bases, states: 0.05,
}
SECONDS, SECONDS_PER_BASE = 4.0, 2.4e-4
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
    left_out: dict[View, set[str]] = {view: set() for view in views}
    seconds = SECONDS + SECONDS_PER_BASE * sum(view.length for view in views)
    ranked = sorted(views, key=lambda view: (len(view.states) == 1, -view.domain.reads))
    for (kind, cost_of), view in product(COSTS.items(), ranked):
        cost = cost_of(view.length, len(view.states))
        idle = kind == "landscape" and len(view.states) == 1 and len(views) > 1
        if kind == "arcs" or (cost <= seconds and not idle):
            seconds -= cost
        else:
            left_out[view].add(kind)
    return left_out


def _section(view: View, left_out: set[str], mutual_information: Any = None) -> Section:
    colourings, figures = colourings_of(view), []
    for kind in kinds_for(view):
        options: dict[str, Any] = {"colour_by": colourings} if kind in COLOURED else {}
        if kind == "probabilities" and mutual_information is not None:
            kind, options = "conservation", {"mutual_information": mutual_information}
        if kind in left_out:
            continue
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
    with house_style(), threadpool_limits(1):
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
