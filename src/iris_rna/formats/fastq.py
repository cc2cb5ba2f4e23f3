"""FASTQ files, and what the names of their reads say."""

import re
from collections.abc import Generator

from iris_rna.formats.text import FilePath, excerpt, opened, text_chunks
from iris_rna.runtime.errors import FormatError

LINES_PER_READ = 4
LONGEST_ID = 230  # BAM allows 254 letters, and a file's number may be put before it.
AS_DNA = str.maketrans("acgtuU.nRYKMSWBDHVrykmswbdhv", "ACGTTT" + "N" * 22)
COMPLEMENT = str.maketrans("ACGT", "TGCA")
# A SAM header starts with @ too, but its second line is no run of bases.
FASTQ_START = re.compile(
    r"\s*@(?!(?:HD|SQ|RG|PG|CO)\t)[^\n]*\n[A-Za-z.]*[ \t]*(\n\+|\n[A-Za-z.]+\n|\n?\Z)"
)
MATE_IN_ID = re.compile(r"(.+)/([12])|([SED]RR\d+\.\d+)\.([12])")
MATE_IN_COMMENT = re.compile(r"\s([12]):[YN]:|/([12])(?:\s|$)")
# As UMI-tools, fastp and Illumina's converters append it to the id, or as a SAM tag behind it.
UMI = re.compile(
    r"\S*?[_:]r?([ACGTN]{4,}(?:[-+_]r?[ACGTN]{3,})?)(?:/[12])?(?:\s|$)|.*\sRX:Z:([-ACGTN]+)"
)
UNIQUE_ID = re.compile(r"[SED]RR\d+\.\d+|[^:\s]+(:[^:\s]+)*(:\d+){4}")

# The whole title, bases among ACGTN, and qualities. Plain tuples pass quickly between processes.
Read = tuple[str, str, str]


def is_fastq(path: FilePath) -> bool:
    with opened(path, text=True) as stream:
        return FASTQ_START.match(stream.read(1 << 12)) is not None


def fastq_batches(path: FilePath, size: int) -> Generator[tuple[list[Read], float], None, None]:
    """`size` reads at a time, with the share of the file read."""
    reads: list[Read] = []
    lines: list[str] = []
    found = False
    for first, chunk, share in text_chunks(path, 1 << 20):
        first -= len(lines)
        lines += map(str.rstrip, chunk.split("\n"))
        taken = _take_reads(path, lines, first, reads)
        lines, first = lines[taken:], first + taken
        found = found or bool(reads)
        while len(reads) >= size:
            yield reads[:size], share
            del reads[:size]
    if lines:
        # An empty read's qualities are a last line with nothing on it.
        if lines[1:] != ["", "+"]:
            raise FormatError(path, "the last read is incomplete. Is the file truncated?", first)
        reads.append((lines[0][1:], "", ""))
    if reads:
        yield reads, 1.0
    elif not found:
        raise FormatError(path, "holds no reads.")


def _take_reads(path: FilePath, lines: list[str], first: int, reads: list[Read]) -> int:
    """Append the whole reads among `lines`, and return how many lines they take."""
    at = 0
    while at < len(lines):
        name = lines[at]
        if name[:1] != "@":
            # Joined files may each bring a byte-order mark.
            if not (name := name.lstrip("\ufeff")):
                at += 1
                continue
            if name[0] != "@":
                raise FormatError(path, "is not FASTQ: a read starts with '@name'.", first + at)
        if at + LINES_PER_READ > len(lines):
            break
        bases, plus, qualities = lines[at + 1 : at + LINES_PER_READ]
        if plus[:1] != "+" or len(bases) != len(qualities):
            cause = "a FASTQ read is four lines: its name, its bases, '+', and a quality per base."
            raise FormatError(path, cause, first + at)
        if bases.encode().translate(None, b"ACGTN"):
            bases = bases.translate(AS_DNA)
            if set(bases) - set("ACGTN"):
                raise FormatError(path, f"{excerpt(lines[at + 1])} is not bases.", first + at + 1)
        if not (qualities.isascii() and qualities.isprintable()) or " " in qualities:
            raise FormatError(path, "qualities are letters from '!' to '~'.", first + at + 3)
        reads.append((name[1:], bases, qualities))
        at += LINES_PER_READ
    return at


def reverse_complement(bases: str) -> str:
    return bases.translate(COMPLEMENT)[::-1]


def fastq_text(reads: list[Read]) -> str:
    """Trimmers leave empty reads, which STAR refuses, so each gets an unknown base."""
    return "".join(
        f"@{name}\n{bases or 'N'}\n+\n{qualities or '!'}\n" for name, bases, qualities in reads
    )


def read_id(name: str) -> str:
    """The part of a name that mates have in common."""
    word = (name.split(None, 1) or ["unnamed"])[0][:LONGEST_ID]
    if word[-2:-1] in "/." and (found := MATE_IN_ID.fullmatch(word)):
        return found[1] or found[3]
    return word


def mate_number(name: str) -> int:
    """1 or 2, or 0 if the name does not say."""
    found = MATE_IN_ID.fullmatch((name.split() or [""])[0]) or MATE_IN_COMMENT.search(name)
    return int(found[found.lastindex or 0]) if found else 0


def umi(name: str) -> str:
    found = UMI.match(name)
    return found[1] or found[2] if found else ""


def has_unique_id(name: str) -> bool:
    """Whether a sequencer or an archive gave the id, so that no other library has it."""
    return UNIQUE_ID.match(name) is not None
