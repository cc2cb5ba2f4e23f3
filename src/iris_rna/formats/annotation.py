"""Gene annotations, GTF or BED, as tables of transcripts and exons."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from iris_rna.formats.tables import Layout, Rows, find_layout, read_rows
from iris_rna.formats.text import FilePath, whole_number
from iris_rna.runtime.errors import FormatError

STRANDS = {"+": 1, "-": -1, ".": 1, "": 1}
TRANSCRIPT = ["contig", "strand", "gene_id", "transcript_id"]
CANONICAL_TAG = r'tag "*(Ensembl_canonical|MANE[_ ]Select|RefSeq[_ ]Select)'


def read_annotation(path: FilePath) -> pl.DataFrame:
    """A row per transcript, in the file's order.

    Columns: contig, strand (1 or -1), gene_id, gene_name, transcript_id, canonical, length,
    and the lists `starts` and `ends` of its exons, ascending along the contig.
    """
    found = find_layout(path, _FORMATS)
    if found is None:
        raise FormatError(path, "is neither GTF nor BED (name, start, end, gene, score, strand).")
    exons = found[0].read(path, found[1])
    if exons.is_empty():
        raise FormatError(path, "has no exon lines.")
    exons = exons.with_row_index("order").with_columns(pl.col("order").min().over(TRANSCRIPT))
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
            pl.col(*TRANSCRIPT, "gene_name").first(),
            pl.col("canonical").any(),
            length=(pl.col("end") - pl.col("start")).sum(),
            starts="start",
            ends="end",
        )
        .drop("order")
    )


def _gtf_exons(path: FilePath, layout: Layout) -> pl.DataFrame:
    tables = []
    for rows, _ in read_rows(path, "a GTF file", layout, 9):
        rows.expect(rows.sizes(8) > 0, 8, "the attributes")
        rows = rows.where(rows.equals(2, "exon") | rows.equals(2, "transcript"))
        attributes = rows.text(8)
        gene_id, transcript_id, gene_name, symbol = (
            attributes.str.extract(rf'(?:^|;)\s*{key}\s+"*([^";]+)')
            for key in ("gene_id", "transcript_id", "gene_name", "gene")
        )
        gene_id = gene_id.fill_null(transcript_id)
        rows.expect(gene_id.is_not_null(), 8, 'gene_id "..."; (convert GFF3 with gffread -T)')
        starts, ends = rows.integers(3, "a start", 1), rows.integers(4, "an end", 1)
        rows.expect(ends >= starts, 4, "an end at or beyond the start")
        columns = {
            "contig": rows.text(0),
            "strand": rows.coded(6, "a strand", STRANDS),
            "gene_id": gene_id,
            "gene_name": gene_name.fill_null(symbol).fill_null(gene_id),
            "transcript_id": transcript_id.fill_null(gene_id),
            "canonical": attributes.str.contains(CANONICAL_TAG),
            "start": starts - 1,
            "end": ends,
            "is_exon": rows.equals(2, "exon"),
        }
        tables.append(pl.DataFrame(columns))
    lines = pl.concat(tables).with_columns(pl.col("canonical").any().over(TRANSCRIPT))
    return lines.filter("is_exon").drop("is_exon")


def _bed_exons(path: FilePath, layout: Layout) -> pl.DataFrame:
    genes = pl.concat(_bed_rows(rows) for rows, _ in read_rows(path, "a BED file", layout, 12))
    # Rows of one name are isoforms where they overlap, and copies of the gene elsewhere.
    genes = genes.with_row_index("row").sort("start")
    same_name = ["contig", "strand", "gene_name"]
    apart = (pl.col("start") >= pl.col("end").cum_max().shift().over(same_name)).fill_null(True)
    genes = genes.with_columns(locus=pl.when(apart).then(pl.col("start") + 1))
    genes = genes.with_columns(pl.col("locus").forward_fill().over(same_name)).sort("row")
    exons = genes.explode("offsets", "sizes")
    return exons.select(
        *same_name,
        gene_id=pl.format("{}:{}", "contig", "locus"),
        transcript_id=pl.format("{}#{}", "gene_name", "row"),
        canonical=False,
        start=pl.col("start") + pl.col("offsets"),
        end=pl.col("start") + pl.col("offsets") + pl.col("sizes"),
    )


def _bed_rows(rows: Rows) -> pl.DataFrame:
    starts, ends = rows.integers(1, "a start"), rows.integers(2, "an end")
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


@dataclass(frozen=True)
class _AnnotationFormat:
    position_columns: tuple[int, int]
    fewest_columns: int
    read: Callable[[FilePath, Layout], pl.DataFrame]

    def recognises(self, fields: list[str]) -> bool:
        return len(fields) >= self.fewest_columns and all(
            whole_number(fields[column]) is not None for column in self.position_columns
        )


_FORMATS = (_AnnotationFormat((1, 2), 3, _bed_exons), _AnnotationFormat((3, 4), 9, _gtf_exons))
