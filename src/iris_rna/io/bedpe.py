"""Writing duplexes as BEDPE: no header, a row per duplex, the 5' arm first."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from xopen import xopen

from iris_rna.duplexes import Duplexes, Extent
from iris_rna.errors import FormatError
from iris_rna.io.atomic import replacing
from iris_rna.io.text import FilePath, text_chunks

# The name column says who wrote the row and what it holds, so that it reads back the same.
ROW_NAMES = {
    Extent.WHOLE_ARMS: "iris",
    Extent.LEFTMOST_BASES: "iris:leftmost-bases",
    Extent.JUNCTION_SIDES: "iris:junction-sides",
}
GROUP_SUFFIX = ":group"
ROWS_AT_ONCE = 500_000


def write_bedpe(path: FilePath, duplexes: Mapping[str, Duplexes]) -> None:
    """A duplex that stands for several reads is written once for each. `.gz` compresses."""
    import polars as pl

    filled = {name: rows for name, rows in duplexes.items() if len(rows)}
    tables = list(filled.values()) or [Duplexes()]
    arms = np.concatenate([table.arms for table in tables])
    counts = np.concatenate([table.counts for table in tables])
    kinds = np.concatenate([table.extent for table in tables]) + len(Extent) * (counts > 1)
    rnas = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    rna_names = pl.Series(list(filled), dtype=pl.String)
    row_names = pl.Series([ROW_NAMES[kind] + end for end in ("", GROUP_SUFFIX) for kind in Extent])
    order = np.repeat(np.arange(len(arms)), counts)
    with replacing(path) as partial, xopen(partial, "wb", threads=0) as output:
        for start in range(0, len(order), ROWS_AT_ONCE):
            rows = order[start : start + ROWS_AT_ONCE]
            rna, (start_5, end_5, start_3, end_3) = rna_names.gather(rnas[rows]), arms[rows].T
            columns = [rna, start_5, end_5, rna, start_3, end_3, row_names.gather(kinds[rows])]
            frame = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
            frame = frame.with_columns(score=1, strand_5=pl.lit("+"), strand_3=pl.lit("+"))
            text = frame.write_csv(include_header=False, separator="\t", quote_style="never")
            output.write(text.encode())


def is_ours(path: FilePath) -> bool:
    """Whether a file holds nothing but rows that `write_bedpe` wrote."""
    if not Path(path).is_file():
        return False
    if not Path(path).stat().st_size:
        return True
    names = {name + end for name in ROW_NAMES.values() for end in ("", GROUP_SUFFIX)}
    endings = tuple(f"\t{name}\t1\t+\t+" for name in names)
    try:
        return all(
            line.endswith(endings)
            for _, chunk, _ in text_chunks(path)
            for line in chunk.split("\n")
        )
    except FormatError:
        return False
