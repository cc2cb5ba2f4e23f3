"""Each record's fate, and the duplexes that its neighbouring pieces make on an RNA."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import pieces as piece
from iris_rna.formats.pieces import Ligation, Records
from iris_rna.model.duplexes import Extent
from iris_rna.reads.exon_lookup import NOWHERE, arm_on, homes_and_introns, shared_exon
from iris_rna.reads.fates import Fate
from iris_rna.reads.judge_joins import judge_joins
from iris_rna.reads.reference import Reference
from iris_rna.reads.rules import ReadRules
from iris_rna.reads.transcripts import END, RNA, START, places
from iris_rna.runtime.jit import inlined, jitted

# Columns of a duplex. SENSE is 1 along the RNA, -1 against it, and 0 if the file does not say.
RECORD, ON_RNA, START_5, END_5, START_3, END_3, SENSE, TRIMMED, LIGATION = range(9)


class Verdicts(NamedTuple):
    fates: NDArray[np.uint8]
    rnas: NDArray[np.int32]
    duplexes: NDArray[np.int32]
    joins: NDArray[np.int32]


def judge(
    records: Records, contig_numbers: NDArray[np.int64], reference: Reference, rules: ReadRules
) -> Verdicts:
    """`contig_numbers` has the reference's number for each contig of the file, or NOWHERE."""
    contigs = contig_numbers[records.pieces[:, piece.CONTIG]]
    spans = np.empty((len(contigs), 4), np.int64)
    spans[:, START] = places(contigs, records.pieces[:, piece.START])
    spans[:, END] = places(contigs, records.pieces[:, piece.END])
    fates = _fates_from_flags(records, rules)
    exons, introns, overhang = reference.transcripts.index
    strands = records.pieces[:, piece.STRAND].astype(np.int64)
    first, extents = records.first, records.flags >> piece.EXTENT_SHIFT
    homes, spliced = homes_and_introns(spans, first, extents, exons, introns, overhang)
    placed = spans, strands, homes, spliced, first, exons
    gapped = np.flatnonzero(fates == Fate.USED)
    min_arm, min_gap = int(rules.min_arm), int(rules.min_gap)
    rnas, duplexes = _judge(*placed, contigs, extents, fates, min_arm, min_gap)
    joins = judge_joins(*placed, gapped, records.flags, fates, min_arm)
    if not reference.transcripts.annotated:
        fates[fates == Fate.OUTSIDE_ANNOTATION] = Fate.OUTSIDE_REFERENCE
    elif reference.sequences is None:
        unknown = (fates == Fate.UNKNOWN_REFERENCE) | (fates == Fate.UNKNOWN_PARTNER)
        fates[unknown] = Fate.OUTSIDE_ANNOTATION
    return Verdicts(fates, rnas, duplexes, joins)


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
    strands: NDArray,
    homes: NDArray,
    spliced: NDArray,
    first: NDArray,
    exons: NDArray,
    contigs: NDArray,
    extents: NDArray,
    fates: NDArray,
    min_arm: int,
    min_gap: int,
) -> tuple[NDArray, NDArray]:
    """Settle `fates` in place. A gap is tried on both strands: the library's is not yet known."""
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
            if fate != Fate.UNKNOWN_PARTNER.value or contigs[left] != contigs[right]:
                continue
            strand = strands[left] or strands[right]
            for sense in range(1, -2 if strand else 0, -2):
                exon = shared_exon(spans, left, right, strand * sense, exons)
                if exon == NOWHERE:
                    continue
                rna = exons[exon, RNA]
                one = arm_on(spans, spliced, left, begin - 1, rna, exons)
                other = arm_on(spans, spliced, right, stop, rna, exons)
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


@inlined
def _fate_of_gap(
    left: int, contigs: NDArray, strands: NDArray, homes: NDArray, spliced: NDArray
) -> int:
    """The fate of the gap after a piece, unless it turns out to join usable arms."""
    right = left + 1
    if spliced[left]:
        return Fate.INTRON.value
    if contigs[left] == NOWHERE and contigs[right] == NOWHERE:
        return Fate.UNKNOWN_REFERENCE.value
    if contigs[left] == NOWHERE or contigs[right] == NOWHERE:
        return Fate.UNKNOWN_PARTNER.value
    if homes[left] == NOWHERE or homes[right] == NOWHERE:
        return Fate.OUTSIDE_ANNOTATION.value
    if strands[left] * strands[right] < 0 and homes[left] == homes[right]:
        return Fate.OPPOSITE_STRANDS.value
    return Fate.UNKNOWN_PARTNER.value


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
