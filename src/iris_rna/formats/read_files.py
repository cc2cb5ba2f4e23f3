"""Telling read formats apart, by content."""

import re

from iris_rna.formats import bam
from iris_rna.formats.alignments import open_alignments
from iris_rna.formats.pieces import ReadFile, Splitting
from iris_rna.formats.text import FilePath, opened
from iris_rna.runtime.errors import FormatError
from iris_rna.runtime.progress import Progress

SAM_START = re.compile(
    rb"\W*?@(HD|SQ|RG|PG|CO)\s|[^\t\n]+\t\d+\t[^\t\n]+\t\d+\t\d+\t(\*|(\d+[MIDNSHP=X])+)\t"
)
SEQUENCES_START = re.compile(rb"[@>][^\n]*\n[A-Za-z.]+\s")


def open_reads(path: FilePath, splitting: Splitting, progress: Progress) -> ReadFile:
    with opened(path) as stream:
        start = stream.read(1 << 12)
    if start.startswith(bam.MAGIC):
        return open_alignments(path, bam.read_contigs(path), bam.read_blocks(path), splitting)
    if start.startswith(b"CRAM") and b"\0" in start:
        from iris_rna.formats.htslib import cram_blocks, cram_contigs

        contigs = cram_contigs(path)
        return open_alignments(path, contigs, cram_blocks(path, contigs), splitting)
    if SAM_START.match(start):
        from iris_rna.formats.htslib import sam_blocks, sam_contigs

        contigs = sam_contigs(path)
        return open_alignments(path, contigs, sam_blocks(path, contigs), splitting)
    if SEQUENCES_START.match(start):
        raise FormatError(
            path,
            "holds sequences (FASTQ or FASTA), not alignments. Map reads first with `iris align`.",
        )
    from iris_rna.formats.read_tables import open_table

    return open_table(path, splitting, progress)
