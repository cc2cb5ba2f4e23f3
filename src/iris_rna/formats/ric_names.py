"""The read names in the RIC-seq pipeline's SAM, which has a record for each arm."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import hash_labels

if TYPE_CHECKING:
    import polars as pl

# Where the arms came from, their pair's number, the RNA's strand, the chimeric half, the read.
NAME = re.compile(
    r"^(Part|Chimeric|AlignPair)(?:Whole|Segment)?_(\d+)_(Plus|Minus)_(Head_|Tail_)?(.+)$"
)


class RicNames(NamedTuple):
    """For each record. Two that have one number in `pairs` are the arms of a duplex."""

    reads: "pl.Series"
    pairs: NDArray[np.uint64]
    minus: NDArray[np.bool_]
    gapped: NDArray[np.bool_]
    mates: NDArray[np.bool_]
    tails: NDArray[np.bool_]


def parse_names(labels: "pl.Series") -> RicNames:
    """A name of another form is a read, and a pair, of its own."""
    parts = labels.str.extract_groups(NAME.pattern).struct.unnest()
    source, number, strand, half = (part.fill_null("") for part in parts.get_columns()[:4])
    reads = parts.to_series(4).fill_null(labels)
    return RicNames(
        reads,
        hash_labels(source + number + "_" + reads),
        (strand == "Minus").to_numpy(),
        (source == "Part").to_numpy(),
        (source == "AlignPair").to_numpy(),
        (half == "Tail_").to_numpy(),
    )
