"""Any file of reads as records: chimeras joined, and mates in their fragment's sense."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import bam, ric_names
from iris_rna.formats import pieces as piece
from iris_rna.formats.cigar import cut_at_gaps
from iris_rna.formats.pieces import ReadFile, Records, Splitting, sampled_rows
from iris_rna.formats.read_files import open_read_file
from iris_rna.formats.sa_tags import other_parts
from iris_rna.formats.star_header import star_run
from iris_rna.formats.text import FilePath
from iris_rna.reads import chimeras, mates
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
    file = ReadFile(path, ALIGNMENTS, opened.contigs, (), header=opened.header)
    file.batches = _batches(file, opened.blocks, splitting, keep_names)
    return file


class _Waiting:
    """Records whose partners may be anywhere in the file, each with a row of details."""

    def __init__(self) -> None:
        self.records: list[Records] = []
        self.details: list[NDArray] = []

    def take(self, records: Records, rows: NDArray[np.bool_], details: NDArray) -> None:
        if rows.any():
            held = records.take(np.flatnonzero(rows))
            labels = None if held.labels is None else piece.compacted(held.labels)
            self.records.append(replace(held, labels=labels))
            self.details.append(details[rows])

    def gathered(self) -> tuple[Records, NDArray]:
        return Records.concatenate(self.records), np.concatenate(self.details)


def _batches(
    file: ReadFile,
    blocks: Iterable[tuple[bam.Block, float]],
    splitting: Splitting,
    keep_names: bool,
) -> Iterator[tuple[Records, float]]:
    contig_numbers = {name.encode(): number for number, name in enumerate(file.contigs)}
    star = star_run(file.header)
    # Records that wait for the other records of their read to be counted once.
    repeats = piece.MULTIPLE | piece.CHIMERIC * bool(star and star.several_primaries)
    halves, splits, arms = _Waiting(), _Waiting(), _Waiting()
    total, arm_per_record = 0, False
    for number, (block, share) in enumerate(blocks):
        file.spot_checks += filter(
            None, map(block.aligned_bases, sampled_rows(len(block.names), number))
        )
        contigs, starts, flags, hits = block.fields[
            :, [bam.CONTIG, bam.START, bam.FLAG, bam.HITS]
        ].T
        records, in_read = cut_at_gaps(block.cigars, contigs, starts, block.names, flags, splitting)
        total += len(records)
        if not number and splitting.join_chimeras:
            arm_per_record = ric_names.NAME.match(block.label(0)) is not None
        if keep_names or arm_per_record:
            records = replace(records, labels=block.labels())
        if arm_per_record:
            arms.take(records, np.ones(len(records), bool), starts)
            continue
        if splitting.join_chimeras:
            records.flags[(hits > 1) & (flags & piece.SECONDARY == 0)] |= repeats
            if block.other_parts:
                parts = other_parts(file.path, block, contig_numbers, splitting)
                records = chimeras.with_other_parts(records, in_read, *parts)
            split = chimeras.are_splits(block)
            half = (chimeras.may_be_halves(block, in_read) | mates.may_be_arms(block)) & ~split
            splits.take(records, split, block.fields[:, bam.SPLIT_START])
            halves.take(records, half, in_read)
            if (waiting := split | half).any():
                records = records.take(np.flatnonzero(~waiting))
        yield mates.in_fragment_sense(records), share
    if halves.records:
        joined, rest = map(mates.in_fragment_sense, chimeras.join_halves(*halves.gathered()))
        found = [joined, *mates.join_mates(rest)]
        absorbed = sum(np.count_nonzero(each.flags & piece.ABSORBED) for each in found)
        file.only_chimeras = bool(star and star.chimeras_apart and 4 * absorbed > total)
        yield from ((records, 1.0) for records in found)
    if splits.records:
        for records in chimeras.join_splits(*splits.gathered()):
            yield mates.in_fragment_sense(records), 1.0
    if arms.records:
        for records in _join_ric_arms(*arms.gathered()):
            yield (records if keep_names else replace(records, labels=None)), 1.0


def _join_ric_arms(records: Records, starts: NDArray) -> Iterator[Records]:
    """Join the two records of each pair in the RIC-seq pipeline's SAM, in the RNA's sense."""
    assert records.labels is not None
    names = ric_names.parse_names(records.labels)
    records = replace(records, names=piece.hash_labels(names.reads), labels=names.reads)
    records.flags[:] = records.flags & ~(piece.SECONDARY | piece.PAIRED) | piece.CHIMERIC
    # One of the two mates is read from the ligated molecule's 3' end.
    reversed_ = (records.flags & piece.REVERSE != 0) != names.minus
    along = np.where(names.minus, -starts, starts)
    place = np.select([names.gapped, names.mates], [along, reversed_], names.tails != reversed_)
    records = chimeras.mirror(records, reversed_)
    rows = np.flatnonzero(np.diff(records.first))
    rows = rows[np.lexsort((place[rows], names.pairs[rows]))]
    one, other = chimeras.runs_of_two(rows, np.diff(names.pairs[rows]) == 0)
    ligated = ~names.mates[one] | mates.are_arms(records, one, other)
    return chimeras.join_couples(records, one[ligated], other[ligated])
