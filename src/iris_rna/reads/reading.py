"""The one path from any read files to duplexes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from iris_rna.formats.pieces import CONTIG
from iris_rna.formats.text import FilePath
from iris_rna.model.sample import sample_numbers
from iris_rna.reads.collect import collect
from iris_rna.reads.diagnosis import diagnose_ligations
from iris_rna.reads.fates import Fate
from iris_rna.reads.fit import FIX
from iris_rna.reads.from_fastq import FastqMapping, ReadyFiles
from iris_rna.reads.influenza import turn_influenza
from iris_rna.reads.joined_piles import set_joined_piles_aside
from iris_rna.reads.library import Library
from iris_rna.reads.paralogues import settle_paralogues
from iris_rna.reads.points import move_points_to_arm_starts
from iris_rna.reads.precursors import drop_precursors
from iris_rna.reads.records import open_reads
from iris_rna.reads.reference import Reference, ReferenceSource, chromosomes
from iris_rna.reads.repeats import count_reads_once
from iris_rna.reads.rules import ReadRules
from iris_rna.reads.samples import GivenFiles, ReadFiles
from iris_rna.reads.self_ligation import drop_self_ligations
from iris_rna.reads.sharing import join_places
from iris_rna.reads.shortlist import Shortlist, Tally
from iris_rna.reads.strand import keep_library_strand, orient_genes
from iris_rna.reads.thinning import describe_piles, set_piles_aside, sort_duplexes
from iris_rna.reads.transcripts import Transcripts
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent

DEFAULT_RULES = ReadRules()


def read_duplexes(
    reads: ReadFiles,
    reference: ReferenceSource | None = None,
    *,
    annotation: FilePath | None = None,
    rules: ReadRules = DEFAULT_RULES,
    rnas: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    keep_names: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
) -> Library:
    """Pool files of reads, in any supported format, into duplexes within and between RNAs.

    Each file is a sample, unless it is given in a `Sample` or has the same reads as another.
    With an `annotation` (GTF, GFF3 or BED) the RNAs are its genes, and `rnas` may hold gene names,
    gene ids or transcript ids. `rename` maps sequence names in the files to the reference's.
    `keep_names` takes more memory, and allows `Library.read_names`. FASTQ is mapped on `threads`.
    """
    given = GivenFiles.of(reads)
    if not given.paths:
        raise IrisError("Give at least one file of reads.")
    given.check()
    known = Reference(reference, annotation, rnas, rename, progress)
    with FastqMapping(known, threads, progress) as mapping:
        return read_library(mapping.ready(given), known, rules, progress, keep_names)


def read_library(
    ready: ReadyFiles,
    reference: Reference,
    rules: ReadRules,
    progress: Progress,
    keep_names: bool = False,
) -> Library:
    """The reads of any number of checked files. One reference can serve several libraries."""
    given = ready.given
    steps = _SharedProgress(given.paths, progress)
    known_names = {*reference.contigs, *reference.rename}
    files = []
    for path, readable in zip(given.paths, ready.paths, strict=True):
        files.append(open_reads(readable, rules.splitting, steps.of(path), keep_names, known_names))
        files[-1].path = path
    reference.take_contigs_from([file.contigs for file in files])
    if rules.strand == "minus":
        reference.take_minus_strands()
    tally = Tally(len(reference.transcripts.names), len(files))
    if not files:
        return Library(reference, Shortlist.empty(), tally)

    on_names = [*reference.notes, *ready.notes]
    notes: list[str] = []
    parts = []
    for number, file in enumerate(files):
        contigs = file.contigs
        if any(contigs.values()) and not reference.shares_names(contigs):
            contigs = _contigs_with_reads(file.path, rules, most=len(reference.contigs)) or contigs
        matches = reference.match(file.path, contigs, on_names)
        parts.append(
            collect(file, number, matches, reference, rules, tally, notes, steps.of(file.path))
        )
        _drop_chromosome_partners(parts[-1], reference)
    notes += orient_genes(parts, files, reference, rules.strand)
    if rules.strand == "auto" and not reference.has_served:
        notes += turn_influenza(parts, files, reference)
    reference.has_served = True
    for number, file in enumerate(files):
        notes += keep_library_strand(parts[number], file, reference, rules.strand)
        move_points_to_arm_starts(parts[number], reference.transcripts, file.inner_points, rules)
        parts[number].joins.put_donors_first()
    shortlist = (
        parts.pop() if len(parts) == 1 else Shortlist.concatenate(parts.pop(0) for _ in files)
    )
    on_rnas, on_none = tally.by_rna[:-1], tally.by_rna[-1]
    if on_none[Fate.UNKNOWN_REFERENCE] and not (
        on_rnas.any() or len(shortlist.rnas) or len(shortlist.joins)
    ):
        raise IrisError(f"No read lies on the reference. {' '.join(notes)} {FIX}")

    join_places(shortlist)
    read_sets = np.arange(len(files))
    if not rules.every_record:
        read_sets = count_reads_once(shortlist, files, given.sample_names, notes)
    samples = given.samples(read_sets)
    sample_of_file = np.array(sample_numbers(given.labels, samples), np.int16)
    sort_duplexes(shortlist, sample_of_file)
    drop_precursors(shortlist, reference)
    notes += settle_paralogues(shortlist, reference)
    if not rules.keep_piles:
        notes += set_joined_piles_aside(shortlist, sample_of_file, reference)
        drop_self_ligations(shortlist)
    piles = {} if rules.keep_piles else set_piles_aside(shortlist, sample_of_file, reference, notes)
    piles = {rna: piles[rna] for rna in reference.numbers.values() if rna in piles}
    notes += describe_piles(piles, reference.transcripts.names)
    notes += _describe_trimming(shortlist, reference.transcripts)
    diagnoses = [] if rules.every_record else diagnose_ligations(shortlist, files)
    return Library(
        reference, shortlist, tally, given.labels, samples, piles, on_names + notes, diagnoses
    )


def _drop_chromosome_partners(shortlist: Shortlist, reference: Reference) -> None:
    """An RNA that was picked from a genome's FASTA has no partners in its chromosomes."""
    if reference.sequences is not None and not reference.transcripts.annotated:
        no_rna = np.zeros(len(reference.contigs), bool)
        no_rna[[reference.all_numbers[name] for name in chromosomes(reference.contigs)]] = True
        no_rna &= ~reference.is_asked_for
        one, other = no_rna[shortlist.joins.rnas.T]
        shortlist.drop_joins(one | other, Fate.UNKNOWN_PARTNER)


