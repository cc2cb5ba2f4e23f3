"""comparison.html, and its figures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from iris_rna.formats.file_names import ENSEMBLE
from iris_rna.model import describe_changes as words
from iris_rna.model.comparison import Change, Comparison, SwitchChange
from iris_rna.model.ensemble import Ensemble
from iris_rna.report.figures import changes as figures
from iris_rna.report.figures.changes import MOST_ROWS
from iris_rna.report.figures.plate import Plate, house_style
from iris_rna.report.inline_svg import PageFigure, page_figure
from iris_rna.report.templating import render
from iris_rna.runtime.errors import IrisError

MOST_DRAWN = 8  # RNAs on the page, over all conditions


@dataclass(frozen=True)
class Part:
    """One condition against the first. Rows are numbered, and `drawn` has figures by RNA."""

    condition: str
    column: int
    headline: str
    sentences: list[str]
    changes: list[tuple[int, Change]]
    switches: list[tuple[int, SwitchChange]]
    overviews: dict[str, PageFigure]
    drawn: dict[str, list[PageFigure]]


def _column(comparison: Comparison, condition: str) -> int:
    names = [each.name for each in comparison.conditions]
    if condition not in names[1:]:
        raise IrisError(f"The condition must be one of {', '.join(names[1:])}, not {condition!r}.")
    return names.index(condition)


def rna_figures(folder: Path, comparison: Comparison, rna: str, condition: str) -> dict[str, Plate]:
    """The mirrored arcs and the difference map of any RNA of the run in `folder`."""
    if rna not in comparison.folders:
        raise IrisError(f"This comparison has no result for {rna}.")
    paths = (comparison.folders[rna][at] for at in (0, _column(comparison, condition)))
    first, second = (Ensemble.load(folder / path / ENSEMBLE) for path in paths)
    changes = [
        each
        for each in comparison.changes
        if each.is_significant and each.condition == condition
        if each.place.rna1 == rna and not each.place.between
    ]
    return {
        "mirrored-arcs": figures.mirrored_arcs(first, second, changes),
        "difference-map": figures.difference_map(first, second, changes),
    }


def _drawn_rnas(comparison: Comparison, condition: str) -> list[str]:
    """Those with the most changes or, if there is none, the first in rank."""
    own = [each for each in words.ranked(comparison, condition) if not each.place.between]
    counts = Counter(each.place.rna1 for each in own if each.is_significant)
    switches = (each for each in comparison.switch_changes if each.condition == condition)
    counts.update(each.rna for each in switches if each.is_significant)
    most = max(MOST_DRAWN // (len(comparison.conditions) - 1), 1)
    return [rna for rna, _ in counts.most_common(most)] or [each.place.rna1 for each in own[:1]]


def _switches(comparison: Comparison, condition: str) -> list[SwitchChange]:
    return [each for each in comparison.switch_changes if each.condition == condition][:MOST_ROWS]


def comparison_plates(
    folder: Path, comparison: Comparison
) -> Iterator[tuple[str, str, str, str, Plate]]:
    """The page's figures: kind, file name, condition and RNA, where it has them, and the figure."""
    yield "agreement", "agreement", "", "", figures.agreement(comparison)
    for condition in (each.name for each in comparison.conditions[1:]):
        column = _column(comparison, condition)
        yield "volcano", f"volcano-{column}", condition, "", figures.volcano(comparison, condition)
        if switches := _switches(comparison, condition):
            plate = figures.switch_changes(comparison, switches)
            yield "switches", f"switches-{column}", condition, "", plate
        for rna in _drawn_rnas(comparison, condition):
            own = comparison.folders[rna][column].replace("/", "-")
            for kind, plate in rna_figures(folder, comparison, rna, condition).items():
                yield kind, f"{kind}-{own}", condition, rna, plate


def comparison_page(folder: Path, comparison: Comparison, links: list[str]) -> str:
    """`links` names the run's other pages."""
    drawn: dict[str, dict[str, list[PageFigure]]] = {}
    with house_style():
        plates = comparison_plates(folder, comparison)
        for number, (kind, _, condition, rna, plate) in enumerate(plates, 1):
            saved_as = "_".join(filter(None, (rna, condition, kind)))
            unique = f"{kind}-{number}"  # a folder's name may not do as an id
            own = drawn.setdefault(condition, {}).setdefault(rna, [])
            own.append(page_figure(plate, kind, unique, saved_as))
    parts = [
        Part(
            name,
            _column(comparison, name),
            words.headline(comparison, name),
            list(words.main_changes(comparison, name)),
            list(enumerate(words.ranked(comparison, name)[:MOST_ROWS], 1)),
            list(enumerate(_switches(comparison, name), 1)),
            {figure.kind: figure for figure in drawn[name].pop("")},
            drawn[name],
        )
        for name in (each.name for each in comparison.conditions[1:])
    ]
    return render(
        "comparison.html", comparison=comparison, parts=parts, agreement=drawn[""][""], links=links
    )
