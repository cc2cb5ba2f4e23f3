"""Tables of duplexes: STAR junctions, .hyb, BEDPE, .pairs and Juicer medium."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from iris_rna.duplexes import Extent
from iris_rna.errors import FormatError
from iris_rna.io import cigar
from iris_rna.io.bedpe import GROUP_SUFFIX, ROW_NAMES
from iris_rna.io.pieces import (
    CHIMERIC,
    CONTIG,
    GROUP,
    JUNCTIONS,
    REVERSE,
    SCREENED,
    UNORDERED,
    ReadFile,
    Records,
    Sample,
    Splitting,
    extent_flag,
    hash_names,
    sampled_rows,
)
from iris_rna.io.tables import Rows, as_lines, find_layout, read_rows
from iris_rna.io.text import (
    FilePath,
    content_lines,
    excerpt,
    is_heading,
    split_fields,
    whole_number,
)
from iris_rna.progress import Progress

STRANDS = {"+": 1, "-": -1}
STRANDS_OR_NONE = STRANDS | {".": 0, "*": 0, "": 0}
POINTS = CHIMERIC | UNORDERED
# CRSSANT names a duplex group gene,gene,number,coverage, and counts its positions from 1.
CRSSANT_NAME = r"^[^,]+,[^,]+,\d+,[\d.eE+-]+$"


class _Parser:
    """Turns one file's rows into records, numbering the contigs as it meets them."""

    def __init__(self, path: FilePath, splitting: Splitting) -> None:
        self.path, self.splitting = path, splitting
        self.contigs: dict[str, int] = {}
        self.samples: list[Sample] = []
        self.batch_number = 0

    def contig(self, rows: Rows, column: int) -> NDArray[np.int32]:
        names = rows.text(column, "a reference name")
        met = names.unique()
        numbers = [self.contigs.setdefault(name, len(self.contigs)) for name in met]
        return names.replace_strict(met, numbers, return_dtype=pl.Int32).to_numpy()

    def junctions(self, rows: Rows) -> Records:
        names = _hashed(rows.optional(9))
        segments = []
        for contig, strand, start, operations in ((0, 2, 10, 11), (3, 5, 12, 13)):
            cigars = rows.optional(operations)
            rows.expect(cigars.str.contains(cigar.PATTERN), operations, "a CIGAR")
            reverse = rows.coded(strand, "+ or -", STRANDS).to_numpy() < 0
            segment, _ = cigar.cut_at_gaps(
                cigar.parse_cigars(as_lines(cigars)),
                self.contig(rows, contig),
                rows.integers(start, "a start", 1).to_numpy() - 1,
                names,
                reverse * REVERSE | CHIMERIC,
                self.splitting,
            )
            segments.append(segment)
        in_turns = np.arange(2 * len(rows)).reshape(2, -1).T.ravel()
        return Records.concatenate(segments).take(in_turns).joined(2 * np.arange(len(rows)))

    def hyb(self, rows: Rows) -> Records:
        bases = rows.optional(1)
        # rnaCrosslinkOO writes no e-values, and its reference ends are unreliable.
        no_evalues = ((rows.optional(8) == ".") & (rows.optional(14) == ".")).to_numpy()
        arms = []
        for column in (3, 9):
            contigs = self.contig(rows, column)
            in_read, read_end = (rows.integers(column + n, "a place in the read") for n in (1, 2))
            first, last = (rows.integers(column + n, "a position", 1).to_numpy() for n in (3, 4))
            from_read = (
                no_evalues
                & ((read_end > in_read) & (read_end <= bases.str.len_bytes() + 1)).to_numpy()
            )
            last = np.where(from_read, first + (read_end - in_read).to_numpy(), last)
            strands = np.where(first <= last, 1, -1)
            arms.append((contigs, np.minimum(first, last) - 1, np.maximum(first, last), strands))
            self.samples += [
                Sample(contigs[row], first[row] - 1, bases[row][in_read[row] - 1 : read_end[row]])
                for row in sampled_rows(len(rows), self.batch_number)
                if strands[row] > 0
            ]
        return _two_arms(arms, rows.optional(0))

    def bedpe(self, rows: Rows) -> Records:
        names = rows.optional(6)
        grouped = names.str.contains(CRSSANT_NAME)
        if "_dg.bedpe" in Path(self.path).name:
            grouped = ~names.str.starts_with(ROW_NAMES[Extent.WHOLE_ARMS])
        from_crssant = grouped.to_numpy()
        counts = np.ones(len(rows), np.int32)
        counts[from_crssant] = rows.where(grouped).integers(7, "the group's read count", 1)
        arms = []
        for column, strand in ((0, 8), (3, 9)):
            starts, ends = rows.integers(column + 1, "a start"), rows.integers(column + 2, "an end")
            rows.expect(ends > starts, column + 2, "an end beyond the arm's start")
            strands = rows.coded(strand, "a strand (+, - or .)", STRANDS_OR_NONE).to_numpy()
            shift = (grouped & (starts > 0)).cast(pl.Int64)
            span = (starts - shift).to_numpy(), (ends - shift).to_numpy()
            arms.append((self.contig(rows, column), *span, strands))
        our_flags = {
            name + suffix: extent_flag(extent) | SCREENED | flag
            for extent, name in ROW_NAMES.items()
            for suffix, flag in (("", 0), (GROUP_SUFFIX, GROUP))
        }
        flags = names.replace_strict(our_flags, default=0, return_dtype=pl.Int32).to_numpy()
        names = names.replace(list(our_flags), "")
        return _two_arms(arms, names, flags | from_crssant * GROUP | UNORDERED, counts)

    def pairs(self, rows: Rows) -> Records:
        arms = [
            self._points(rows, contig, rows.coded(strand, "a strand", STRANDS_OR_NONE).to_numpy())
            for contig, strand in ((1, 5), (3, 6))
        ]
        return _two_arms(arms, rows.optional(0), POINTS | extent_flag(Extent.LEFTMOST_BASES))

    def juicer(self, rows: Rows) -> Records:
        # Its strand columns orient a Hi-C junction, and say nothing of the RNA's strand.
        arms = [self._points(rows, contig, 0) for contig in (2, 6)]
        rows.text(8, "a fragment number")
        return _two_arms(arms, rows.optional(0), POINTS | extent_flag(Extent.JUNCTION_SIDES))

    def _points(self, rows: Rows, column: int, strands: ArrayLike) -> tuple[ArrayLike, ...]:
        positions = rows.integers(column + 1, "a position", 1).to_numpy()
        return self.contig(rows, column), positions - 1, positions, strands