def _describe_trimming(shortlist: Shortlist, transcripts: Transcripts) -> list[str]:
    if not (trimmed := np.count_nonzero(shortlist.trimmed)):
        return []
    return [
        f"Trimmed {trimmed:,} duplexes that pass the end of their "
        f"{'exon' if transcripts.annotated else 'RNA'} by at most {transcripts.index.overhang} nt."
    ]


def _contigs_with_reads(path: FilePath, rules: ReadRules, most: int) -> dict[str, int]:
    """A header's names that matter, to match or to show. It stops once there are too many."""
    file = open_reads(path, rules.splitting, silent)
    seen: set[int] = set()
    for records, _ in file.batches:
        seen.update(np.unique(records.pieces[:, CONTIG]).tolist())
        if len(seen) > most:
            break
    return {
        name: size for number, (name, size) in enumerate(file.contigs.items()) if number in seen
    }


class _SharedProgress:
    """Progress by bytes over all files, although tables are read before alignments."""

    def __init__(self, paths: Sequence[FilePath], progress: Progress) -> None:
        self.sizes = {path: Path(path).stat().st_size for path in paths}
        self.shares = dict.fromkeys(paths, 0.0)
        self.progress = progress

    def of(self, path: FilePath) -> Progress:
        def report(activity: str, share: float) -> None:
            self.shares[path] = share
            done = sum(self.shares[file] * size for file, size in self.sizes.items())
            self.progress(activity, done / sum(self.sizes.values()))

        return report
