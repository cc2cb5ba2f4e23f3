"""Multiloop interiors for one block of 5' bases, each base in a SIMD lane.

With sums over the pairs (k, j) of column j that start beyond i:

    later(i, j)            = sum of one_or_more(i, k) * branch(k, j)
    one_or_more(i, j + 1)  = one_or_more(i, j) + later(i, j) + sum of branch(k, j)
    two_or_more(i, j + 1)  = two_or_more(i, j) + later(i, j)

Most of a long RNA's time is spent here. Rows are unsigned, which spares Numba's test for a
negative index.
"""

from typing import Any

from numpy import uint64

from iris_rna.folding.energies import Energies
from iris_rna.folding.pair_set import PairSet
from iris_rna.folding.semiring import WIDTH, excess, load, plus, scaled, spread, store, times, total
from iris_rna.folding.tables import Inside, Segments
from iris_rna.runtime.jit import inner


@inner
def start_segments(model: Energies, segments: Segments, first: int) -> None:
    segments.level[first], segments.empty[first] = 0, model.one
    store(segments.one_or_more, first, 0, spread(model.zero))
    store(segments.two_or_more, 0, 0, spread(model.zero))


@inner
def lanes_before(model: Energies, first: int, k: int) -> Any:
    return load(model.lanes_before, 0, WIDTH - (k - first))


@inner
def extend_segments(
    model: Energies, pairs: PairSet, inside: Inside, segments: Segments, first: int, j: int
) -> None:
    """From the segments that end at `j` to those that end at `j + 1`."""
    one_or_more, two_or_more, empty, level = segments
    later, alone, alone_in_all = spread(model.zero), spread(model.zero), model.zero
    for pair in range(uint64(pairs.column_start[j]), uint64(pairs.column_start[j + 1])):
        k = pairs.left[pair]
        if k <= first:
            break
        at = uint64(k)
        branch = scaled(inside.as_multi_branch[pair], level[at] + inside.level[pair] - level[j])
        later = plus(later, times(load(one_or_more, k, 0), branch))
        if k >= first + WIDTH:
            alone_in_all = plus(alone_in_all, times(empty[at], branch))
        else:
            alone = plus(alone, times(lanes_before(model, first, k), times(empty[at], branch)))
    extended = plus(plus(load(one_or_more, j, 0), later), plus(alone, alone_in_all))
    step = excess(total(extended))
    level[j + 1], empty[j + 1] = level[j] + step, scaled(empty[j], -step)
    store(one_or_more, j + 1, 0, scaled(extended, -step))
    store(two_or_more, 0, 0, scaled(plus(load(two_or_more, 0, 0), later), -step))


@inner
def refill_segments(
    model: Energies, pairs: PairSet, inside: Inside, segments: Segments, block: int
) -> None:
    first = block * WIDTH
    start_segments(model, segments, first)
    for j in range(first, pairs.reach[block]):
        extend_segments(model, pairs, inside, segments, first, j)


@inner
def retract_segments(
    model: Energies,
    pairs: PairSet,
    inside: Inside,
    segments: Segments,
    around: Segments,
    around_branch: Any,
    first: int,
    j: int,
) -> None:
    """The same step, backward. It clears row `j + 1` of `around` for the next block."""
    one_or_more, _, empty, level = segments
    step = level[j] - level[j + 1]
    around_one = scaled(load(around.one_or_more, j + 1, 0), step)
    around_two = scaled(load(around.two_or_more, 0, 0), step)
    store(around.one_or_more, j + 1, 0, spread(model.zero))
    store(around.one_or_more, j, 0, plus(load(around.one_or_more, j, 0), around_one))
    store(around.two_or_more, 0, 0, around_two)
    around_later, around_alone = plus(around_one, around_two), total(around_one)
    for pair in range(uint64(pairs.column_start[j]), uint64(pairs.column_start[j + 1])):
        k = pairs.left[pair]
        if k <= first:
            break
        if k < first + WIDTH:
            around_alone = total(times(lanes_before(model, first, k), around_one))
        at = uint64(k)
        shift = level[at] + inside.level[pair] - level[j]
        as_later = total(times(load(one_or_more, k, 0), around_later))
        beyond = scaled(plus(as_later, times(empty[at], around_alone)), shift)
        around_branch[pair] = plus(around_branch[pair], beyond)
        through = times(around_later, scaled(inside.as_multi_branch[pair], shift))
        store(around.one_or_more, k, 0, plus(load(around.one_or_more, k, 0), through))
