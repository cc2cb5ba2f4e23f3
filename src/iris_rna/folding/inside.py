"""The inside recursions, in either semiring and over any set of pairs.

With + and * those of the semiring, and sums over the pairs (k, j) of column j:

    closed(i, j) = weight(i, j) * (hairpin + sum of interior * closed(p, q)
                                   + multi_closing * two_or_more(i, j))
    prefix(j + 1) = prefix(j) + sum of prefix(k) * exterior_branch(k, j)

Blocks of WIDTH 5' bases are swept from the last to the first, each base in a SIMD lane.
Only one block's multiloop segments exist at a time; later passes compute them again.
"""

from iris_rna.folding import loops, nearby
from iris_rna.folding.energies import Energies, face
from iris_rna.folding.pair_set import PairSet, first_from
from iris_rna.folding.segments import extend_segments, start_segments
from iris_rna.folding.semiring import WIDTH, excess, plus, scaled, times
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
from iris_rna.runtime.jit import in_place, inner


@inner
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
    for pair in range(first_from(pairs, j, first + 2 * WIDTH - 1), pairs.column_start[j + 1]):
        i = pairs.left[pair]
        lane = i - first
        if lane < 0:
            break
        if lane < WIDTH:
            multi = times(loops.multi_closing(model, i, j), segments.two_or_more[0, lane])
            single = nearby.across_interior_loops(
                model, near, j, lane, face(model, i, j), nearby.INWARD
            )
            empty = scaled(loops.hairpin(model, i, j), -level)
            closed = times(inside.weight[pair], plus(empty, plus(single, multi)))
            set_closed(model, pairs, inside, pair, closed)
            inside.level[pair] = level
        value = scaled(inside.closed[pair], inside.level[pair] - level)
        nearby.remember(model, near, j, lane, face(model, j, i), value)


@inner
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
        start_segments(model, segments, first)
        nearby.forget_all(model, near)
        for j in range(first, pairs.reach[block]):
            if j > free:
                ahead, free = wait_for(front, ahead, j)
            _close_column(model, pairs, inside, segments, near, first, j)
            if j % STEPS_PER_NOTICE == 0:
                announce(front, turn, j)
            extend_segments(model, pairs, inside, segments, first, j)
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
