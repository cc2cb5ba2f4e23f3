"""FASTQ files, checked on their way to the aligner."""

from collections.abc import Generator

from iris_rna.formats.text import FilePath, text_chunks
from iris_rna.runtime.errors import FormatError

LINES_PER_READ = 4
AS_DNA = str.maketrans("acgtunU.", "ACGTTNTN")


def fastq_chunks(
    path: FilePath, name_prefix: str = ""
) -> Generator[tuple[bytes, float], None, None]:
    """Plain four-line records, in upper case with T for U, and the share of the file read."""
    pending: list[str] = []
    reads = began = 0
    for first, chunk, share in text_chunks(path):
        records = []
        for number, line in enumerate(chunk.split("\n"), first):
            line = line.rstrip()
            if not pending:
                if not line:
                    continue
                if line[0] != "@":
                    raise FormatError(path, "is not FASTQ: a read starts with '@name'.", number)
                began = number
            pending.append(line)
            if len(pending) == LINES_PER_READ:
                name, bases, plus, qualities = pending
                if plus[:1] != "+" or len(bases) != len(qualities):
                    cause = "a FASTQ read is its name, its bases, '+', and a quality per base."
                    raise FormatError(path, cause, began)
                # Trimmers leave empty reads, which STAR refuses.
                bases, qualities = bases.translate(AS_DNA) or "N", qualities or "!"
                records.append(f"@{name_prefix}{name[1:]}\n{bases}\n+\n{qualities}\n")
                pending = []
        reads += len(records)
        if records:
            yield "".join(records).encode(), share
    if pending:
        raise FormatError(path, "the last read is incomplete. Is the file truncated?", began)
    if not reads:
        raise FormatError(path, "holds no reads.")
