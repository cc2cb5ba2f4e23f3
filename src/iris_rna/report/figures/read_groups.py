"""Reads over the sequence, in groups that share both arms."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import Ensemble
from iris_rna.report import palette
from iris_rna.report.figures.plate import WIDTH, Plate, along_sequence, box, house_style, symbol
from iris_rna.report.figures.strokes import strokes
from iris_rna.report.view import View

MOST_GROUPS, FEWEST_READS, SMALLEST_SHARE = 8, 3, 0.02
MOST_SEEDS, MOST_DRAWN = 300, 12
FRINGE = 1.7  # no group is centred this few reaches from another, whose stragglers it would be
LEFT, RIGHT, TOP, BAND, BELOW = 1.0, 1.1, 0.24, 0.32, 0.7  # inches


@dataclass(frozen=True)
class Group:
    members: Duplexes

    @property
    def arms(self) -> NDArray[np.float64]:
        """The average read, as two rows of start and end."""
        return np.average(self.members.arms, axis=0, weights=self.members.counts).reshape(2, 2)

    def conflicts_with(self, other: "Group") -> bool:
        """One arm in common, and the other two apart: a base cannot have both partners."""
        own, others = self.arms[:, None], other.arms[None]
        overlap = np.minimum(own, others)[..., 1] - np.maximum(own, others)[..., 0]
        share = overlap / np.minimum(np.diff(own), np.diff(others))[..., 0]
        return bool(((share > 0.5) & (share[::-1, ::-1] < 0.2)).any())


def _distances(some: NDArray, others: NDArray) -> NDArray[np.float32]:
    """Between reads: the larger of those between their 5' arms and between their 3' arms."""
    some, others = some.astype(np.float32), others.astype(np.float32)
    return np.maximum(*(np.abs(some[:, [arm]] - others[:, arm]) for arm in (0, 1)))


def _even_sample(duplexes: Duplexes, most: int) -> Duplexes:
    size = min(most, duplexes.total)
    picks = (np.arange(size) + 0.5) * duplexes.total / size
    return duplexes[np.searchsorted(np.cumsum(duplexes.counts), picks)]


def find_groups(duplexes: Duplexes) -> tuple[list[Group], Duplexes]:
    """The densest groups, in order along the RNA, and the reads that are in none."""
    reach = np.median(np.diff(duplexes.arms)[:, ::2]) / 2
    centres, seeds = duplexes.centres, _even_sample(duplexes, MOST_SEEDS).centres
    near = _distances(seeds, centres) <= reach
    free = duplexes.counts.copy()
    sizes = near @ free
    groups: list[Group] = []
    while len(groups) < MOST_GROUPS:
        if sizes.max() < max(FEWEST_READS, SMALLEST_SHARE * duplexes.total):
            break
        peak = np.argmax(sizes)
        members = near[peak] & (free > 0)
        groups.append(Group(duplexes[members]))
        sizes -= near[:, members] @ free[members]
        sizes[_distances(seeds[[peak]], seeds)[0] <= FRINGE * reach] = 0
        free[members] = 0
    return sorted(groups, key=lambda group: tuple(group.arms.mean(axis=1))), duplexes[free > 0]


def _colours(rivals: list[list[int]]) -> list[str]:
    """Groups that conflict never share a colour."""
    chosen: dict[int, int] = {}
    for group, own in enumerate(rivals):
        taken = {chosen.get(rival) for rival in own}
        chosen[group] = next(index for index in count() if index not in taken)
    return [
        palette.distinct(chosen[g]) if own else palette.SOFT_INK for g, own in enumerate(rivals)
    ]


@house_style()
def reads(ensemble: Ensemble | View, *, domain: int | None = None) -> Plate:
    """A few reads of each of the largest groups."""
    view = View.of(ensemble, domain)
    view.require_reads()
    groups, rest = find_groups(view.duplexes)
    rivals = [[n for n, other in enumerate(groups) if own.conflicts_with(other)] for own in groups]
    bands = [group.members for group in groups] + ([rest] if len(rest) else [])
    named = [", ".join(str(rival + 1) for rival in own) or "none" for own in rivals]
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
        cells = (str(band + 1), total, named[band]) if band < len(groups) else ("Other", total)
        for (left, side), cell in zip(columns, cells, strict=False):
            plate.write(left, TOP + BAND * (band + 0.5), cell, ha=side, va="center")
    for band, group in enumerate(groups):
        starts, ends = group.arms.T
        for number, stem in view.stems.items():
            if ((starts <= stem) & (stem < ends)).all(axis=1).mean() >= 0.5:
                for strand in stem.T + view.first:
                    outline = box(strand.min() - 0.5, band + 0.05, strand.max() + 0.5, band + 0.95)
                    plate.mark("helix", number, axes, outline)
    symbols = [
        symbol("Arm of a read", palette.SOFT_INK, "none", ls="-", lw=1.3),
        symbol("Gap between its arms", palette.FAINT, "none", ls="-", lw=0.7),
    ]
    plate.symbol_key(LEFT, TOP + height + 0.55, symbols)
    if any(rivals):
        remark = "Groups that conflict differ in colour"
        plate.write(WIDTH - RIGHT, TOP + height + 0.55, remark, ha="right", color=palette.SOFT_INK)
    return plate
