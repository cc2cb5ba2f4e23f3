"""Any file of reads as records: chimeras joined, and mates in their fragment's sense."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from iris_rna.formats import bam
from iris_rna.formats.cigar import cut_at_gaps
from iris_rna.formats.pieces import (
    PAIRED,
    SECOND_MATE,
    STRAND,
    ReadFile,
    Records,
    Splitting,
    sampled_rows,
)
from iris_rna.formats.read_files import open_read_file
from iris_rna.formats.sa_tags import other_parts
from iris_rna.formats.text import FilePath
from iris_rna.reads.chimeras import join_halves, may_be_halves, with_other_parts
from iris_rna.runtime.progress import Progress

ALIGNMENTS = "alignments"


def open_reads(
    path: FilePath,
    splitting: Splitting,
    progress: Progress,
    keep_names: bool = False,
    references: Collection[str] = (),
) -> ReadFile:
    opened = open_read_file(path, splitting, progress, keep_names, references)
    if isinstance(opened, ReadFile):
        return opened
    file = ReadFile(path, ALIGNMENTS, opened.contigs, ())
    file.batches = (
        (_in_fragment_sense(records), share)
        for records, share in _batches(file, opened.blocks, splitting, keep_names)
    )
    return file


def _batches(
    file: ReadFile,
    blocks: Iterable[tuple[bam.Block, float]],
    splitting: Splitting,
    keep_names: bool,
) -> Iterator[tuple[Records, float]]:
    contig_numbers = {name.encode(): number for number, name in enumerate(file.contigs)}
    halves, halves_in_read = [], []
    for number, (block, share) in enumerate(blocks):
        file.spot_checks += filter(
            None, map(block.aligned_bases, sampled_rows(len(block.names), number))
        )
        contigs, starts, flags = block.fields[:, [bam.CONTIG, bam.START, bam.FLAG]].T
        records, in_read = cut_at_gaps(block.cigars, contigs, starts, block.names, flags, splitting)
        if keep_names:
            records = replace(records, labels=block.labels())
        if splitting.join_chimeras:
            waiting = may_be_halves(block, in_read)
            if block.other_parts:
                parts = other_parts(file.path, block, contig_numbers, splitting)
                records = with_other_parts(records, in_read, *parts)
            if waiting.any():
                halves.append(records.take(np.flatnonzero(waiting)))
                halves_in_read.append(in_read[waiting])
                records = records.take(np.flatnonzero(~waiting))
        yield records, share
    if halves:
        yield from (
            (records, 1.0)
            for records in join_halves(Records.concatenate(halves), np.concatenate(halves_in_read))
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
