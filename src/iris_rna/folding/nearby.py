"""Interior loops, summed over a dense window that slides along the columns.

The inside pass fills the window with enclosed pairs and the outside pass with enclosing
ones. Either way a larger `offset` is further from the pair being computed. No loop is
ever stored, so memory follows the number of pairs.
"""

from typing import Any

from iris_rna.folding.energies import (
    BULGE,
    GENERIC,
    MAX_LOOP,
    SMALL_LOOPS,
    Energies,
)
from iris_rna.folding.semiring import (
    QUARTER,
    WIDTH,
    load,
    load_quarter,
    plus,
    scaled,
    spread,
    store,
    times,
    total,
)
from iris_rna.folding.tables import Nearby
from iris_rna.runtime.jit import inner

SLOT = WIDTH - 1  # column & SLOT is the column's row in the window
INWARD, OUTWARD = -1, 1


@inner
def forget_column(model: Energies, near: Nearby, column: int) -> None:
    slot = column & SLOT
    for offset in near.offsets[slot, : near.used[slot]]:
        near.plain[slot, offset] = near.generic[slot, offset] = model.zero
        for side in range(2):
            near.by_column[side * WIDTH + slot, offset] = model.zero
            near.by_offset[side * 2 * WIDTH + offset, slot] = model.zero
    near.used[slot] = 0


@inner
def forget_all(model: Energies, near: Nearby) -> None:
    for column in range(WIDTH):
        forget_column(model, near, column)


@inner
def remember(
    model: Energies, near: Nearby, column: int, offset: int, face: int, value: Any
) -> None:
    slot = column & SLOT
    near.offsets[slot, near.used[slot]] = offset
    near.used[slot] += 1
    near.face[slot, offset] = face
    near.plain[slot, offset] = value
    near.generic[slot, offset] = times(value, model.loop_face[GENERIC, face])
    for side in range(2):
        narrow = times(value, model.loop_face[BULGE + side, face])
        near.by_column[side * WIDTH + slot, offset] = narrow
        near.by_offset[side * 2 * WIDTH + offset, slot] = narrow


@inner
def rescale(near: Nearby, exponent: int) -> None:
    for table in (near.plain, near.generic, near.by_column, near.by_offset):
        for row in range(len(table)):
            for start in range(0, table.shape[1], WIDTH):
                store(table, row, start, scaled(load(table, row, start), exponent))


@inner
def _small_loops(
    model: Energies, near: Nearby, column: int, offset: int, face: int, direction: int
) -> Any:
    result = model.zero
    for side5, side3 in SMALL_LOOPS:
        slot, across = (column + direction * (side3 + 1)) & SLOT, offset + side5 + 1
        other = near.face[slot, across]
        outer, inner = (face, other) if direction == INWARD else (other, face)
        loop = model.small_loop[side5 * 4 + side3, outer, inner]
        result = plus(result, times(loop, near.plain[slot, across]))
    return result


@inner
def _quarter(model: Energies, near: Nearby, slot: int, start: int, side3: int, side5: int) -> Any:
    sizes = load_quarter(model.loop_size, GENERIC * WIDTH + side3, side5)
    return times(sizes, load_quarter(near.generic, slot, start + side5))


@inner
def _generic_loops(model: Energies, near: Nearby, column: int, start: int, direction: int) -> Any:
    """Their sides fill a triangle, so each row is read only as far as it goes."""
    slot = (column + direction * 3) & SLOT
    a, b = _quarter(model, near, slot, start, 2, 0), _quarter(model, near, slot, start, 2, QUARTER)
    c = _quarter(model, near, slot, start, 2, 2 * QUARTER)
    d = _quarter(model, near, slot, start, 2, 3 * QUARTER)
    for side3 in range(3, MAX_LOOP - 1):
        slot = (slot + direction) & SLOT
        a = plus(a, _quarter(model, near, slot, start, side3, 0))
        if side3 + QUARTER <= MAX_LOOP:
            b = plus(b, _quarter(model, near, slot, start, side3, QUARTER))
        if side3 + 2 * QUARTER <= MAX_LOOP:
            c = plus(c, _quarter(model, near, slot, start, side3, 2 * QUARTER))
        if side3 + 3 * QUARTER <= MAX_LOOP:
            d = plus(d, _quarter(model, near, slot, start, side3, 3 * QUARTER))
    return total(plus(plus(a, b), plus(c, d)))


@inner
def across_interior_loops(
    model: Energies, near: Nearby, column: int, offset: int, face: int, direction: int
) -> Any:
    """The sum, over every pair in the window, of its value times the loop that leads to it."""
    size, start = model.loop_size, offset + 1
    result = spread(model.zero)
    # Bulges and 1 x n loops: their short side is 0 or 1, on the 3' or the 5' strand.
    for side in range(2):
        pairs = load(
            near.by_column, side * WIDTH + ((column + direction * (side + 1)) & SLOT), start
        )
        narrow = times(load(size, (BULGE + side) * WIDTH + side, 0), pairs)
        pairs = load(near.by_offset, side * 2 * WIDTH + start + side, 0)
        sizes = load(model.size_by_slot, side * 2 + (direction == OUTWARD), -column & SLOT)
        narrow = plus(narrow, times(sizes, pairs))
        result = plus(result, times(narrow, model.loop_face[BULGE + side, face]))
    generic = _generic_loops(model, near, column, start, direction)
    others = plus(total(result), _small_loops(model, near, column, offset, face, direction))
    return plus(times(generic, model.loop_face[GENERIC, face]), others)
