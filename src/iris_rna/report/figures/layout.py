"""Where the bases of a 2D drawing, and its numbers, go. Lengths are in steps of the backbone."""

import numpy as np
import RNA
from numpy.typing import NDArray

from iris_rna.folding.vienna import ONLY_ROUND

WORTH_TURNING = 1.15
DIRECTIONS = np.exp(1j * np.radians(np.arange(0, 360, 22.5)))
UNPAIRED_ROW = 60
EASING_STEPS, LEADER_STEPS = 25, 20
CLEARANCE = 1.35  # a little less than the width of a helix


def _from_vienna(dot_bracket: str, kind: int) -> NDArray[np.complex128]:
    before, RNA.cvar.rna_plot_type = RNA.cvar.rna_plot_type, kind
    try:
        found = RNA.get_xy_coordinates(dot_bracket)
    finally:
        RNA.cvar.rna_plot_type = before
    points = map(found.get, range(len(dot_bracket)))
    return np.array([complex(point.X, point.Y) for point in points])


def _eased(places: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """RNApuzzler lets neighbouring loops touch; this nudges their bases until each is clear."""
    rough = places.astype(np.complex64)
    first, second = np.nonzero(np.triu(np.abs(rough - rough[:, None]) < 2, 1))
    wanted = np.where(second - first > 2, CLEARANCE, 0.98)
    for _ in range(EASING_STEPS):
        apart = places[second] - places[first]
        push = np.exp(1j * np.angle(apart)) * (wanted - np.abs(apart)).clip(min=0) * 0.4
        np.add.at(places, second, push)
        np.add.at(places, first, -push)
    return places


def base_places(dot_bracket: str) -> NDArray[np.complex128]:
    """By RNApuzzler, which keeps helices from overlapping. Pseudoknots do not shape it."""
    # A hairpin without a loop crashes RNApuzzler.
    nested = dot_bracket.translate(ONLY_ROUND).replace("()", "..")
    if "(" not in nested:  # RNApuzzler has no layout for this
        row, column = np.divmod(np.arange(len(nested)), UNPAIRED_ROW)
        return np.where(row % 2, UNPAIRED_ROW - 1 - column, column) - 4j * row
    places = _from_vienna(nested, RNA.PLOT_TYPE_PUZZLER)
    if not np.isfinite(places).all():
        places = _from_vienna(nested, RNA.PLOT_TYPE_SIMPLE)
    return _eased(places / np.median(np.abs(np.diff(places))))


def extent(places: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.array([np.ptp(places.real), np.ptp(places.imag)])


def fitted(places: NDArray[np.complex128], room: NDArray) -> NDArray[np.complex128]:
    """Centred, and on its side if it overflows `room` clearly less that way."""
    upright, on_side = ((size / room).max() for size in (extent(places), extent(places)[::-1]))
    best = places * -1j if upright > max(WORTH_TURNING * on_side, 1) else places
    return best - complex(best.real.min(), best.imag.min()) - complex(*extent(best)) / 2


def label_place(
    base: complex, taken: NDArray[np.complex128], half_size: complex, corner: complex
) -> tuple[complex, complex]:
    """The centre of a label near `base` and the tip of its leader, clear of all that is `taken`.

    Where the bases crowd, the leader grows. `corner` is the top right one of the drawing.
    """
    to_edge = 1 / np.maximum(
        np.abs(DIRECTIONS.real) / half_size.real, np.abs(DIRECTIONS.imag) / half_size.imag
    )
    for step in range(LEADER_STEPS):
        reach = 0.6 + 1.2 * half_size.imag * (1 + step)
        near = taken[np.abs(taken - base) < reach + 4 + 4 * abs(half_size)]
        tips = base + DIRECTIONS * reach
        centres = tips + DIRECTIONS * (to_edge + 0.25 * half_size.imag)
        away = near - centres[:, None]
        gaps = np.maximum(np.abs(away.real) - half_size.real, np.abs(away.imag) - half_size.imag)
        room = gaps.min(axis=1, initial=9)
        room[np.abs(centres.real) + half_size.real > corner.real] = -np.inf
        room[np.abs(centres.imag) + half_size.imag > corner.imag] = -np.inf
        leaders = np.abs(near[near != base] - ((base + tips) / 2)[:, None]).min(axis=1, initial=9)
        best = int(np.argmax(np.where(room > 0.6, 0.6 + np.minimum(room, 1.2 * leaders), room)))
        if room[best] > 0.6:
            break
    return centres[best], tips[best]
