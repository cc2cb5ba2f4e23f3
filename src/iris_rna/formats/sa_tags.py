"""SA tags, in which a record lists the other alignments of its read."""

import re

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import bam
from iris_rna.formats.cigar import cut_at_gaps, parse_cigars
from iris_rna.formats.pieces import REVERSE, Records, Splitting
from iris_rna.formats.text import FilePath
from iris_rna.runtime.errors import FormatError

SA_ENTRY = re.compile(rb"(.{1,255}?),(\d{1,10}),([+-]),((?:\d{1,9}[MIDNSHP=X])+),[^,;]*,\d*;")


def other_parts(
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
