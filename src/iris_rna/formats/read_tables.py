"""Tables of duplexes: STAR junctions, .hyb, BEDPE, .pairs, KARR-seq's table and Juicer medium."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from iris_rna.formats import cigar, karr
from iris_rna.formats import table_formats as tables
from iris_rna.formats.bedpe import MARKS
from iris_rna.formats.layout import LONGEST_ROW, TableFormat, find_layout
from iris_rna.formats.pieces import (
    CHIMERIC,
    CONTIG,
    DUPLICATE,
    END,
    GROUP,
    LARGEST_POSITION,
    MAY_OVERLAP,
    NO_NAME,
    REVERSE,
    SCREENED,
    START,
    UNORDERED,
    AlignedBases,
    Ligation,
    ReadFile,
    Records,
    Splitting,
    as_lines,
    compacted,
    extent_flag,
    sampled_rows,
)
from iris_rna.formats.table_formats import STRANDS, STRANDS_OR_NONE
from iris_rna.formats.tables import Rows, read_rows
from iris_rna.formats.text import FilePath, content_lines, excerpt, is_heading, split_fields
from iris_rna.model.duplexes import Extent
from iris_rna.runtime.errors import FormatError
from iris_rna.runtime.progress import Progress

# No library has more reads on one duplex, and `iris reads` writes a row for each.
MOST_READS_IN_A_ROW = 10_000_000
POINTS = CHIMERIC | UNORDERED
BETWEEN_MATES = "-1"  # STAR's type of a junction that neither mate runs across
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

    def __init__(self, path: FilePath, splitting: Splitting, inner_points: bool) -> None:
        self.path, self.splitting, self.inner_points = path, splitting, inner_points
        self.contigs = pl.Enum([])
        self.spot_checks: list[AlignedBases] = []
        self.batch_number = 0

    def contig(self, rows: Rows, column: int) -> NDArray[np.int32]:
        rows.expect(rows.sizes(column) > 0, column, "a reference name")
        names = rows.text(column)
        numbers = names.cast(self.contigs, strict=False)
        if numbers.has_nulls():
            new = compacted(names.filter(numbers.is_null()).unique())
            self.contigs = pl.Enum(pl.concat([self.contigs.categories, new]))
            numbers = names.cast(self.contigs)
        return numbers.to_physical().to_numpy().astype(np.int32)

    def junctions(self, rows: Rows) -> Records:
        names = rows.hashes(9)
        flags = CHIMERIC | MAY_OVERLAP * rows.equals(6, BETWEEN_MATES)
        segments = []
        for contig, strand, start, operations in ((0, 2, 10, 11), (3, 5, 12, 13)):
            cigars, valid = cigar.parse_cigars(as_lines(rows.text(operations)), len(rows))
            rows.expect(valid, operations, "a CIGAR")
            starts = rows.integers(start, "a start", 1) - 1
            segment, _ = cigar.cut_at_gaps(
                cigars,
                self.contig(rows, contig),
                starts,
                names,
                (rows.coded(strand, "+ or -", STRANDS) < 0) * REVERSE | flags,
                self.splitting,
            )
            segments.append(cigar.beside_junction(segment, cigars, starts, donor=contig == 0))
        in_turns = np.arange(2 * len(rows)).reshape(2, -1).T.ravel()
        return Records.concatenate(segments).take(in_turns).joined(2 * np.arange(len(rows)))

    def hyb(self, rows: Rows) -> Records:
        # rnaCrosslinkOO writes no e-values, and its reference ends are unreliable.
        no_evalues = rows.equals(8, ".") & rows.equals(14, ".")
        # A row that hyb merged from several has no places in a read.
        placed = ~(rows.equals(4, ".") | rows.equals(10, "."))
        arms, read_starts = [], []
        for column in (3, 9):
            contigs = self.contig(rows, column)
            in_read, read_end = np.zeros((2, len(rows)), np.int64)
            in_read[placed], read_end[placed] = (
                rows.where(placed).integers(column + n, "a place in the read") for n in (1, 2)
            )
            first, last = (rows.integers(column + n, "a position", 1) for n in (3, 4))
            from_read = no_evalues & (read_end > in_read) & (read_end <= rows.sizes(1) + 1)
            last = np.where(from_read, first + read_end - in_read, last)
            strands = np.where(first <= last, 1, -1)
            arms.append((contigs, np.minimum(first, last) - 1, np.maximum(first, last), strands))
            read_starts.append(in_read)
            for row in sampled_rows(len(rows), self.batch_number):
                if strands[row] > 0 and placed[row]:
                    bases = rows.field(row, 1)[in_read[row] - 1 : read_end[row]]
                    self.spot_checks.append(
                        AlignedBases(int(contigs[row]), int(first[row]) - 1, bases)
                    )
        if rows.has(14):
            rows.expect(rows.sizes(14) > 0, 14, "an e-value or '.'")
        counts, both_orders = _merged_hybrids(rows)
        flags = GROUP * ((counts > 1) | ~placed) | UNORDERED * both_orders
        # rnaCrosslinkOO sorts the arms by position.
        return _swapped(
            _two_arms(arms, rows.hashes(0), flags, counts), read_starts[0] > read_starts[1]
        )

    def bedpe(self, rows: Rows) -> Records:
        count_column, width_column = 11, 12
        marks = rows.looked_up(10, MARK_NUMBERS)
        marked_by_name = rows.looked_up(6, MARK_NUMBERS) * (marks == 0)
        marks += marked_by_name
        if "_dg.bedpe" in Path(self.path).name:
            crssant = marks == 0
        else:
            crssant = rows.text(6).str.contains(CRSSANT_NAME).to_numpy() & (marks == 0)
        counts = np.ones(len(rows), np.int64)
        if rows.has(count_column):
            counts = _read_counts(rows, count_column)
        else:
            counts[crssant] = _read_counts(rows.where(crssant), 7)
        spans = [(rows.integers(at, "a start"), rows.integers(at + 1, "an end")) for at in (1, 4)]
        # Bioconductor's ranges include both ends, as their widths show.
        closed = np.zeros(len(rows), bool)
        if rows.has(width_column):
            closed = rows.integers(width_column, "a width") == spans[0][1] - spans[0][0] + 1
        arms = []
        for (starts, ends), column, strand in zip(spans, (0, 3), (8, 9), strict=True):
            starts = starts - (closed & (starts > 0))
            rows.expect(ends > starts, column + 2, "an end beyond the arm's start")
            strands = rows.coded(strand, "a strand (+, - or .)", STRANDS_OR_NONE)
            shift = crssant & ~closed & (starts > 0)
            arms.append((self.contig(rows, column), starts - shift, ends - shift, strands))
        names = rows.hashes(6)
        names[marked_by_name != 0] = NO_NAME
        flags = MARK_FLAGS[marks] | GROUP * (crssant | (counts > 1))
        return _swapped(_two_arms(arms, names, flags, counts), MARKS_BACKWARD[marks])

    def pairs(self, rows: Rows) -> Records:
        left, right = (
            self._points(rows, contig, rows.coded(strand, "a strand", STRANDS_OR_NONE))
            for contig, strand in ((1, 5), (3, 6))
        )
        extent = Extent.JUNCTION_SIDES if self.inner_points else Extent.LEFTMOST_BASES
        flags = POINTS | extent_flag(extent) | DUPLICATE * rows.equals(7, "DD")
        records = _two_arms([left, right], rows.hashes(0), flags)
        if self.inner_points:  # The first point is the base after its arm.
            ends = records.pieces[::2, START : END + 1]
            ends -= ends[:, :1] > 0
        return records

    def karr(self, rows: Rows) -> Records:
        arms = []
        for contig, strand, length in ((1, 5, 9), (3, 6, 10)):
            starts = rows.integers(contig + 1, "a position", 1) - 1
            ends = starts + rows.integers(length, "an arm's length", 1)
            rows.expect(ends <= LARGEST_POSITION, length, "an arm's length")
            strands = rows.coded(strand, "a strand", STRANDS_OR_NONE)
            arms.append((self.contig(rows, contig), starts, ends, strands))
        # Arms are sorted by position. L R is a gapped read, and R L a chimeric one.
        gapped, chimeric = rows.equals(11, "L"), rows.equals(11, "R") & rows.has(13)
        right_first = np.where(gapped, arms[0][3] < 0, rows.equals(13, "1"))
        flags = CHIMERIC | UNORDERED * ~(gapped | chimeric)
        return _swapped(_two_arms(arms, rows.hashes(0), flags), right_first)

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


def _swapped(records: Records, rows: NDArray[np.bool_]) -> Records:
    arms = records.pieces.reshape(-1, 2, 4)
    arms[rows] = arms[rows, ::-1]
    return records


def _read_counts(rows: Rows, column: int) -> NDArray[np.int64]:
    return rows.integers(column, "the group's read count", 1, MOST_READS_IN_A_ROW)


def _merged_hybrids(rows: Rows) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The reads that each row of a .hyb file stands for, and if they had both ligation orders."""
    details = rows.text(15)
    if not details.str.contains("=", literal=True).any():
        return np.ones(len(rows), np.int64), np.zeros(len(rows), bool)
    totals = details.str.extract(r"(?:^|;)\s*count_total=([^;]*)").fill_null("1")
    counts = _read_counts(replace(rows, table=rows.table.with_columns(totals)), 15)
    return counts, details.str.contains(r"(?i)two_way_merged=(1|true)").to_numpy()


