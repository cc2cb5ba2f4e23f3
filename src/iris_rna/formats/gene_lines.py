"""What the annotation formats share: strands, and telling copies of a gene from its isoforms."""

from collections.abc import Sequence

import polars as pl

from iris_rna.formats.layout import Column

STRANDS = {"+": 1, "-": -1, ".": 0, "?": 0}
STRAND = Column("strand", {*STRANDS, "*", ""}.__contains__, required=False)


def locus(spans: pl.DataFrame, gene: Sequence[str]) -> pl.DataFrame:
    """Add `locus`: the first base, from 1, of each run of overlapping spans of a gene."""
    apart = (pl.col("start") >= pl.col("end").cum_max().shift().over(gene)).fill_null(True)
    spans = spans.sort("start").with_columns(locus=pl.when(apart).then(pl.col("start") + 1))
    return spans.with_columns(pl.col("locus").forward_fill().over(gene))
