"""BAM records as columns (SAM specification, section 4.2).

A Python object per record would cost more than decompressing it, so blocks are scanned whole.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import cigar
from iris_rna.formats.pieces import NAME_FACTOR, SHARED, SUPPLEMENTARY, AlignedBases, hash_name
from iris_rna.formats.text import CHUNK_SIZE, FilePath, Stream, damaged, opened
from iris_rna.runtime.jit import inlined, jitted

if TYPE_CHECKING:
    import polars as pl

MAGIC = b"BAM\1"
END_MARKER = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
# Byte offsets in a record, which starts with its size.
CONTIG_AT, START_AT, NAME_SIZE_AT, OPERATIONS_AT, FLAG_AT, BASES_AT, NAME_AT = (
    4,
    8,
    12,
    16,
    18,
    20,
    36,
)
MATE_CONTIG_AT, MATE_START_AT = 24, 28
TAG_SA, TAG_NH = int.from_bytes(b"SA", "little"), int.from_bytes(b"NH", "little")
# segemehl gives a split's first base in its read, and names the previous and the next split.
TAG_XX, TAG_XP, TAG_XC = (int.from_bytes(tag, "little") for tag in (b"XX", b"XP", b"XC"))
# `iris align` numbers its reads in this tag.
TAG_NUMBER = int.from_bytes(b"ir", "little")
VALUE_SIZES = np.zeros(256, np.int64)
VALUE_SIZES[list(b"AcCsSiIf")] = 1, 1, 1, 2, 2, 4, 4, 4
BASE_LETTERS = str.maketrans("0123456789abcdef", "=ACMGRSVTWYHKDBN")
# Columns of `Block.fields`. HITS is the NH tag, or 0; OTHER_PARTS counts the SA tag's entries.
# SPLIT_START is 0 unless the record is one of several splits of a read by segemehl.
OFFSET, CONTIG, START, FLAG, HITS, OTHER_PARTS, MATE_CONTIG, MATE_START, SPLIT_START = range(9)
CORRUPT = -1


class Block(NamedTuple):
    """A run of records. `other_parts` is their SA tags, end to end."""

    data: bytes
    fields: NDArray[np.int32]
    names: NDArray[np.uint64]
    cigars: cigar.Cigars
    other_parts: bytes

    def label(self, row: int) -> str:
        start = int(self.fields[row, OFFSET])
        name = self.data[start + NAME_AT : start + NAME_AT + self.data[start + NAME_SIZE_AT] - 1]
        return name.decode(errors="replace")

    def labels(self) -> "pl.Series":
        """The read names."""
        import polars as pl

        text = _name_lines(np.frombuffer(self.data, np.uint8), self.fields[:, OFFSET].copy())
        return pl.Series([text[:-1].tobytes().decode(errors="replace")]).str.split("\0")[0]

    def aligned_bases(self, row: int) -> AlignedBases | None:
        """The bases of a record's longest unbroken match."""
        offset, contig, position = self.fields[row, : START + 1].tolist()
        operations = self.cigars.operations[self.cigars.first[row] : self.cigars.first[row + 1]]
        at = offset + NAME_AT + self.data[offset + NAME_SIZE_AT] + 4 * len(operations)
        (size,) = struct.unpack_from("<i", self.data, offset + BASES_AT)
        bases = self.data[at : at + (size + 1) // 2].hex().translate(BASE_LETTERS)[:size]
        matches, read = [], 0
        for length, code in (divmod(operation, 16) for operation in operations.tolist()):
            aligned = code in (cigar.MATCH, cigar.EQUAL, cigar.DIFFERENT)
            if aligned:
                matches.append(AlignedBases(contig, position, bases[read : read + length]))
            read += length * (aligned or code in (cigar.INSERTION, cigar.SOFT_CLIP))
            position += length * (aligned or code in (cigar.DELETION, cigar.SKIP))
        return max(matches, key=lambda match: len(match.bases)) if matches and contig >= 0 else None


def read_contigs(path: FilePath) -> dict[str, int]:
    """The header's names and lengths. A file that was cut short is refused at once."""
    with Path(path).open("rb") as raw:
        raw.seek(max(0, Path(path).stat().st_size - len(END_MARKER)))
        if raw.read() != END_MARKER:
            raise damaged(path, "BAM's end-of-file marker is missing")
    with opened(path) as stream:
        return _header(stream)


def read_header(path: FilePath) -> str:
    with opened(path) as stream:
        size = int.from_bytes(stream.read(len(MAGIC) + 4)[len(MAGIC) :], "little")
        return stream.read(size).decode(errors="replace")


def _header(stream: Stream) -> dict[str, int]:
    def number() -> int:
        field = stream.read(4)
        if len(field) < 4 or field[3] > 127:
            raise damaged(stream.path, "its header is incomplete")
        return int.from_bytes(field, "little")

    stream.read(len(MAGIC))
    stream.read(number())
    count = number()
    contigs = {stream.read(number())[:-1].decode(errors="replace"): number() for _ in range(count)}
    if len(contigs) < count:
        raise damaged(stream.path, "its header lists a reference twice")
    return contigs


def read_blocks(path: FilePath) -> Iterator[tuple[Block, float]]:
    """The file's records, with the share of it that has been read."""
    with opened(path) as stream:
        contig_count = len(_header(stream))
        rest = b""
        while chunk := stream.read(max(CHUNK_SIZE, len(rest))):
            data = rest + chunk
            done, fields, names, operations, first, other_parts = _scan(
                np.frombuffer(data, np.uint8), contig_count
            )
            if done == CORRUPT:
                raise damaged(path, "a record is malformed")
            rest = data[done:]
            if len(names):
                cigars = cigar.Cigars(operations, first)
                yield Block(data, fields, names, cigars, other_parts.tobytes()), stream.share_read
        if rest:
            raise damaged(path, "its last record is incomplete")


@jitted
def _name_lines(data: NDArray[np.uint8], offsets: NDArray[np.int32]) -> NDArray[np.uint8]:
    """The records' names, each followed by a zero byte."""
    text, filled = np.zeros(len(data), np.uint8), 0
    for offset in offsets:
        for at in range(offset + NAME_AT, offset + NAME_AT + data[offset + NAME_SIZE_AT] - 1):
            text[filled] = data[at]
            filled += data[at] != 0
        filled += 1
    return text[:filled]


@inlined
def _unsigned(data: NDArray[np.uint8], at: int, size: int) -> int:
    value = 0
    for byte in range(size):
        value |= data[at + byte] << 8 * byte
    return value


@jitted
def _scan(data: NDArray[np.uint8], contig_count: int) -> tuple:
    """The bytes taken by whole records, or CORRUPT, and those records' columns."""
    most = len(data) // NAME_AT + 1
    fields = np.empty((most, SPLIT_START + 1), np.int32)
    names = np.empty(most, np.uint64)
    operations = np.empty(len(data) // 4, np.int64)
    first = np.zeros(most + 1, np.int64)
    other_parts = np.empty(len(data), np.uint8)
    at = row = text_size = 0
    while at + NAME_AT <= len(data):
        end = at + 4 + _unsigned(data, at, 4)
        if end > len(data):
            break
        count, bases = _unsigned(data, at + OPERATIONS_AT, 2), _unsigned(data, at + BASES_AT, 4)
        cigar_at = at + NAME_AT + _unsigned(data, at + NAME_SIZE_AT, 1)
        tags_at = cigar_at + 4 * count + (bases + 1) // 2 + bases
        contig = np.int32(_unsigned(data, at + CONTIG_AT, 4))
        if tags_at > end or contig >= contig_count:
            at = CORRUPT
            break
        names[row] = hash_name(data, at + NAME_AT, cigar_at - 1)
        for index in range(count):
            operations[first[row] + index] = _unsigned(data, cigar_at + 4 * index, 4)
        first[row + 1] = first[row] + count
        hits, number, split_start, text_start, text_end = _find_tags(data, tags_at, end)
        entries, in_number = 0, False
        for index in range(text_start, text_end):
            letter = other_parts[text_size] = data[index]
            text_size += 1
            # An entry ends in ",number;". Other semicolons are part of a name.
            entries += in_number and letter == ord(";")
            in_number = letter == ord(",") or (in_number and ord("0") <= letter <= ord("9"))
        if text_end > text_start and data[text_end - 1] != ord(";"):
            other_parts[text_size] = ord(";")
            text_size, entries = text_size + 1, entries + 1
        fields[row, OFFSET], fields[row, CONTIG] = at, contig
        fields[row, START] = np.int32(_unsigned(data, at + START_AT, 4))
        fields[row, FLAG] = _unsigned(data, at + FLAG_AT, 2)
        if number >= 0:
            names[row] = (names[row] ^ np.uint64(number)) * NAME_FACTOR
            if hits > 1 and not fields[row, FLAG] & SUPPLEMENTARY:
                fields[row, FLAG] |= SHARED
        fields[row, HITS], fields[row, OTHER_PARTS] = hits, entries
        fields[row, MATE_CONTIG] = np.int32(_unsigned(data, at + MATE_CONTIG_AT, 4))
        fields[row, MATE_START] = np.int32(_unsigned(data, at + MATE_START_AT, 4))
        fields[row, SPLIT_START] = split_start
        at, row = end, row + 1
    return (
        at,
        fields[:row],
        names[:row],
        operations[: first[row]],
        first[: row + 1],
        other_parts[:text_size],
    )


@inlined
def _find_tags(data: NDArray[np.uint8], at: int, end: int) -> tuple[int, int, int, int, int]:
    """The values of NH and of ir (or -1), a split's start, and the span of the text of SA."""
    hits = split_start = is_split = text_start = text_end = 0
    number = -1
    while at + 4 <= end:
        tag, kind = _unsigned(data, at, 2), data[at + 2]
        at += 3
        is_split |= tag in (TAG_XP, TAG_XC)
        size = VALUE_SIZES[kind]
        if size:
            if tag == TAG_NH and at + size <= end:
                hits = _unsigned(data, at, size)
            elif tag == TAG_NUMBER and at + size <= end:
                number = _unsigned(data, at, size)
            elif tag == TAG_XX and at + size <= end:
                split_start = _unsigned(data, at, size)
        elif kind == ord("B") and at + 5 <= end:
            size = 5 + VALUE_SIZES[data[at]] * _unsigned(data, at + 1, 4)
        else:
            while at + size < end and data[at + size]:
                size += 1
            if tag == TAG_SA:
                text_start, text_end = at, at + size
            size += 1
        at += size
    return hits, number, split_start * is_split, text_start, text_end
