"""Reads over the sequence, by duplex group."""

from itertools import count

import numpy as np

from iris_rna.analysis.duplex_groups import group_numbers, with_groups
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import Ensemble, Group
from iris_rna.report import palette
from iris_rna.report.figures.plate import WIDTH, Plate, along_sequence, house_style, symbol
from iris_rna.report.figures.strokes import strokes
from iris_rna.report.view import View

MOST_GROUPS, FEWEST_READS, SMALLEST_SHARE = 8, 3, 0.02
MOST_DRAWN = 12
# A group is no state, so the first states' colours come last.
RIVALS = (palette.ACCENT, palette.SECOND_ACCENT, *palette.DISTINCT[:3:-1])
LEFT, RIGHT, TOP, BAND, BELOW = 1.0, 1.1, 0.24, 0.32, 0.7  # inches


def _even_sample(duplexes: Duplexes, most: int) -> Duplexes:
    size = min(most, duplexes.total)
    picks = (np.arange(size) + 0.5) * duplexes.total / size
    return duplexes[np.searchsorted(np.cumsum(duplexes.counts), picks)]


def _largest_groups(view: View) -> tuple[list[Group], list[Duplexes], dict[int, list[int]]]:
    """In order along the RNA: the groups, their reads and then all others, and their conflicts."""
    ensemble, span, reads = with_groups(view.ensemble), view.span, view.duplexes
    numbers = group_numbers(ensemble, reads.shifted(span.start))
    sizes = np.bincount(numbers, reads.counts, len(ensemble.groups) + 1)[1:]
    largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    largest = largest[sizes[largest] >= max(FEWEST_READS, SMALLEST_SHARE * reads.total)]
    groups = sorted((ensemble.groups[at] for at in largest), key=lambda group: group.centre)
    bands = [reads[numbers == group.number] for group in groups]
    if len(rest := reads[~np.isin(numbers, largest + 1)]):
        bands.append(rest)
    return groups, bands, ensemble.conflicts_of()


def _colours(rivals: list[list[int]]) -> list[str]:
    """Groups that conflict never share a colour."""
    chosen: dict[int, int] = {}
    for group, own in enumerate(rivals):
        taken = {chosen.get(rival) for rival in own}
        chosen[group] = next(index for index in count() if index not in taken)
    return [
        RIVALS[chosen[g] % len(RIVALS)] if own else palette.SOFT_INK for g, own in enumerate(rivals)
    ]


@house_style()
def reads(ensemble: Ensemble | View, *, domain: int | None = None) -> Plate:
    """A few reads of each of the largest groups."""
    view = View.of(ensemble, domain)
    view.require_reads()
    groups, bands, conflicts = _largest_groups(view)
    rivals = [
        [band for band, other in enumerate(groups) if other.number in conflicts[own.number]]
        for own in groups
    ]
    named = [
        ", ".join(str(groups[rival].number) for rival in own) or "none shown" for own in rivals
    ]
    colours = [*_colours(rivals), palette.SHARED]

    height = BAND * len(bands)
    plate = Plate(TOP + height + BELOW)
    axes = plate.panel(LEFT, TOP, WIDTH - LEFT - RIGHT, height)
    along_sequence(axes, view.span)
    axes.set(ylim=(len(bands), 0), yticks=[])
    axes.spines["left"].set_visible(False)
    columns = ((0.08, "left"), (LEFT - 0.1, "right"), (WIDTH - RIGHT + 0.1, "left"))
    for (left, side), heading in zip(columns, ("Group", "Reads", "Conflicts with"), strict=True):
        plate.write(left, TOP - 0.1, heading, ha=side, weight="bold")
    for band, members in enumerate(bands):
        ends = _even_sample(members, MOST_DRAWN).arms + view.first - 0.5
        rows = band + 0.5 + 0.8 * (np.arange(len(ends)) - (len(ends) - 1) / 2) / MOST_DRAWN
        points = np.stack([ends, np.broadcast_to(rows[:, None], ends.shape)], axis=-1)
        strokes(axes, points[:, 1:3], palette.FAINT, 0.35)
        strokes(axes, points.reshape(-1, 2, 2), colours[band], 1.05)
        total = f"{round(members.total * view.reads_per_stored):,}"
        cells = ["Other", total]
        if band < len(groups):
            cells = [str(groups[band].number), total, named[band]]
        for (left, side), cell in zip(columns, cells, strict=False):
            plate.write(left, TOP + BAND * (band + 0.5), cell, ha=side, va="center")
    symbols = [
        symbol("Arm of a read", palette.SOFT_INK, "none", ls="-", lw=1.3),
        symbol("Gap between its arms", palette.FAINT, "none", ls="-", lw=0.7),
    ]
    plate.symbol_key(LEFT, TOP + height + 0.55, symbols)
    if any(rivals):
        remark = "Groups that conflict differ in colour"
        plate.write(WIDTH - RIGHT, TOP + height + 0.55, remark, ha="right", color=palette.SOFT_INK)
    return plate.titled(view, "reads of the largest duplex groups")