def _unknown_ends(rows: Rows) -> NDArray[np.bool_]:
    """BEDPE writes `. -1 -1` for an arm that was not placed."""
    return np.any(
        [
            (rows.text(at) == ".").to_numpy()
            | (rows.equals(at + 1, "-1") & rows.equals(at + 2, "-1"))
            for at in (0, 3)
        ],
        axis=0,
    )


def _unknown_points(rows: Rows) -> NDArray[np.bool_]:
    """A .pairs file writes `! 0` for it."""
    return rows.equals(1, "!") | rows.equals(3, "!")


class _Reader(NamedTuple):
    parse: Callable[[_Parser, Rows], Records]
    name_column: int
    names_identify_reads: bool
    unmapped: Callable[[Rows], NDArray[np.bool_]] | None = None


# Of formats that fit equally well, the first is taken.
READERS = {
    tables.JUNCTION: _Reader(_Parser.junctions, 9, True),
    tables.HYB: _Reader(_Parser.hyb, 0, False),
    tables.JUICER: _Reader(_Parser.juicer, 0, True),
    tables.BEDPE: _Reader(_Parser.bedpe, 6, False, _unknown_ends),
    tables.KARR: _Reader(_Parser.karr, 0, True),
    tables.PAIRS: _Reader(_Parser.pairs, 0, True, _unknown_points),
}


