"""Each state as a 2D drawing."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from iris_rna.model.ensemble import Ensemble
from iris_rna.report import palette
from iris_rna.report.figures.colouring import Colouring
from iris_rna.report.figures.layout import base_places, extent, fitted, label_place
from iris_rna.report.figures.plate import POINTS, WIDTH, Plate, house_style, symbol
from iris_rna.report.figures.strokes import dots, letters, strokes
from iris_rna.report.view import View

LONGEST_DRAWN = 2000
SIDE, TITLE, KEY, BORDER = 0.25, 0.22, 0.55, 0.36  # inches
TALLEST_ALONE, TALLEST_OF_SEVERAL = 5.2, 4.2
SMALLEST_PITCH, LARGEST_PITCH = 5.5, 11.0  # points from base to base; letters need the smallest
AMPLE_PITCH = 7.0
MOST_UNEQUAL = 1.15  # the scales of two states
MOST_OVERSIZE = 1.25  # a figure may exceed a page by this much to keep its letters
NUMBER_SIZE = 6.5
KNOT, OUTLINE = palette.ACCENT, "#7d8690"


def _xy(places: NDArray) -> NDArray[np.float64]:
    return np.stack([places.real, places.imag], axis=-1)


def _arranged(layouts: list[NDArray], columns: int) -> tuple[NDArray, list[NDArray]]:
    """The pitch at which each fits one of so many columns, and the layouts as turned to fit."""
    tallest = TALLEST_ALONE if len(layouts) == 1 else TALLEST_OF_SEVERAL
    room = np.array([WIDTH / columns, tallest]) - 2 * BORDER
    # 5' to 3' reads best from left to right, so only a drawing that is too small is turned.
    turned = [fitted(places, room * POINTS / AMPLE_PITCH) for places in layouts]
    pitches = POINTS * np.array([(room / extent(places).clip(min=1)).min() for places in turned])
    return pitches.clip(max=min(MOST_UNEQUAL * pitches.min(), LARGEST_PITCH)), turned


def _number_bases(axes: Axes, view: View, places: NDArray, pairs: NDArray, pitch: float) -> None:
    step = (
        10 if view.length <= 130 else 20 if pitch >= SMALLEST_PITCH else 50 if pitch >= 2 else 100
    )
    numbered = range(-view.first % step, view.length - 1, step)
    ends = {0: "5\N{PRIME}", view.length - 1: "3\N{PRIME}"}
    labels = {**ends, **{base: f"{base + view.first:,}" for base in numbered if base}}
    rungs = places[pairs]
    along_pairs = [rungs.mean(axis=1)]
    along_pairs += [
        np.linspace(a, b, int(abs(b - a)) + 2)[1:-1] for a, b in rungs if abs(b - a) > 2
    ]
    taken = np.concatenate([places, *along_pairs, (places[1:] + places[:-1]) / 2])
    leaders, corner = [], complex(axes.get_xlim()[1], axes.get_ylim()[1])
    for base, label in labels.items():
        half = complex(0.29 * len(label), 0.45) * NUMBER_SIZE / pitch
        centre, tip = label_place(places[base], taken, half, corner)
        look: dict[str, Any] = {"weight": "bold"} if base in ends else {"color": palette.SOFT_INK}
        look |= {"size": NUMBER_SIZE, "ha": "center", "va": "center_baseline"}
        axes.text(centre.real, centre.imag, label, **look)
        outline = np.linspace(-half.real, half.real, 5)[:, None] + half.imag * np.array([1j, -1j])
        taken = np.concatenate([taken, centre + outline.ravel()])
        leaders.append((places[base], tip))
    strokes(axes, _xy(np.array(leaders)), palette.SOFT_INK, 0.4, zorder=0.5)


def _draw_state(axes: Axes, view: View, state: int, places: NDArray, pitch: float) -> bool:
    """All but the colours and letters. True if it has a pseudoknot."""
    pairs, marks = view.pairs[state], np.array(list(view.states[state].dot_bracket))
    nested, line = marks[pairs[:, 0]] == "(", np.clip(0.1 * pitch, 0.35, 0.9)
    strokes(axes, _xy(places)[None], OUTLINE, line)
    strokes(axes, _xy(places[pairs[nested]]), palette.INK, line)
    strokes(axes, _xy(places[pairs[~nested]]), KNOT, line, ls=(0, (3, 2)))
    dots(axes, _xy(places), OUTLINE, pitch, zorder=2)
    dots(axes, _xy(places[view.paired_outside]), palette.INK, pitch + 1.1, zorder=2)
    _number_bases(axes, view, places, pairs, pitch)
    return not nested.all()


@house_style()
def structure(
    ensemble: Ensemble | View,
    *,
    domain: int | None = None,
    colour_by: str | None = None,
    enlarge: bool = False,
) -> Plate:
    """`colour_by` is as for `arcs`.

    Bases are lettered if they can be read at a page's width; `enlarge` widens it until they can.
    """
    view = View.of(ensemble, domain)
    view.require_at_most(LONGEST_DRAWN, "A 2D drawing")
    layouts = [base_places(state.dot_bracket) for state in view.states]
    columns = 2 if len(layouts) > 1 and _arranged(layouts, 2)[0].min() >= AMPLE_PITCH else 1
    pitches, layouts = _arranged(layouts, columns)
    lettered = enlarge or pitches.min() * MOST_OVERSIZE >= SMALLEST_PITCH
    colouring = Colouring.chosen(view, colour_by, pale=lettered)
    pitches = pitches.clip(min=SMALLEST_PITCH) if lettered else pitches
    sizes = np.array(list(map(extent, layouts))) * pitches[:, None] / POINTS + 2 * BORDER
    width = max(WIDTH / columns, sizes[:, 0].max())
    heights = np.maximum.reduceat(sizes[:, 1], np.arange(0, len(sizes), columns))
    tops = np.r_[0, np.cumsum(heights + TITLE)]

    plate, knotted = Plate(tops[-1] + KEY, width * columns), False
    for state, (places, pitch) in enumerate(zip(layouts, pitches, strict=True)):
        row, column = divmod(state, columns)
        label = view.state_label(state)
        plate.write(column * width + SIDE, tops[row] + 0.12, label, weight="bold", size=8)
        axes = plate.panel(column * width, tops[row] + TITLE, width, heights[row])
        x, y = np.array([width, heights[row]]) * POINTS / pitch / 2
        axes.set(xlim=(-x, x), ylim=(-y, y))
        axes.set_axis_off()
        knotted |= _draw_state(axes, view, state, places, pitch)
        diameter = max(pitch - 0.6, 0.7 * pitch)
        dots(axes, _xy(places), colouring.of_bases(state), diameter, zorder=3)
        if lettered:
            letters(axes, _xy(places), view.sequence, 0.8 * pitch)

    colouring.draw_key(plate, SIDE, tops[-1] + 0.2, for_bases=True)
    symbols = [symbol("Pseudoknot", KNOT, "none", ls=(0, (3, 2)), lw=0.8)] if knotted else []
    if view.paired_outside:
        symbols.append(
            symbol("Pairs with another domain", "white", "o", 5, mec=palette.INK, mew=0.8)
        )
    if symbols:
        right = plate.get_figwidth() - SIDE
        plate.symbol_key(right, tops[-1] + 0.24, symbols, ncols=1, loc="center right")
    return plate.titled(view, f"secondary structure, coloured by {colouring.name}")
