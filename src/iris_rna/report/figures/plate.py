"""A figure laid out in inches from its top left corner, in the house style."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from threading import RLock
from typing import Any

import numpy as np
from matplotlib import rcParams, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from iris_rna.model.rna import Span
from iris_rna.report.figures.scales import Scale
from iris_rna.report.palette import INK
from iris_rna.report.view import View

WIDTH = 7.0  # a journal's two columns
POINTS = 72  # in an inch
LONGEST_LABEL = 24
TITLE = 0.24
KEY_WIDTH, KEY_HEIGHT = 1.6, 0.08
STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "text.parse_math": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1,
    "legend.frameon": False,
    "path.simplify": False,
    "savefig.dpi": 300,
    # Text stays text, which a journal's art department can edit.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "iris",
    **dict.fromkeys(("xtick.major.width", "ytick.major.width"), 0.6),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
    **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
}
UNDATED = {
    "svg": dict.fromkeys(("Date", "Creator", "Type", "Format")),
    "pdf": {"CreationDate": None},
}

_one_at_a_time = RLock()  # Matplotlib's and ViennaRNA's settings are global


@contextmanager
def house_style() -> Iterator[None]:
    with _one_at_a_time:
        in_force = rcParams["svg.hashsalt"] == STYLE["svg.hashsalt"]
        with nullcontext() if in_force else style.context(["default", STYLE]):
            yield


class Plate(Figure):
    """It remembers where the rows of a table are drawn, so that a page can point at them."""

    def __init__(self, height: float, width: float = WIDTH) -> None:
        super().__init__(figsize=(width, height))
        self.hotspots: list[tuple[str, Axes, NDArray]] = []

    def _from_top(self, top: float) -> float:
        return self.get_figheight() - top

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        box = np.array([left, self._from_top(top + height), width, height])
        return self.add_axes(tuple(box / np.tile(self.get_size_inches(), 2)))

    def write(self, left: float, top: float, words: str, **look: Any) -> None:
        look = {"va": "center_baseline", "transform": self.dpi_scale_trans, **look}
        self.text(left, self._from_top(top), words, **look)

    def mark(self, row: str, axes: Axes, place: ArrayLike) -> None:
        self.hotspots.append((row, axes, np.asarray(place, float)))

    def titled(self, view: View, what: str) -> "Plate":
        """Adds a line on top that names the RNA and its bases. It must be the last step."""
        height = self.get_figheight()
        self.set_figheight(height + TITLE)
        for axes in self.axes:
            left, bottom, width, tall = axes.get_position(original=True).bounds
            shrink = height / (height + TITLE)
            axes.set_position((left, bottom * shrink, width, tall * shrink))
        # The figures' fonts end with Cyrillic.
        name = "".join(s if s.isprintable() and s < "\u0500" else "?" for s in view.name)
        bases = "" if view.length == len(view.ensemble.sequence) else f", bases {view.span}"
        self.write(0.1, TITLE / 2, f"{label(name)}{bases}: {what}", weight="bold", size=8.5)
        return self

    def colour_key(self, left: float, top: float, scale: Scale) -> None:
        """A bar with its name above it and its values below; far quicker than a colorbar."""
        edges = np.linspace(left, left + KEY_WIDTH, len(scale.colours) + 1)
        high, low = self._from_top(top), self._from_top(top + KEY_HEIGHT)
        steps = [box(start, low, edges[-1], high) for start in edges[:-1]]
        bar = PolyCollection(steps, fc=scale.colours, lw=0, transform=self.dpi_scale_trans)
        places = [left + KEY_WIDTH * share for share in scale.ticks]
        xs = np.repeat(places, 3)
        ys = np.tile((low, low - 0.03, np.nan), len(places))
        frame = np.vstack([steps[0], steps[0][:1], (np.nan, np.nan), np.column_stack([xs, ys])])
        lines = Line2D(*frame.T, lw=0.4, color=INK, transform=self.dpi_scale_trans)
        self.add_artist(bar)
        self.add_artist(lines)
        self.write(left, top - 0.09, scale.name)
        for place, label in zip(places, scale.ticks.values(), strict=True):
            self.write(place, top + KEY_HEIGHT + 0.1, label, ha="center", size=7)

    def symbol_key(self, left: float, top: float, symbols: Sequence[Artist], **look: Any) -> None:
        look = {"ncols": len(symbols), "loc": "center left", **look}
        self.legend(
            handles=symbols,
            bbox_to_anchor=(left, self._from_top(top)),
            bbox_transform=self.dpi_scale_trans,
            borderaxespad=0,
            borderpad=0,
            handlelength=1.3,
            handletextpad=0.4,
            columnspacing=1.3,
            **look,
        )

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with house_style():
            super().savefig(*arguments, **options)

    def to_bytes(self, file_format: str, **options: Any) -> bytes:
        """The same bytes each time."""
        file = io.BytesIO()
        self.savefig(file, format=file_format, metadata=UNDATED.get(file_format), **options)
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        """A notebook shows a figure by itself only once pyplot has been used."""
        return self.to_bytes("png", dpi=130)


def box(left: float, bottom: float, right: float, top: float) -> NDArray[np.float64]:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)], float)


def symbol(label: str, colour: str, marker: str = "s", size: float = 6, **look: Any) -> Line2D:
    look = {"ls": "none", "mew": 0, **look}
    return Line2D([], [], color=colour, marker=marker, ms=size, label=label, **look)


def position_ticks(axis: Axis, span: Span, most: int = 10, label: str = "Position (nt)") -> None:
    """Round positions, counted from 1."""
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
    values = locator.tick_values(span.start + 0.5, span.end + 0.5)
    ticks = [int(tick) for tick in values if span.start < tick <= span.end]
    if not span.start and (not ticks or ticks[0] > 1):
        ticks.insert(0, 1)
    axis.set_ticks(ticks, [f"{tick:,}" for tick in ticks])
    axis.set_label_text(label)


def along_sequence(axes: Axes, span: Span) -> None:
    axes.set_xlim(span.start + 0.5, span.end + 0.5)
    position_ticks(axes.xaxis, span)


def label(name: str) -> str:
    """A user's name for something, short enough for a figure."""
    return (
        name
        if len(name) <= LONGEST_LABEL
        else f"{name[: LONGEST_LABEL - 1]}\N{HORIZONTAL ELLIPSIS}"
    )
