"""Square maps of pairs of positions: read support, pair probability and covariation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray

from iris_rna.model.ensemble import Ensemble
from iris_rna.report import palette
from iris_rna.report.figures.plate import POINTS, WIDTH, Plate, house_style, position_ticks, symbol
from iris_rna.report.figures.scales import Scale
from iris_rna.report.figures.strokes import dots, strokes
from iris_rna.report.view import View
from iris_rna.runtime.errors import IrisError

LEFT, TOP, RIGHT, BELOW, KEY = 0.62, 0.24, 0.18, 0.42, 0.5  # inches
SIDE_ALONE, SIDE_OF_TWO = 3.9, WIDTH / 2 - LEFT - RIGHT


class Grid:
    """One map, or rows of two."""

    def __init__(self, view: View, count: int) -> None:
        self.view, self.side = view, SIDE_ALONE if count == 1 else SIDE_OF_TWO
        self.step = np.array([LEFT + self.side + RIGHT, TOP + self.side + BELOW])
        self.key_top = self.step[1] * -(-count // 2) + 0.18
        self.plate = Plate(self.key_top - 0.18 + KEY, self.step[0] * min(count, 2))

    def left(self, index: int) -> float:
        return LEFT + self.step[0] * (index % 2)

    def draw(self, index: int, title: str, pixels: NDArray) -> Axes:
        span, top = self.view.span, TOP + self.step[1] * (index // 2)
        axes = self.plate.panel(self.left(index), top, self.side, self.side)
        start, end = span.start + 0.5, span.end + 0.5
        edge = start + self.view.cell * len(pixels)
        axes.imshow(pixels, extent=(start, edge, edge, start), interpolation="none", aspect="auto")
        axes.set(xlim=(start, end), ylim=(end, start))
        axes.spines[:].set_visible(True)
        for axis in (axes.xaxis, axes.yaxis):
            position_ticks(axis, span, 7 if self.side == SIDE_ALONE else 5)
        strokes(axes, np.array([[(start, start), (end, end)]]), palette.SHARED, 0.4)
        self.plate.write(self.left(index), top - 0.11, title, weight="bold", size=8)
        return axes


def _states_over(grid: Grid, pixels: NDArray) -> list[Line2D]:
    view, count = grid.view, len(grid.view.states)
    diameter = np.clip(POINTS * grid.side / view.length * 1.15, 1.5, 4)
    for index, upper in enumerate(range(0, count, 2)):
        title = f"State {view.letters[upper]} above the diagonal"
        title += f", {view.letters[upper + 1]} below" if upper + 1 < count else ""
        axes = grid.draw(index, title, pixels)
        for state in range(upper, min(upper + 2, count)):
            places = view.pairs[state][:, :: -1 if state == upper else 1] + view.first
            dots(axes, places, "#ffffff", 1.5 * diameter)
            dots(axes, places, palette.distinct(state), diameter)
    return [
        symbol(f"State {letter}", palette.distinct(state), "o", 4)
        for state, letter in enumerate(view.letters)
    ]


def _long_range_over(grid: Grid, pixels: NDArray) -> list[Line2D]:
    """Rings, and no local pairs: at this scale they would hide the reads."""
    view, axes = grid.view, grid.draw(0, "Reads across all domains", pixels)
    middles = np.reshape([stem.mean(axis=0) for stem, _ in view.long_range_stems], (-1, 2))
    ring = symbol("Helix between domains", "none", "o", 4, mec=palette.ACCENT, mew=0.6)
    ring.set(data=middles.T[::-1] + view.first, clip_on=False)
    return [axes.add_line(ring)]


@house_style()
def support(ensemble: Ensemble | View, *, domain: int | None = None) -> Plate:
    """The reads' support for every pair, under the pairs of one state on each side."""
    view = View.of(ensemble, domain)
    scale = Scale.of_support(palette.HEAT, view.support.max())
    grid = Grid(view, 1 if view.spans_domains else -(-len(view.states) // 2))
    overlay = _long_range_over if view.spans_domains else _states_over
    symbols = overlay(grid, scale.pixels(view.support))
    plate, columns = grid.plate, min(len(symbols), 5)
    plate.colour_key(LEFT, grid.key_top, scale)
    right = plate.get_figwidth() - RIGHT
    plate.symbol_key(right, grid.key_top + 0.04, symbols, ncols=columns, loc="center right")
    return plate.titled(view, "read support")


def _draw_pairs(
    grid: Grid, index: int, title: str, pairs: NDArray, values: NDArray, scale: Scale
) -> None:
    """A cell shows the highest of its values."""
    view = grid.view
    cell = view.cell
    matrix = np.zeros((-(-view.length // cell),) * 2)
    np.maximum.at(matrix, tuple(pairs.T // cell), values)
    grid.draw(index, title, scale.pixels(np.maximum(matrix, matrix.T)))
    grid.plate.colour_key(grid.left(index), grid.key_top, scale)


def _draw_probabilities(grid: Grid) -> None:
    found, scale = grid.view.probabilities, Scale.linear("Probability", palette.MATRIX)
    _draw_pairs(grid, 0, "Pairs in the ensemble", found.pairs, found.values, scale)


@house_style()
def probabilities(ensemble: Ensemble | View, *, domain: int | None = None) -> Plate:
    """The probability of every pair."""
    grid = Grid(View.of(ensemble, domain), 1)
    _draw_probabilities(grid)
    return grid.plate.titled(grid.view, "pair probabilities")


@house_style()
def conservation(
    ensemble: Ensemble | View,
    mutual_information: ArrayLike | None = None,
    *,
    domain: int | None = None,
) -> Plate:
    """Pair probabilities beside an alignment's mutual information, n by n for the whole RNA."""
    view = View.of(ensemble, domain)
    length = len(view.ensemble.sequence)
    if np.shape(mutual_information) != (length, length):  # type: ignore[arg-type]
        raise IrisError(
            f"This figure needs mutual_information, a {length:,} by {length:,} matrix, such as "
            "iris_rna.analysis.evaluation.conservation.mutual_information_from gives."
        )
    own = np.triu(
        np.nan_to_num(np.asarray(mutual_information)[view.span.slice, view.span.slice]), 1
    )
    grid = Grid(view, 2)
    _draw_probabilities(grid)
    scale = Scale.linear("Mutual information", palette.MATRIX, 0, own.max())
    _draw_pairs(grid, 1, "Covariation in the alignment", np.argwhere(own > 0), own[own > 0], scale)
    return grid.plate.titled(view, "pair probabilities and covariation")
