"""Writing duplexes as BEDPE: no header, a row per duplex, the 5' arm first."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import polars as pl
from xopen import xopen

from iris_rna.formats.text import FilePath, text_chunks
from iris_rna.model.duplexes import Duplexes, Extent
from iris_rna.runtime.atomic import replacing
from iris_rna.runtime.errors import FormatError

# The name column says who wrote the row and what it holds, so that it reads back the same.
ROW_NAMES = {
    Extent.WHOLE_ARMS: "iris",
    Extent.LEFTMOST_BASES: "iris:leftmost-bases",
    Extent.JUNCTION_SIDES: "iris:junction-sides",
}
GROUP_SUFFIX = ":group"
ENDINGS = tuple(f"{ROW_NAMES[kind]}{end}\t1\t+\t+" for end in ("", GROUP_SUFFIX) for kind in Extent)
ROWS_AT_ONCE = 50_000


def write_bedpe(path: FilePath, duplexes: Mapping[str, Duplexes]) -> None:
    """A duplex that stands for several reads is written once for each. `.gz` compresses."""
    with replacing(path) as partial, xopen(partial, "wb", threads=0) as output:
        for rows in _batches(duplexes):
            text = rows.write_csv(include_header=False, separator="\t", quote_style="never")
            output.write(text.encode())


def _batches(duplexes: Mapping[str, Duplexes]) -> Iterator[pl.DataFrame]:
    endings = pl.Series(ENDINGS)
    for name, table in duplexes.items():
        kinds = table.extent + len(Extent) * (table.counts > 1)
        per_read = np.repeat(np.arange(len(table)), table.counts)
        for start in range(0, len(per_read), ROWS_AT_ONCE):
            rows = per_read[start : start + ROWS_AT_ONCE]
            arms = table.arms[rows]
            yield pl.DataFrame(
                {
                    "chrom1": name,
                    "start1": arms[:, 0],
                    "end1": arms[:, 1],
                    "chrom2": name,
                    "start2": arms[:, 2],
                    "end2": arms[:, 3],
                    "ending": endings.gather(kinds[rows]),
                }
            )


def is_ours(path: FilePath) -> bool:
    """Whether a file holds nothing but rows that `write_bedpe` wrote."""
    if not Path(path).is_file():
        return False
    if not Path(path).stat().st_size:
        return True
    endings = tuple(f"\t{ending}" for ending in ENDINGS)
    try:
        lines = (line for _, chunk, _ in text_chunks(path) for line in chunk.split("\n"))
        return all(line.endswith(endings) for line in lines)
    except FormatError:
        return False
