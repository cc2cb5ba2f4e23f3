"""report.html: one file that needs no network. Its script draws the figures of any range."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from iris_rna.analysis.duplex_groups import with_groups
from iris_rna.model.duplexes import REPEATS
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.helix_list import all_helices, domains_of
from iris_rna.report import findings
from iris_rna.report.page_data import page_data
from iris_rna.report.templating import render
from iris_rna.report.view import View

if TYPE_CHECKING:
    from iris_rna.report.inline_svg import PageFigure

LONGEST_LANDSCAPE = 1000  # nt; its time grows with the cube of the length


@dataclass(frozen=True)
class DomainPart:
    view: View
    differences: list[str]
    reads_leaving: int


def _domain_part(view: View) -> DomainPart:
    stored = view.ensemble.duplexes
    centres = stored.centres
    leaving = ((centres >= view.span.start) & (centres <= view.span.end - 1)).sum(axis=1) == 1
    reads = round(stored.counts[leaving].sum() * view.reads_per_stored)
    return DomainPart(view, list(findings.differences(view)), reads)


def _whole_figures(whole: View, mutual_information: Any) -> Iterator["PageFigure"]:
    """Those that no range changes. Only they need Matplotlib."""
    wanted: dict[str, dict[str, Any]] = {}
    if mutual_information is not None:
        wanted["conservation"] = {"mutual_information": mutual_information}
    if whole.reactivity is not None:
        wanted["reactivity"] = {}
    if not whole.spans_domains and whole.length <= LONGEST_LANDSCAPE:
        wanted["landscape"] = {}
    for kind, options in wanted.items():
        from iris_rna.report.figures import KINDS
        from iris_rna.report.inline_svg import page_figure

        # Threaded BLAS is slower on matrices this small, and sums in an order of its own.
        with threadpool_limits(1):
            plate = KINDS[kind](whole, **options)
        yield page_figure(plate, kind, kind, f"{whole.name}_{kind}")


def report_page(ensemble: Ensemble, exports: Sequence[str], mutual_information: Any = None) -> str:
    ensemble = with_groups(ensemble)
    helices, whole = all_helices(ensemble), View(ensemble)
    views = [View(ensemble, n + 1) for n in range(len(domains_of(ensemble)))]
    long_range, farthest = findings.long_range(ensemble, helices)
    has_data = {
        "state": True,
        "probability": True,
        "reads": bool(ensemble.helices and ensemble.reads.used),
        "reactivity": whole.reactivity is not None,
    }
    return render(
        "report.html",
        ensemble=ensemble,
        title=whole.name,
        run_folder="../../" if "condition" in ensemble.parameters else "../",
        headline=findings.headline(ensemble),
        basis=findings.basis(ensemble),
        long_range=long_range,
        farthest=farthest,
        strong_groups=findings.strong_groups(ensemble),
        unexplained=findings.largest_unexplained(ensemble),
        trust=list(findings.trust(ensemble, helices)),
        limits=list(findings.limits(ensemble)),
        domains=[_domain_part(view) for view in views],
        helices=helices,
        between=[each for each in helices if each.is_between_domains],
        numbers={part: each.number for each in helices for part in (each.helix, *each.stems)},
        groups=sorted(ensemble.groups, key=lambda g: (not g.is_significant, -g.reads)),
        conflicts=ensemble.conflicts_of(),
        partners=list(findings.partners(ensemble, helices)),
        colourings=[name for name, possible in has_data.items() if possible],
        is_thinned=whole.reads_per_stored > 1,
        drawn=list(_whole_figures(whole, mutual_information)),
        data=page_data(whole, views, helices),
        repeats=REPEATS,
        exports=exports,
    )