def _hashed(names: pl.Series) -> NDArray[np.uint64]:
    return hash_names(np.frombuffer(as_lines(names), np.uint8), len(names))


def _two_arms(
    arms: Sequence[Sequence[ArrayLike]],
    names: pl.Series,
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
        _hashed(names),
        np.full(len(names), flags, np.int32),
        np.full(len(names), counts, np.int32),
    )


@dataclass(frozen=True)
class _TableFormat:
    """`shape` matches a row written with a letter per field: n for a number, s for a strand."""

    kind: str
    shape: str
    width: int
    parse: Callable[[_Parser, Rows], Records]
    names_identify_reads: bool

    def recognises(self, fields: list[str]) -> bool:
        letters = (
            "n" if whole_number(field) is not None else "s" if field in STRANDS_OR_NONE else "t"
            for field in fields
        )
        return re.match(self.shape, "".join(letters)) is not None


FORMATS = (
    _TableFormat(JUNCTIONS, r".ns.ns.nn.ntnt", 14, _Parser.junctions, True),
    _TableFormat("a .hyb file", r".[ts]..nnnn..nnnn", 15, _Parser.hyb, False),
    _TableFormat("a Juicer medium file", r".[ns].nn[ns].nnnn$", 9, _Parser.juicer, True),
    _TableFormat("a BEDPE file", r".nn.nn", 10, _Parser.bedpe, False),
    _TableFormat("a .pairs file", r"..n.n(ss|s*$)", 7, _Parser.pairs, True),
)


def open_table(path: FilePath, splitting: Splitting, progress: Progress) -> ReadFile:
    """Parse the whole table now, since its reference names are only known at the end."""
    found = find_layout(path, FORMATS)
    if found is None:
        raise _unrecognised(path)
    table, layout = found
    parser, batches = _Parser(path, splitting), []
    for rows, share in read_rows(path, table.kind, layout, table.width):
        batches.append(table.parse(parser, rows))
        parser.batch_number += 1
        progress(f"Reading {Path(path).name}", share)
    # Sorted, so that the order of the rows leaves no trace.
    contigs = sorted(parser.contigs)
    renumbered = np.argsort([parser.contigs[name] for name in contigs])
    for records in batches:
        records.pieces[:, CONTIG] = renumbered[records.pieces[:, CONTIG]]
    return ReadFile(
        path,
        table.kind,
        dict.fromkeys(contigs, 0),
        ((batches.pop(), 1.0) for _ in range(len(batches))),
        table.names_identify_reads,
        [sample._replace(contig=renumbered[sample.contig]) for sample in parser.samples],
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
