"""Genes in BED, with up to 12 columns."""

from collections.abc import Collection

import polars as pl

from iris_rna.formats.gene_lines import STRAND, STRANDS, locus
from iris_rna.formats.layout import Column, Layout, TableFormat, is_number
from iris_rna.formats.table_formats import REFERENCE
from iris_rna.formats.tables import Rows, read_rows
from iris_rna.formats.text import FilePath
from iris_rna.runtime.errors import FormatError

_UNUSED = ("thickStart", "thickEnd", "itemRgb", "blockCount")
BED = TableFormat(
    kind="a BED file",
    columns=(
        Column(REFERENCE),
        Column("start chromStart", is_number),
        Column("end chromEnd stop", is_number),
        Column("gene_name gene name symbol gene_id id", required=False),
        Column("score", required=False),
        STRAND,
        *(
            Column(name, required=False)
            for name in (*_UNUSED, "blockSizes", "blockStarts chromStarts")
        ),
    ),
    named_columns=("width",),
)


def bed_exons(path: FilePath, layout: Layout, references: Collection[str]) -> pl.DataFrame:
    parts = [_bed_rows(rows) for rows, _ in read_rows(path, BED.kind, layout, references)]
    if not parts:
        raise FormatError(path, "holds no genes.")
    # Rows of one name are isoforms where they overlap, and copies of the gene elsewhere.
    same_name = ["contig", "strand", "gene_name"]
    genes = locus(pl.concat(parts).with_row_index("row"), same_name).sort("row")
    return genes.explode("offsets", "sizes").select(
        *same_name,
        "locus",
        gene_id=pl.format("{}:{}", "contig", "locus"),
        transcript_id=pl.format("{}#{}", "gene_name", "row"),
        canonical=False,
        circular=False,
        start=pl.col("start") + pl.col("offsets"),
        end=pl.col("start") + pl.col("offsets") + pl.col("sizes"),
    )


def _bed_rows(rows: Rows) -> pl.DataFrame:
    rows.expect(rows.sizes(0) > 0, 0, "a reference name")
    starts, ends = rows.integers(1, "a start"), rows.integers(2, "an end")
    if rows.has(12):  # Bioconductor's ranges include both ends, as their widths show.
        starts -= (rows.integers(12, "a width") == ends - starts + 1) & (starts > 0)
    rows.expect(ends > starts, 2, "an end beyond the start")
    columns = {
        "contig": rows.text(0),
        "strand": rows.coded(5, "a strand", STRANDS),
        "gene_name": rows.text(3),
        "start": starts,
        "end": ends,
        "sizes": rows.text(10),
        "offsets": rows.text(11),
    }
    unspliced = pl.col("offsets") == ""
    genes = pl.DataFrame(columns).with_columns(
        gene_name=pl.when(pl.col("gene_name").is_in(["", "."]))
        .then(pl.format("{}:{}-{}", "contig", pl.col("start") + 1, "end"))
        .otherwise("gene_name"),
        sizes=pl.when(unspliced)
        .then((pl.col("end") - pl.col("start")).cast(pl.String))
        .otherwise("sizes"),
        offsets=pl.when(unspliced).then(pl.lit("0")).otherwise("offsets"),
    )
    rows.expect(genes["sizes"].str.contains(r"^([1-9]\d{0,8}(,|$))+$"), 10, "the block sizes")
    rows.expect(genes["offsets"].str.contains(r"^(\d{1,9}(,|$))+$"), 11, "the block starts")
    genes = genes.with_columns(
        pl.col("sizes", "offsets").str.extract_all(r"\d+").cast(pl.List(pl.Int64))
    )
    rows.expect(genes["sizes"].list.len() == genes["offsets"].list.len(), 11, "a start per block")
    return genes
