"""Telling read formats apart, by content."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from iris_rna.formats import bam
from iris_rna.formats.pieces import ReadFile, Splitting
from iris_rna.formats.text import FilePath, opened
from iris_rna.runtime.errors import FormatError
from iris_rna.runtime.progress import Progress

SAM_START = re.compile(
    rb"\W*?@(HD|SQ|RG|PG|CO)\s|[^\t\n]+\t\d+\t[^\t\n]+\t\d+\t\d+\t(\*|(\d+[MIDNSHP=X])+)\t"
)
SEQUENCES_START = re.compile(rb"[@>][^\n]*\n[A-Za-z.]+\s")


class Alignments(NamedTuple):
    """A SAM, BAM or CRAM file: its contigs' lengths, and its records with the share read."""

    contigs: dict[str, int]
    blocks: Iterable[tuple[bam.Block, float]]
    header: str


def open_read_file(
    path: FilePath,
    splitting: Splitting,
    progress: Progress,
    keep_names: bool,
    references: Collection[str],
) -> Alignments | ReadFile:
    """A table's rows are whole reads, while a read may have several alignments."""
    with opened(path) as stream:
        start = stream.read(1 << 12)
    if start.startswith(bam.MAGIC):
        return Alignments(bam.read_contigs(path), bam.read_blocks(path), bam.read_header(path))
    if start.startswith(b"CRAM") and b"\0" in start:
        from iris_rna.formats.htslib import cram_blocks, cram_contigs, cram_header

        contigs = cram_contigs(path)
        return Alignments(contigs, cram_blocks(path, contigs), cram_header(path))
    if SAM_START.match(start):
        from iris_rna.formats.htslib import sam_blocks, sam_contigs, sam_header

        contigs = sam_contigs(path)
        return Alignments(contigs, sam_blocks(path, contigs), sam_header(path))
    if SEQUENCES_START.match(start):
        raise FormatError(path, "holds sequences without qualities. Give FASTQ, or alignments.")
    from iris_rna.formats.read_tables import open_table

    return open_table(path, splitting, progress, keep_names, references)
