"""The BAM that `iris align` writes.

Pieces that follow each other along a sequence are one record, with N for each gap. Any other
ligation gives records joined by SA tags. A ligated read's further places are secondary records.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
import pysam
from numpy.typing import NDArray

from iris_rna.formats import pieces as piece
from iris_rna.formats.fastq import Read, reverse_complement
from iris_rna.formats.htslib import quiet_htslib
from iris_rna.formats.text import require_content
from iris_rna.runtime.errors import FormatError
from iris_rna.runtime.jit import jitted, subroutine
from iris_rna.runtime.version import __version__

# Columns of a block, a stretch without indels. Blocks are sorted by read, by the rank of the place
# and along the read. START is the leftmost base on the contig, whatever the strand.
READ, RANK, CONTIG, REVERSE, START, READ_AT, SIZE, MISMATCHES = range(8)
SHORTEST_GAP, LONGEST_GAP = 3, (1 << 28) - 1
MATE_REVERSE = 0x20
UNIQUE_QUALITY = 60

# A record: its read, rank, contig, strand, position, edit distance and CIGAR.
Part = tuple[int, int, int, int, int, int, str]


def parts_by_read(blocks: NDArray[np.int64], lengths: NDArray[np.int64]) -> list[list[Part]]:
    """Each read's records, by rank and along the read."""
    rows, cigars = _join_blocks(blocks, lengths)
    parts: list[list[Part]] = [[] for _ in range(len(lengths))]
    for part in zip(*rows.T.tolist(), cigars.tobytes().decode().split(), strict=True):
        parts[part[READ]].append(part)
    return parts


@jitted
def _join_blocks(blocks: NDArray, lengths: NDArray) -> tuple[NDArray, NDArray]:
    rows = np.empty((len(blocks), START + 2), np.int64)
    text = np.empty(64 * len(blocks), np.uint8)
    count = filled = first = 0
    while first < len(blocks):
        last = first
        while last + 1 < len(blocks) and 0 <= _gap(blocks, last) <= LONGEST_GAP:
            last += 1
        length, reverse = lengths[blocks[first, READ]], blocks[first, REVERSE]
        done = edits = 0
        for step in range(last - first + 1):
            row = last - step if reverse else first + step
            size, at = blocks[row, SIZE], blocks[row, READ_AT]
            at = length - at - size if reverse else at
            filled = _append(text, filled, at - done, ord("I") if step else ord("S"))
            if step:
                gap = _gap(blocks, row if reverse else row - 1)
                filled = _append(text, filled, gap, ord("D") if gap < SHORTEST_GAP else ord("N"))
                edits += at - done + gap * (gap < SHORTEST_GAP)
            filled = _append(text, filled, size, ord("M"))
            done, edits = at + size, edits + blocks[row, MISMATCHES]
        filled = _append(text, filled, length - done, ord("S"))
        text[filled] = ord("\n")
        for column in range(START):
            rows[count, column] = blocks[first, column]
        rows[count, START] = blocks[last if reverse else first, START] + 1
        rows[count, START + 1] = edits
        count, filled, first = count + 1, filled + 1, last + 1
    return rows[:count], text[:filled]


@subroutine
def _gap(blocks: NDArray, row: int) -> int:
    """The bases skipped from a block to the next, or a negative number if it does not follow."""
    for column in range(START):
        if blocks[row, column] != blocks[row + 1, column]:
            return -1
    left, right = (row + 1, row) if blocks[row, REVERSE] else (row, row + 1)
    return blocks[right, START] - blocks[left, START] - blocks[left, SIZE]


@subroutine
def _append(text: NDArray, filled: int, length: int, letter: int) -> int:
    if not length:
        return filled
    power = 1
    while 10 * power <= length:
        power *= 10
    while power:
        text[filled] = ord("0") + length // power % 10
        filled, power = filled + 1, power // 10
    text[filled] = letter
    return filled + 1


def is_split(parts: list[Part]) -> bool:
    """Whether the read's first place has a gap or a further part."""
    return bool(parts) and ("N" in parts[0][-1] or (len(parts) > 1 and not parts[1][RANK]))


