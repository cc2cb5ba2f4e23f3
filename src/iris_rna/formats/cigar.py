"""CIGARs to pieces. An operation is `length << 4 | code`, as in BAM."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import (
    BRIDGED,
    CONTIG,
    END,
    LARGEST_POSITION,
    REVERSE,
    START,
    STRAND,
    Records,
    Splitting,
    offsets,
)
from iris_rna.runtime.jit import inlined, jitted

# STAR's `p` is the distance between two mates, and is negative where they overlap.
CODES = np.frombuffer(b"MIDNSHP=Xp", np.uint8)
MATCH, INSERTION, DELETION, SKIP, SOFT_CLIP, HARD_CLIP, PADDING, EQUAL, DIFFERENT, MATES = range(10)
MOST_DIGITS = 9

# Columns of an alignment's place in its read, counted in the direction of sequencing.
READ_START, READ_END, READ_LENGTH = range(3)


class Cigars(NamedTuple):
    """CIGAR `i` is `operations[first[i]:first[i + 1]]`."""

    operations: NDArray[np.int64]
    first: NDArray[np.int64]


def parse_cigars(lines: bytes, count: int) -> tuple[Cigars, NDArray[np.bool_]]:
    """`count` CIGARs, each ended by a newline, and whether each is well formed."""
    operations, first, valid = _parse(np.frombuffer(lines, np.uint8), count)
    return Cigars(operations, first), valid


@jitted
def _parse(text: NDArray[np.uint8], count: int) -> tuple[NDArray, NDArray, NDArray]:
    operations = np.empty(len(text), np.int64)
    first = np.zeros(count + 1, np.int64)
    valid = np.ones(count, np.bool_)
    filled = row = length = digits = 0
    sign = 1
    for letter in text:
        if ord("0") <= letter <= ord("9"):
            length, digits = 10 * length + letter - ord("0"), digits + 1
        elif letter == ord("-") and not digits:
            sign = -1
        elif letter == ord("\n"):
            valid[row] &= filled > first[row] and digits == 0 and sign > 0
            row, length, digits, sign = row + 1, 0, 0, 1
            first[row] = filled
        else:
            code = 0
            while code < MATES and CODES[code] != letter:
                code += 1
            operations[filled] = sign * length << 4 | code
            valid[row] &= CODES[code] == letter and 0 < digits <= MOST_DIGITS
            valid[row] &= sign > 0 or code == MATES
            filled, length, digits, sign = filled + 1, 0, 0, 1
    return operations[:filled], first, valid


def cut_at_gaps(
    cigars: Cigars,
    contigs: NDArray,
    starts: NDArray,
    names: NDArray[np.uint64],
    flags: NDArray,
    splitting: Splitting,
) -> tuple[Records, NDArray[np.int32]]:
    """A record for each alignment, and the part of its read that it covers."""
    flags = flags.astype(np.int32)
    pieces, first, in_read = _cut(
        *cigars,
        contigs.astype(np.int32),
        starts.astype(np.int64),
        flags,
        splitting.shortest_skip,
        splitting.shortest_deletion,
    )
    return Records(pieces, first, names, flags, np.ones(len(names), np.int32)), in_read


@jitted
def _cut(
    operations: NDArray,
    first_operation: NDArray,
    contigs: NDArray,
    starts: NDArray,
    flags: NDArray,
    shortest_skip: int,
    shortest_deletion: int,
) -> tuple[NDArray, NDArray, NDArray]:
    pieces = np.empty((len(operations), 4), np.int32)
    first = np.zeros(len(starts) + 1, np.int64)
    in_read = np.empty((len(starts), 3), np.int32)
    filled = 0
    for row in range(len(starts)):
        reverse = flags[row] & REVERSE != 0
        position = reached = starts[row]
        piece_is_open = False
        clipped_before = aligned = clipped_after = 0
        for at in range(first_operation[row], first_operation[row + 1]):
            code, length = operations[at] & 15, operations[at] >> 4
            if code in (MATCH, EQUAL, DIFFERENT):
                if not piece_is_open and length and position + length > reached:
                    pieces[filled, CONTIG] = contigs[row]
                    pieces[filled, START] = min(max(position, reached), LARGEST_POSITION)
                    pieces[filled, STRAND] = -1 if reverse else 1
                    filled, piece_is_open = filled + 1, True
                position += length
                aligned += length
                reached = max(reached, position)
                if piece_is_open:
                    pieces[filled - 1, END] = min(reached, LARGEST_POSITION)
            elif code in (SKIP, DELETION):
                # A gap short of `reached` was already seen in the overlapping mate.
                if position >= reached:
                    if length >= (shortest_skip if code == SKIP else shortest_deletion):
                        piece_is_open = False
                    else:
                        flags[row] |= BRIDGED
                position += length
            elif code == MATES:
                position += length
                piece_is_open &= position <= reached
            elif code == INSERTION:
                aligned += length
            elif code in (SOFT_CLIP, HARD_CLIP):
                clipped_before += 0 if aligned else length
                clipped_after += length if aligned else 0
        if contigs[row] < 0:
            filled = first[row]
        first[row + 1] = filled
        if reverse:
            _reverse_rows(pieces, first[row], filled)
        in_read[row, READ_START] = clipped_after if reverse else clipped_before
        in_read[row, READ_END] = in_read[row, READ_START] + aligned
        in_read[row, READ_LENGTH] = clipped_before + aligned + clipped_after
    return pieces[:filled].copy(), first, in_read


def beside_junction(segments: Records, cigars: Cigars, starts: NDArray, donor: bool) -> Records:
    """Chimeric segments without the mate that does not hold their junction.

    Nothing is known of the stretch between two mates, so no arm runs across it.
    """
    if not (cigars.operations & 15 == MATES).any():
        return segments
    spans = _spans_of_mates(*cigars, starts.astype(np.int64))
    in_right_mate = (segments.flags & REVERSE == 0) == donor
    low, high = np.where(in_right_mate[:, None], spans[:, 2:], spans[:, :2]).T
    sizes, pieces = np.diff(segments.first), segments.pieces
    kept = (pieces[:, END] > low.repeat(sizes)) & (pieces[:, START] < high.repeat(sizes))
    pieces, first = pieces[kept], offsets(kept)[segments.first]
    # A gap that the mates share stays whole, but the junction's arm ends with its own mate.
    rows = np.flatnonzero(np.diff(first))
    arms = first[rows + 1] - 1 if donor else first[rows]
    pieces[arms, START] = np.maximum(pieces[arms, START], low[rows])
    pieces[arms, END] = np.minimum(pieces[arms, END], high[rows])
    return replace(segments, pieces=pieces, first=first)


@jitted
def _spans_of_mates(operations: NDArray, first: NDArray, starts: NDArray) -> NDArray:
    """The start and end of the left mate, and of the right one. A lone read is both."""
    spans = np.empty((len(starts), 4), np.int64)
    for row, start in enumerate(starts):
        position = right_start = start
        left_end = -1
        for operation in operations[first[row] : first[row + 1]]:
            code, length = operation & 15, operation >> 4
            if code == MATES:
                left_end, right_start = position, position + length
            position += length * (code in (MATCH, EQUAL, DIFFERENT, SKIP, DELETION, MATES))
        spans[row] = start, position if left_end < 0 else left_end, right_start, position
    return np.minimum(spans, LARGEST_POSITION)


@inlined
def _reverse_rows(table: NDArray, start: int, end: int) -> None:
    for step in range((end - start) // 2):
        low, high = start + step, end - 1 - step
        for column in range(table.shape[1]):
            table[low, column], table[high, column] = table[high, column], table[low, column]
