"""Gene annotations, GTF, GFF3 or BED, as tables of transcripts and exons."""

from collections.abc import Collection

import polars as pl

from iris_rna.formats.bed_genes import BED, bed_exons
from iris_rna.formats.gff import GFF, TRANSCRIPT, gff_exons
from iris_rna.formats.layout import LONGEST_ROW, find_layout
from iris_rna.formats.text import FilePath, content_lines
from iris_rna.runtime.errors import FormatError

READERS = {BED: bed_exons, GFF: gff_exons}


def read_annotation(path: FilePath, references: Collection[str] = ()) -> pl.DataFrame:
    """A row per transcript, in the file's order. Names in `references` may start with #.

    Columns: contig, whether it is circular, strand (1, -1 or 0 if unknown), gene_id, gene_name,
    locus (where this copy of the gene starts, from 1), transcript_id, canonical, length, and the
    lists `starts` and `ends` of its exons, ascending along the contig.
    """
    found = find_layout(path, list(READERS), references)
    if found is None:
        number, _ = next(content_lines(path, longest_line=LONGEST_ROW), (None, ""))
        cause = "is neither GTF nor BED (name, start, end, gene, score, strand), nor GFF3."
        raise FormatError(path, cause, number)
    exons = READERS[found[0]](path, found[1], references)
    exons = exons.with_row_index("order")
    exons = exons.with_columns(pl.col("order").min().over(*TRANSCRIPT, "locus"))
    exons = exons.sort("order", "start")
    # Exons that touch or overlap are one stretch of RNA.
    reached = pl.col("end").cum_max().shift().over("order")
    exons = exons.with_columns(stretch=(pl.col("start") > reached).fill_null(True).cum_sum())
    exons = exons.group_by("stretch", maintain_order=True).agg(
        pl.exclude("end").first(), pl.col("end").max()
    )
    return (
        exons.group_by("order", maintain_order=True)
        .agg(
            pl.col(*TRANSCRIPT, "gene_name", "locus", "circular").first(),
            pl.col("canonical").any(),
            length=(pl.col("end") - pl.col("start")).sum(),
            starts="start",
            ends="end",
        )
        .drop("order")
    )
