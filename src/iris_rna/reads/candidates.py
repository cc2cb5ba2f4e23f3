"""One streaming pass over a file, which keeps only the records that may yet count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats import pieces as piece
from iris_rna.formats.names import listing
from iris_rna.formats.pieces import ReadFile, Records
from iris_rna.reads import judge
from iris_rna.reads.fates import Fate
from iris_rna.reads.fit import FIX, check_fit
from iris_rna.reads.reference import Reference
from iris_rna.reads.rules import ReadRules
from iris_rna.reads.strand import keep_library_strand
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress

RECORD = np.dtype(
    [
        ("name", "u8"),
        ("count", "i4"),
        ("rna", "i4"),
        ("file", "i2"),
        ("fate", "u1"),
        ("kind", "u1"),
        ("whole", "?"),
    ]
)
# A record's kind is its `Extent`, plus this if it is a group of reads. It is `whole` if it
# is a read's one primary record, with no mate and no further part.
GROUPED = 4
MOST_OUTSIDE = 0.25


@dataclass
class Candidates:
    """Records with usable duplexes, and chimeric records, which may repeat a read.

    Duplex `i` has `arms[i]` on `rnas[i]`, and comes from `records[owners[i]]`. A read that was
    ligated backward is `no_deletion`: its inner ends are the read's own ends, not a breakpoint.
    """

    records: NDArray[np.void]
    owners: NDArray[np.int32]
    rnas: NDArray[np.int32]
    arms: NDArray[np.int32]
    senses: NDArray[np.int8]
    trimmed: NDArray[np.bool_]
    no_deletion: NDArray[np.bool_]

    @staticmethod
    def concatenate(parts: Iterable["Candidates"]) -> "Candidates":
        """Join at least one part. Buffers grow in place, so the parts are never held twice."""
        buffers = {column.name: bytearray() for column in fields(Candidates)}
        for part in parts:
            part.owners += len(buffers["records"]) // RECORD.itemsize
            for name, buffer in buffers.items():
                buffer += getattr(part, name).tobytes()
        return Candidates(
            *(
                np.frombuffer(buffers[name], column.dtype).reshape(-1, *column.shape[1:])
                for name, column in vars(part).items()
            )
        )

    def drop(self, duplexes: NDArray[np.bool_], fate: Fate) -> None:
        """Remove duplexes. Records that are left with none take `fate`."""
        if duplexes.any():
            self.records["fate"][self.owners[duplexes]] = fate
            self.keep(np.flatnonzero(~duplexes))
            self.records["fate"][self.owners] = Fate.USED

    def keep(self, duplexes: NDArray[np.intp]) -> None:
        for column in fields(self)[1:]:
            setattr(self, column.name, getattr(self, column.name).take(duplexes, axis=0))


def add_fates(tally: NDArray[np.int64], rnas: NDArray, fates: NDArray, counts: NDArray) -> None:
    """`tally` has a column per fate and a row per RNA, and a last row for reads on none."""
    cells = rnas.astype(np.int64) % len(tally) * len(Fate) + fates
    np.add.at(tally.reshape(-1), cells, counts.astype(np.int64))


def collect(
    file: ReadFile,
    matches: dict[str, str],
    reference: Reference,
    rules: ReadRules,
    tally: NDArray[np.int64],
    notes: list[str],
    progress: Progress,
) -> Candidates:
    """The file's candidates on the library's strand. All other records are added to `tally`."""
    numbers = {name: number for number, name in enumerate(reference.contigs)}
    ours = [numbers.get(matches.get(name, ""), judge.NOWHERE) for name in file.contigs]
    contig_numbers = np.array([*ours, judge.NOWHERE], np.int64)
    furthest = np.zeros(len(contig_numbers), np.int64)
    own_fates = np.zeros(len(Fate), np.int64)

    def parts() -> Iterator[Candidates]:
        for records, share in file.batches:
            verdicts = judge.judge(records, contig_numbers, reference, rules)
            waiting = (verdicts.fates == Fate.USED) | (records.flags & piece.CHIMERIC != 0)
            add_fates(tally, verdicts.rnas, verdicts.fates, records.counts * ~waiting)
            own_fates[:] += np.bincount(verdicts.fates, minlength=len(Fate))
            contigs, ends = records.pieces.T[[piece.CONTIG, piece.END]].astype(np.int64)
            np.maximum.at(furthest, contigs, ends)
            yield _candidates(records, verdicts, waiting)
            progress(f"Reading {Path(file.path).name}", share)
        if not own_fates.any():
            raise IrisError(f"{file.path}: holds no reads.")

    candidates = Candidates.concatenate(parts())
    reached = {name: int(end) for name, end in zip(file.contigs, furthest, strict=False) if end}
    notes += check_fit(file, matches, reference, list(reached))
    notes += _notes_on_strays(file, own_fates, reached, matches, reference)
    notes += keep_library_strand(candidates, file, reached, matches, reference, rules.strand)
    return candidates


def _candidates(records: Records, verdicts: judge.Verdicts, kept: NDArray[np.bool_]) -> Candidates:
    rows = np.flatnonzero(kept)
    table, flags = np.zeros(len(rows), RECORD), records.flags[rows]
    table["name"], table["count"] = records.names[rows], records.counts[rows]
    table["rna"], table["fate"] = verdicts.rnas[rows], verdicts.fates[rows]
    table["kind"] = (flags >> piece.EXTENT_SHIFT) + GROUPED * (flags & piece.GROUP != 0)
    table["whole"] = flags & (piece.PAIRED | piece.SUPPLEMENTARY | piece.CHIMERIC) == 0
    duplexes = verdicts.duplexes
    own_flags = records.flags[duplexes[:, judge.RECORD]]
    backward = (duplexes[:, judge.BACKWARD] != 0) & (own_flags & piece.UNORDERED == 0)
    return Candidates(
        table,
        (np.cumsum(kept, dtype=np.int32) - 1)[duplexes[:, judge.RECORD]],
        duplexes[:, judge.ON_RNA].copy(),
        duplexes[:, judge.START_5 : judge.END_3 + 1].copy(),
        duplexes[:, judge.SENSE].astype(np.int8),
        duplexes[:, judge.TRIMMED].astype(bool),
        backward | (own_flags & piece.SCREENED != 0),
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
