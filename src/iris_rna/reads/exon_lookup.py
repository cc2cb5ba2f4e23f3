"""Which RNAs hold an aligned piece, and where it lies on them."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Extent
from iris_rna.reads.transcripts import END, OFFSET, REACH, RNA, RNA_LENGTH, RNA_STRAND, START
from iris_rna.runtime.jit import inlined, jitted

NOWHERE = -1
# Further columns of a piece's span. An exon holds the piece if it is in the index at or before
# LAST_EXON, and ends at or after LEAST_END.
LAST_EXON, LEAST_END = 2, 3
# Aligners move a splice site by a base or two, and a whole junction further along a repeat.
SPLICE_SITE_SLACK, JUNCTION_SLIDE = 2, 5


@jitted
def homes_and_introns(
    spans: NDArray,
    first: NDArray,
    extents: NDArray,
    exons: NDArray,
    introns: NDArray,
    overhang: int,
) -> tuple[NDArray, NDArray]:
    """The shortest RNA that holds each piece, and if an intron follows it. Completes `spans`."""
    homes = np.full(len(spans), NOWHERE, np.int32)
    spliced = np.zeros(len(spans), np.bool_)
    for record in range(len(extents)):
        for at in range(first[record], first[record + 1]):
            start, end = spans[at, START], spans[at, END]
            spans[at, LAST_EXON] = _last_starting_by(exons, min(start + overhang, end - 1))
            spans[at, LEAST_END] = max(end - overhang, start + 1)
            exon = shared_exon(spans, at, at, 0, exons)
            if exon != NOWHERE:
                homes[at] = exons[exon, RNA]
            if at + 1 < first[record + 1] and extents[record] != Extent.LEFTMOST_BASES.value:
                gap = min(end, spans[at + 1, END]), max(start, spans[at + 1, START])
                spliced[at] = _is_intron(introns, gap[0], gap[1])
    return homes, spliced


@inlined
def _last_starting_by(table: NDArray, place: int) -> int:
    """The last row that starts at or before `place`, or -1."""
    row, left = -1, len(table) + 1
    while left > 1:
        half = left >> 1
        row += half * (table[row + half, START] <= place)
        left -= half
    return row


@inlined
def _is_intron(introns: NDArray, start: int, end: int) -> bool:
    row = _last_starting_by(introns, start + JUNCTION_SLIDE)
    found = False
    while row >= 0 and introns[row, START] >= start - JUNCTION_SLIDE and not found:
        start_shift, end_shift = start - introns[row, START], end - introns[row, END]
        each_site, length = max(abs(start_shift), abs(end_shift)), abs(start_shift - end_shift)
        found = min(each_site, length) <= SPLICE_SITE_SLACK
        row -= 1
    return found


@inlined
def _exon_of(spans: NDArray, at: int, rna: int, exons: NDArray) -> int:
    """The exon of `rna` that holds a piece."""
    row, needed = spans[at, LAST_EXON], spans[at, LEAST_END]
    while row >= 0 and exons[row, REACH] >= needed:
        if exons[row, RNA] == rna and exons[row, END] >= needed:
            return row
        row -= 1
    return NOWHERE


@inlined
def shared_exon(spans: NDArray, at: int, other: int, strand: int, exons: NDArray) -> int:
    """A piece's exon in the shortest RNA that holds both pieces. Strand 0 is either."""
    row, needed = spans[at, LAST_EXON], spans[at, LEAST_END]
    best = NOWHERE
    while row >= 0 and exons[row, REACH] >= needed:
        if (
            exons[row, END] >= needed
            and exons[row, RNA_STRAND] * strand >= 0
            and (best == NOWHERE or exons[row, RNA_LENGTH] <= exons[best, RNA_LENGTH])
            and (at == other or _exon_of(spans, other, exons[row, RNA], exons) != NOWHERE)
        ):
            best = row
        row -= 1
    return best


@inlined
def arm_on(
    spans: NDArray, spliced: NDArray, at: int, stop: int, rna: int, exons: NDArray
) -> tuple[int, int, bool]:
    """A piece on `rna`, continued toward `stop` across its introns: start, end, and if trimmed."""
    step = 1 if stop > at else -1
    low = high = NOWHERE
    trimmed = False
    while at != stop:
        exon = _exon_of(spans, at, rna, exons)
        if exon == NOWHERE:
            break
        start, end = (
            max(spans[at, START], exons[exon, START]),
            min(spans[at, END], exons[exon, END]),
        )
        slid = spliced[at] or (at > 0 and spliced[at - 1])
        cut = end - start < spans[at, END] - spans[at, START] and not slid
        shift = exons[exon, OFFSET] - exons[exon, START]
        start, end = start + shift, end + shift
        if exons[exon, RNA_STRAND] < 0:
            start, end = exons[exon, RNA_LENGTH] - end, exons[exon, RNA_LENGTH] - start
        if low != NOWHERE and max(start - high, low - end) > JUNCTION_SLIDE:
            break  # Another isoform's intron, which skips part of this RNA.
        low, high = start if low == NOWHERE else min(low, start), max(high, end)
        trimmed = trimmed or cut
        if not spliced[min(at, at + step)]:
            break
        at += step
    return low, high, trimmed
