"""The outside pass: each step of `inside`, run backward.

Where the inside pass computed x = a * b, this one adds around(x) * b to around(a).
Values are relative to the level of the entry that they surround.
"""

from typing import Any

from iris_rna.folding import loops, nearby
from iris_rna.folding.energies import Energies, face
from iris_rna.folding.inside import refill_segments
from iris_rna.folding.pair_set import PairSet
from iris_rna.folding.semiring import WIDTH, load, plus, scaled, spread, store, times, total
from iris_rna.folding.tables import Inside, Nearby, Outside, Segments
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
def surround_prefixes(
    model: Energies, pairs: PairSet, inside: Inside, outside: Outside, whole: Any
) -> None:
    level, around = inside.prefix_level, outside.prefix
    around[-1] = whole
    for j in range(len(around) - 2, -1, -1):
        after = scaled(around[j + 1], level[j] - level[j + 1])
        around[j] = plus(around[j], after)
        for pair in range(pairs.column_start[j], pairs.column_start[j + 1]):
            k = pairs.left[pair]
            beyond = scaled(after, level[k] + inside.level[pair] - level[j])
            around[k] = plus(around[k], times(beyond, inside.as_exterior_branch[pair]))
            both_sides = times(beyond, inside.prefix[k])
            outside.closed[pair] = times(both_sides, loops.exterior_branch(model, k, j))


@in_place
def _retract_segments(
    pairs: PairSet,
    inside: Inside,
    outside: Outside,
    segments: Segments,
    around: Segments,
    first: int,
    j: int,
) -> None:
    level = segments.level
    step = level[j] - level[j + 1]
    around_zero = scaled(load(around.zero_or_more, j + 1, 0), step)
    around_one = scaled(load(around.one_or_more, j + 1, 0), step)
    after_branch = scaled(load(around.two_or_more, j + 1, 0), step)
    store(around.zero_or_more, j, 0, plus(load(around.zero_or_more, j, 0), around_zero))
    store(around.one_or_more, j, 0, plus(load(around.one_or_more, j, 0), around_one))
    store(around.two_or_more, j, 0, after_branch)
    after_any = plus(around_zero, around_one)
    for pair in range(pairs.column_start[j], pairs.column_start[j + 1]):
        k = pairs.left[pair]
        if k <= first:
            break
        shift = level[k] + inside.level[pair] - level[j]
        as_any = times(load(segments.zero_or_more, k, 0), after_any)
        as_later = times(load(segments.one_or_more, k, 0), after_branch)
        surroundings = scaled(total(plus(as_any, as_later)), shift)
        outside.as_multi_branch[pair] = plus(outside.as_multi_branch[pair], surroundings)
        branch = scaled(inside.as_multi_branch[pair], shift)
        store(
            around.zero_or_more,
            k,
            0,
            plus(load(around.zero_or_more, k, 0), times(after_any, branch)),
        )
        store(
            around.one_or_more,
            k,
            0,
            plus(load(around.one_or_more, k, 0), times(after_branch, branch)),
        )


@in_place
def _surround_column(
    model: Energies,
    pairs: PairSet,
    inside: Inside,
    outside: Outside,
    around: Segments,
    near: Nearby,
    first: int,
    j: int,
    level: int,
) -> None:
    nearby.forget_column(model, near, j)
    for pair in range(pairs.column_start[j], pairs.column_start[j + 1]):
        i = pairs.left[pair]
        offset = first + WIDTH - 1 - i
        if offset < 0:
            continue
        if offset >= 2 * WIDTH:
            break
        if offset < WIDTH:
            single = nearby.across_interior_loops(
                model, near, j, offset, face(model, j, i), nearby.OUTWARD
            )
            multi = times(outside.as_multi_branch[pair], loops.multi_branch(model, i, j))
            outside.closed[pair] = plus(outside.closed[pair], plus(single, multi))
        through = times(outside.closed[pair], inside.weight[pair])
        if offset < WIDTH:
            closing = times(through, loops.multi_closing(model, i, j))
            around.two_or_more[j, i - first] = plus(around.two_or_more[j, i - first], closing)
        value = scaled(through, level - inside.level[pair])
        nearby.remember(model, near, j, offset, face(model, i, j), value)


@in_place
def surround_blocks(
    model: Energies,
    pairs: PairSet,
    inside: Inside,
    outside: Outside,
    segments: Segments,
    around: Segments,
    near: Nearby,
    front: Front,
) -> bool:
    for _ in range(TURNS_PER_CALL):
        block = take_turn(front)
        if block < 0:
            return False
        first, reach = block * WIDTH, int(pairs.reach[block])
        ahead, free = block - 1, NOT_STARTED
        if not reach:
            announce(front, block, DONE)
            continue
        refill_segments(model, pairs, inside, segments, block)
        for end in range(first, reach + 1):
            for table in (around.zero_or_more, around.one_or_more, around.two_or_more):
                store(table, end, 0, spread(model.zero))
        nearby.forget_all(model, near)
        level = segments.level[reach]
        # Enclosing pairs of earlier blocks may end beyond this block's last column.
        for j in range(min(reach + WIDTH, len(inside.prefix) - 1) - 1, first, -1):
            if -j > free:
                ahead, free = wait_for(front, ahead, -j)
            if j < reach:
                _retract_segments(pairs, inside, outside, segments, around, first, j)
                if segments.level[j] != level:
                    nearby.rescale(near, segments.level[j] - level)
                    level = segments.level[j]
            _surround_column(model, pairs, inside, outside, around, near, first, j, level)
            if j % STEPS_PER_NOTICE == 0:
                announce(front, block, -j)
        announce(front, block, DONE)
    return True
