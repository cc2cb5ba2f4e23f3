"""Genes in GTF and GFF3, which differ in how a line names its transcript and gene."""

from collections.abc import Collection
from urllib.parse import unquote

import polars as pl

from iris_rna.formats.gene_lines import STRAND, STRANDS, locus
from iris_rna.formats.layout import Column, Layout, TableFormat, is_number
from iris_rna.formats.table_formats import REFERENCE
from iris_rna.formats.tables import Rows, read_rows
from iris_rna.formats.text import FilePath
from iris_rna.runtime.errors import FormatError

GFF = TableFormat(
    kind="a GTF or GFF3 file",
    columns=(
        Column(REFERENCE),
        Column("source", required=False),
        Column("feature type"),
        Column("start", is_number),
        Column("end stop", is_number),
        Column("score", required=False),
        STRAND,
        Column("frame phase", required=False),
        Column("attributes attribute group"),
    ),
)
GENE = ["contig", "strand", "gene_id"]
TRANSCRIPT = [*GENE, "transcript_id"]
CANONICAL_TAG = r"tag[ =][^;]*(Ensembl_canonical|MANE[_ ]Select|RefSeq[_ ]Select)"
# What a line is, by its type. The parts of a coding gene stand in for exons where it has none.
GENE_LINE, TRANSCRIPT_LINE, EXON, CODING_PART, OTHER = range(5)
TYPES = {
    EXON: "^(|noncoding_|pseudogenic_)exon$",
    CODING_PART: "^(cds|(start|stop)_codon|(five_prime_|three_prime_|[35]'?)?utr)$",
    TRANSCRIPT_LINE: "(rna|transcript)$",
    GENE_LINE: "gene$",
}
NEVER_SPLICED = "^[^m].*rna$"
# A ribosomal frameshift splits a CDS, and skips a base or two of an unbroken RNA.
LONGEST_FRAMESHIFT = 3
GFF3_ATTRIBUTE = r'^\s*[^\s";=]+='
SEQUENCES_FOLLOW = "##FASTA"


def gff_exons(path: FilePath, layout: Layout, references: Collection[str]) -> pl.DataFrame:
    parts: list[pl.DataFrame] = []
    is_gff3 = None
    for rows, _ in read_rows(path, GFF.kind, layout, references, SEQUENCES_FOLLOW):
        rows.expect(rows.sizes(8) > 0, 8, "the attributes")
        if is_gff3 is None:
            is_gff3 = rows.text(8).head(100).str.contains(GFF3_ATTRIBUTE).any()
        parts.append(_gff3_lines(rows) if is_gff3 else _gtf_lines(rows))
    lines = pl.concat(parts) if parts else pl.DataFrame()
    if is_gff3:
        lines = _with_ancestors(path, lines)
    if not parts or not lines["shows_exons"].any():
        raise FormatError(path, "has no exon lines, and no CDS lines.")
    return _exons(lines)


def _kinds(rows: Rows) -> pl.Series:
    types = rows.text(2)
    distinct = types.unique()
    kind = pl.coalesce(
        *(pl.when(pl.first().str.contains(f"(?i){words}")).then(n) for n, words in TYPES.items()),
        OTHER,
    )
    return types.replace_strict(distinct, distinct.to_frame().select(kind).to_series())


def _lines(rows: Rows, **named: pl.Series) -> pl.DataFrame:
    """The columns that both formats have, and those `named`."""
    starts, ends = rows.integers(3, "a start", 1), rows.integers(4, "an end", 1)
    rows.expect(ends >= starts, 4, "an end at or beyond the start")
    kinds = _kinds(rows)
    columns = {
        "contig": rows.text(0),
        "strand": rows.coded(6, "a strand", STRANDS),
        "kind": kinds,
        "start": starts - 1,
        "end": ends,
        "canonical": rows.text(8).str.contains(CANONICAL_TAG),
        "shows_exons": kinds.is_in([EXON, CODING_PART])
        | rows.text(2).str.contains(f"(?i){NEVER_SPLICED}"),
        "line": rows.table["line"],
    }
    return pl.DataFrame(columns | named)


def _gtf_lines(rows: Rows) -> pl.DataFrame:
    def value(key: str) -> pl.Series:
        return rows.text(8).str.extract(rf'(?:^|;)\s*{key}\s+"*([^";]+)')

    rows = rows.where((_kinds(rows) != OTHER).to_numpy())
    # Most lines of a genome are coding parts of transcripts that have exons, and add nothing.
    kinds, transcript_id = _kinds(rows), value("transcript_id")
    with_exons = transcript_id.is_in(transcript_id.filter(kinds == EXON).implode())
    needed = (kinds != CODING_PART) | ~with_exons.fill_null(False)
    rows, transcript_id = rows.where(needed.to_numpy()), transcript_id.filter(needed)
    gene_id = value("gene_id").fill_null(transcript_id)
    unnamed = gene_id.is_null() & (kinds.filter(needed) != GENE_LINE)
    rows.expect(~unnamed, 8, 'gene_id "...";')
    gene_name = value("gene_name")
    if gene_name.has_nulls():
        gene_name = gene_name.fill_null(value("gene")).fill_null(gene_id)
    lines = _lines(
        rows,
        gene_id=gene_id,
        gene_name=gene_name,
        transcript_id=transcript_id.fill_null(gene_id),
        first_exon=rows.text(8).str.contains(r'exon_number "*1\b'),
    )
    return lines.with_columns(circular=False).drop_nulls("gene_id")


