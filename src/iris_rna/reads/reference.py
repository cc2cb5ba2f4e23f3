"""The sequences that reads are placed on, and the RNAs among them."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.fasta import FastaFile
from iris_rna.formats.names import (
    CHROMOSOME,
    listing,
    listing_with_lengths,
    match_names,
    suggestion,
)
from iris_rna.formats.text import FilePath
from iris_rna.model.rna import Rna
from iris_rna.reads.transcripts import Transcripts
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent

ReferenceSource = FilePath | Rna | Sequence[Rna]

# Titin's mRNA has 109,000 nt. A transcriptome may hold a few longer RNAs, but never mostly such.
LONG_FOR_AN_RNA = 150_000
LONG_FOR_A_NAMED_CHROMOSOME = 5000
COMPLEMENT = str.maketrans("ACGURYKMBDHV", "UGCAYRMKVHDB")


def chromosomes(lengths: Mapping[str, int]) -> list[str]:
    """The sequences that are no RNA, if they make up most of the bases."""
    long = [
        name
        for name, length in lengths.items()
        if length > LONG_FOR_AN_RNA
        or (
            length > LONG_FOR_A_NAMED_CHROMOSOME
            and name[:3] == "chr"
            and CHROMOSOME.fullmatch(name)
        )
    ]
    return long if 2 * sum(lengths[name] for name in long) > sum(lengths.values()) else []


class _GivenRnas:
    """RNAs in memory, read like a `FastaFile`."""

    path = "the reference"

    def __init__(self, rnas: Sequence[Rna]) -> None:
        self.rnas = {rna.name: rna for rna in rnas}
        if not rnas or len(self.rnas) < len(rnas):
            raise IrisError("The reference needs at least one RNA, and each a name of its own.")
        self.lengths = {rna.name: len(rna) for rna in rnas}

    def fetch(self, name: str, start: int, end: int) -> str:
        return self.rnas[name].sequence[start:end]


class Reference:
    """`contigs` has the length of each sequence, or 0 if no file gives it.

    `numbers` has the RNAs that were asked for, and `all_numbers` their possible partners too.
    """

    transcripts: Transcripts

    def __init__(
        self,
        source: ReferenceSource | None,
        annotation: FilePath | None,
        asked: Sequence[str],
        rename: Mapping[str, str] | None,
        progress: Progress = silent,
    ) -> None:
        if annotation is not None:
            progress(f"Reading {Path(annotation).name}", 0.0)
        self.sequences: FastaFile | _GivenRnas | None = None
        if isinstance(source, str | PathLike):
            self.sequences = FastaFile(source)
        elif source is not None:
            self.sequences = _GivenRnas([source] if isinstance(source, Rna) else source)
        self.asked = list(dict.fromkeys([asked] if isinstance(asked, str) else asked))
        self.rename = rename or {}
        self.notes: list[str] = []
        # The first library may turn RNAs to their other strand. A later one must follow it.
        self.has_served = False
        # Notes quote it, and they end up in pages that are passed on: no folders.
        self.label = Path(self.sequences.path if self.sequences else annotation or "the input").name
        self.contigs = self.sequences.lengths if self.sequences else {}
        if annotation is not None:
            self._use(self._annotated(annotation))
        elif self.sequences:
            self._refuse_genome()
            self._use(Transcripts.whole_contigs(self.contigs))

    def take_contigs_from(self, files: Sequence[Mapping[str, int]]) -> None:
        """With no FASTA and no annotation, the RNAs are whatever the reads were mapped to."""
        if not self.contigs:
            for contigs in files:
                for name, length in contigs.items():
                    name = self.rename.get(name, name)
                    self.contigs[name] = max(length, self.contigs.get(name, 0))
            self._use(Transcripts.whole_contigs(self.contigs))

    def take_minus_strands(self) -> None:
        """Make each RNA the reverse complement of its sequence."""
        if self.transcripts.annotated or self.sequences is None:
            raise IrisError(
                "--strand minus turns whole sequences of a FASTA, so it needs -i and no "
                "--annotation. In an annotation, give the genes the strand -."
            )
        self.transcripts = self.transcripts.turned(self.transcripts.strands > 0)

    @property
    def is_asked_for(self) -> NDArray[np.bool_]:
        """For each RNA. All are, unless some were named."""
        asked = np.zeros(len(self.transcripts.names), bool)
        asked[list(self.numbers.values())] = True
        return asked

    def has_name(self, name: str) -> bool:
        """Whether a sequence, gene or transcript is called so, asked for or not."""
        return name in self.contigs or any(name in ids for ids in self.transcripts.ids)

    def shares_names(self, contigs: Mapping[str, int]) -> bool:
        renamed = {self.rename.get(name, name): length for name, length in contigs.items()}
        return bool(match_names(renamed, self.contigs))

    def match(self, path: FilePath, contigs: Mapping[str, int], notes: list[str]) -> dict[str, str]:
        """Our name for each contig of a file that we have. Guesses are added to `notes`."""
        renamed = {name: self.rename[name] for name in contigs if name in self.rename}
        for new in renamed.values():
            if new not in self.contigs:
                raise IrisError(
                    f"--rename names {new}, which is not in {self.label}. "
                    + suggestion(new, self.contigs)
                )
        matches = match_names(
            {renamed.get(n, n): size for n, size in contigs.items()}, self.contigs
        )
        if contigs and not matches:
            raise IrisError(
                f"{path} and {self.label} share no sequence name.\n"
                f"  {path}: {listing_with_lengths(contigs)}\n"
                f"  {self.label}: {listing_with_lengths(self.contigs)}\n"
                "Give the reference that it was made with, or pair the names with --rename OLD=NEW."
            )
        if guessed := [f"{old} as {new}" for old, new in matches.items() if old != new]:
            notes.append(
                f"{Path(path).name}: took {listing(guessed)}, the only possible match in "
                f"{self.label}."
            )
        return {n: matches[renamed.get(n, n)] for n in contigs if renamed.get(n, n) in matches}

    def rna(self, number: int) -> Rna:
        name = self.transcripts.names[number]
        if self.sequences is None:
            raise IrisError(f"The sequence of {name} is unknown. Give a FASTA file.")
        if not self.transcripts.annotated and self.transcripts.strands[number] > 0:
            if isinstance(self.sequences, _GivenRnas):
                return self.sequences.rnas[name]
            return Rna(name, self.sequences.fetch(name, 0, self.contigs[name]))
        locus = self.transcripts.locus(number, self.contig_names)
        exons = (self.sequences.fetch(locus.contig, *exon) for exon in locus.exons)
        bases = Rna(name, "".join(exons)).sequence
        return Rna(name, bases if locus.strand == "+" else bases.translate(COMPLEMENT)[::-1], locus)

    def _use(self, transcripts: Transcripts) -> None:
        self.transcripts, self.contig_names = transcripts, list(self.contigs)
        self.all_numbers = {name: number for number, name in enumerate(transcripts.names)}
        self.numbers = self.all_numbers
        for name in self.asked:
            if name not in self.numbers:
                raise IrisError(f"{self.label} has no RNA {name}. {suggestion(name, self.numbers)}")
        if self.asked:
            self.numbers = dict(
                sorted(((n, self.numbers[n]) for n in self.asked), key=lambda x: x[1])
            )

    def _annotated(self, path: FilePath) -> Transcripts:
        from iris_rna.formats.annotation import read_annotation
        from iris_rna.reads.genes import choose_transcripts

        isoforms = read_annotation(path, {*self.contigs, *self.rename})
        contigs = dict.fromkeys(isoforms["contig"].unique(maintain_order=True), 0)
        if self.sequences is None:
            self.contigs = {self.rename.get(name, name): 0 for name in contigs}
        matches = self.match(path, contigs, self.notes)
        if missing := [name for name in contigs if name not in matches]:
            self.notes.append(
                f"{Path(path).name}: left out the genes on {listing(missing)}, "
                f"which {self.label} lacks."
            )
        renamed = isoforms["contig"].replace_strict(matches, default=None)
        isoforms = isoforms.with_columns(renamed).drop_nulls("contig")
        return choose_transcripts(path, isoforms, self.contigs, self.asked, self.notes)

    def _refuse_genome(self) -> None:
        # A name that is not a contig's is probably a gene's, and needs the annotation too.
        named = self.asked and all(name in self.contigs for name in self.asked)
        if long := chromosomes({n: self.contigs[n] for n in self.asked} if named else self.contigs):
            raise IrisError(
                f"{self.label} looks like a genome: {long[0]} has {self.contigs[long[0]]:,} nt. "
                "Add --annotation with its genes (GTF, GFF3 or BED)."
            )
