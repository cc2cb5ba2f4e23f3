"""Writing duplexes as BEDPE: no header, a row per duplex, the 5' arm first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xopen import xopen

from iris_rna.formats.pieces import Ligation
from iris_rna.formats.text import FilePath, text_chunks
from iris_rna.model.duplexes import Duplexes, Extent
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
ROWS_AT_ONCE = 50_000

# An RNA's read names and ligation orders, one for each of its duplexes.
Origins = Callable[[str], tuple[Sequence[str], NDArray[np.int8]]]


def write_bedpe(
    path: FilePath, duplexes: Mapping[str, Duplexes], origins: Origins | None = None
) -> None:
    """A duplex that stands for several reads is written once for each. `.gz` compresses."""
    with replacing(path) as partial, xopen(partial, "wb", threads=0) as output:
        for rows in _batches(duplexes, origins):
            text = rows.write_csv(include_header=False, separator="\t", quote_style="never")
            output.write(text.encode())


def _batches(duplexes: Mapping[str, Duplexes], origins: Origins | None) -> Iterator[pl.DataFrame]:
    endings = pl.Series([f"{SCORE_AND_STRANDS}\t{mark}" for mark in MARKS])
    for rna, table in duplexes.items():
        names, ligations = origins(rna) if origins else ([""] * len(table), Ligation.UNKNOWN)
        reads = pl.Series([name or "." for name in names], dtype=pl.String)
        marks = (2 * table.extent + (table.counts > 1)) * len(Ligation) + ligations
        ends = np.cumsum(table.counts, dtype=np.int64)
        for start in range(0, table.total, ROWS_AT_ONCE):
            numbers = np.arange(start, min(start + ROWS_AT_ONCE, table.total))
            rows = np.searchsorted(ends, numbers, "right")
            arms = table.arms[rows]
            yield pl.DataFrame(
                {
                    "chrom1": rna,
                    "start1": arms[:, 0],
                    "end1": arms[:, 1],
                    "chrom2": rna,
                    "start2": arms[:, 2],
                    "end2": arms[:, 3],
                    "name": reads.gather(rows),
                    "ending": endings.gather(marks[rows]),
                }
            )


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
