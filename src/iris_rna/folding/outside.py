"""The outside pass: each step of `inside`, run backward.

Where the inside pass computed x = a * b, this one adds around(x) * b to around(a).
Values are relative to the level of the entry that they surround.
"""

from typing import Any

from iris_rna.folding import loops, nearby
from iris_rna.folding.energies import Energies, face
from iris_rna.folding.pair_set import PairSet, first_from
from iris_rna.folding.segments import refill_segments, retract_segments
from iris_rna.folding.semiring import WIDTH, plus, scaled, spread, store, times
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
from iris_rna.runtime.jit import in_place, inner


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


@inner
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
    for pair in range(first_from(pairs, j, first + WIDTH - 1), pairs.column_start[j + 1]):
        i = pairs.left[pair]
        offset = first + WIDTH - 1 - i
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
            around.two_or_more[0, i - first] = plus(around.two_or_more[0, i - first], closing)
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
        store(around.two_or_more, 0, 0, spread(model.zero))
        nearby.forget_all(model, near)
        level = segments.level[reach]
        # Enclosing pairs of earlier blocks may end beyond this block's last column.
        for j in range(min(reach + WIDTH, len(inside.prefix) - 1) - 1, first, -1):
            if -j > free:
                ahead, free = wait_for(front, ahead, -j)
            if j < reach:
                retract_segments(
                    model, pairs, inside, segments, around, outside.as_multi_branch, first, j
                )
                if segments.level[j] != level:
                    nearby.rescale(near, segments.level[j] - level)
                    level = segments.level[j]
            _surround_column(model, pairs, inside, outside, around, near, first, j, level)
            if j % STEPS_PER_NOTICE == 0:
                announce(front, block, -j)
        store(around.one_or_more, first + 1, 0, spread(model.zero))
        announce(front, block, DONE)
    return True
