"""The inside recursions, in either semiring and over any set of pairs.

With + and * those of the semiring, and sums over the pairs (k, j) of column j:

    closed(i, j) = weight(i, j) * (hairpin + sum of interior * closed(p, q)
                                   + multi_closing * two_or_more(i, j))
    zero_or_more(i, j + 1) = zero_or_more(i, j) + sum of zero_or_more(i, k) * branch(k, j)
    one_or_more(i, j + 1)  = one_or_more(i, j)  + sum of zero_or_more(i, k) * branch(k, j)
    two_or_more(i, j + 1)  = two_or_more(i, j)  + sum of one_or_more(i, k) * branch(k, j)
    prefix(j + 1)          = prefix(j)          + sum of prefix(k) * exterior_branch(k, j)

Blocks of WIDTH 5' bases are swept from the last to the first, each base in a SIMD lane.
Only one block's multiloop segments exist at a time; later passes compute them again.
"""

from iris_rna.folding import loops, nearby
from iris_rna.folding.energies import Energies, face
from iris_rna.folding.pair_set import PairSet
from iris_rna.folding.semiring import WIDTH, excess, load, plus, scaled, spread, store, times, total
from iris_rna.folding.tables import Inside, Nearby, Segments
from iris_rna.folding.wavefront import (
    DONE,
    NOT_STARTED,
    STEPS_PER_NOTICE,
    TURNS_PER_CALL,
    Front,
    announce,
    take_turn,
    wait_for,
)
from iris_rna.runtime.jit import in_place


@in_place
def _start_segments(model: Energies, segments: Segments, first: int) -> None:
    segments.level[first] = 0
    for table in (segments.zero_or_more, segments.one_or_more, segments.two_or_more):
        store(table, first, 0, spread(model.zero))


@in_place
def _extend_segments(
    model: Energies, pairs: PairSet, inside: Inside, segments: Segments, first: int, j: int
) -> None:
    zero_or_more, one_or_more, two_or_more, level = segments
    after_any, after_branch = spread(model.zero), load(two_or_more, j, 0)
    for pair in range(pairs.column_start[j], pairs.column_start[j + 1]):
        k = pairs.left[pair]
        if k <= first:
            break
        branch = scaled(inside.as_multi_branch[pair], level[k] + inside.level[pair] - level[j])
        after_any = plus(after_any, times(load(zero_or_more, k, 0), branch))
        after_branch = plus(after_branch, times(load(one_or_more, k, 0), branch))
    extended = plus(load(zero_or_more, j, 0), after_any)
    step = excess(total(extended))
    level[j + 1] = level[j] + step
    store(zero_or_more, j + 1, 0, scaled(extended, -step))
    store(one_or_more, j + 1, 0, scaled(plus(load(one_or_more, j, 0), after_any), -step))
    store(two_or_more, j + 1, 0, scaled(after_branch, -step))
    if j < first + WIDTH:
        zero_or_more[j + 1, j - first] = scaled(model.one, -level[j + 1])


@in_place
def refill_segments(
    model: Energies, pairs: PairSet, inside: Inside, segments: Segments, block: int
) -> None:
    first = block * WIDTH
    _start_segments(model, segments, first)
    for j in range(first, pairs.reach[block]):
        _extend_segments(model, pairs, inside, segments, first, j)


@in_place
def _close_column(
    model: Energies,
    pairs: PairSet,
    inside: Inside,
    segments: Segments,
    near: Nearby,
    first: int,
    j: int,
) -> None:
    level = segments.level[j]
    nearby.forget_column(model, near, j)
    for pair in range(pairs.column_start[j], pairs.column_start[j + 1]):
        i = pairs.left[pair]
        lane = i - first
        if lane < 0:
            break
        if lane < WIDTH:
            multi = times(loops.multi_closing(model, i, j), segments.two_or_more[j, lane])
            single = nearby.across_interior_loops(
                model, near, j, lane, face(model, i, j), nearby.INWARD
            )
            empty = scaled(loops.hairpin(model, i, j), -level)
            closed = times(inside.weight[pair], plus(empty, plus(single, multi)))
            set_closed(model, pairs, inside, pair, closed)
            inside.level[pair] = level
        if lane < 2 * WIDTH:
            value = scaled(inside.closed[pair], inside.level[pair] - level)
            nearby.remember(model, near, j, lane, face(model, j, i), value)


@in_place
def set_closed(model: Energies, pairs: PairSet, inside: Inside, pair: int, closed: float) -> None:
    i, j = pairs.left[pair], pairs.right[pair]
    inside.closed[pair] = closed
    inside.as_multi_branch[pair] = times(closed, loops.multi_branch(model, i, j))
    inside.as_exterior_branch[pair] = times(closed, loops.exterior_branch(model, i, j))


@in_place
def fill_blocks(
    model: Energies,
    pairs: PairSet,
    inside: Inside,
    segments: Segments,
    near: Nearby,
    front: Front,
) -> bool:
    for _ in range(TURNS_PER_CALL):
        turn = take_turn(front)
        if turn < 0:
            return False
        block, ahead, free = len(pairs.reach) - 1 - turn, turn - 1, NOT_STARTED
        first = block * WIDTH
        _start_segments(model, segments, first)
        nearby.forget_all(model, near)
        for j in range(first, pairs.reach[block]):
            if j > free:
                ahead, free = wait_for(front, ahead, j)
            _close_column(model, pairs, inside, segments, near, first, j)
            if j % STEPS_PER_NOTICE == 0:
                announce(front, turn, j)
            _extend_segments(model, pairs, inside, segments, first, j)
            if segments.level[j + 1] != segments.level[j]:
                nearby.rescale(near, segments.level[j] - segments.level[j + 1])
        announce(front, turn, DONE)
    return True


@in_place
def fill_prefixes(model: Energies, pairs: PairSet, inside: Inside, start: int) -> None:
    """The exterior loop, from column `start` on."""
    prefix, level = inside.prefix, inside.prefix_level
    prefix[0] = model.one
    for j in range(start, len(prefix) - 1):
        extended = prefix[j]
        for pair in range(pairs.column_start[j], pairs.column_start[j + 1]):
            k = pairs.left[pair]
            branch = scaled(
                inside.as_exterior_branch[pair], level[k] + inside.level[pair] - level[j]
            )
            extended = plus(extended, times(prefix[k], branch))
        step = excess(extended)
        prefix[j + 1], level[j + 1] = scaled(extended, -step), level[j] + step
