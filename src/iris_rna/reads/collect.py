"""One streaming pass over a file, which keeps only the records that may yet count."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import pieces as piece
from iris_rna.formats.names import listing
from iris_rna.formats.pieces import ReadFile, Records
from iris_rna.reads import judge, judge_joins
from iris_rna.reads.exon_lookup import NOWHERE
from iris_rna.reads.fates import JOINED, Fate
from iris_rna.reads.fit import FIX, check_fit
from iris_rna.reads.joins import Joins
from iris_rna.reads.mates import PairTally
from iris_rna.reads.reference import Reference
from iris_rna.reads.rules import ReadRules
from iris_rna.reads.shortlist import GROUPED, RECORD, Shortlist, Tally
from iris_rna.reads.strand import ignore_strands_on_genome
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress

MOST_OUTSIDE = 0.25


def collect(
    file: ReadFile,
    file_number: int,
    matches: dict[str, str],
    reference: Reference,
    rules: ReadRules,
    tally: Tally,
    notes: list[str],
    progress: Progress,
) -> Shortlist:
    """The file's shortlist, on both strands. All other records are added to `tally`."""
    numbers = {name: number for number, name in enumerate(reference.contigs)}
    ours = [numbers.get(matches.get(name, ""), NOWHERE) for name in file.contigs]
    contig_numbers = np.array([*ours, NOWHERE], np.int64)
    furthest = np.zeros(len(contig_numbers), np.int64)
    own_fates = np.zeros(len(Fate), np.int64)
    pairs = PairTally(tally, file_number)

    def parts() -> Iterator[Shortlist]:
        for records, share in file.batches:
            verdicts = judge.judge(records, contig_numbers, reference, rules)
            waiting = (verdicts.fates <= max(JOINED)) | (records.flags & piece.CHIMERIC != 0)
            waiting |= (records.flags & piece.SHARED != 0) & (np.diff(records.first) > 1)
            settled = ~waiting
            if not rules.every_record:
                settled &= ~pairs.take(records, verdicts.rnas, verdicts.fates, waiting)
            tally.add(verdicts.rnas, file_number, verdicts.fates, records.counts * settled)
            own_fates[:] += np.bincount(verdicts.fates, minlength=len(Fate))
            contigs, ends = records.pieces.T[[piece.CONTIG, piece.END]].astype(np.int64)
            np.maximum.at(furthest, contigs, ends)
            yield _shortlisted(records, verdicts, waiting)
            progress(f"Reading {Path(file.path).name}", share)
        pairs.finish()
        if not own_fates.any():
            raise IrisError(f"{file.path}: holds no reads.")

    shortlist = Shortlist.concatenate(parts())
    shortlist.records["file"] = file_number
    reached = {name: int(end) for name, end in zip(file.contigs, furthest, strict=False) if end}
    notes += file.notes + check_fit(file, matches, reference, list(reached))
    notes += _notes_on_strays(file, own_fates, reached, matches, reference)
    notes += ignore_strands_on_genome(shortlist, file, reached, matches, reference)
    return shortlist


def _shortlisted(records: Records, verdicts: judge.Verdicts, kept: NDArray[np.bool_]) -> Shortlist:
    rows = np.flatnonzero(kept)
    table, flags = np.zeros(len(rows), RECORD), records.flags[rows]
    table["name"], table["count"] = records.names[rows], records.counts[rows]
    table["rna"], table["fate"] = verdicts.rnas[rows], verdicts.fates[rows]
    table["kind"] = (flags >> piece.EXTENT_SHIFT) + GROUPED * (flags & piece.GROUP != 0)
    table["whole"] = (
        flags & (piece.PAIRED | piece.SUPPLEMENTARY | piece.CHIMERIC | piece.MULTIPLE) == 0
    )
    table["shared"] = flags & piece.SHARED != 0
    table["whole"] &= ~table["shared"]
    duplexes = verdicts.duplexes
    own_flags = records.flags[duplexes[:, judge.RECORD]]
    numbers = np.cumsum(kept, dtype=np.int32) - 1
    return Shortlist(
        table,
        numbers[duplexes[:, judge.RECORD]],
        duplexes[:, judge.ON_RNA].copy(),
        duplexes[:, judge.START_5 : judge.END_3 + 1].copy(),
        duplexes[:, judge.SENSE].astype(np.int8),
        (duplexes[:, judge.LIGATION] * (own_flags & piece.UNORDERED == 0)).astype(np.int8),
        duplexes[:, judge.TRIMMED].astype(bool),
        own_flags & piece.SCREENED != 0,
        None if records.labels is None else piece.compacted(records.labels.gather(rows)),
        _joins(verdicts.joins, records.flags, numbers),
    )


def _joins(rows: NDArray[np.int32], flags: NDArray[np.int32], numbers: NDArray[np.int32]) -> Joins:
    own_flags = flags[rows[:, judge_joins.RECORD]]
    senses = rows[:, judge_joins.SENSES : judge_joins.SENSES + 2].astype(np.int8)
    return Joins(
        numbers[rows[:, judge_joins.RECORD]],
        rows[:, judge_joins.RNAS : judge_joins.RNAS + 2].copy(),
        rows[:, judge_joins.ARMS : judge_joins.ARMS + 4].copy(),
        senses,
        (own_flags & piece.UNORDERED == 0) & senses.all(axis=1),
        own_flags & piece.SCREENED != 0,
    )


def _notes_on_strays(
    file: ReadFile,
    fates: NDArray[np.int64],
    reached: dict[str, int],
    matches: dict[str, str],
    reference: Reference,
) -> list[str]:
    """Say where reads miss the reference, and refuse it if many run past its ends."""
    notes, label = [], Path(file.path).name
    if fates[Fate.UNKNOWN_REFERENCE]:
        unknown = [name for name in reached if name not in matches]
        notes.append(
            f"{label}: {fates[Fate.UNKNOWN_REFERENCE]:,} two-arm reads are on {listing(unknown)}, "
            f"which {reference.label} lacks; it has {listing(reference.contigs)}."
        )
    if outside := fates[Fate.OUTSIDE_REFERENCE]:
        ends = [
            f"reads reach base {end:,} of {name}, but {matches[name]} has {length:,} nt "
            f"in {reference.label}"
            for name, end in reached.items()
            if name in matches and 0 < (length := reference.contigs[matches[name]]) < end
        ]
        problem = f"{outside:,} reads lie outside the reference: {listing(ends)}."
        placed = fates[: Fate.OUTSIDE_REFERENCE + 1].sum()
        if outside == placed or outside > max(MOST_OUTSIDE * placed, 4):
            raise IrisError(f"{file.path}: {problem} {FIX}")
        notes.append(f"{label}: {problem} They are not used.")
    return notes
