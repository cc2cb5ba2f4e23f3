"""Split alignment: the best way to cut one read into pieces, given where pieces may lie.

A lane is a diagonal: on it, base `i` of the read faces base `diagonal + i` of the text. A path
runs along lanes, and pays to change lane by an indel or a ligation. With `s` the score of a base,

    best[i + 1, lane] = s(i, lane) + max(best[i, lane],             the piece goes on
                                         start(i),                  the first piece starts
                                         best[i, k] - deletion,     k is a lower lane
                                         best[i - d, k] - insertion(d),     k is d lanes higher
                                         best[j, k] - ligation - unaligned(i - j))

Scores are log-odds in bits, so a ligation costs the logarithm of the places that it could reach.
"""

import numpy as np
from numpy.typing import NDArray

from iris_rna.runtime.jit import inlined, subroutine

# Columns of a lane. It may use the text from LOW to HIGH. Lanes of one GROUP are on one RNA.
DIAGONAL, LOW, HIGH, GROUP = range(4)
# Columns of a block, which is a stretch of a path without indels.
READ_AT, TEXT_AT, SIZE = range(3)

MATCH, MISMATCH, UNKNOWN_BASE = 2, -6, -1
# Deletions are the cheaper indel, since psoralen adducts cause them.
DELETION_OPEN, INSERTION_OPEN, INDEL_BASE = 5, 7, 2
LONGEST_INDEL = 2
# RIC-seq adds one base at the junction.
ONE_UNALIGNED, MORE_UNALIGNED = 2, 6
# For reaching an end of the read: a short arm is credible only if it leaves nothing over.
END_BONUS = 7
# An arm between two others can start anywhere, and a false one costs the read its duplex.
MIDDLE_MARGIN = 5
USABLE_ARM = 15
READ_N, TEXT_N = 4, 5
IMPOSSIBLE = -(1 << 28)
MOST_TIES = 8


@subroutine
def best_path(
    read: NDArray, worth: NDArray, text: NDArray, lanes: NDArray, within: int, between: int
) -> tuple[int, NDArray]:
    """The score and the blocks. `worth` is each base's score if it matches.

    `within` and `between` are the costs of a ligation in one group and between two.
    """
    best = _fill(read, worth, text, lanes, within, between)
    score, end = IMPOSSIBLE, 0
    for at in range(len(read), 0, -1):
        for lane in range(len(lanes)):
            if best[at, lane] + END_BONUS * (at == len(read)) > score:
                score, end = best[at, lane] + END_BONUS * (at == len(read)), at
    blocks = np.empty((0, 3), np.int64)
    # Of equal paths through a repeat, the most compact one claims the least.
    ties, least_span = 0, 1 << 62
    for lane in range(len(lanes)):
        if end and best[end, lane] + END_BONUS * (end == len(read)) == score and ties < MOST_TIES:
            path = _trace(best, read, worth, text, lanes, within, between, end, lane)
            span = path[:, TEXT_AT].max() - path[:, TEXT_AT].min()
            ties += 1
            if span < least_span:
                blocks, least_span = path, span
    if len(blocks) > 2:
        blocks = _without_weak_middles(blocks, read, worth, text, within + MIDDLE_MARGIN)
    _settle_junctions(blocks, text)
    return score, blocks


@inlined
def _base_score(base: int, worth: int, faced: int) -> int:
    return worth if base == faced else UNKNOWN_BASE if base == READ_N else MISMATCH


@subroutine
def _fill(
    read: NDArray, worth: NDArray, text: NDArray, lanes: NDArray, within: int, between: int
) -> NDArray:
    count, groups = len(lanes), lanes[-1, GROUP] - lanes[0, GROUP] + 1
    best = np.empty((len(read) + 1, count), np.int32)
    best[0] = IMPOSSIBLE
    # Each group's best score at this base, at the one before, and at any earlier one.
    tops = np.full((groups, 3), IMPOSSIBLE, np.int64)
    leaving = np.empty(groups, np.int64)
    for at in range(len(read)):
        anywhere = END_BONUS if at == 0 else 0
        for group in range(groups):
            now, before, earlier = tops[group, 0], tops[group, 1], tops[group, 2]
            leaving[group] = max(now, before - ONE_UNALIGNED, earlier - MORE_UNALIGNED)
            anywhere = max(anywhere, leaving[group] - between)
            tops[group, 0], tops[group, 1], tops[group, 2] = IMPOSSIBLE, now, max(before, earlier)
        deleted = IMPOSSIBLE
        for lane in range(count):
            diagonal, group = lanes[lane, DIAGONAL], lanes[lane, GROUP] - lanes[0, GROUP]
            if lane and lanes[lane - 1, GROUP] == lanes[lane, GROUP]:
                deleted = max(deleted, best[at, lane - 1] - DELETION_OPEN)
                deleted -= INDEL_BASE * (diagonal - lanes[lane - 1, DIAGONAL])
            else:
                deleted = IMPOSSIBLE
            if not lanes[lane, LOW] <= diagonal + at < lanes[lane, HIGH]:
                best[at + 1, lane] = IMPOSSIBLE
                continue
            score = max(best[at, lane], deleted, anywhere, leaving[group] - within)
            for size in range(1, LONGEST_INDEL + 1):
                if at > size and _are_neighbours(lanes, lane, size):
                    inserted = best[at - size, lane + size] - INSERTION_OPEN - INDEL_BASE * size
                    score = max(score, inserted)
            score += _base_score(read[at], worth[at], text[diagonal + at])
            best[at + 1, lane] = score
            tops[group, 0] = max(tops[group, 0], score)
    return best


