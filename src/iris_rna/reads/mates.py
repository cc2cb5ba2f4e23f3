"""Paired ends: mates that lie on the two arms of a duplex, and one fate for each pair."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import bam
from iris_rna.formats import pieces as piece
from iris_rna.formats.pieces import CONTIG, END, START, STRAND, Records
from iris_rna.reads.chimeras import join_couples, mirror
from iris_rna.reads.fates import Fate
from iris_rna.reads.shortlist import Tally

# Mates in order that are no further apart may be the ends of one unbroken fragment.
LONGEST_INSERT = 600
NOT_A_READ = piece.SECONDARY | piece.SUPPLEMENTARY | piece.ABSORBED
MATE = np.dtype([("name", "u8"), ("rna", "i4"), ("fate", "u1")])


def in_fragment_sense(records: Records) -> Records:
    """A second mate is read from the other end and strand of its fragment."""
    second = piece.PAIRED | piece.SECOND_MATE
    return mirror(records, records.flags & second == second)


def may_be_arms(block: bam.Block) -> NDArray[np.bool_]:
    """Mates that face away from each other, or that their aligner takes for no proper pair."""
    flags = block.fields[:, bam.FLAG]
    unusable = NOT_A_READ | piece.UNMAPPED | piece.MATE_UNMAPPED
    paired = flags & (piece.PAIRED | unusable) == piece.PAIRED
    if not paired.any():
        return paired
    contig, start, other_contig, other_start, other_parts = block.fields[
        :, [bam.CONTIG, bam.START, bam.MATE_CONTIG, bam.MATE_START, bam.OTHER_PARTS]
    ].T.astype(np.int64)
    ahead = np.where(flags & piece.REVERSE, start - other_start, other_start - start)
    far = (flags & piece.PROPER_PAIR == 0) & (ahead > LONGEST_INSERT)
    apart = (contig != other_contig) | (ahead < 0) | far
    return (
        paired & apart & (other_contig >= 0) & (other_parts == 0) & (block.names != piece.NO_NAME)
    )


def are_arms(
    records: Records, first: NDArray[np.intp], second: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Whether a ligation must lie between these mates, which are in their fragment's sense."""
    one, other = (
        records.pieces[np.stack([records.first[rows], records.first[rows + 1] - 1])].astype(int)
        for rows in (first, second)
    )
    after = other[..., START].min(axis=0) - one[..., END].max(axis=0)
    before = one[..., START].min(axis=0) - other[..., END].max(axis=0)
    ahead, behind = np.where(one[0, :, STRAND] > 0, (after, before), (before, after))
    return (one[0, :, CONTIG] != other[0, :, CONTIG]) | (behind >= 0) | (ahead > LONGEST_INSERT)


def join_mates(records: Records) -> Iterator[Records]:
    """Join the mates that are arms. `records` are in their fragment's sense."""
    lone = records.flags & (piece.PAIRED | NOT_A_READ | piece.CHIMERIC) == piece.PAIRED
    rows = np.flatnonzero(lone & (np.diff(records.first) > 0))
    second = records.flags & piece.SECOND_MATE != 0
    rows = rows[np.lexsort((second[rows], records.names[rows]))]
    one, other = rows[:-1], rows[1:]
    mates = (records.names[one] == records.names[other]) & ~second[one] & second[other]
    one, other = one[mates], other[mates]
    arms = are_arms(records, one, other)
    return join_couples(records, one[arms], other[arms])


class PairTally:
    """Gives a pair the better fate of its mates, and counts the other as a further record.

    Only the mates whose partners are yet to come stay in memory.
    """

    def __init__(self, tally: Tally, file: int) -> None:
        self._tally, self._file = tally, file
        self._held: list[NDArray] = []
        self._unmatched = 0

    def take(self, records: Records, rnas: NDArray, fates: NDArray, waiting: NDArray) -> NDArray:
        """Returns the records that it will count. Those `waiting` beat their mates."""
        paired = records.flags & (piece.PAIRED | NOT_A_READ) == piece.PAIRED
        paired &= records.names != piece.NO_NAME
        if paired.any():
            mates = np.zeros(np.count_nonzero(paired), MATE)
            mates["name"], mates["rna"] = records.names[paired], rnas[paired]
            mates["fate"] = np.where(waiting, Fate.USED, fates)[paired]
            self._held.append(mates)
            # In a file that lacks mates, the same ones must not be sorted for every batch.
            if sum(map(len, self._held)) > 2 * self._unmatched:
                self._match()
        return paired

    def finish(self) -> None:
        if self._held:
            self._match()
            self._count(self._held.pop())

    def _match(self) -> None:
        mates = np.concatenate(self._held)
        mates = mates[np.lexsort((mates["fate"], mates["name"]))]
        further = np.r_[False, mates["name"][1:] == mates["name"][:-1]][: len(mates)]
        matched = further | np.roll(further, -1)
        mates["fate"][further & (mates["fate"] != Fate.USED)] = Fate.SAME_READ
        self._count(mates[matched])
        self._held = [mates[~matched]]
        self._unmatched = len(self._held[0])

    def _count(self, mates: NDArray) -> None:
        self._tally.add(mates["rna"], self._file, mates["fate"], mates["fate"] != Fate.USED)