def _gff3_lines(rows: Rows) -> pl.DataFrame:
    def value(key: str, kinds: Collection[int] = range(OTHER + 1)) -> pl.Series:
        text = rows.text(8).set(~kind.is_in(list(kinds)), None)
        return text.str.extract(rf"(?:^|;)\s*{key}=([^;]+)")

    kind = _kinds(rows)
    return _lines(
        rows,
        id=value("ID"),
        parent=value("Parent"),
        name=value("Name", (GENE_LINE, TRANSCRIPT_LINE, CODING_PART, OTHER)),
        symbol=value("(?:gene_name|gene)"),
        gene_id=value("(?:gene_id|geneID|locus_tag)"),
        transcript_id=value("transcript_id", (TRANSCRIPT_LINE, OTHER)),
        lone_part=(kind == CODING_PART) & (rows.text(2).str.to_lowercase() != "cds"),
        circular=rows.text(8).str.contains("Is_circular=true", literal=True),
    )


def _with_ancestors(path: FilePath, lines: pl.DataFrame) -> pl.DataFrame:
    """GFF3's lines with the ids and names of their transcripts and genes, as GTF's have them."""
    is_part, kind = pl.col("kind").is_in([EXON, CODING_PART]), pl.col("kind")
    lines = lines.with_columns(
        pl.col("circular").any().over("contig"),
        pl.col("parent").str.split(","),
        has_id=pl.col("id").is_not_null(),
        id=pl.coalesce("id", pl.format("{}:{}-{}", "contig", pl.col("start") + 1, "end")),
    ).explode("parent")
    features = lines.filter(~is_part).unique(["contig", "id"], keep="first", maintain_order=True)

    def inherited(table: pl.DataFrame, key: str, suffix: str) -> pl.DataFrame:
        columns = pl.col("parent", "kind", "name", "symbol", "gene_id", "transcript_id")
        known = features.select("contig", pl.col("id").alias(key), columns.name.suffix(suffix))
        return table.join(known, on=["contig", key], how="left", maintain_order="left")

    lines = inherited(lines, "parent", "_above")
    orphan = pl.col("parent").is_not_null() & pl.col("kind_above").is_null()
    nameless = pl.col("gene_id").is_null() & pl.col("symbol").is_null()
    if (lost := lines.filter(is_part & orphan & nameless)).height:
        cause = f"its Parent, {lost['parent'][0]}, is on no line of this GFF3 file."
        raise FormatError(path, cause, lost["line"][0])
    # Whatever has exons is a transcript. A lone UTR or codon belongs to none.
    parents = lines.filter(is_part)["parent"].unique().implode()
    lines = lines.with_columns(
        kind=pl.when((kind == OTHER) & pl.col("id").is_in(parents))
        .then(TRANSCRIPT_LINE)
        .otherwise("kind")
    ).filter((kind != OTHER) & ~(pl.col("lone_part") & pl.col("parent").is_null()))
    # A CDS may hang on its gene directly, and is then a transcript of its own.
    on_gene = (pl.col("kind_above") == GENE_LINE) & (kind == CODING_PART) & pl.col("has_id")
    own = ~is_part | pl.col("parent").is_null() | on_gene.fill_null(False)
    lines = lines.with_columns(
        transcript=pl.when(own).then("id").otherwise("parent"),
        transcript_id=pl.when(own).then("transcript_id").otherwise("transcript_id_above"),
        gene=pl.when(orphan & ~nameless)
        .then(pl.coalesce("gene_id", "symbol"))
        .otherwise(pl.coalesce("parent_above", "parent", "id")),
    )
    lines = inherited(lines, "gene", "_top")
    # A miRNA's exon is three levels below its gene.
    lines = lines.with_columns(gene=pl.coalesce("parent_top", "gene")).select(
        pl.exclude("^.*_top$")
    )
    lines = inherited(lines, "gene", "_top")
    gene_id = pl.coalesce("gene_id_top", _bare("gene"))
    top_name = pl.when(pl.col("kind_top") == GENE_LINE).then("name_top")
    lines = lines.with_columns(
        gene_id=gene_id,
        gene_name=pl.coalesce(top_name, "symbol_top", "symbol", "name_top", gene_id),
        transcript_id=pl.coalesce("transcript_id", _bare("transcript")),
        first_exon=False,
    )
    return lines.with_columns(
        _unescaped(lines[name]) for name in ("gene_id", "gene_name", "transcript_id")
    )


