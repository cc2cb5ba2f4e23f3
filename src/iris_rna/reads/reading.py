"""The one path from any read files to duplexes."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from iris_rna.formats.pieces import CONTIG
from iris_rna.formats.text import FilePath, require_content
from iris_rna.model.rna import Rna
from iris_rna.reads.candidates import Candidates, collect
from iris_rna.reads.fates import Fate
from iris_rna.reads.fit import FIX
from iris_rna.reads.library import Library
from iris_rna.reads.records import open_reads
from iris_rna.reads.reference import Reference
from iris_rna.reads.repeats import count_reads_once
from iris_rna.reads.rules import ReadRules
from iris_rna.reads.thinning import describe_piles, set_piles_aside, sort_duplexes
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent

DEFAULT_RULES = ReadRules()


def read_duplexes(
    reads: FilePath | Sequence[FilePath],
    reference: FilePath | Rna | Sequence[Rna] | None = None,
    *,
    annotation: FilePath | None = None,
    rules: ReadRules = DEFAULT_RULES,
    rnas: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Library:
    """Pool files of reads, in any supported format, into each RNA's duplexes.

    With an `annotation` (GTF or BED) the RNAs are its genes, and `rnas` may hold gene names,
    gene ids or transcript ids. `rename` maps sequence names in the files to the reference's.
    """
    paths = _checked_paths([reads] if isinstance(reads, str | PathLike) else reads)
    if annotation is not None:
        progress(f"Reading {Path(annotation).name}", 0.0)
    known = Reference(
        reference, annotation, [rnas] if isinstance(rnas, str) else rnas, rename or {}
    )
    steps = _SharedProgress(paths, progress)
    files = [open_reads(path, rules.splitting, steps.of(path)) for path in paths]
    known.take_contigs_from([file.contigs for file in files])

    tally = np.zeros((len(known.transcripts.names) + 1, len(Fate)), np.int64)
    notes: list[str] = []
    parts = []
    for number, file in enumerate(files):
        contigs = file.contigs
        if any(contigs.values()) and not known.shares_names(contigs):
            contigs = _contigs_with_reads(file.path, rules, most=len(known.contigs)) or contigs
        matches = known.match(file.path, contigs)
        parts.append(collect(file, matches, known, rules, tally, notes, steps.of(file.path)))
        parts[-1].records["file"] = number
    candidates = (
        parts.pop() if len(parts) == 1 else Candidates.concatenate(parts.pop(0) for _ in files)
    )
    if tally[-1, Fate.UNKNOWN_REFERENCE] and not tally[:-1].any() and not len(candidates.rnas):
        raise IrisError(f"No read lies on the reference. {' '.join(notes)} {FIX}")
    if not rules.every_record:
        notes += count_reads_once(candidates, files)
    sort_duplexes(candidates)
    piles = {} if rules.keep_piles else set_piles_aside(candidates)
    piles = {rna: piles[rna] for rna in known.numbers.values() if rna in piles}
    notes += describe_piles(piles, known.transcripts.names)
    if trimmed := np.count_nonzero(candidates.trimmed):
        notes.append(
            f"Trimmed {trimmed:,} duplexes that pass the end of their "
            f"{'exon' if annotation else 'RNA'} by at most {known.transcripts.index.overhang} nt."
        )
    return Library(known, candidates, tally, piles, _labels(paths), known.notes + notes)


def _checked_paths(paths: Sequence[FilePath]) -> list[FilePath]:
    if not paths:
        raise IrisError("Give at least one file of reads.")
    seen = set()
    for path in paths:
        require_content(path)
        if Path(path).resolve() in seen:
            raise IrisError(f"{path} is given twice. Give each file of reads once.")
        seen.add(Path(path).resolve())
    return list(paths)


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


def _labels(paths: Sequence[FilePath]) -> list[str]:
    """File names, or whole paths where replicates' files are named alike."""
    names = [Path(path).name for path in paths]
    return names if len(set(names)) == len(names) else [str(path) for path in paths]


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
