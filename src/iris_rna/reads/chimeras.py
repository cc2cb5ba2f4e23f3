"""Which alignments are parts of one chimeric read, and joining them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import bam
from iris_rna.formats.cigar import READ_END, READ_LENGTH, READ_START
from iris_rna.formats.pieces import (
    ABSORBED,
    CHIMERIC,
    CONTIG,
    END,
    FIRST_MATE,
    MAY_OVERLAP,
    NO_NAME,
    SECOND_MATE,
    SECONDARY,
    SHARED,
    START,
    STRAND,
    SUPPLEMENTARY,
    Records,
    offsets,
)

# Each half of a read in STAR's Chimeric.out.sam has the other half clipped off.
SHORTEST_OTHER_HALF = 10


def with_other_parts(
    records: Records, in_read: NDArray, parts: Records, parts_in_read: NDArray, owners: NDArray
) -> Records:
    """Each record as its whole read. Programs that merge the parts leave stale SA tags behind."""
    own_pieces = np.diff(records.first)[owners]
    possible = np.flatnonzero((own_pieces > 0) & (np.diff(parts.first) > 0))
    parts, parts_in_read, owners = parts.take(possible), parts_in_read[possible], owners[possible]
    own, other = records.pieces[records.first[owners]], parts.pieces[parts.first[:-1]]
    # CRSSANT merges overlapping arms into one gapless record, and only SA still tells.
    merged_overlap = (
        (own_pieces[possible] == 1)
        & (own[:, CONTIG] == other[:, CONTIG])
        & (own[:, START] < other[:, END])
        & (other[:, START] < own[:, END])
    )
    different = _are_different_bases(in_read[owners], parts_in_read)
    kept = np.flatnonzero(different | merged_overlap)
    everything = Records.concatenate([replace(records, labels=None), parts.take(kept)])
    reads = np.concatenate([np.arange(len(records)), owners[kept]])
    read_starts = np.concatenate([in_read[:, READ_START], parts_in_read[kept, READ_START]])
    order = np.argsort(reads << 32 | read_starts, kind="stable")
    joined = everything.take(order).joined(offsets(np.bincount(reads))[:-1])
    joined.flags[owners] |= CHIMERIC
    joined.flags[owners[merged_overlap & ~different]] |= MAY_OVERLAP
    return replace(joined, labels=records.labels)


def _are_different_bases(one: NDArray, other: NDArray) -> NDArray[np.bool_]:
    """Whether two alignments share less than half of the shorter one's bases of the read."""
    starts, ends = (np.stack([one[:, side], other[:, side]]) for side in (READ_START, READ_END))
    return 2 * (ends.min(axis=0) - starts.max(axis=0)) < (ends - starts).min(axis=0)


def may_be_halves(block: bam.Block, in_read: NDArray) -> NDArray[np.bool_]:
    """Records that look as in Chimeric.out.sam. They wait, since the file may have been sorted."""
    hits, flags, other_parts = block.fields[:, [bam.HITS, bam.FLAG, bam.OTHER_PARTS]].T
    clipped = np.maximum(in_read[:, READ_START], in_read[:, READ_LENGTH] - in_read[:, READ_END])
    two_hits = (hits == 2) & (flags & SHARED == 0)
    if np.count_nonzero(flags & SECONDARY) >= len(flags) // 4:
        two_hits |= hits == 0
    return (
        two_hits & (clipped >= SHORTEST_OTHER_HALF) & (other_parts == 0) & (block.names != NO_NAME)
    )


def join_halves(records: Records, in_read: NDArray) -> Iterator[Records]:
    """Join a primary and a secondary record that cover different parts of one read."""
    mates = records.flags & (FIRST_MATE | SECOND_MATE)
    order = np.lexsort((in_read[:, READ_START], mates, records.names))
    names, mates = records.names[order], mates[order]
    one, other = runs_of_two(order, (names[1:] == names[:-1]) & (mates[1:] == mates[:-1]))
    chimeric = _are_different_bases(in_read[one], in_read[other]) & (
        (records.flags[one] ^ records.flags[other]) & SECONDARY != 0
    )
    return join_couples(records, one[chimeric], other[chimeric])


def are_splits(block: bam.Block) -> NDArray[np.bool_]:
    """segemehl's parts of a read that is not in order on one strand. They are not clipped."""
    starts, flags, other_parts = block.fields[:, [bam.SPLIT_START, bam.FLAG, bam.OTHER_PARTS]].T
    return (starts > 0) & (flags & SECONDARY == 0) & (other_parts == 0) & (block.names != NO_NAME)


def join_splits(records: Records, read_starts: NDArray) -> Iterator[Records]:
    mates = records.flags & (FIRST_MATE | SECOND_MATE)
    rows = np.lexsort((read_starts, mates, records.names))
    further = (np.diff(records.names[rows]) == 0) & (np.diff(mates[rows]) == 0)
    return _join_runs(records, rows, np.r_[True, ~further])


def runs_of_two(rows: NDArray[np.intp], like_next: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """The first and the second row of each run of exactly two like rows."""
    same = np.r_[False, like_next, False]
    starts = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    return rows[starts], rows[starts + 1]


def join_couples(records: Records, first: NDArray, second: NDArray) -> Iterator[Records]:
    """One record for each of `first` with its `second`; and then all other records."""
    rows = np.column_stack([first, second]).ravel()
    return _join_runs(records, rows, np.arange(len(rows)) % 2 == 0)


def _join_runs(
    records: Records, rows: NDArray[np.intp], opens: NDArray[np.bool_]
) -> Iterator[Records]:
    """One record for each run of `rows`, whose first row `opens` it; and then all other records."""
    joined = records.take(rows).joined(np.flatnonzero(opens))
    flags = np.bitwise_or.reduceat(records.flags[rows], np.flatnonzero(opens))
    mate = FIRST_MATE | SECOND_MATE
    joined.flags[:] = flags & ~(SECONDARY | SUPPLEMENTARY | mate) | joined.flags & mate | CHIMERIC
    yield joined
    records.flags[rows[~opens]] |= ABSORBED
    yield records.take(np.setdiff1d(np.arange(len(records)), rows[opens], assume_unique=True))


def mirror(records: Records, chosen: NDArray[np.bool_]) -> Records:
    """Turn the `chosen` records into those of their reads' reverse complements, in place."""
    if chosen.any():
        sizes = np.diff(records.first)
        rows = np.flatnonzero(np.repeat(chosen, sizes))
        mirrors = np.repeat(records.first[:-1] + records.first[1:] - 1, sizes)[rows] - rows
        records.pieces[rows] = records.pieces[mirrors]
        records.pieces[rows, STRAND] *= -1
    return records
