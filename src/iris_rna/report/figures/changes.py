"""A comparison's figures: the volcano plot, replicate agreement, mirrored arcs and the map."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from iris_rna.model.comparison import Change, Comparison, SwitchChange
from iris_rna.model.describe_changes import ranked
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.read_model import ReadModel
from iris_rna.report import palette
from iris_rna.report.figures.matrices import LEFT, RIGHT, Grid
from iris_rna.report.figures.plate import WIDTH, Plate, along_sequence, house_style, label, symbol
from iris_rna.report.figures.scales import Scale
from iris_rna.report.figures.strokes import arches, strokes
from iris_rna.report.view import View

DOWN, UP = palette.DIVERGING[0], palette.DIVERGING[-1]
MOST_LABELLED, MOST_MARKS = 6, 5000
MOST_ROWS = 500  # of the page's tables, for each condition
SMALLEST_Q = 1e-300
MAP_CELLS, MAP_PRIOR_READS, MAP_RANGE = 200, 8.0, 2.0
SHORTEST_BAND = 150  # nt; nearer reads are too few clusters to be scaled apart


def _colour(change: Change | SwitchChange) -> str:
    return palette.SHARED if not change.is_significant else UP if change.log2_change > 0 else DOWN


def _significance_key(plate: Plate, top: float) -> None:
    keys = zip(("Down", "Up", "q of 0.05 or more"), (DOWN, UP, palette.SHARED), strict=True)
    plate.symbol_key(LEFT, top, [symbol(name, colour, "o", 4) for name, colour in keys])


def _row_mark(table: str, comparison: Comparison, condition: str, number: int) -> str:
    return f"{table}-{[each.name for each in comparison.conditions].index(condition)}-{number}"


def _name_points(axes: Axes, changes: Sequence[Change], points: NDArray, several: bool) -> None:
    """The first few, as far as their labels stay apart."""
    size, taken = np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1), np.empty((0, 2))
    for change, point in zip(changes[:MOST_LABELLED], points, strict=False):
        free = (np.abs(taken - point) / size > (0.25 if several else 0.06, 0.05)).any(axis=1).all()
        if change.is_significant and free:
            place, side = change.place, -1 if point[0] > 0 else 1
            words = f"{label(place.rna1)} {place.group}" if several else str(place.group)
            look = {"ha": "left" if side > 0 else "right", "va": "center", "size": 6.5}
            axes.annotate(words, tuple(point), (4 * side, 0), textcoords="offset points", **look)  # type: ignore[arg-type]
            taken = np.vstack([taken, point])


@house_style()
def volcano(comparison: Comparison, condition: str) -> Plate:
    """Without q-values, the height is a group's reads."""
    changes, reference = ranked(comparison, condition), comparison.conditions[0].name
    changes = changes[:MOST_MARKS] + changes[MOST_MARKS :: 1 + len(changes) // MOST_MARKS]
    tested = comparison.dispersions[condition] is not None
    heights = [
        -np.log10(max(c.q_value or 0, SMALLEST_Q)) if tested else sum(c.reads) for c in changes
    ]
    points = np.column_stack([[each.log2_change for each in changes], heights])
    plate = Plate(3.4, 4.4)
    axes = plate.panel(LEFT, 0.3, 3.6, 2.6)
    colours = [_colour(each) for each in changes[::-1]]
    axes.scatter(points[::-1, 0], points[::-1, 1], s=9, c=colours, lw=0, clip_on=False)
    for number, point in enumerate(points[:MOST_ROWS], 1):
        plate.mark(_row_mark("change", comparison, condition, number), axes, point)
    reach = 1.1 * np.abs(points[:, 0]).max(initial=1)
    axes.set(
        xlim=(-reach, reach), xlabel=f"log2 fold change, {label(condition)} over {label(reference)}"
    )
    if tested:
        threshold = -np.log10(ReadModel.false_discovery_rate)
        axes.set(ylim=(0, 1.08 * points[:, 1].max(initial=1.5 * threshold)))
        axes.set_ylabel("\N{MINUS SIGN}log10 q-value")
        axes.axhline(threshold, color=palette.SOFT_INK, lw=0.5, ls=(0, (4, 3)))
        _significance_key(plate, 0.12)
        _name_points(axes, changes, points, len(comparison.folders) > 1)
    else:
        axes.set(yscale="log", ylabel="Reads")
        ticks = [tick for tick in 10 ** np.arange(1, 8) if tick <= points[:, 1].max(initial=10)]
        axes.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
    return plate


@house_style()
def switch_changes(comparison: Comparison, switches: Sequence[SwitchChange]) -> Plate:
    """The change of the odds of each switch of one condition, with its 90% interval."""
    condition, numbers = switches[0].condition, np.arange(len(switches)) + 1
    width = float(np.clip(0.3 * len(switches), 1.6, WIDTH - LEFT - RIGHT))
    plate = Plate(2.5, max(LEFT + width + RIGHT, 4.4))
    axes = plate.panel(LEFT, 0.45, width, 1.6)
    colours = [_colour(each) for each in switches]
    axes.axhline(0, color=palette.SOFT_INK, lw=0.5, ls=(0, (4, 3)))
    low, high = np.transpose([each.interval for each in switches])
    axes.vlines(numbers, low, high, colours, lw=1)
    axes.scatter(numbers, [each.log2_change for each in switches], s=14, c=colours, lw=0)
    axes.set(xlim=(0.4, len(switches) + 0.6), xlabel="Switch", ylabel="log2 odds change")
    axes.locator_params("x", integer=True, min_n_ticks=1)
    for number, each in enumerate(switches, 1):
        mark = _row_mark("switch", comparison, condition, number)
        plate.mark(mark, axes, (number, each.log2_change))
    title = f"{label(condition)} over {label(comparison.conditions[0].name)}"
    plate.write(LEFT, 0.1, title, weight="bold", size=8)
    _significance_key(plate, 0.28)
    return plate


@house_style()
def agreement(comparison: Comparison) -> Plate:
    """How far each two samples differ beyond counting noise."""
    order = [comparison.samples.index(s) for c in comparison.conditions for s in c.samples]
    spread = 100 * np.array(comparison.agreement.spread, float)[np.ix_(order, order)]
    names = [label(comparison.samples[at]) for at in order]
    margin, side = 0.3 + 0.06 * max(map(len, names)), min(0.45 * len(names), 4.8)
    scale = Scale.linear("Difference (%)", palette.MATRIX, 0, np.nanmax(spread, initial=30))
    plate = Plate(side + margin + 0.15, margin + side + 2.1)
    axes = plate.panel(margin, 0.1, side, side)
    axes.imshow(scale.pixels(spread), interpolation="none")
    axes.spines[:].set_visible(True)
    size = min(7.5, 60 * side / len(names))
    axes.set_xticks(range(len(names)), names, rotation=90, size=size)
    axes.set_yticks(range(len(names)), names, size=size)
    for row, column in np.argwhere(np.isfinite(spread)) if len(names) <= 16 else ():
        ink = "white" if spread[row, column] > 0.55 * scale.high else palette.INK
        axes.text(column, row, f"{spread[row, column]:.0f}", ha="center", va="center", color=ink)
    for edge in np.cumsum([len(each.samples) for each in comparison.conditions])[:-1] - 0.5:
        axes.axhline(edge, color=palette.INK, lw=0.8)
        axes.axvline(edge, color=palette.INK, lw=0.8)
    plate.colour_key(margin + side + 0.3, 0.3, scale)
    return plate


def _condition_of(ensemble: Ensemble) -> str:
    return label(str(ensemble.parameters.get("condition", "")))


@house_style()
def mirrored_arcs(reference: Ensemble, other: Ensemble, changes: Sequence[Change] = ()) -> Plate:
    """The likely pairs of two conditions, one above the sequence and one below."""
    views = View(reference), View(other)
    span, power = views[0].span, 0.5 if views[0].spans_domains else 1
    likely = [view.probabilities.at_least(0.1) for view in views]
    rise = 1 / max(np.diff(each.pairs).max(initial=1) for each in likely) ** power
    plate = Plate(4.1)
    axes = plate.panel(0.25, 0.1, WIDTH - 0.5, 3.0)
    along_sequence(axes, span)
    axes.set(ylim=(-1.12, 1.12), yticks=[])
    axes.spines["left"].set_visible(False)
    scale = Scale.linear("Pair probability", palette.MATRIX)
    width = np.clip(350 / len(span), 0.3, 2)
    for sign, view, pairs, top in zip((1, -1), views, likely, (0.15, 2.95), strict=True):
        shapes = arches(pairs.pairs + view.first, 0.06 * sign, rise * sign, power)
        strokes(axes, shapes, scale(pairs.values), width, curved=True)
        title = f"{label(view.ensemble.rna)}, {_condition_of(view.ensemble)}"
        plate.write(0.25, top, title, weight="bold", size=8)
    strokes(axes, np.array([[(end, 0) for end in axes.get_xlim()]]), palette.SOFT_INK, 0.6)
    for change in changes:
        level = 0.025 if change.log2_change < 0 else -0.025
        arms = [
            [(a.start + 1, level), (a.end, level)] for a in (change.place.left, change.place.right)
        ]
        strokes(axes, np.array(arms), _colour(change), 3.5)
    plate.colour_key(0.25, 3.75, scale)
    keys = [symbol("Arms of a group that goes down", DOWN), symbol("that goes up", UP)]
    plate.symbol_key(2.4, 3.79, keys)
    return plate


def _reads_by_cell(view: View, cell: int) -> NDArray[np.float64]:
    """Each cell has the reads within about half an arm of it."""
    cells, reads = -(-view.length // cell), view.duplexes
    counts = np.zeros((cells, cells))
    np.add.at(counts, tuple((reads.centres // cell).astype(int).T), reads.counts)
    width = max(np.diff(reads.arms)[:, ::2].mean() / 5 / cell if len(reads) else 0, 0.6)
    return gaussian_filter(counts + counts.T, width) * 2 * np.pi * width**2


@house_style()
def difference_map(reference: Ensemble, other: Ensemble, changes: Sequence[Change] = ()) -> Plate:
    """The ratio of two conditions' reads, at equal depth and spans. Few reads fade to white."""
    view, names = View(reference), (_condition_of(other), _condition_of(reference))
    view.cell = -(-view.length // MAP_CELLS)
    first, second = (_reads_by_cell(each, view.cell) for each in (view, View(other)))
    apart = np.abs(np.subtract(*np.indices(first.shape)))
    band = (2 * np.log2(np.maximum(apart * view.cell / SHORTEST_BAND, 1))).astype(int)
    ones, twos = (np.bincount(band.ravel(), each.ravel()) + 1 for each in (first, second))
    share = (twos / (ones + twos))[band]
    rates = (first / (1 - share), second / share)
    prior = MAP_PRIOR_READS / (4 * share * (1 - share))
    ratio = np.log2((rates[1] + prior) / (rates[0] + prior))
    scale = Scale.linear("log2 ratio of smoothed reads", palette.DIVERGING, -MAP_RANGE, MAP_RANGE)
    grid = Grid(view, 1)
    pixels = np.where(np.abs(ratio)[..., None] < 0.2, np.uint8(255), scale.pixels(ratio))
    axes = grid.draw(0, "{}, {} over {}".format(label(reference.rna), *names), pixels)
    arms = np.reshape([(*c.place.right, *c.place.left) for c in changes], (-1, 2, 2))
    ring = symbol("A group that changes", "none", "o", 7, mec=palette.INK, mew=0.6)
    ring.set(data=arms.mean(axis=2).T + 0.5, clip_on=False)
    axes.add_line(ring)
    plate = grid.plate
    plate.colour_key(LEFT, grid.key_top, scale)
    plate.symbol_key(plate.get_figwidth() - RIGHT, grid.key_top + 0.04, [ring], loc="center right")
    return plate
