"""Each state's pairs as arcs over the sequence."""

import numpy as np

from iris_rna.model.ensemble import Ensemble
from iris_rna.report import palette
from iris_rna.report.figures.colouring import Colouring
from iris_rna.report.figures.plate import POINTS, WIDTH, Plate, along_sequence, house_style
from iris_rna.report.figures.strokes import arches, letters, strokes
from iris_rna.report.view import View

SIDE, TITLE, AXIS, KEY = 0.25, 0.24, 0.6, 0.34  # inches
TALLEST_ALONE, TALLEST_OF_SEVERAL = 1.9, 1.25
SMALLEST_LETTER_PITCH = 4.0  # points


@house_style()
def arcs(
    ensemble: Ensemble | View,
    *,
    domain: int | None = None,
    colour_by: str | None = None,
) -> Plate:
    """`colour_by` is "state", "probability", "support" or "reactivity"."""
    view = View.of(ensemble, domain)
    colouring = Colouring.chosen(view, colour_by)
    width = WIDTH - 2 * SIDE
    pitch = POINTS * width / view.length
    strip = 0.14 if pitch >= SMALLEST_LETTER_PITCH else 0.0  # for the sequence
    spans = [int(np.diff(pairs).max(initial=1)) for pairs in view.pairs]
    tallest = TALLEST_ALONE if len(spans) == 1 else TALLEST_OF_SEVERAL
    # Across domains, height grows with the root of the span, or the local pairs would vanish.
    power = 0.5 if view.spans_domains else 1
    rise = min(
        tallest / max(spans) ** power, np.inf if view.spans_domains else width / view.length / 2
    )
    rows = TITLE + rise * np.array(spans) ** power + strip + 0.06
    line = np.clip(0.75 * min(pitch, 2 * POINTS * rise), 0.45, 3)  # stacked pairs stay apart
    height = float(rows.sum())

    plate = Plate(height + AXIS + KEY)
    axes = plate.panel(SIDE, 0, width, height)
    along_sequence(axes, view.span)
    axes.set(ylim=(height, 0), yticks=[])
    axes.spines["left"].set_visible(False)
    for state, bottom in enumerate(np.cumsum(rows)):
        baseline = bottom - strip - 0.06
        plate.write(
            SIDE, bottom - rows[state] + 0.12, view.state_label(state), weight="bold", size=8
        )
        ends = view.pairs[state] + view.first
        shapes = arches(ends, baseline, -rise, power)
        strokes(axes, shapes, colouring.of_pairs(state), line, curved=True)
        backbone = np.array([[(end, baseline) for end in axes.get_xlim()]])
        strokes(axes, backbone, palette.SOFT_INK, 0.6)
        if strip:
            places = np.arange(view.length) + view.first
            centres = np.column_stack([places, np.full(view.length, baseline + strip / 2 + 0.02)])
            letters(axes, centres, view.sequence, min(1.2 * pitch, 8))
    colouring.draw_key(plate, SIDE, height + AXIS, for_bases=False)
    return plate.titled(view, f"base pairs, coloured by {colouring.name}")
