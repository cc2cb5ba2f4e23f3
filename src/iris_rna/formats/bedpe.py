"""Writing duplexes as BEDPE: no header, a row per duplex, the 5' arm or earlier RNA first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from iris_rna.formats.pieces import Ligation
from iris_rna.formats.text import FilePath, text_chunks
from iris_rna.model.duplexes import POINT_ARM, Duplexes, Extent, TwoArmRows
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
SCORE = "1"
ROWS_AT_ONCE = 50_000

# The read name and the ligation order of each row.
Origins = tuple[Sequence[str], NDArray[np.int8]]


def write_bedpe(
    path: FilePath,
    duplexes: Mapping[str, Duplexes],
    origins: Callable[[str], Origins] | None = None,
    between: JoinedReads | None = None,
    between_origins: Origins | None = None,
    turned: Mapping[str, int] | None = None,
) -> None:
    """Each RNA's duplexes, and then the reads `between` RNAs. `.gz` compresses.

    A row that stands for several reads is written once for each. `turned` has the lengths of the
    RNAs that are their sequence's reverse complement. Their arms are put on its minus strand.
    """
    turned = turned or {}
    with replacing(path) as partial, xopen(partial, "wb", threads=0) as output:
        for rna, table in duplexes.items():
            rnas, own = np.broadcast_to(0, (len(table), 2)), origins(rna) if origins else None
            output.writelines(_lines(table, [rna], rnas, own, turned))
        if between is not None:
            output.writelines(_lines(between, between.names, between.rnas, between_origins, turned))


def _lines(
    table: TwoArmRows,
    rna_names: Sequence[str],
    rnas: NDArray,
    origins: Origins | None,
    turned: Mapping[str, int],
) -> Iterator[bytes]:
    import polars as pl  # slow to load, and a run on a BAM has no use for it

    mirrors = np.array([turned.get(name, 0) for name in rna_names])
    names, ligations = origins or ([""] * len(table), Ligation.UNKNOWN)
    reads, references = (
        pl.Series([name or "." for name in names], dtype=pl.String),
        pl.Series(rna_names),
    )
    marks = (2 * table.extent + (table.counts > 1)) * len(Ligation) + ligations
    ends, total = np.cumsum(table.counts, dtype=np.int64), table.total
    for start in range(0, total, ROWS_AT_ONCE):
        rows = np.searchsorted(ends, np.arange(start, min(start + ROWS_AT_ONCE, total)), "right")
        columns, strands = {}, {}
        for side in 0, 1:
            own = rnas[rows, side]
            arms = table.arms[rows, 2 * side : 2 * side + 2]
            if (minus := mirrors[own] > 0).any():
                arms[minus] = _mirrored(arms[minus], table.extent[rows[minus]], mirrors[own[minus]])
            columns[f"chrom{side}"] = references.gather(own)
            columns[f"start{side}"], columns[f"end{side}"] = map(pl.Series, arms.T)
            strands[f"strand{side}"] = pl.Series(["+", "-"]).gather(minus.astype(np.uint8))
        batch = pl.DataFrame(
            {**columns, "name": reads.gather(rows), "score": SCORE, **strands}
        ).with_columns(mark=pl.Series(list(MARKS)).gather(marks[rows]))
        yield batch.write_csv(include_header=False, separator="\t", quote_style="never").encode()


def _mirrored(arms: NDArray, extents: NDArray, lengths: NDArray) -> NDArray:
    # On the minus strand, the leftmost base is the one that ends its arm.
    shifts = np.minimum(POINT_ARM, lengths - arms[:, 1]) * (extents == Extent.LEFTMOST_BASES)
    return (lengths - shifts)[:, None] - arms[:, ::-1]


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
            and row[7] == SCORE
            and {*row[8:10]} <= {"+", "-"}
            and row[10 if len(row) == 11 else 6] in MARKS
            for row in rows
        )
    except FormatError:
        return False
