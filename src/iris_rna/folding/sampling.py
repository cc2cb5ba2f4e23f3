"""Stochastic traceback. All samples advance together, so each block is refilled once."""

from typing import NamedTuple

from numpy.random import Generator
from numpy.typing import NDArray

from iris_rna.folding import loops
from iris_rna.folding.energies import MAX_LOOP, Energies
from iris_rna.folding.pair_set import PairSet, first_from
from iris_rna.folding.segments import extend_segments, lanes_before, start_segments
from iris_rna.folding.semiring import WIDTH, load, plus, scaled, store, times
from iris_rna.folding.tables import Inside, Segments
from iris_rna.runtime.jit import in_place, inner

NONE = -1


class Stretches(NamedTuple):
    """`Segments`, with a row for every end in each table."""

    zero_or_more: NDArray
    one_or_more: NDArray
    two_or_more: NDArray
    level: NDArray


@inner
def _tabulate(
    model: Energies, pairs: PairSet, inside: Inside, segments: Segments, kept: Stretches, block: int
) -> None:
    first = block * WIDTH
    start_segments(model, segments, first)
    for end in range(first + 1, pairs.reach[block] + 1):
        extend_segments(model, pairs, inside, segments, first, end - 1)
        empty = times(lanes_before(model, first, min(end, first + WIDTH)), segments.empty[end])
        store(kept.zero_or_more, end, 0, plus(load(segments.one_or_more, end, 0), empty))
        store(kept.two_or_more, end, 0, load(segments.two_or_more, 0, 0))


@inner
def _last_branch(
    pairs: PairSet,
    inside: Inside,
    branches: NDArray,
    whole: NDArray,
    before: NDArray,
    level: NDArray,
    start: int,
    end: int,
    share: float,
) -> int:
    """The last branch of a stretch, where whole(j + 1) = whole(j) + sum of before * branch."""
    target = share * whole[end]
    for j in range(end - 1, start - 1, -1):
        rest = scaled(target, level[end] - level[j]) - whole[j]
        if rest < 0:
            continue
        chosen = NONE
        for pair in range(pairs.column_start[j], pairs.column_start[j + 1]):
            k = pairs.left[pair]
            if k < start:
                break
            weight = before[k] * scaled(branches[pair], level[k] + inside.level[pair] - level[j])
            if weight > 0:
                chosen = pair
                rest -= weight
                if rest < 0:
                    break
        return chosen
    return NONE


@inner
def _open_branches(
    pairs: PairSet,
    inside: Inside,
    branches: NDArray,
    stretches: NDArray,
    level: NDArray,
    start: int,
    end: int,
    opened: NDArray,
    random: Generator,
) -> None:
    """Fill a stretch that may hold any number of branches."""
    while True:
        pair = _last_branch(
            pairs, inside, branches, stretches, stretches, level, start, end, random.random()
        )
        if pair == NONE:
            return
        end = int(pairs.left[pair])
        opened[end] = pair


@in_place
def sample_exterior_loops(
    pairs: PairSet, inside: Inside, opened: NDArray, random: Generator
) -> None:
    branches, prefix, level = inside.as_exterior_branch, inside.prefix, inside.prefix_level
    for sample in range(opened.shape[1]):
        _open_branches(
            pairs, inside, branches, prefix, level, 0, len(opened), opened[:, sample], random
        )


@inner
def _open_multiloop(
    pairs: PairSet,
    inside: Inside,
    segments: Stretches,
    i: int,
    end: int,
    opened: NDArray,
    random: Generator,
) -> None:
    lane, branches, level = i % WIDTH, inside.as_multi_branch, segments.level
    zero, one = segments.zero_or_more[:, lane], segments.one_or_more[:, lane]
    for whole, before in ((segments.two_or_more[:, lane], one), (one, zero)):
        pair = _last_branch(
            pairs, inside, branches, whole, before, level, i + 1, end, random.random()
        )
        end = int(pairs.left[pair])
        opened[end] = pair
    _open_branches(pairs, inside, branches, zero, level, i + 1, end, opened, random)


@inner
def _enclosed_pair(model: Energies, pairs: PairSet, inside: Inside, pair: int, rest: float) -> int:
    """The pair across the interior loop at which the weights first add up to `rest`."""
    i, j = pairs.left[pair], pairs.right[pair]
    for q in range(j - 1, max(j - MAX_LOOP - 2, i), -1):
        for enclosed in range(first_from(pairs, q, i) - 1, pairs.column_start[q] - 1, -1):
            p = pairs.left[enclosed]
            if p - i + j - q - 2 > MAX_LOOP:
                break
            closed = scaled(inside.closed[enclosed], inside.level[enclosed] - inside.level[pair])
            rest -= closed * loops.interior(model, i, j, p, q)
            if rest < 0:
                return enclosed
    return NONE


@inner
def _open_loop(
    model: Energies,
    pairs: PairSet,
    inside: Inside,
    segments: Stretches,
    pair: int,
    opened: NDArray,
    random: Generator,
) -> None:
    i, j = pairs.left[pair], pairs.right[pair]
    rest = random.random() * inside.closed[pair] / inside.weight[pair]
    rest -= scaled(loops.hairpin(model, i, j), -inside.level[pair])
    if rest < 0:
        return
    rest -= loops.multi_closing(model, i, j) * segments.two_or_more[j, i % WIDTH]
    if rest < 0:
        _open_multiloop(pairs, inside, segments, i, j, opened, random)
        return
    enclosed = _enclosed_pair(model, pairs, inside, pair, rest)
    if enclosed != NONE:
        opened[pairs.left[enclosed]] = enclosed


@in_place
def sample_blocks(
    model: Energies,
    pairs: PairSet,
    inside: Inside,
    segments: Segments,
    stretches: Stretches,
    blocks: NDArray,
    opened: NDArray,
    random: Generator,
) -> None:
    for block in blocks:
        _tabulate(model, pairs, inside, segments, stretches, block)
        for i in range(block * WIDTH, min((block + 1) * WIDTH, len(opened))):
            for sample in range(opened.shape[1]):
                pair = opened[i, sample]
                if pair != NONE:
                    _open_loop(model, pairs, inside, stretches, pair, opened[:, sample], random)
