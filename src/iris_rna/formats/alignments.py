"""Alignment records to pieces, with the parts of chimeric reads joined."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import bam
from iris_rna.formats.cigar import READ_END, READ_LENGTH, READ_START, cut_at_gaps, parse_cigars
from iris_rna.formats.pieces import (
    ABSORBED,
    CHIMERIC,
    CONTIG,
    END,
    FIRST_MATE,
    NO_NAME,
    PAIRED,
    REVERSE,
    SECOND_MATE,
    SECONDARY,
    START,
    STRAND,
    ReadFile,
    Records,
    Splitting,
    offsets,
    sampled_rows,
)
from iris_rna.formats.text import FilePath
from iris_rna.runtime.errors import FormatError

ALIGNMENTS = "alignments"
# Each half of a read in STAR's Chimeric.out.sam has the other half clipped off.
SHORTEST_OTHER_HALF = 10
SA_ENTRY = re.compile(rb"(.{1,255}?),(\d{1,10}),([+-]),((?:\d{1,9}[MIDNSHP=X])+),[^,;]*,\d*;")


def open_alignments(
    path: FilePath,
    contigs: dict[str, int],
    blocks: Iterable[tuple[bam.Block, float]],
    splitting: Splitting,
) -> ReadFile:
    file = ReadFile(path, ALIGNMENTS, contigs, ())
    file.batches = (
        (_in_fragment_sense(r), share) for r, share in _batches(file, blocks, splitting)
    )
    return file


def _batches(
    file: ReadFile, blocks: Iterable[tuple[bam.Block, float]], splitting: Splitting
) -> Iterator[tuple[Records, float]]:
    contig_numbers = {name.encode(): number for number, name in enumerate(file.contigs)}
    halves, halves_in_read = [], []
    for number, (block, share) in enumerate(blocks):
        file.spot_checks += filter(
            None, map(block.aligned_bases, sampled_rows(len(block.names), number))
        )
        contigs, starts, flags = block.fields[:, [bam.CONTIG, bam.START, bam.FLAG]].T
        records, in_read = cut_at_gaps(block.cigars, contigs, starts, block.names, flags, splitting)
        if splitting.join_chimeras:
            waiting = _may_be_halves(block, in_read)
            if block.other_parts:
                parts = _other_parts(file.path, block, contig_numbers, splitting)
                records = _with_other_parts(records, in_read, *parts)
            if waiting.any():
                halves.append(records.take(np.flatnonzero(waiting)))
                halves_in_read.append(in_read[waiting])
                records = records.take(np.flatnonzero(~waiting))
        yield records, share
    if halves:
        yield from (
            (records, 1.0)
            for records in _join_halves(Records.concatenate(halves), np.concatenate(halves_in_read))
        )


def _in_fragment_sense(records: Records) -> Records:
    """A second mate is read from the other end and strand of its fragment."""
    second = records.flags & (PAIRED | SECOND_MATE) == PAIRED | SECOND_MATE
    if second.any():
        sizes = np.diff(records.first)
        rows = np.flatnonzero(np.repeat(second, sizes))
        mirrors = np.repeat(records.first[:-1] + records.first[1:] - 1, sizes)[rows] - rows
        records.pieces[rows] = records.pieces[mirrors]
        records.pieces[rows, STRAND] *= -1
    return records


def _other_parts(
    path: FilePath, block: bam.Block, contig_numbers: dict[bytes, int], splitting: Splitting
) -> tuple[Records, NDArray, NDArray]:
    """The alignments in SA tags, their places in the read, and the records that they belong to."""
    entries = SA_ENTRY.findall(block.other_parts)
    owners = np.repeat(np.arange(len(block.names)), block.fields[:, bam.OTHER_PARTS])
    if not entries or len(entries) != len(owners):
        raise FormatError(path, "an SA tag is not 'name,position,strand,CIGAR,mapQ,NM;'.")
    names, positions, strands, cigars = zip(*entries, strict=True)
    reverse = np.frombuffer(b"".join(strands), np.uint8) == ord("-")
    # One past the last contig stands for those that were cut from the header.
    contigs = np.array([contig_numbers.get(name, len(contig_numbers)) for name in names])
    parts, in_read = cut_at_gaps(
        parse_cigars(b"\n".join(cigars) + b"\n", len(cigars))[0],
        contigs,
        np.array(list(map(int, positions))) - 1,
        block.names[owners],
        block.fields[owners, bam.FLAG] & ~REVERSE | reverse * REVERSE,
        splitting,
    )
    return parts, in_read, owners


def _with_other_parts(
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
    kept = np.flatnonzero(_are_different_bases(in_read[owners], parts_in_read) | merged_overlap)
    everything = Records.concatenate([records, parts.take(kept)])
    reads = np.concatenate([np.arange(len(records)), owners[kept]])
    read_starts = np.concatenate([in_read[:, READ_START], parts_in_read[kept, READ_START]])
    order = np.argsort(reads << 32 | read_starts, kind="stable")
    joined = everything.take(order).joined(offsets(np.bincount(reads))[:-1])
    joined.flags[owners] |= CHIMERIC
    return joined


def _are_different_bases(one: NDArray, other: NDArray) -> NDArray[np.bool_]:
    """Whether two alignments share less than half of the shorter one's bases of the read."""
    starts, ends = (np.stack([one[:, side], other[:, side]]) for side in (READ_START, READ_END))
    return 2 * (ends.min(axis=0) - starts.max(axis=0)) < (ends - starts).min(axis=0)


def _may_be_halves(block: bam.Block, in_read: NDArray) -> NDArray[np.bool_]:
    """Records that look as in Chimeric.out.sam. They wait, since the file may have been sorted."""
    hits, flags, other_parts = block.fields[:, [bam.HITS, bam.FLAG, bam.OTHER_PARTS]].T
    clipped = np.maximum(in_read[:, READ_START], in_read[:, READ_LENGTH] - in_read[:, READ_END])
    two_hits = hits == 2
    if np.count_nonzero(flags & SECONDARY) >= len(flags) // 4:
        two_hits |= hits == 0
    return (
        two_hits & (clipped >= SHORTEST_OTHER_HALF) & (other_parts == 0) & (block.names != NO_NAME)
    )


def _join_halves(records: Records, in_read: NDArray) -> Iterator[Records]:
    """Join a primary and a secondary record that cover different parts of one read."""
    mates = records.flags & (FIRST_MATE | SECOND_MATE)
    order = np.lexsort((in_read[:, READ_START], mates, records.names))
    names, mates = records.names[order], mates[order]
    same = np.r_[False, (names[1:] == names[:-1]) & (mates[1:] == mates[:-1]), False]
    couples = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    one, other = order[couples], order[couples + 1]
    chimeric = _are_different_bases(in_read[one], in_read[other]) & (
        (records.flags[one] ^ records.flags[other]) & SECONDARY != 0
    )
    one, other = one[chimeric], other[chimeric]
    joined = records.take(np.column_stack([one, other]).ravel()).joined(2 * np.arange(len(one)))
    joined.flags[:] = (records.flags[one] | records.flags[other]) & ~SECONDARY | CHIMERIC
    yield joined
    records.flags[other] |= ABSORBED
    yield records.take(np.setdiff1d(np.arange(len(records)), one, assume_unique=True))
