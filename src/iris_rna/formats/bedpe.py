"""Writing duplexes as BEDPE: no header, a row per duplex, the 5' arm or earlier RNA first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xopen import xopen

from iris_rna.formats.pieces import Ligation
from iris_rna.formats.text import FilePath, text_chunks
from iris_rna.model.duplexes import Duplexes, Extent, TwoArmRows
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.runtime.atomic import replacing
from iris_rna.runtime.errors import FormatError

_EXTENTS = {
    Extent.WHOLE_ARMS: "",
    Extent.LEFTMOST_BASES: ":leftmost-bases",
    Extent.JUNCTION_SIDES: ":junction-sides",
}
_LIGATIONS = {Ligation.UNKNOWN: "", Ligation.FORWARD: ":forward", Ligation.BACKWARD: ":backward"}
# A mark says who wrote the row and what it holds, so that it reads back the same. It is the
# eleventh column, or the name in a file of ten.
MARKS = {
    f"iris{_EXTENTS[extent]}{':group' * group}{_LIGATIONS[ligation]}": (extent, group, ligation)
    for extent, group, ligation in product(Extent, (False, True), Ligation)
}
SCORE_AND_STRANDS = "1\t+\t+"
ENDINGS = pl.Series([f"{SCORE_AND_STRANDS}\t{mark}" for mark in MARKS])
ROWS_AT_ONCE = 50_000

# The read name and the ligation order of each row.
Origins = tuple[Sequence[str], NDArray[np.int8]]


def write_bedpe(
    path: FilePath,
    duplexes: Mapping[str, Duplexes],
    origins: Callable[[str], Origins] | None = None,
    between: JoinedReads | None = None,
    between_origins: Origins | None = None,
) -> None:
    """Each RNA's duplexes, and then the reads `between` RNAs. `.gz` compresses.

    A row that stands for several reads is written once for each.
    """
    with replacing(path) as partial, xopen(partial, "wb", threads=0) as output:
        for rna, table in duplexes.items():
            rnas = np.broadcast_to(0, (len(table), 2))
            output.writelines(_lines(table, [rna], rnas, origins(rna) if origins else None))
        if between is not None:
            output.writelines(_lines(between, between.names, between.rnas, between_origins))


def _lines(
    table: TwoArmRows, rna_names: Sequence[str], rnas: NDArray, origins: Origins | None
) -> Iterator[bytes]:
    names, ligations = origins or ([""] * len(table), Ligation.UNKNOWN)
    reads, references = (
        pl.Series([name or "." for name in names], dtype=pl.String),
        pl.Series(rna_names),
    )
    marks = (2 * table.extent + (table.counts > 1)) * len(Ligation) + ligations
    ends, total = np.cumsum(table.counts, dtype=np.int64), table.total
    for start in range(0, total, ROWS_AT_ONCE):
        rows = np.searchsorted(ends, np.arange(start, min(start + ROWS_AT_ONCE, total)), "right")
        arms = table.arms[rows]
        batch = pl.DataFrame(
            {
                "chrom1": references.gather(rnas[rows, 0]),
                "start1": arms[:, 0],
                "end1": arms[:, 1],
                "chrom2": references.gather(rnas[rows, 1]),
                "start2": arms[:, 2],
                "end2": arms[:, 3],
                "name": reads.gather(rows),
                "ending": ENDINGS.gather(marks[rows]),
            }
        )
        yield batch.write_csv(include_header=False, separator="\t", quote_style="never").encode()


def is_ours(path: FilePath) -> bool:
    """Whether a file holds nothing but rows that `write_bedpe` wrote."""
    if not Path(path).is_file():
        return False
    if not Path(path).stat().st_size:
        return True
    try:
        rows = (line.split("\t") for _, chunk, _ in text_chunks(path) for line in chunk.split("\n"))
        return all(
            len(row) in (10, 11)
            and "\t".join(row[7:10]) == SCORE_AND_STRANDS
            and row[10 if len(row) == 11 else 6] in MARKS
            for row in rows
        )
    except FormatError:
        return False
