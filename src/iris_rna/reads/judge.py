"""Each record's fate, and the duplexes that its neighbouring pieces make on an RNA."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import pieces as piece
from iris_rna.formats.pieces import Ligation, Records
from iris_rna.model.duplexes import Extent
from iris_rna.reads.fates import Fate
from iris_rna.reads.reference import Reference
from iris_rna.reads.rules import ReadRules
from iris_rna.reads.transcripts import (
    END,
    OFFSET,
    REACH,
    RNA,
    RNA_LENGTH,
    RNA_STRAND,
    START,
    places,
)
from iris_rna.runtime.jit import inlined, jitted

NOWHERE = -1
# Columns of a duplex. SENSE is 1 along the RNA, -1 against it, and 0 if the file does not say.
RECORD, ON_RNA, START_5, END_5, START_3, END_3, SENSE, TRIMMED, LIGATION = range(9)
# Further columns of a piece's span. An exon holds the piece if it is in the index at or before
# LAST_EXON, and ends at or after LEAST_END.
LAST_EXON, LEAST_END = 2, 3
# Aligners move a splice site by a base or two, and a whole junction further along a repeat.
SPLICE_SITE_SLACK, JUNCTION_SLIDE = 2, 5


class Verdicts(NamedTuple):
    fates: NDArray[np.uint8]
    rnas: NDArray[np.int32]
    duplexes: NDArray[np.int32]


def judge(
    records: Records, contig_numbers: NDArray[np.int64], reference: Reference, rules: ReadRules
) -> Verdicts:
    """`contig_numbers` has the reference's number for each contig of the file, or NOWHERE."""
    contigs = contig_numbers[records.pieces[:, piece.CONTIG]]
    spans = np.empty((len(contigs), 4), np.int64)
    spans[:, START] = places(contigs, records.pieces[:, piece.START])
    spans[:, END] = places(contigs, records.pieces[:, piece.END])
    fates = _fates_from_flags(records, rules)
    rnas, duplexes = _judge(
        spans,
        contigs,
        records.pieces[:, piece.STRAND].astype(np.int64),
        records.first,
        records.flags >> piece.EXTENT_SHIFT,
        fates,
        *reference.transcripts.index,
        int(rules.min_arm),
        int(rules.min_gap),
    )
    if not reference.transcripts.annotated:
        fates[fates == Fate.OUTSIDE_ANNOTATION] = Fate.OUTSIDE_REFERENCE
    elif reference.sequences is None:
        fates[fates == Fate.UNKNOWN_REFERENCE] = Fate.OUTSIDE_ANNOTATION
    return Verdicts(fates, rnas, duplexes)


def _fates_from_flags(records: Records, rules: ReadRules) -> NDArray[np.uint8]:
    """USED for the records that their gaps must decide."""
    flags, sizes = records.flags, np.diff(records.first)
    fates = np.where(sizes > 1, Fate.USED, Fate.NO_GAP).astype(np.uint8)
    if rules.every_record:
        fates[sizes > 2] = Fate.SEVERAL_GAPS
    else:
        fates[(sizes == 1) & (flags & piece.BRIDGED != 0)] = Fate.SHORT_GAP
        flags = np.where(flags & piece.SHARED, flags & ~piece.SECONDARY, flags)
        for flag, fate in (
            (piece.DUPLICATE, Fate.DUPLICATE),
            (piece.FAILED_QC, Fate.FAILED_QC),
            (piece.SECONDARY, Fate.SECONDARY),
            (piece.ABSORBED, Fate.SAME_READ),
            (piece.UNMAPPED, Fate.UNMAPPED),
        ):
            fates[flags & flag != 0] = fate
    fates[sizes == 0] = Fate.UNMAPPED
    return fates


