"""Optimal structures that hold a given stem, with ties broken as ViennaRNA breaks them.

The inside and outside tables know the optimum that holds any one stem. Its *spine*, the
pairs that enclose the stem in some optimal structure, is found from the outside table.
Once the spine has a reward that nothing else can match, a plain traceback must reach the
stem, and meets the same ties in the same order as a fold under that constraint would.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding import loops
from iris_rna.folding.energies import MAX_LOOP, MIN_HAIRPIN, Energies
from iris_rna.folding.inside import fill_prefixes, set_closed
from iris_rna.folding.pair_set import PairSet
from iris_rna.folding.segments import refill_segments
from iris_rna.folding.semiring import IMPOSSIBLE, WIDTH, load, store
from iris_rna.folding.tables import Inside, Segments
from iris_rna.runtime.jit import compiled, in_place, inner

REWARD = 1_000_000  # 10,000 kcal/mol: more than any two folds differ by
PAIR, SEGMENT = 0, 1


class Trace(NamedTuple):
    model: Energies
    pairs: PairSet
    inside: Inside
    outside: NDArray
    row: NDArray  # [i, j]: the pair's row, or -1
    segment: NDArray  # [end, i]: one or more branches strictly between i and end
    spine: NDArray
    spine_branches: NDArray  # a count, then the spine's members that are multiloop branches
    pending: NDArray  # a stack of (kind, first base, last base)


@compiled
def new_trace(
    model: Energies, pairs: PairSet, inside: Inside, outside: NDArray, segments: Segments
) -> Trace:
    length, size = len(inside.prefix) - 1, len(pairs.left)
    row = np.full((length, length), -1, np.int32)
    for pair in range(size):
        row[pairs.left[pair], pairs.right[pair]] = pair
    segment = np.full((length + 1, length + WIDTH), IMPOSSIBLE, np.int32)
    to_the_end = PairSet(pairs.left, pairs.right, pairs.column_start, pairs.reach * 0 + length)
    for block in range(len(pairs.reach)):
        refill_segments(model, to_the_end, inside, segments, block)
        for end in range(block * WIDTH, length + 1):
            store(segment, end, block * WIDTH, load(segments.one_or_more, end, 0))
    spine, branches = np.empty(size + 1, np.int64), np.zeros(size + 1, np.int64)
    pending = np.empty((length, 3), np.int64)
    return Trace(model, pairs, inside, outside, row, segment, spine, branches, pending)


@inner
def _join_spine(trace: Trace, pair: int, members: int) -> bool:
    """Whether `pair` closes the loop around a member of the spine in an optimal structure."""
    model, pairs, branches = trace.model, trace.pairs, trace.spine_branches
    i, j = pairs.left[pair], pairs.right[pair]
    through = trace.outside[pair] + trace.inside.weight[pair]
    closing = through + loops.multi_closing(model, i, j)
    joins = False
    for member in trace.spine[:members]:
        p, q = pairs.left[member], pairs.right[member]
        if p <= i or q >= j:
            continue
        wanted = trace.outside[member]
        joins |= through + loops.interior(model, i, j, p, q) == wanted
        before, after = trace.segment[p, i], trace.segment[j, q]
        if closing + loops.multi_branch(model, p, q) + min(before, after, before + after) == wanted:
            joins = True
            if member not in branches[1 : branches[0] + 1]:
                branches[0] += 1
                branches[branches[0]] = member
    return joins


@inner
def _find_spine(trace: Trace, outermost: int, energy: int) -> int:
    pairs = trace.pairs
    trace.spine[0], trace.spine_branches[0], members = outermost, 0, 1
    for pair in range(pairs.column_start[pairs.right[outermost] + 1], len(pairs.left)):
        encloses = pairs.left[pair] < pairs.left[outermost]
        can_be_optimal = trace.inside.closed[pair] + trace.outside[pair] <= energy
        if encloses & can_be_optimal and _join_spine(trace, pair, members):
            trace.spine[members] = pair
            members += 1
    return members


@inner
def _segment(trace: Trace, first: int, last: int) -> int:
    """The best multiloop segment from `first` to `last`, the spine's reward included."""
    best = trace.segment[last + 1, first - 1]
    for pair in trace.spine_branches[1 : trace.spine_branches[0] + 1]:
        p, q = trace.pairs.left[pair], trace.pairs.right[pair]
        if first <= p and q <= last:
            flanks = min(trace.segment[p, first - 1], 0) + min(trace.segment[last + 1, q], 0)
            best = min(best, trace.inside.as_multi_branch[pair] + flanks)
    return best


@inner
def _push(trace: Trace, depth: int, kind: int, first: int, last: int) -> int:
    trace.pending[depth, 0], trace.pending[depth, 1], trace.pending[depth, 2] = kind, first, last
    return depth + 1


