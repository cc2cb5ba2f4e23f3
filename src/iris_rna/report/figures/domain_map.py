"""A long RNA at a glance: helices between domains, the domains' states, and read depth."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from iris_rna.model.ensemble import Ensemble
from iris_rna.model.helix_list import domains_of
from iris_rna.report import palette
from iris_rna.report.figures.plate import WIDTH, Plate, along_sequence, box, house_style, symbol
from iris_rna.report.figures.scales import Scale
from iris_rna.report.figures.strokes import arches, strokes
from iris_rna.report.view import View

LEFT, RIGHT, ARCS, BAR, NUMBERS, DEPTH, BELOW = 0.85, 0.2, 1.5, 0.3, 0.22, 0.65, 0.9  # inches
SPAN = WIDTH - LEFT - RIGHT
DEPTH_BINS = 600
DIGIT = 0.06


def _long_range(plate: Plate, axes: Axes, view: View, scale: Scale) -> None:
    listed = view.long_range_stems
    if not listed:
        plate.write(LEFT + SPAN / 2, ARCS - 0.25, "None", ha="center", color=palette.SOFT_INK)
        return
    stems = [stem + view.first for stem, _ in listed]
    middles = np.array([stem.mean(axis=0) for stem in stems])
    # Height grows with the root of the span, or the shorter helices would vanish.
    curve = ARCS, -(ARCS - 0.12) / np.sqrt(np.diff(middles).max()), 0.5
    colours = scale(np.array([probability for _, probability in listed]))
    strokes(axes, arches(middles, *curve), colours, 0.9, curved=True)


def _domains(plate: Plate, axes: Axes, view: View) -> None:
    boxes, colours, numbered_to = [], [], 0.0
    for number, domain in enumerate(domains_of(view.ensemble), 1):
        start, end = domain.span.start + 0.5, domain.span.end + 0.5
        edges = ARCS + BAR * np.cumsum([0, *(state.proportion for state in domain.structures)])
        for index in range(len(domain.structures)):
            boxes.append(box(start, edges[index], end, edges[index + 1]))
            colours.append(palette.distinct(index) if len(edges) > 2 else palette.FAINT)
        middle = LEFT + SPAN * ((start + end) / 2 - view.first) / view.length
        half = DIGIT * len(str(number)) / 2 + 0.02
        if middle - half >= numbered_to:
            plate.write(middle, ARCS + BAR + 0.09, str(number), ha="center", size=6.5)
            numbered_to = middle + half
    axes.add_collection(PolyCollection(boxes, fc=colours, ec="white", lw=0.6), autolim=False)


def _depth(axes: Axes, view: View) -> None:
    arms, counts = view.duplexes.arms, view.duplexes.counts.repeat(2)
    opened, closed = (np.bincount(arms[:, n::2].ravel(), counts, view.length + 1) for n in (0, 1))
    depth = np.cumsum(opened - closed)[:-1] * view.reads_per_stored
    edges = np.unique(np.linspace(0, view.length, DEPTH_BINS + 1).astype(int))
    means = np.add.reduceat(depth, edges[:-1]) / np.diff(edges)
    axes.stairs(means, edges + view.first - 0.5, fill=True, color=palette.SOFT_INK, lw=0)
    axes.set_ylim(0, max(1.05 * means.max(), 1))
    axes.locator_params("y", nbins=3, integer=True)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.set_ylabel("Read depth")
    along_sequence(axes, view.span)


@house_style()
def overview(ensemble: Ensemble | View) -> Plate:
    """All that was folded, domain by domain."""
    view = View.of(ensemble, None)
    top = ARCS + BAR + NUMBERS
    plate, scale = Plate(top + DEPTH + BELOW), Scale.linear("Probability", palette.PROBABILITY)
    axes = plate.panel(LEFT, 0, SPAN, ARCS + BAR)
    axes.set(xlim=(view.span.start + 0.5, view.span.end + 0.5), ylim=(ARCS + BAR, 0))
    axes.set_axis_off()
    _long_range(plate, axes, view, scale)
    _domains(plate, axes, view)
    _depth(plate.panel(LEFT, top, SPAN, DEPTH), view)
    plate.write(LEFT - 0.08, ARCS - 0.3, "Helices\nbetween\ndomains", ha="right", va="center")
    plate.write(LEFT - 0.08, ARCS + BAR / 2, "Domains", ha="right")
    plate.colour_key(LEFT, top + DEPTH + 0.56, scale)
    symbols = [symbol("One state", palette.FAINT)] + [
        symbol(f"State {letter}", palette.distinct(index))
        for index, letter in enumerate(view.letters if len(view.letters) > 1 else "")
    ]
    look = {"loc": "center right", "ncols": min(len(symbols), 6)}
    plate.symbol_key(WIDTH - RIGHT, top + DEPTH + 0.6, symbols, **look)
    return plate.titled(view, "domains, and helices between them")
