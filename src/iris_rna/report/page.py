"""report.html: one file that needs no network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from iris_rna.model.duplexes import REPEATS
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.helix_list import domains_of, list_helices
from iris_rna.report import findings
from iris_rna.report.budget import Plan, plan_figures
from iris_rna.report.figures import KINDS
from iris_rna.report.figures.drawing import LONGEST_DRAWN
from iris_rna.report.figures.plate import Plate, house_style
from iris_rna.report.inline_svg import inline_svg, packed
from iris_rna.report.templating import render
from iris_rna.report.view import View

COLOURED = ("arcs", "structure")
MOST_GROUPS = 300  # on the page; duplexes.tsv has them all


@dataclass(frozen=True)
class PageFigure:
    kind: str
    name: str  # of its download
    svg: str
    is_packed: bool


def page_figure(plate: Plate, kind: str, name: str, *, is_packed: bool = False) -> PageFigure:
    svg = inline_svg(plate, name)
    return PageFigure(kind, name, packed(svg) if is_packed else svg, is_packed)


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


def _section(view: View, plan: Plan, mutual_information: Any = None) -> Section:
    colourings, figures = plan.colourings, []
    for kind in kinds_for(view):
        options: dict[str, Any] = {"colour_by": colourings} if kind in COLOURED else {}
        if kind == "probabilities" and mutual_information is not None:
            kind, options = "conservation", {"mutual_information": mutual_information}
        if kind in plan.left_out:
            continue
        plate, name = KINDS[kind](view, **options), figure_name(view, kind)
        figures.append(page_figure(plate, kind, name, is_packed=view.number is not None))

    return Section(view, figures, colourings, list(findings.differences(view)))


def report_page(ensemble: Ensemble, exports: Sequence[str], mutual_information: Any = None) -> str:
    helices = list_helices(ensemble)
    whole = View(ensemble, None, helices)
    numbers = range(1, len(domains_of(ensemble)) + 1)
    views = [View(ensemble, n, helices) for n in numbers] if whole.spans_domains else [whole]
    plans = plan_figures(views)
    # Threaded BLAS is slower on matrices this small, and sums in an order of its own.
    with house_style(), threadpool_limits(1):
        sections = [_section(view, plans[view], mutual_information) for view in views]
        overview = _section(whole, Plan(["probability"], set())) if whole.spans_domains else None
    return render(
        "report.html",
        ensemble=ensemble,
        headline=findings.headline(ensemble),
        basis=findings.basis(ensemble),
        trust=list(findings.trust(ensemble, helices)),
        limits=list(findings.limits(ensemble)),
        strong_groups=list(findings.strong_groups(ensemble)),
        groups=sorted(ensemble.groups, key=lambda g: (not g.is_significant, -g.reads))[
            :MOST_GROUPS
        ],
        conflicts=ensemble.conflicts_of(),
        partners=list(findings.partners(ensemble, helices)),
        repeats=REPEATS,
        overview=overview,
        sections=sections,
        between=[each for each in helices if each.domain is None],
        numbers={each.helix: each.number for each in helices},
        exports=exports,
    )
