"""Where the RNAs lie on their contigs. Without an annotation, each contig is one RNA."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import LARGEST_POSITION, offsets
from iris_rna.model.rna import Locus, Span

# Columns of an exon. Its ends are places: contig << 32 | position. REACH is the furthest end
# of the exons up to it, and OFFSET is the RNA's length to its left.
START, END, REACH, RNA, OFFSET, RNA_LENGTH, RNA_STRAND = range(7)
# How far an arm may pass the end of a sequence, or of an annotated exon, and be trimmed.
SEQUENCE_OVERHANG, EXON_OVERHANG = 1, 5


class ExonIndex(NamedTuple):
    """Exons and (start, end) introns, both sorted by start."""

    exons: NDArray[np.int64]
    introns: NDArray[np.int64]
    overhang: int


def places(contigs: NDArray, positions: NDArray) -> NDArray[np.int64]:
    return (contigs.astype(np.int64) << 32) + positions


@dataclass(frozen=True)
class Transcripts:
    """RNA `i` has the (start, end) rows `exons[first[i]:first[i + 1]]` on `contigs[i]`.

    The RNAs listed in `unstranded` have no known strand, and stand on plus until reads decide.
    """

    names: Sequence[str]
    contigs: NDArray[np.int64]
    strands: NDArray[np.int64]
    exons: NDArray[np.int64]
    first: NDArray[np.int64]
    introns: NDArray[np.int64]
    annotated: bool
    ids: Sequence[tuple[str, ...]] = ()  # of each RNA's transcript and gene, if annotated
    unstranded: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))

    @classmethod
    def whole_contigs(cls, lengths: dict[str, int]) -> "Transcripts":
        ends = np.array([length or LARGEST_POSITION for length in lengths.values()], np.int64)
        return cls(
            list(lengths),
            np.arange(len(ends)),
            np.ones_like(ends),
            np.column_stack([np.zeros_like(ends), ends]),
            np.arange(len(ends) + 1),
            np.empty((0, 2), np.int64),
            annotated=False,
        )

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(offsets(self.exons[:, 1] - self.exons[:, 0])[self.first])

    @cached_property
    def index(self) -> ExonIndex:
        rnas = np.repeat(np.arange(len(self.names)), np.diff(self.first))
        before = offsets(self.exons[:, 1] - self.exons[:, 0])
        table = np.empty((len(rnas), 7), np.int64)
        table[:, [START, END]] = places(self.contigs[rnas, None], self.exons)
        table[:, RNA], table[:, OFFSET] = rnas, before[:-1] - before[self.first[rnas]]
        table[:, RNA_LENGTH], table[:, RNA_STRAND] = self.lengths[rnas], self.strands[rnas]
        table = table[np.argsort(table[:, START], kind="stable")]
        table[:, REACH] = np.maximum.accumulate(table[:, END])
        introns = np.ascontiguousarray(self.introns[np.argsort(self.introns[:, 0])])
        return ExonIndex(table, introns, EXON_OVERHANG if self.annotated else SEQUENCE_OVERHANG)

    @cached_property
    def spans(self) -> NDArray[np.int64]:
        """The places where each RNA's first exon starts and its last one ends."""
        ends = np.column_stack([self.exons[self.first[:-1], 0], self.exons[self.first[1:] - 1, 1]])
        return places(self.contigs[:, None], ends)

    def lengths_reaching(self, rnas: NDArray, arms: NDArray) -> NDArray[np.int64]:
        """`lengths` or, where no file gives one, the furthest end of these rows' arms.

        `rnas` has a column for each arm, or one for both.
        """
        if not (unknown := self.lengths == LARGEST_POSITION).any():
            return self.lengths
        furthest = np.zeros(len(unknown), arms.dtype)
        for side in 0, -1:
            np.maximum.at(furthest, rnas[:, side], arms[:, 1::2][:, side])
        return np.where(unknown, furthest, self.lengths)

    def places_of(self, rnas: NDArray, bases: NDArray) -> NDArray[np.int64]:
        """Where these bases of these RNAs lie on their contigs."""
        before = offsets(self.exons[:, 1] - self.exons[:, 0])
        along = np.where(self.strands[rnas] > 0, bases, self.lengths[rnas] - 1 - bases)
        along = along + before[self.first[rnas]]
        exons = np.searchsorted(before, along, "right") - 1
        return places(self.contigs[rnas], self.exons[exons, 0] + along - before[exons])

    def ids_of(self, rna: int) -> tuple[str, ...]:
        return self.ids[rna] if self.ids else ()

    def turned(self, rnas: NDArray[np.bool_]) -> "Transcripts":
        """These transcripts with all strands settled, and `rnas` on their other strand."""
        strands = np.where(rnas, -self.strands, self.strands)
        return replace(self, strands=strands, unstranded=self.unstranded[:0])

    def locus(self, rna: int, contig_names: Sequence[str]) -> Locus:
        exons = self.exons[self.first[rna] : self.first[rna + 1]]
        strand = "+" if self.strands[rna] > 0 else "-"
        return Locus(contig_names[self.contigs[rna]], strand, tuple(Span(*exon) for exon in exons))
