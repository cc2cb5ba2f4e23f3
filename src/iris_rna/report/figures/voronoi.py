"""The landscape of structures, as Voronoi cells coloured by energy and by support."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from iris_rna.model.ensemble import Ensemble
from iris_rna.report import palette
from iris_rna.report.figures.plate import WIDTH, Plate, house_style
from iris_rna.report.figures.scales import Scale
from iris_rna.report.landscape import Landscape, landscape_of
from iris_rna.report.view import View
from iris_rna.runtime.errors import IrisError

LONGEST_FOLDED = 2000
LEFT, TOP, RIGHT, BELOW, KEY = 0.62, 0.26, 0.18, 0.6, 0.62  # inches
SIDE = WIDTH / 2 - LEFT - RIGHT
CANDIDATE: dict[str, Any] = {
    "marker": "o",
    "ms": 2.6,
    "mfc": palette.INK,
    "mec": "white",
    "mew": 0.25,
}
READ_FREE: dict[str, Any] = {
    "marker": "^",
    "ms": 3,
    "mfc": "white",
    "mec": palette.INK,
    "mew": 0.35,
}
MINIMUM: dict[str, Any] = {
    "marker": "*",
    "ms": 10,
    "mfc": "#f0e442",
    "mec": palette.INK,
    "mew": 0.5,
}
STATE: dict[str, Any] = {
    "marker": "o",
    "ms": 5.5,
    "mfc": "white",
    "mec": palette.INK,
    "mew": 0.7,
}


def voronoi_cells(places: NDArray, reach: float) -> list[NDArray]:
    """The corners of each point's cell, anticlockwise."""
    from scipy.spatial import Voronoi

    guards = 10 * reach * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])  # they close every cell
    diagram = Voronoi(np.vstack([places, guards]))
    cells = []
    for place, region in zip(places, diagram.point_region, strict=False):
        corners = diagram.vertices[diagram.regions[region]]
        cells.append(corners[np.argsort(np.angle((corners - place) @ (1, 1j)))])
    return cells


def _fill(axes: Axes, cells: list[NDArray], colours: NDArray) -> None:
    for colour in np.unique(colours):
        own = [cell for cell, each in zip(cells, colours, strict=True) if each == colour]
        path = Path.make_compound_path(*(Path(np.vstack([c, c[:1]]), closed=True) for c in own))
        axes.add_artist(PathPatch(path, fc=colour, ec="white", lw=0.2))


def _name_states(axes: Axes, places: NDArray, found: Landscape, letters: str, reach: float) -> None:
    """Each letter goes to the side with most room from the other marks and letters."""
    sides = 0.17 * reach * np.exp(1j * np.radians(np.arange(45, 405, 45)))
    taken = list(places[[*found.states, found.minimum_energy]] @ (1, 1j))
    for state, (letter, place) in enumerate(zip(letters, taken.copy(), strict=False)):
        colour = palette.distinct(state)
        (mark,) = axes.plot(place.real, place.imag, zorder=3, **STATE)
        mark.set_markerfacecolor(colour)
        room = np.abs((place + sides)[:, None] - taken).min(axis=1).round(6)
        taken.append(spot := place + sides[np.argmax(room)])
        axes.plot((place.real, spot.real), (place.imag, spot.imag), c=colour, lw=0.8)
        frame = {"boxstyle": "circle,pad=0.12", "fc": "white", "ec": colour, "lw": 0.6}
        axes.text(
            spot.real,
            spot.imag,
            letter,
            ha="center",
            va="center",
            weight="bold",
            size=7,
            bbox=frame,
        )


@house_style()
def landscape(ensemble: Ensemble | View, *, domain: int | None = None) -> Plate:
    """The states among the method's own structures and those that energy alone gives."""
    view = View.of(ensemble, domain)
    if view.spans_domains:
        raise IrisError(
            f"A landscape shows one domain. Choose one, from 1 to {len(view.ensemble.domains)}."
        )
    view.require_at_most(LONGEST_FOLDED, "A landscape")
    found = landscape_of(view)
    places = found.places - (found.places.min(axis=0) + found.places.max(axis=0)) / 2
    reach = 1.25 * max(np.abs(places).max(), 1)
    cells = voronoi_cells(places, reach)
    panels = [("Free energy", "Free energy (kcal/mol)", palette.ENERGY, found.energies)]
    if found.support is not None:
        name = "Support, summed over pairs"
        panels.append(("Read support", name, palette.LANDSCAPE_SUPPORT, found.support))
    own = "Candidates" if view.ensemble.method == "paper" else "Fitted samples"
    marks = [
        ("Read-free samples", found.read_free, READ_FREE),
        (own, found.candidates, CANDIDATE),
        ("Minimum free energy", [found.minimum_energy], MINIMUM),
        ("States", found.states, STATE),
    ]

    plate = Plate(TOP + SIDE + BELOW + KEY, WIDTH / 2 * len(panels))
    for index, (title, name, ramp, values) in enumerate(panels):
        left = LEFT + index * WIDTH / 2
        axes = plate.panel(left, TOP, SIDE, SIDE)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
        axes.set(xlabel="MDS 1 (base pairs)", ylabel="MDS 2 (base pairs)")
        axes.set_title(title)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.spines[:].set_visible(True)
        scale = Scale.linear(name, ramp, values.min(), values.max())
        _fill(axes, cells, scale(values))
        for _, rows, look in marks:
            axes.plot(*places[rows].T, ls="none", **look)
        _name_states(axes, places, found, view.letters, reach)
        plate.colour_key(left, TOP + SIDE + BELOW, scale)
    symbols = [
        Line2D([], [], ls="none", label=label, **look) for label, rows, look in marks[::-1] if rows
    ]
    plate.symbol_key(LEFT, TOP + SIDE + BELOW + 0.45, symbols, ncols=2 * len(panels))
    return plate.titled(view, "structure landscape")