def _bare(column: str) -> pl.Expr:
    """An ID without the prefix that NCBI or Ensembl gives it."""
    return pl.col(column).str.replace(r"^(gene|rna|transcript)[-:]", "")


def _unescaped(names: pl.Series) -> pl.Series:
    escaped = names.filter(names.str.contains("%", literal=True)).unique().to_list()
    return names.replace({name: unquote(name) for name in escaped})


def _exons(lines: pl.DataFrame) -> pl.DataFrame:
    """Each transcript's exons: its exon lines, or else its coding parts, or else its own span."""
    kind = pl.col("kind")
    genes, lines = lines.filter(kind == GENE_LINE), lines.filter(kind != GENE_LINE)
    lines = _copies_apart(lines)
    childless = genes.join(lines, on=["contig", "gene_id"], how="anti")
    lines = pl.concat(
        [lines, childless.with_columns(kind=pl.lit(TRANSCRIPT_LINE, lines["kind"].dtype))]
    )
    lines = lines.with_columns(
        pl.col("canonical").any().over(TRANSCRIPT),
        has_exons=(kind == EXON).any().over("contig", "gene_id", "transcript_id"),
        has_parts=(kind != TRANSCRIPT_LINE).any().over("contig", "gene_id", "transcript_id"),
    )
    # A transcript whose exons were filtered out must not pass for its gene's longest.
    bare = ~pl.col("has_parts").any().over("contig", "gene_id")
    exons = pl.concat(
        [
            lines.filter((kind == EXON) | bare),
            _coding_exons(lines.filter(~pl.col("has_exons") & pl.col("has_parts")), lines, genes),
        ]
    )
    spans = exons.group_by(TRANSCRIPT).agg(pl.col("start").min(), pl.col("end").max())
    # Transcripts of one id that neither overlap nor share a gene line are copies of the gene.
    whole_genes = genes.select(
        *GENE, transcript_id=pl.lit(None, pl.String), start="start", end="end"
    )
    loci = locus(pl.concat([spans, whole_genes]), GENE).select(*TRANSCRIPT, "locus")
    exons = exons.join(loci, on=TRANSCRIPT).sort("line", "transcript_id")
    return exons.select(*TRANSCRIPT, "gene_name", "locus", "canonical", "circular", "start", "end")


def _copies_apart(lines: pl.DataFrame) -> pl.DataFrame:
    """UCSC gives the copies of a transcript one id. Each starts again with its exon number 1."""
    first_start = pl.when(pl.col("first_exon") & (pl.col("kind") == EXON)).then("start")
    repeated = lines.filter("first_exon").filter(
        first_start.drop_nulls().n_unique().over(TRANSCRIPT) > 1
    )
    if repeated.is_empty():
        return lines
    copies = lines.join(repeated, on=TRANSCRIPT, how="semi").filter(pl.col("kind") == EXON)
    # Exons are numbered along the RNA or along the contig, so number 1 opens or closes a copy.
    copies = copies.sort("start")
    first, number = pl.col("first_exon"), pl.col("first_exon").cum_sum()
    copy = pl.when(first.first()).then(number).otherwise(number - first + 1).over(TRANSCRIPT)
    copies = copies.with_columns(
        transcript_id=pl.when(copy > 1)
        .then(pl.format("{}_{}", "transcript_id", copy))
        .otherwise("transcript_id")
    )
    return pl.concat([lines.join(repeated, on=TRANSCRIPT, how="anti"), copies])


def _coding_exons(coding: pl.DataFrame, lines: pl.DataFrame, genes: pl.DataFrame) -> pl.DataFrame:
    """Coding parts, with the outer ones stretched to the ends of their transcript or gene."""
    start, end, kind = pl.col("start"), pl.col("end"), pl.col("kind")
    # In a gene with exons, a CDS that names no transcript of them is no further isoform.
    coding = coding.join(lines.filter("has_exons"), on=GENE, how="anti")
    bounds = genes.unique(GENE, keep="none").select(*GENE, low="start", high="end")
    own = kind == TRANSCRIPT_LINE
    parts = (
        coding.join(bounds, on=GENE, how="left")
        .with_columns(
            low=pl.coalesce(pl.when(own).then(start).min().over(TRANSCRIPT), "low"),
            high=pl.coalesce(pl.when(own).then(end).max().over(TRANSCRIPT), "high"),
        )
        .filter(~own)
        .sort("start")
    )
    following = start.shift(-1).over(TRANSCRIPT)
    return parts.with_columns(
        start=pl.when(start == start.min().over(TRANSCRIPT))
        .then(pl.min_horizontal("start", "low"))
        .otherwise("start"),
        end=pl.when(end == end.max().over(TRANSCRIPT))
        .then(pl.max_horizontal("end", "high"))
        .when((following - end).is_between(1, LONGEST_FRAMESHIFT))
        .then(following)
        .otherwise("end"),
    ).drop("low", "high")