def mate_fields(
    own: list[Part], other: list[Part], second: bool, near: bool, contigs: Sequence[str]
) -> tuple[int, str]:
    """The flags and the columns that describe a read's mate."""
    flags = piece.PAIRED | (piece.SECOND_MATE if second else piece.FIRST_MATE)
    if not other:
        return flags | piece.MATE_UNMAPPED, "*\t0"
    _, _, contig, reverse, position, _, _ = other[0]
    if near and own and own[0][CONTIG] == contig and own[0][REVERSE] != reverse:
        flags |= piece.PROPER_PAIR
    return flags | MATE_REVERSE * reverse, f"{contigs[contig]}\t{position}"


def sam_lines(
    read: Read,
    number: int,
    parts: list[Part],
    contigs: Sequence[str],
    mate: tuple[int, str] = (0, "*\t0"),
) -> list[str]:
    """`number` is kept in the tag `ir`. It tells reads apart, whatever their names."""
    (name, bases, qualities), (flags, mate_columns) = read, mate
    if not parts:
        columns = f"{mate_columns}\t0\t{bases or '*'}\t{qualities or '*'}"
        return [f"{name}\t{flags | piece.UNMAPPED}\t*\t0\t0\t*\t{columns}\tir:i:{number}"]
    hits = int(parts[-1][RANK]) + 1
    quality = UNIQUE_QUALITY if hits == 1 else 0
    if hits == 1:
        places = [parts]
    elif is_split(parts):
        places = [list(place) for _, place in groupby(parts, itemgetter(RANK))]
    else:
        places = [parts[:1]]
    lines = []
    for place in places:
        entries = [
            f"{contigs[contig]},{position},{'+-'[reverse]},{cigar},{quality},{edits};"
            for _, _, contig, reverse, position, edits, cigar in (place if len(place) > 1 else ())
        ]
        for index, (_, rank, contig, reverse, position, edits, cigar) in enumerate(place):
            own = flags | piece.REVERSE * reverse | (piece.SUPPLEMENTARY if index else 0)
            own |= piece.SECONDARY if rank else 0
            if rank or not bases:
                letters = "*\t*"
            elif reverse:
                letters = f"{reverse_complement(bases)}\t{qualities[::-1]}"
            else:
                letters = f"{bases}\t{qualities}"
            others = f"\tSA:Z:{''.join(entries[:index] + entries[index + 1 :])}" if entries else ""
            lines.append(
                f"{name}\t{own}\t{contigs[contig]}\t{position}\t{quality}\t{cigar}\t{mate_columns}"
                f"\t0\t{letters}\tNH:i:{hits}\tNM:i:{edits}\tir:i:{number}{others}"
            )
    return lines


class MappedBam:
    def __init__(self, bam: pysam.AlignmentFile) -> None:
        self._bam = bam

    def write(self, lines: Iterable[bytes], duplicates: set[int]) -> None:
        """`duplicates` has the indices of the lines to flag as such."""
        header, parse, write = self._bam.header, pysam.AlignedSegment.fromstring, self._bam.write
        for index, line in enumerate(lines):
            record = parse(line, header)  # type: ignore[arg-type]
            if index in duplicates:
                record.flag |= piece.DUPLICATE
            write(record)


@contextmanager
def writing_bam(path: Path, contigs: Mapping[str, int], command: str) -> Iterator[MappedBam]:
    header = {
        "HD": {"VN": "1.6", "SO": "unsorted", "GO": "query"},
        "SQ": [{"SN": name, "LN": length} for name, length in contigs.items()],
        "PG": [{"ID": piece.OWN_MAPPING, "PN": "iris", "VN": __version__, "CL": command}],
    }
    # Higher levels would take longer than the mapping.
    options: list = [b"level=1"]
    with (
        quiet_htslib(),
        pysam.AlignmentFile(
            str(path.absolute()), "wb", header=header, format_options=options
        ) as bam,
    ):
        yield MappedBam(bam)


def is_ours(path: Path) -> bool:
    """Whether `iris align` wrote the file, and no other program has changed it since."""
    try:
        require_content(path)
        with quiet_htslib(), pysam.AlignmentFile(str(path.absolute()), check_sq=False) as bam:
            programs = bam.header.to_dict().get("PG", [])
    except (FormatError, OSError, ValueError):
        return False
    return len(programs) == 1 and (
        programs[0].get("ID") == piece.OWN_MAPPING
        or f"{piece.OWN_MAPPING}." in programs[0].get("CL", "")
    )
