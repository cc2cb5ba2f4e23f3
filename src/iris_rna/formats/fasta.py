"""FASTA files, from one RNA to a genome."""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from typing import Any

from iris_rna.formats.text import FilePath, content_lines, excerpt, require_content
from iris_rna.model.rna import NUCLEOTIDE_CODES, Rna
from iris_rna.runtime.errors import FormatError, IrisError

# A small genome may stand on one line. A large one is indexed, and never read by line.
LONGEST_LINE_OF_BASES = 1 << 26
LARGEST_IN_MEMORY = 1 << 24
_BASES = "".join(NUCLEOTIDE_CODES | {"T"})
_LETTERS = (_BASES + _BASES.lower()).encode()
# Sequences pasted from GenBank come in numbered blocks.
_LAYOUT = " \t\xa00123456789"
_WITHOUT_LAYOUT = str.maketrans("", "", _LAYOUT)


def read_fasta(path: FilePath) -> list[Rna]:
    """Every sequence of the file, named by the first word of its header."""
    records: dict[str, list[bytes]] = {}
    for name, bases in _named_lines(path):
        records.setdefault(name, []).append(bases)
    return [Rna(name, b"".join(lines).decode()) for name, lines in records.items()]


def _named_lines(path: FilePath) -> Iterator[tuple[str, bytes]]:
    """Each line of bases, checked, with the name of its sequence."""
    headers: dict[str, int] = {}
    name, awaiting_bases = "", False
    for number, line in content_lines(path, longest_line=LONGEST_LINE_OF_BASES):
        if line[0] == ">":
            if awaiting_bases:
                break
            name, awaiting_bases = _name_in(line, number, headers, path), True
            headers[name] = number
        elif line[0] != ";":
            bases = line.encode()
            if foreign := bases.translate(None, _LETTERS):
                bases = line.translate(_WITHOUT_LAYOUT).encode()
                foreign = bases.translate(None, _LETTERS)
            if not name:
                if line[0] == "@":
                    raise FormatError(path, "looks like FASTQ or SAM. Give a FASTA file here.")
                if not foreign and len(bases) >= 10:
                    raise FormatError(path, "a sequence needs a '>name' line above it.", number)
            elif foreign:
                raise FormatError(path, _why_not_bases(name, bases.decode()), number)
            elif bases:
                awaiting_bases = False
                yield name, bases
    if awaiting_bases:
        raise FormatError(path, f"{name} has no sequence.", headers[name])
    if not name:
        raise FormatError(path, "is not a FASTA file: no line starts with '>'.")


def _name_in(header: str, number: int, earlier: dict[str, int], path: FilePath) -> str:
    words = header[1:].split()
    if not words:
        raise FormatError(path, "the header has no name after '>'.", number)
    if words[0] in earlier:
        cause = f"the name {words[0]} is also on line {earlier[words[0]]}. Rename one of the two."
        raise FormatError(path, cause, number)
    return words[0]


def _why_not_bases(name: str, line: str) -> str:
    try:
        Rna(name, line)
    except IrisError as error:
        return str(error)
    return f"{excerpt(line)} is not a nucleotide sequence."


class FastaFile:
    """Lengths at once and bases on demand, in bounded memory. Nothing is written beside it."""

    def __init__(self, path: FilePath) -> None:
        require_content(path)
        self.path = path
        self.lengths: dict[str, int] = {}
        self._cleanup = ExitStack()
        weakref.finalize(self, self._cleanup.close)
        self._indexed = self._index() if Path(path).stat().st_size > LARGEST_IN_MEMORY else None
        if self._indexed is not None:
            self.lengths = dict(zip(self._indexed.references, self._indexed.lengths, strict=True))
        else:
            self._copy_bases()

    def fetch(self, name: str, start: int, end: int) -> str:
        end = min(end, self.lengths[name])
        if self._indexed is not None:
            return self._indexed.fetch(name, start, max(start, end))
        self._bases.seek(self._offsets[name] + start)
        return self._bases.read(max(0, end - start)).decode()

    def _index(self) -> Any:
        """htslib's view of the file, or None if it has uneven lines or plain gzip."""
        import pysam

        from iris_rna.formats.htslib import quiet_htslib

        fasta = Path(self.path).absolute()
        index, block_index = Path(f"{fasta}.fai"), Path(f"{fasta}.gzi")
        with fasta.open("rb") as raw:
            compressed = raw.read(1) != b">"
        needed = [index, block_index] if compressed else [index]
        try:
            with quiet_htslib():
                if not all(
                    f.exists() and f.stat().st_mtime >= fasta.stat().st_mtime for f in needed
                ):
                    folder = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="iris-")))
                    index, block_index = folder / "index.fai", folder / "index.gzi"
                    pysam.faidx(str(fasta), "--fai-idx", str(index), "--gzi-idx", str(block_index))
                indexed = pysam.FastaFile(
                    str(fasta), str(index), str(block_index) if compressed else None
                )
        except (pysam.SamtoolsError, OSError, ValueError):
            return None
        return self._cleanup.enter_context(indexed)

    def _copy_bases(self) -> None:
        self._bases = self._cleanup.enter_context(SpooledTemporaryFile(LARGEST_IN_MEMORY))  # noqa: SIM115
        self._offsets: dict[str, int] = {}
        for name, bases in _named_lines(self.path):
            if name not in self._offsets:
                self._offsets[name], self.lengths[name] = self._bases.tell(), 0
            self.lengths[name] += self._bases.write(bases)
