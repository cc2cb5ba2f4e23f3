"""The neighbouring pieces of a record that lie on two RNAs, or on two copies of one."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import EXTENT_SHIFT, GROUP, MAY_OVERLAP, SCREENED
from iris_rna.model.duplexes import Extent
from iris_rna.reads.exon_lookup import NOWHERE, arm_on, shared_exon
from iris_rna.reads.fates import Fate
from iris_rna.reads.transcripts import END, RNA, START
from iris_rna.runtime.jit import inlined, jitted, subroutine

# The first of a join's columns of each kind, which come in the order of the read.
RECORD, RNAS, SENSES, ARMS, WIDTH = 0, 1, 3, 5, 9
# Aligners give up to 4 bases at a junction to both arms, and polymerases slip by a few more.
LEAST_OVERLAP = 8


@jitted
def judge_joins(
    spans: NDArray,
    strands: NDArray,
    homes: NDArray,
    spliced: NDArray,
    first: NDArray,
    exons: NDArray,
    records: NDArray,
    flags: NDArray,
    fates: NDArray,
    min_arm: int,
) -> NDArray:
    """The joins of `records`, on both strands. Their `fates` are improved in place."""
    joins = np.empty((2 * len(spans), WIDTH), np.int32)
    found = 0
    for record in records:
        begin, stop = first[record], first[record + 1]
        whole = flags[record] >> EXTENT_SHIFT == Extent.WHOLE_ARMS.value
        for left in range(begin, stop - 1):
            right = left + 1
            if spliced[left] or min(homes[left], homes[right]) == NOWHERE:
                continue
            apart = (
                spans[left, END] <= spans[right, START] or spans[right, END] <= spans[left, START]
            )
            if homes[left] == homes[right] and apart and stop - begin == 2:
                continue
            placed = False
            # Last, each arm may take a sense of its own: its gene's strand may be unknown yet.
            for sense in (1, -1, 0):
                if (sense < 0 and not (strands[left] or strands[right])) or (not sense and placed):
                    continue
                one, other = _rnas(spans, left, strands, sense, exons, whole)
                if min(one, other) == NOWHERE or (not sense and one == other):
                    continue
                placed = True
                a, b, _ = arm_on(spans, spliced, left, begin - 1, one, exons)
                c, d, _ = arm_on(spans, spliced, right, stop, other, exons)
                if one == other and not (whole and _show_two_copies(a, b, c, d, flags[record])):
                    continue
                if whole and min(b - a, d - c) < min_arm:
                    fates[record] = min(fates[record], Fate.SHORT_ARM.value)
                    continue
                fate = Fate.HOMODIMER.value if one == other else Fate.BETWEEN_RNAS.value
                fates[record] = min(fates[record], fate)
                row = joins[found]
                row[RECORD], row[RNAS], row[RNAS + 1] = record, one, other
                row[ARMS], row[ARMS + 1], row[ARMS + 2], row[ARMS + 3] = a, b, c, d
                for side in range(2):
                    own = sense or _sense_on_home(spans, left + side, strands, homes, exons)
                    row[SENSES + side] = own * abs(strands[left + side])
                found += 1
    return joins[:found].copy()


@subroutine
def _rna_holding(spans: NDArray, at: int, other: int, strand: int, exons: NDArray) -> int:
    exon = shared_exon(spans, at, other, strand, exons)
    return NOWHERE if exon == NOWHERE else exons[exon, RNA]


@inlined
def _rnas(
    spans: NDArray, left: int, strands: NDArray, sense: int, exons: NDArray, whole: bool
) -> tuple[int, int]:
    """The RNAs of a piece and the next. One that holds both is theirs, unless each has a shorter.

    So 5.8S and 28S are joined also where a 45S is listed beside them.
    """
    right = left + 1
    one = _rna_holding(spans, left, left, strands[left] * sense, exons)
    other = _rna_holding(spans, right, right, strands[right] * sense, exons)
    if one != other and strands[left] * strands[right] >= 0:
        both = _rna_holding(spans, left, right, (strands[left] or strands[right]) * sense, exons)
        if both != NOWHERE and (both in (one, other) or not whole):
            return both, both
    return one, other


@inlined
def _sense_on_home(
    spans: NDArray, at: int, strands: NDArray, homes: NDArray, exons: NDArray
) -> int:
    return 1 if _rna_holding(spans, at, at, strands[at], exons) == homes[at] else -1


@inlined
def _show_two_copies(a: int, b: int, c: int, d: int, flags: int) -> bool:
    """Whether two arms on one RNA overlap as no single molecule's can."""
    overlap = min(b, d) - max(a, c)
    if flags & GROUP and not flags & SCREENED and 2 * overlap < min(b - a, d - c):
        return False  # A group's arms reach further than those of any one read.
    # Equal arms are one fragment, read twice.
    return overlap >= LEAST_OVERLAP and not flags & MAY_OVERLAP and (a != c or b != d)
