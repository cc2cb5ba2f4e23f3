"""SAM and CRAM, decoded by htslib and handed on as BAM, so that all three share one reader."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import pysam

from iris_rna.formats.bam import Block, read_blocks
from iris_rna.formats.pieces import LARGEST_POSITION
from iris_rna.formats.text import (
    FilePath,
    content_lines,
    damaged,
    excerpt,
    text_chunks,
    whole_number,
)
from iris_rna.runtime.errors import FormatError

SAM_COLUMNS = 11
RECORDS_AT_ONCE = 100_000
# Name, flag, contig, position, CIGAR, mate and tags. Without the bases, htslib never looks for the
# CRAM's reference, which it might otherwise download.
CRAM_OPTIONS: list = [
    f"required_fields={0x1 | 0x2 | 0x4 | 0x8 | 0x20 | 0x40 | 0x80 | 0x800}".encode(),
    b"decode_md=0",
]


@contextmanager
def quiet_htslib() -> Iterator[None]:
    """Keep htslib's own messages off the screen; ours name the file and the fix."""
    before = pysam.set_verbosity(0)
    try:
        yield
    finally:
        pysam.set_verbosity(before)


def _header_for(contigs: dict[str, int]) -> pysam.AlignmentHeader:
    lengths = [length or LARGEST_POSITION for length in contigs.values()]
    return pysam.AlignmentHeader.from_references(list(contigs), lengths)


def _as_blocks(records: Iterator[pysam.AlignedSegment], contigs: dict[str, int]) -> list[Block]:
    with quiet_htslib(), TemporaryDirectory(prefix="iris-") as folder:
        scratch = Path(folder) / "records.bam"
        with pysam.AlignmentFile(str(scratch), "wbu", header=_header_for(contigs)) as bam:
            for record in records:
                bam.write(record)
        return [block for block, _ in read_blocks(scratch)]


def sam_contigs(path: FilePath) -> dict[str, int]:
    """The header's names and lengths or, without a header, the names that the records use."""
    contigs: dict[str, int] = {}
    used: set[str] = set()
    for first, chunk, _ in text_chunks(path):
        for number, line in enumerate(chunk.split("\n"), first):
            if line.startswith("@SQ"):
                tags = {field[:3]: field[3:] for field in line.split()}
                length = whole_number(tags.get("LN:", ""))
                if not length or length > LARGEST_POSITION or not tags.get("SN:"):
                    raise FormatError(path, "an @SQ line needs SN:name and LN:length.", number)
                contigs[tags["SN:"]] = length
            elif line.strip() and line[0] != "@":
                if contigs:
                    return contigs
                used.update(line.split("\t", 3)[2:3])
    return contigs or dict.fromkeys(sorted(used - {"*", ""}), 0)


def sam_header(path: FilePath) -> str:
    lines = (line for _, line in content_lines(path, 1 << 16))
    return "\n".join(takewhile(lambda line: line[0] == "@", lines))


def sam_blocks(path: FilePath, contigs: dict[str, int]) -> Iterator[tuple[Block, float]]:
    header = _header_for(contigs)
    for first, chunk, share in text_chunks(path, 1 << 24):
        for block in _as_blocks(_sam_records(path, first, chunk, header), contigs):
            yield block, share


def _sam_records(
    path: FilePath, first: int, chunk: str, header: pysam.AlignmentHeader
) -> Iterator[pysam.AlignedSegment]:
    for number, line in enumerate(chunk.split("\n"), first):
        line = line.rstrip()
        if not line or line[0] == "@":
            continue
        try:
            # htslib writes into the text that it parses, so it gets a copy.
            record = pysam.AlignedSegment.fromstring(line.encode(), header)  # type: ignore[arg-type]
        except ValueError as error:
            raise FormatError(path, _why_not_sam(line), number) from error
        # htslib takes a record on an unknown contig for an unmapped one.
        contig = line.split("\t", 3)[2] if record.reference_id < 0 else "*"
        if contig != "*" and header.get_tid(contig) < 0:
            raise FormatError(path, f"{contig} is in no @SQ line of the header.", number)
        yield record


def _why_not_sam(line: str) -> str:
    columns = line.count("\t") + 1
    if columns < SAM_COLUMNS:
        return (
            f"a SAM record needs {SAM_COLUMNS} tab-separated columns, and this has {columns}. "
            "Is the file truncated?"
        )
    return (
        f"{excerpt(line)} is not a valid SAM record. Check its numbers and tags, and that "
        "CIGAR, SEQ and QUAL agree in length."
    )


@contextmanager
def _opened_cram(path: FilePath) -> Iterator[pysam.AlignmentFile]:
    try:
        with (
            quiet_htslib(),
            pysam.AlignmentFile(
                str(Path(path).absolute()), "rc", check_sq=False, format_options=CRAM_OPTIONS
            ) as cram,
        ):
            yield cram
    except (OSError, ValueError) as error:
        raise damaged(path, str(error)) from error


def cram_contigs(path: FilePath) -> dict[str, int]:
    with _opened_cram(path) as cram:
        return dict(zip(cram.references, cram.lengths, strict=True))


def cram_header(path: FilePath) -> str:
    with _opened_cram(path) as cram:
        return str(cram.header)


def cram_blocks(path: FilePath, contigs: dict[str, int]) -> Iterator[tuple[Block, float]]:
    size = Path(path).stat().st_size
    with _opened_cram(path) as cram:
        for record in cram:
            for block in _as_blocks(chain([record], islice(cram, RECORDS_AT_ONCE)), contigs):
                yield block, min(1.0, cram.tell() / size)