def open_table(
    path: FilePath,
    splitting: Splitting,
    progress: Progress,
    keep_names: bool,
    references: Collection[str],
) -> ReadFile:
    """Parse the whole table now, since its reference names are only known at the end."""
    found = find_layout(path, list(READERS), references)
    if found is None:
        raise _unrecognised(path)
    table, layout = found
    in_doubt = table is tables.PAIRS and splitting.pairs == "auto" and not layout.has_header
    inner = karr.is_named_inner(path) if in_doubt else splitting.pairs == "inner"
    parser = _Parser(path, splitting, inner and table is tables.PAIRS)
    batches: list[Records] = []
    for rows, share in read_rows(path, table.kind, layout, references):
        batches += _parsed(parser, table, rows, keep_names)
        parser.batch_number += 1
        progress(f"Reading {Path(path).name}", share)
    if in_doubt and not inner:
        karr.require_leftmost_bases(path, batches)
    # Sorted, so that the order of the rows leaves no trace.
    names = parser.contigs.categories
    renumbered = names.arg_sort().arg_sort().to_numpy().astype(np.int32)
    for records in batches:
        records.pieces[:, CONTIG] = renumbered[records.pieces[:, CONTIG]]
    by_its_name = (
        f"{Path(path).name}: taken for KARR-seq's final .pairs, by its name or folder, so its "
        "points are the arms' inner ends (--pairs overrides)."
    )
    return ReadFile(
        path,
        table.kind,
        dict.fromkeys(names.sort().to_list(), 0),
        ((batches.pop(), 1.0) for _ in range(len(batches))),
        READERS[table].names_identify_reads,
        [check._replace(contig=renumbered[check.contig]) for check in parser.spot_checks],
        parser.inner_points,
        [by_its_name] if in_doubt and inner else [],
        only_chimeras=table is tables.JUNCTION,
    )


def _parsed(parser: _Parser, table: TableFormat, rows: Rows, keep_names: bool) -> Iterator[Records]:
    reader = READERS[table]
    unmapped = reader.unmapped(rows) if reader.unmapped else np.zeros(len(rows), bool)
    for own, parse in ((unmapped, _without_pieces), (~unmapped, reader.parse)):
        if own.any():
            part = rows.where(own)
            records = parse(parser, part)
            if keep_names:
                labels = part.text(reader.name_column).set(pl.Series(records.names == NO_NAME), "")
                records = replace(records, labels=compacted(labels))
            yield records


def _without_pieces(parser: _Parser, rows: Rows) -> Records:
    zeros = np.zeros(len(rows), np.int32)
    first = np.zeros(len(rows) + 1, np.int64)
    return Records(np.zeros((0, 4), np.int32), first, zeros.astype(np.uint64), zeros, zeros + 1)


def _unrecognised(path: FilePath) -> FormatError:
    lines = content_lines(path, longest_line=LONGEST_ROW)
    rows = ((at, line) for at, line in lines if not is_heading(split_fields(line)))
    number, line = next(rows, (None, ""))
    if number is None:
        return FormatError(path, "holds no reads.")
    return FormatError(
        path,
        f"{excerpt(line)} is not a row of SAM, BEDPE, .hyb, .pairs, Juicer medium or "
        "Chimeric.out.junction. BEDPE needs: name, start, end, name, start, end.",
        number,
    )
