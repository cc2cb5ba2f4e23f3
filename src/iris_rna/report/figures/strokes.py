"""Thousands of arcs, lines, dots and letters, drawn as a few paths so that it is quick."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from numpy.typing import NDArray

from iris_rna.report.palette import INK

_BEND = 0.5523  # puts a cubic Bezier curve on a quarter circle
HALF_CIRCLE = np.array([(-1, 0), (-1, _BEND), (-_BEND, 1), (0, 1), (_BEND, 1), (1, _BEND), (1, 0)])


def strokes(
    axes: Axes, shapes: NDArray, colours: Any, width: float, curved: bool = False, **look: Any
) -> None:
    """`shapes` is (shapes, points, 2), and `colours` one colour or one for each."""
    colours = np.broadcast_to(colours, len(shapes))
    codes = [Path.MOVETO] + [Path.CURVE4 if curved else Path.LINETO] * (shapes.shape[1] - 1)
    # The lightest first, so that the darkest stay visible where they crowd.
    for colour in sorted(set(colours.tolist()), key=lambda c: (-sum(bytes.fromhex(c[1:])), c)):
        own = shapes[colours == colour]
        path = Path(own.reshape(-1, 2), np.tile(codes, len(own)))
        patch = PathPatch(path, fill=False, ec=colour, lw=width, snap=False, clip_on=False, **look)
        axes.add_artist(patch)


def dots(axes: Axes, centres: NDArray, colours: Any, diameter: float, **look: Any) -> None:
    """A dot is a line of next to no length, with round ends."""
    nudge = np.array([(0, 0), (np.ptp(axes.get_xlim()) * 1e-4, 0)])
    strokes(axes, centres[:, None] + nudge, colours, diameter, capstyle="round", **look)


def arches(ends: NDArray, baseline: float, rise: float, power: float) -> NDArray[np.float64]:
    """Half ellipses between the two `ends` of each row, `rise * span ** power` high."""
    spans = np.diff(ends).astype(float)
    x = ends.mean(axis=1, keepdims=True) + spans / 2 * HALF_CIRCLE[:, 0]
    return np.stack([x, baseline + rise * spans**power * HALF_CIRCLE[:, 1]], axis=-1)


@cache
def _glyph(letter: str) -> Path:
    outline = TextPath((0, 0), letter, size=1, prop=FontProperties(family=["DejaVu Sans"]))
    middle = outline.get_extents().get_points().mean(axis=0)
    return Path(outline.vertices - middle, outline.codes)


def letters(axes: Axes, centres: NDArray, sequence: str, size: float) -> None:
    """As markers: a text per base would take a hundred times as long."""
    bases = np.array(list(sequence))
    for letter in sorted(set(sequence)):
        glyph = _glyph(letter)
        extent = 2 * size * np.abs(glyph.vertices).max()  # a marker is scaled to its extent
        look: dict[str, Any] = {"ls": "none", "mew": 0, "snap": False, "clip_on": False}
        line = Line2D(*centres[bases == letter].T, marker=glyph, ms=extent, color=INK, **look)
        line.set_zorder(4)
        axes.add_artist(line)
