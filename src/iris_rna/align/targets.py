"""What reads are mapped to: whole sequences, or the joined exons of each gene."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.fastq import AS_DNA, reverse_complement

BASES_AT_ONCE = 1 << 20


class Sequences(Protocol):
    lengths: dict[str, int]

    def fetch(self, name: str, start: int, end: int) -> str: ...


@dataclass(frozen=True)
class Targets:
    """Target `i` joins the (start, end) rows `exons[first[i]:first[i + 1]]` of `contigs[i]`.

    It is read along the contig, whichever strand its gene is on.
    """

    sequences: Sequences
    contigs: NDArray[np.int64]
    exons: NDArray[np.int64]
    first: NDArray[np.int64]

    @classmethod
    def whole(cls, sequences: Sequences) -> "Targets":
        ends = np.array(list(sequences.lengths.values()), np.int64)
        numbers = np.arange(len(ends) + 1)
        return cls(sequences, numbers[:-1], np.column_stack([0 * ends, ends]), numbers)

    @property
    def contig_lengths(self) -> Mapping[str, int]:
        return self.sequences.lengths

    @property
    def size(self) -> int:
        return int(np.diff(self.exons).sum())

    def stretches(self) -> Iterator[tuple[int, str]]:
        """All bases in order, as DNA, each stretch with the number of its target."""
        names = list(self.contig_lengths)
        for target, contig in enumerate(self.contigs.tolist()):
            for start, end in self.exons[self.first[target] : self.first[target + 1]].tolist():
                for at in range(start, end, BASES_AT_ONCE):
                    stop = min(end, at + BASES_AT_ONCE)
                    bases = self.sequences.fetch(names[contig], at, stop)
                    yield target, bases.translate(AS_DNA).ljust(stop - at, "N")

    def hold(self, bases: str) -> bool:
        """Whether either strand has these bases."""
        other = reverse_complement(bases)
        return any(bases in stretch or other in stretch for _, stretch in self.stretches())

    def write_fasta(self, path: Path, names: list[str]) -> None:
        with path.open("w", encoding="utf-8") as copy:
            last = -1
            for target, stretch in self.stretches():
                copy.write(f"{stretch}\n" if target == last else f">{names[target]}\n{stretch}\n")
                last = target
