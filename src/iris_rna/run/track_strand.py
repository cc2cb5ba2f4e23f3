"""Which genes a genome track is of, when it does not state its strand."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.reactivity import Profile, ReactivityFile
from iris_rna.model.rna import Locus
from iris_rna.reads.reference import Reference
from iris_rna.reads.transcripts import END, RNA_STRAND, START, places
from iris_rna.runtime.errors import IrisError

# A track of one strand covers this much of the other's genes, through RNAs that are not annotated.
STRAY_SHARE = 0.1
SIGNS = {"+": 1, "-": -1}
WORDS = {"+": "plus", "-": "minus"}


class TrackStrand:
    def __init__(self, file: ReactivityFile, reference: Reference) -> None:
        self._file, self._contigs = file, {n: at for at, n in enumerate(reference.contig_names)}
        exons = reference.transcripts.index.exons
        on_strand = {strand: exons[exons[:, RNA_STRAND] == sign] for strand, sign in SIGNS.items()}
        self._bounds = {s: np.sort(rows[:, [START, END]].T) for s, rows in on_strand.items()}

    def _in_exon(self, strand: str, contig: str, positions: NDArray) -> NDArray[np.bool_]:
        at = places(np.array(self._contigs[contig]), positions)
        begun, ended = (np.searchsorted(bounds, at, "right") for bounds in self._bounds[strand])
        return begun > ended

    @cached_property
    def _strands(self) -> list[str]:
        """Those whose genes have values where the other strand has no gene."""
        alone = dict.fromkeys(SIGNS, 0)
        for contig in self._contigs:
            measured = self._file.measured_places(contig)
            plus, minus = (self._in_exon(strand, contig, measured) for strand in SIGNS)
            alone["+"] += int((plus & ~minus).sum())
            alone["-"] += int((minus & ~plus).sum())
        return [strand for strand in SIGNS if alone[strand] > STRAY_SHARE * sum(alone.values())]

    def settle(self, profile: Profile, locus: Locus) -> Profile:
        """Without the values that may be those of a gene on the other strand."""
        other, measured = "-" if locus.strand == "+" else "+", ~np.isnan(profile.values)
        if not measured.any() or self._strands == [locus.strand]:
            return profile
        if not self._strands:
            raise IrisError(
                f"{self._file.path} has values only where genes of both strands overlap, so its "
                "strand is unknown. Put 'plus' or 'minus' in its name."
            )
        if self._strands == [other]:
            note = (
                f"The track covers {WORDS[other]}-strand genes, and is taken to be of that strand. "
                f"If it is not, put '{WORDS[locus.strand]}' in its name."
            )
            return Profile(np.full(len(measured), np.nan), note)
        positions = np.concatenate([np.arange(*exon) for exon in locus.exons])
        shared = measured & self._in_exon(other, locus.contig, positions)[:: SIGNS[locus.strand]]
        note = (
            f"Left out {shared.sum():,} reactivities that may be of a gene on the other strand, as "
            "the track covers both."
        )
        return Profile(np.where(shared, np.nan, profile.values), note if shared.any() else "")
