"""An RNA, and stretches of it. Positions are 0-based and half-open outside `formats`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iris_rna.runtime.errors import IrisError

NUCLEOTIDE_CODES = frozenset("ACGUNRYKMSWBDHVX")


class Span:
    """Bases `start` to `end - 1`. It prints as biologists count: from 1, ends included."""

    # Not a dataclass or tuple, so that the JSON codec hands it to our 1-based hooks.
    __slots__ = ("end", "start")

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = int(start), int(end)

    def __len__(self) -> int:
        return self.end - self.start

    def __iter__(self) -> Iterator[int]:
        return iter((self.start, self.end))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Span) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"Span({self.start}, {self.end})"

    def __str__(self) -> str:
        return f"{self.start + 1}-{self.end}"

    @property
    def slice(self) -> slice:
        return slice(self.start, self.end)

    def shifted(self, offset: int) -> "Span":
        return Span(self.start + offset, self.end + offset)


@dataclass(frozen=True)
class Locus:
    """Where a transcript lies on a genome. Exons ascend along the contig on either strand."""

    contig: str
    strand: str
    exons: tuple[Span, ...]

    def positions(self) -> NDArray[np.int64]:
        """On the contig, of each base of the transcript."""
        places = np.concatenate([np.arange(*exon) for exon in self.exons])
        return places[::-1] if self.strand == "-" else places


@dataclass(frozen=True)
class Rna:
    """A named sequence, stored in upper case with U for T. Ambiguity codes never pair."""

    name: str
    sequence: str
    locus: Locus | None = None

    def __post_init__(self) -> None:
        sequence = "".join(self.sequence.split()).upper().replace("T", "U")
        if not sequence:
            raise IrisError(f"{self.name} has no sequence.")
        if foreign := "".join(sorted(set(sequence) - NUCLEOTIDE_CODES)):
            kind = "looks like a protein" if foreign.strip("*").isalpha() else "is not RNA or DNA"
            raise IrisError(
                f"{self.name} {kind}: it holds {foreign[:12]!r}. Give its nucleotide sequence."
            )
        object.__setattr__(self, "sequence", sequence)

    def __len__(self) -> int:
        return len(self.sequence)
