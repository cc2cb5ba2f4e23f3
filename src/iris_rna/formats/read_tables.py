"""Tables of duplexes: STAR junctions, .hyb, BEDPE, .pairs and Juicer medium."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from iris_rna.formats import cigar
from iris_rna.formats.bedpe import MARKS
from iris_rna.formats.pieces import (
    CHIMERIC,
    CONTIG,
    GROUP,
    JUNCTIONS,
    NO_NAME,
    REVERSE,
    SCREENED,
    UNORDERED,
    AlignedBases,
    Ligation,
    ReadFile,
    Records,
    Splitting,
    compacted,
    extent_flag,
    sampled_rows,
)
from iris_rna.formats.tables import Rows, find_layout, read_rows
from iris_rna.formats.text import (
    FilePath,
    content_lines,
    excerpt,
    is_heading,
    split_fields,
    whole_number,
)
from iris_rna.model.duplexes import Extent
from iris_rna.runtime.errors import FormatError
from iris_rna.runtime.progress import Progress

STRANDS = {"+": 1, "-": -1}
STRANDS_OR_NONE = STRANDS | {".": 0, "*": 0, "": 0}
POINTS = CHIMERIC | UNORDERED
# CRSSANT names a duplex group gene,gene,number,coverage, and counts its positions from 1.
CRSSANT_NAME = r"^[^,]+,[^,]+,\d+,[\d.eE+-]+$"
# Number 0 stands for a row without a mark of ours.
MARK_NUMBERS = {mark: number for number, mark in enumerate(MARKS, 1)}
MARK_FLAGS = np.array(
    [UNORDERED]
    + [
        extent_flag(extent) | SCREENED | GROUP * group | UNORDERED * (ligation == Ligation.UNKNOWN)
        for extent, group, ligation in MARKS.values()
    ]
)
MARKS_BACKWARD = np.array([False] + [kind[2] == Ligation.BACKWARD for kind in MARKS.values()])


class _Parser:
    """Turns one file's rows into records, numbering the contigs as it meets them."""

    def __init__(self, path: FilePath, splitting: Splitting) -> None:
        self.path, self.splitting = path, splitting
        self.contigs: dict[str, int] = {}
        self.spot_checks: list[AlignedBases] = []
        self.batch_number = 0

    def contig(self, rows: Rows, column: int) -> NDArray[np.int32]:
        rows.expect(rows.sizes(column) > 0, column, "a reference name")
        names = rows.text(column)
        distinct = names.unique().to_list()
        numbers = [self.contigs.setdefault(name, len(self.contigs)) for name in distinct]
        return np.array(numbers, np.int32)[names.cast(pl.Enum(distinct)).to_physical().to_numpy()]

    def junctions(self, rows: Rows) -> Records:
        names = rows.hashes(9)
        segments = []
        for contig, strand, start, operations in ((0, 2, 10, 11), (3, 5, 12, 13)):
            cigars, valid = cigar.parse_cigars(rows.joined(operations), len(rows))
            rows.expect(valid, operations, "a CIGAR")
            segment, _ = cigar.cut_at_gaps(
                cigars,
                self.contig(rows, contig),
                rows.integers(start, "a start", 1) - 1,
                names,
                (rows.coded(strand, "+ or -", STRANDS) < 0) * REVERSE | CHIMERIC,
                self.splitting,
            )
            segments.append(segment)
        in_turns = np.arange(2 * len(rows)).reshape(2, -1).T.ravel()
        return Records.concatenate(segments).take(in_turns).joined(2 * np.arange(len(rows)))

    def hyb(self, rows: Rows) -> Records:
        # rnaCrosslinkOO writes no e-values, and its reference ends are unreliable.
        no_evalues = rows.equals(8, ".") & rows.equals(14, ".")
        arms = []
        for column in (3, 9):
            contigs = self.contig(rows, column)
            in_read, read_end = (rows.integers(column + n, "a place in the read") for n in (1, 2))
            first, last = (rows.integers(column + n, "a position", 1) for n in (3, 4))
            from_read = no_evalues & (read_end > in_read) & (read_end <= rows.sizes(1) + 1)
            last = np.where(from_read, first + read_end - in_read, last)
            strands = np.where(first <= last, 1, -1)
            arms.append((contigs, np.minimum(first, last) - 1, np.maximum(first, last), strands))
            for row in sampled_rows(len(rows), self.batch_number):
                if strands[row] > 0:
                    bases = rows.field(row, 1)[in_read[row] - 1 : read_end[row]]
                    self.spot_checks.append(
                        AlignedBases(int(contigs[row]), int(first[row]) - 1, bases)
                    )
        rows.expect(rows.sizes(14) > 0, 14, "an e-value or '.'")
        return _two_arms(arms, rows.hashes(0))

    def bedpe(self, rows: Rows) -> Records:
        marks = rows.looked_up(10, MARK_NUMBERS)
        marked_by_name = rows.looked_up(6, MARK_NUMBERS) * (marks == 0)
        marks += marked_by_name
        if "_dg.bedpe" in Path(self.path).name:
            grouped = marks == 0
        else:
            grouped = rows.text(6).str.contains(CRSSANT_NAME).to_numpy() & (marks == 0)
        counts = np.ones(len(rows), np.int32)
        counts[grouped] = rows.where(grouped).integers(7, "the group's read count", 1)
        arms = []
        for column, strand in ((0, 8), (3, 9)):
            starts, ends = rows.integers(column + 1, "a start"), rows.integers(column + 2, "an end")
            rows.expect(ends > starts, column + 2, "an end beyond the arm's start")
            strands = rows.coded(strand, "a strand (+, - or .)", STRANDS_OR_NONE)
            shift = grouped & (starts > 0)
            arms.append((self.contig(rows, column), starts - shift, ends - shift, strands))
        names = rows.hashes(6)
        names[marked_by_name != 0] = NO_NAME
        records = _two_arms(arms, names, MARK_FLAGS[marks] | grouped * GROUP, counts)
        pieces, backward = records.pieces.reshape(-1, 2, 4), MARKS_BACKWARD[marks]
        pieces[backward] = pieces[backward, ::-1]
        return records

    def pairs(self, rows: Rows) -> Records:
        arms = [
            self._points(rows, contig, rows.coded(strand, "a strand", STRANDS_OR_NONE))
            for contig, strand in ((1, 5), (3, 6))
        ]
        return _two_arms(arms, rows.hashes(0), POINTS | extent_flag(Extent.LEFTMOST_BASES))

    def juicer(self, rows: Rows) -> Records:
        # Its strand columns orient a Hi-C junction, and say nothing of the RNA's strand.
        arms = [self._points(rows, contig, 0) for contig in (2, 6)]
        rows.integers(8, "a fragment number")
        return _two_arms(arms, rows.hashes(0), POINTS | extent_flag(Extent.JUNCTION_SIDES))

    def _points(self, rows: Rows, column: int, strands: ArrayLike) -> tuple[ArrayLike, ...]:
        positions = rows.integers(column + 1, "a position", 1)
        return self.contig(rows, column), positions - 1, positions, strands


