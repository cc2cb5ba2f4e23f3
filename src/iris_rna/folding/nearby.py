"""Interior loops, summed over a dense window that slides along the columns.

The inside pass fills the window with enclosed pairs and the outside pass with enclosing
ones. Either way a larger `offset` is further from the pair being computed. No loop is
ever stored, so memory follows the number of pairs.
"""

from typing import Any

from iris_rna.folding.energies import (
    BULGE,
    FAMILIES,
    GENERIC,
    MAX_LOOP,
    ONE_BY_N,
    SMALL_LOOPS,
    Energies,
)
from iris_rna.folding.semiring import WIDTH, load, plus, scaled, spread, store, times, total
from iris_rna.folding.tables import Nearby
from iris_rna.jit import in_place

SLOT = WIDTH - 1  # column & SLOT is the column's row in the window
INWARD, OUTWARD = -1, 1


@in_place
def forget_column(model: Energies, near: Nearby, column: int) -> None:
    slot = column & SLOT
    if near.filled[slot]:
        near.filled[slot] = False
        for family in range(FAMILIES):
            store(near.value, family * WIDTH + slot, 0, spread(model.zero))
            store(near.value, family * WIDTH + slot, WIDTH, spread(model.zero))


@in_place
def forget_all(model: Energies, near: Nearby) -> None:
    for column in range(WIDTH):
        forget_column(model, near, column)


@in_place
def remember(
    model: Energies, near: Nearby, column: int, offset: int, face: int, value: Any
) -> None:
    slot = column & SLOT
    near.filled[slot] = True
    near.face[slot, offset] = face
    for family in range(FAMILIES):
        near.value[family * WIDTH + slot, offset] = times(value, model.loop_face[family, face])


@in_place
def rescale(near: Nearby, exponent: int) -> None:
    for row in range(FAMILIES * WIDTH):
        for offset in (0, WIDTH):
            store(near.value, row, offset, scaled(load(near.value, row, offset), exponent))


@in_place
def _small_loops(
    model: Energies, near: Nearby, column: int, offset: int, face: int, direction: int
) -> Any:
    result = model.zero
    for side5, side3 in SMALL_LOOPS:
        slot, across = (column + direction * (side3 + 1)) & SLOT, offset + side5 + 1
        other = near.face[slot, across]
        outer, inner = (face, other) if direction == INWARD else (other, face)
        loop = model.small_loop[side5 * 4 + side3, outer, inner]
        result = plus(result, times(loop, near.value[slot, across]))
    return result


@in_place
def across_interior_loops(
    model: Energies, near: Nearby, column: int, offset: int, face: int, direction: int
) -> Any:
    """The sum, over every pair in the window, of its value times the loop that leads to it."""
    size, value, start = model.loop_size, near.value, offset + 1
    row = BULGE * WIDTH + ((column + direction) & SLOT)
    bulges = total(times(load(size, BULGE * WIDTH, 0), load(value, row, start)))
    row = ONE_BY_N * WIDTH + ((column + 2 * direction) & SLOT)
    one_by_n = total(times(load(size, ONE_BY_N * WIDTH + 1, 0), load(value, row, start)))
    generic = spread(model.zero)
    for side3 in range(2, MAX_LOOP + 1):
        slot = (column + direction * (side3 + 1)) & SLOT
        if near.filled[slot]:
            row = BULGE * WIDTH
            bulges = plus(bulges, times(size[row + side3, 0], value[row + slot, start]))
            row = ONE_BY_N * WIDTH
            one_by_n = plus(one_by_n, times(size[row + side3, 1], value[row + slot, start + 1]))
            row = GENERIC * WIDTH
            generic = plus(
                generic, times(load(size, row + side3, 0), load(value, row + slot, start))
            )
    result = _small_loops(model, near, column, offset, face, direction)
    result = plus(result, times(bulges, model.loop_face[BULGE, face]))
    result = plus(result, times(one_by_n, model.loop_face[ONE_BY_N, face]))
    return plus(result, times(total(generic), model.loop_face[GENERIC, face]))