@inner
def _split(trace: Trace, depth: int, first: int, last: int, energy: int) -> int:
    """The leftmost split into two segments."""
    for middle in range(first + MIN_HAIRPIN + 1, last - MIN_HAIRPIN - 1):
        if _segment(trace, first, middle) + _segment(trace, middle + 1, last) == energy:
            depth = _push(trace, depth, SEGMENT, first, middle)
            return _push(trace, depth, SEGMENT, middle + 1, last)
    raise AssertionError("no split has the segment's energy")


@inner
def _trace_segment(trace: Trace, depth: int, first: int, last: int) -> int:
    """Trim the 3' end, trim the 5' end, then a single branch, then a split."""
    energy = _segment(trace, first, last)
    while _segment(trace, first, last - 1) == energy:
        last -= 1
    while _segment(trace, first + 1, last) == energy:
        first += 1
    pair = trace.row[first, last]
    if pair >= 0 and trace.inside.as_multi_branch[pair] == energy:
        return _push(trace, depth, PAIR, first, last)
    return _split(trace, depth, first, last, energy)


@inner
def _trace_pair(trace: Trace, depth: int, i: int, j: int) -> int:
    """Hairpin, then interior loops (5' base ascending, 3' descending), then multiloop."""
    model, closed, pair = trace.model, trace.inside.closed, trace.row[i, j]
    energy = closed[pair] - trace.inside.weight[pair]
    if loops.hairpin(model, i, j) == energy:
        return depth
    for p in range(i + 1, min(i + MAX_LOOP + 2, j)):
        for q in range(j - 1, max(p, j - MAX_LOOP - 3 + p - i), -1):
            inner = trace.row[p, q]
            if inner >= 0 and closed[inner] + loops.interior(model, i, j, p, q) == energy:
                return _push(trace, depth, PAIR, p, q)
    return _split(trace, depth, i + 1, j - 1, energy - loops.multi_closing(model, i, j))


@inner
def _trace_exterior(trace: Trace) -> int:
    """From the 3' end: unpaired first, then the nearest partner."""
    pairs, prefix = trace.pairs, trace.inside.prefix
    depth, j = 0, len(prefix) - 2
    while j > 0:
        if prefix[j] != prefix[j + 1]:
            pair = pairs.column_start[j]
            while prefix[pairs.left[pair]] + trace.inside.as_exterior_branch[pair] != prefix[j + 1]:
                pair += 1
            depth = _push(trace, depth, PAIR, pairs.left[pair], j)
            j = pairs.left[pair]
        j -= 1
    return depth


@in_place
def trace_structure(trace: Trace, stem: NDArray, partner: NDArray) -> None:
    depth = _trace_exterior(trace)
    while depth:
        depth -= 1
        kind, i, j = trace.pending[depth, 0], trace.pending[depth, 1], trace.pending[depth, 2]
        if kind == SEGMENT:
            depth = _trace_segment(trace, depth, i, j)
            continue
        if i == stem[0] and j == stem[1]:
            for _ in range(stem[2] - 1):
                partner[i] = j
                i, j = i + 1, j - 1
        partner[i] = j
        depth = _trace_pair(trace, depth, i, j)


@inner
def _optimum_with(trace: Trace, i: int, j: int, length: int) -> int:
    energy = trace.outside[trace.row[i, j]]
    for _ in range(length - 1):
        energy += trace.inside.weight[trace.row[i, j]]
        energy += loops.interior(trace.model, i, j, i + 1, j - 1)
        i, j = i + 1, j - 1
    return energy + trace.inside.closed[trace.row[i, j]]


@compiled
def trace_stems(trace: Trace, stems: NDArray, partners: NDArray, energies: NDArray) -> None:
    """For each stem (i, j, length >= 2), the best structure that holds it, and its energy."""
    model, pairs, inside = trace.model, trace.pairs, trace.inside
    plain_closed, plain_prefix = inside.closed.copy(), inside.prefix.copy()
    for index in range(len(stems)):
        i, j, length = stems[index]
        energy = energies[index] = _optimum_with(trace, i, j, length)
        if energy > IMPOSSIBLE // 2:
            continue
        spine = trace.spine[: _find_spine(trace, trace.row[i, j], energy)]
        for pair in spine:
            set_closed(model, pairs, inside, pair, np.int32(energy - trace.outside[pair] - REWARD))
        fill_prefixes(model, pairs, inside, j)
        trace_structure(trace, stems[index], partners[index])
        for pair in spine:
            set_closed(model, pairs, inside, pair, plain_closed[pair])
        inside.prefix[:] = plain_prefix