def _two_arms(
    arms: Sequence[Sequence[ArrayLike]],
    names: NDArray[np.uint64],
    flags: ArrayLike = 0,
    counts: ArrayLike = 1,
) -> Records:
    pieces = np.empty((len(names), 2, 4), np.int32)
    for side, arm in enumerate(arms):
        for column, values in enumerate(arm):
            pieces[:, side, column] = values
    return Records(
        pieces.reshape(-1, 4),
        2 * np.arange(len(names) + 1),
        names,
        np.full(len(names), flags, np.int32),
        np.full(len(names), counts, np.int32),
    )


@dataclass(frozen=True)
class _TableFormat:
    """`shape` matches a row written with a letter per field: n for a number, s for a strand."""

    kind: str
    shape: str
    width: int
    name_column: int
    parse: Callable[[_Parser, Rows], Records]
    names_identify_reads: bool

    def recognises(self, fields: list[str]) -> bool:
        letters = (
            "n" if whole_number(field) is not None else "s" if field in STRANDS_OR_NONE else "t"
            for field in fields
        )
        return re.match(self.shape, "".join(letters)) is not None


FORMATS = (
    _TableFormat(JUNCTIONS, r".ns.ns.nn.ntnt", 14, 9, _Parser.junctions, True),
    _TableFormat("a .hyb file", r".[ts]..nnnn..nnnn", 15, 0, _Parser.hyb, False),
    _TableFormat("a Juicer medium file", r".[ns].nn[ns].nnnn$", 9, 0, _Parser.juicer, True),
    _TableFormat("a BEDPE file", r".nn.nn", 11, 6, _Parser.bedpe, False),
    _TableFormat("a .pairs file", r"..n.nss|.(tn|nn)\1s*$", 7, 0, _Parser.pairs, True),
)


def open_table(
    path: FilePath, splitting: Splitting, progress: Progress, keep_names: bool
) -> ReadFile:
    """Parse the whole table now, since its reference names are only known at the end."""
    found = find_layout(path, FORMATS)
    if found is None:
        raise _unrecognised(path)
    table, layout = found
    parser, batches = _Parser(path, splitting), []
    for rows, share in read_rows(path, table.kind, layout, table.width):
        records = table.parse(parser, rows)
        if keep_names:
            labels = rows.text(table.name_column).set(pl.Series(records.names == NO_NAME), "")
            records = replace(records, labels=compacted(labels))
        batches.append(records)
        parser.batch_number += 1
        progress(f"Reading {Path(path).name}", share)
    # Sorted, so that the order of the rows leaves no trace.
    contigs = {name: number for number, name in enumerate(sorted(parser.contigs))}
    renumbered = np.array([contigs[name] for name in parser.contigs], np.int32)
    for records in batches:
        records.pieces[:, CONTIG] = renumbered[records.pieces[:, CONTIG]]
    return ReadFile(
        path,
        table.kind,
        dict.fromkeys(contigs, 0),
        ((batches.pop(), 1.0) for _ in range(len(batches))),
        table.names_identify_reads,
        [check._replace(contig=renumbered[check.contig]) for check in parser.spot_checks],
    )


def _unrecognised(path: FilePath) -> FormatError:
    rows = ((at, line) for at, line in content_lines(path) if not is_heading(split_fields(line)))
    number, line = next(rows, (None, ""))
    if number is None:
        return FormatError(path, "holds no reads.")
    return FormatError(
        path,
        f"{excerpt(line)} is not a row of SAM, BEDPE, .hyb, .pairs, Juicer medium or "
        "Chimeric.out.junction. BEDPE needs: name, start, end, name, start, end.",
        number,
    )