@inlined
def _are_neighbours(lanes: NDArray, lane: int, step: int) -> bool:
    other = min(lane + step, len(lanes) - 1)
    return (
        (other == lane + step)
        & (lanes[other, DIAGONAL] - lanes[lane, DIAGONAL] == step)
        & (lanes[other, GROUP] == lanes[lane, GROUP])
    )


@subroutine
def _trace(
    best: NDArray,
    read: NDArray,
    worth: NDArray,
    text: NDArray,
    lanes: NDArray,
    within: int,
    between: int,
    end: int,
    lane: int,
) -> NDArray:
    """Each block reaches as far toward the read's start as it can."""
    blocks = np.empty((end, 3), np.int64)
    row, at = end, end
    while True:
        at -= 1
        faced = lanes[lane, DIAGONAL] + at
        before = best[at + 1, lane] - _base_score(read[at], worth[at], text[faced])
        if before == best[at, lane]:
            continue
        row -= 1
        blocks[row, READ_AT], blocks[row, TEXT_AT], blocks[row, SIZE] = at, faced, end - at
        if before == (END_BONUS if at == 0 else 0):
            return blocks[row:]
        end, lane = _source(best, lanes, within, between, at, lane, before)
        at = end


@subroutine
def _source(
    best: NDArray, lanes: NDArray, within: int, between: int, at: int, lane: int, score: int
) -> tuple[int, int]:
    """The end and the lane of the block that leads here with `score`; of several, the nearest."""
    for end in range(at, 0, -1):
        skipped, nearest, least = at - end, -1, 1 << 62
        unaligned = 0 if skipped == 0 else ONE_UNALIGNED if skipped == 1 else MORE_UNALIGNED
        for other in range(len(lanes)):
            step = lanes[lane, DIAGONAL] - lanes[other, DIAGONAL]
            cost = between + unaligned
            if lanes[other, GROUP] == lanes[lane, GROUP]:
                cost = min(within, between) + unaligned
                if skipped == 0 and step > 0:
                    cost = min(cost, DELETION_OPEN + INDEL_BASE * step)
                elif 0 < skipped == -step <= LONGEST_INDEL:
                    cost = min(cost, INSERTION_OPEN + INDEL_BASE * skipped)
            if best[end, other] - cost >= score and abs(step) < least:
                nearest, least = other, abs(step)
        if nearest >= 0:
            return end, nearest
    raise AssertionError("a score has no source")


@inlined
def is_junction(blocks: NDArray, row: int) -> bool:
    """Whether more than an indel parts a block from the one before it."""
    gap = blocks[row, TEXT_AT] - blocks[row - 1, TEXT_AT] - blocks[row - 1, SIZE]
    return not 0 <= gap <= LONGEST_INDEL


@subroutine
def _without_weak_middles(
    blocks: NDArray, read: NDArray, worth: NDArray, text: NDArray, least: int
) -> NDArray:
    """Leave out the inner arms that score under `least`, such as chance matches of a linker."""
    kept = np.empty_like(blocks)
    count = arm_start = score = 0
    for row in range(len(blocks)):
        if row and is_junction(blocks, row):
            count = arm_start if arm_start and score < least else count
            arm_start, score = count, 0
        at, place, size = blocks[row, READ_AT], blocks[row, TEXT_AT], blocks[row, SIZE]
        for step in range(size):
            score += _base_score(read[at + step], worth[at + step], text[place + step])
        kept[count, READ_AT], kept[count, TEXT_AT], kept[count, SIZE] = at, place, size
        count += 1
    return kept[:count]


@subroutine
def _settle_junctions(blocks: NDArray, text: NDArray) -> None:
    """Where both arms fit the bases at a junction, cut leftmost on the RNA, as STAR does.

    The cut moves from there only to give a short arm a usable length. To that end an arm also
    takes a lone base at the junction, which is as likely its own, misread.
    """
    arm_start = 0
    for row in range(1, len(blocks)):
        if not is_junction(blocks, row):
            continue
        left_end, right_start = (
            blocks[row - 1, TEXT_AT] + blocks[row - 1, SIZE],
            blocks[row, TEXT_AT],
        )
        unaligned = blocks[row, READ_AT] - blocks[row - 1, READ_AT] - blocks[row - 1, SIZE]
        room = 0
        if not unaligned:
            while (
                room < blocks[row, SIZE] - 1
                and text[left_end + room] == text[right_start + room] != TEXT_N
            ):
                room += 1
        last = row
        while last + 1 < len(blocks) and not is_junction(blocks, last + 1):
            last += 1
        left = left_end - blocks[arm_start, TEXT_AT]
        right = blocks[last, TEXT_AT] + blocks[last, SIZE] - right_start
        shift = room if 2 * right_start >= len(text) else 0
        least, most = max(0, USABLE_ARM - left), min(room, right - USABLE_ARM)
        if least <= most:
            shift = min(max(shift, least), most)
        if unaligned == 1 and left == USABLE_ARM - 1 and text[left_end] != TEXT_N:
            blocks[row - 1, SIZE] += 1
        elif unaligned == 1 and right == USABLE_ARM - 1 and text[right_start - 1] != TEXT_N:
            shift = -1
        blocks[row - 1, SIZE] += max(shift, 0)
        blocks[row, READ_AT] += shift
        blocks[row, TEXT_AT] += shift
        blocks[row, SIZE] -= shift
        arm_start = row