@jitted
def _judge(
    spans: NDArray,
    contigs: NDArray,
    strands: NDArray,
    first: NDArray,
    extents: NDArray,
    fates: NDArray,
    exons: NDArray,
    introns: NDArray,
    overhang: int,
    min_arm: int,
    min_gap: int,
) -> tuple[NDArray, NDArray]:
    """Settle `fates` in place. A gap is tried on both strands: the library's is not yet known."""
    homes, spliced = _homes_and_introns(spans, first, extents, exons, introns, overhang)
    rnas = np.full(len(fates), NOWHERE, np.int32)
    duplexes = np.empty((2 * len(spans), LIGATION + 1), np.int32)
    found = 0
    for record in range(len(fates)):
        begin, stop = first[record], first[record + 1]
        for at in range(begin, stop):
            rnas[record] = max(rnas[record], homes[at])
        if fates[record] != Fate.USED.value:
            continue
        best = Fate.UNMAPPED.value
        for left in range(begin, stop - 1):
            right = left + 1
            fate = _fate_of_gap(left, contigs, strands, homes, spliced)
            best = min(best, fate)
            if fate != Fate.TWO_RNAS.value or contigs[left] != contigs[right]:
                continue
            strand = strands[left] or strands[right]
            for sense in range(1, -2 if strand else 0, -2):
                exon = _shared_exon(spans, left, right, strand * sense, exons)
                if exon == NOWHERE:
                    continue
                rna = exons[exon, RNA]
                one = _arm(spans, spliced, left, begin - 1, rna, exons)
                other = _arm(spans, spliced, right, stop, rna, exons)
                if other < one:
                    one, other = other, one
                fate = _fate_of_arms(one, other, extents[record], min_arm, min_gap)
                if fate < best:
                    best, rnas[record] = fate, rna
                if fate == Fate.USED.value:
                    row = duplexes[found]
                    row[RECORD], row[ON_RNA], row[SENSE] = record, rna, sense * abs(strand)
                    row[START_5], row[END_5] = one[0], one[1]
                    row[START_3], row[END_3] = other[0], other[1]
                    row[TRIMMED] = one[2] or other[2]
                    row[LIGATION] = _ligation((spans[right, START] - spans[left, START]) * strand)
                    found += 1
        fates[record] = best
    return rnas, duplexes[:found].copy()


@jitted
def _homes_and_introns(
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
            exon = _shared_exon(spans, at, at, 0, exons)
            if exon != NOWHERE:
                homes[at] = exons[exon, RNA]
            if at + 1 < first[record + 1] and extents[record] != Extent.LEFTMOST_BASES.value:
                gap = min(end, spans[at + 1, END]), max(start, spans[at + 1, START])
                spliced[at] = _is_intron(introns, gap[0], gap[1])
    return homes, spliced


@inlined
def _fate_of_gap(
    left: int, contigs: NDArray, strands: NDArray, homes: NDArray, spliced: NDArray
) -> int:
    """The fate of the gap after a piece, unless one RNA turns out to hold both of its sides."""
    right = left + 1
    if spliced[left]:
        return Fate.INTRON.value
    if contigs[left] == NOWHERE and contigs[right] == NOWHERE:
        return Fate.UNKNOWN_REFERENCE.value
    if contigs[left] == contigs[right]:
        if homes[left] == NOWHERE or homes[right] == NOWHERE:
            return Fate.OUTSIDE_ANNOTATION.value
        if strands[left] * strands[right] < 0:
            same_rna = homes[left] == homes[right]
            return Fate.OPPOSITE_STRANDS.value if same_rna else Fate.TWO_RNAS.value
    return Fate.TWO_RNAS.value


@inlined
def _fate_of_arms(one: tuple, other: tuple, extent: int, min_arm: int, min_gap: int) -> int:
    gap = other[0] - one[1]
    if extent == Extent.LEFTMOST_BASES.value:
        gap -= min_arm - 1  # The first arm lies between the two points.
    if gap < 0:
        return Fate.OVERLAPPING_ARMS.value
    if gap < min_gap:
        return Fate.SHORT_GAP.value
    if extent == Extent.WHOLE_ARMS.value and min(one[1] - one[0], other[1] - other[0]) < min_arm:
        return Fate.SHORT_ARM.value
    return Fate.USED.value


@inlined
def _ligation(advance: int) -> int:
    """By how far along its strand a read moves from one arm to the next."""
    if advance == 0:
        return Ligation.UNKNOWN.value
    return Ligation.FORWARD.value if advance > 0 else Ligation.BACKWARD.value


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
def _shared_exon(spans: NDArray, at: int, other: int, strand: int, exons: NDArray) -> int:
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
def _arm(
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
