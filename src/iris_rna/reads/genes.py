"""One transcript for each gene of an annotation."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from iris_rna.formats.names import listing, suggestion
from iris_rna.formats.pieces import offsets
from iris_rna.formats.text import FilePath
from iris_rna.reads.transcripts import Transcripts, places
from iris_rna.runtime.errors import FormatError, IrisError

GENE = ["contig", "strand", "gene_id", "gene_name", "locus"]


def choose_transcripts(
    path: FilePath,
    isoforms: pl.DataFrame,
    contigs: Mapping[str, int],
    asked: Sequence[str],
    notes: list[str],
) -> Transcripts:
    """The isoform that is `asked` for, else the canonical one, else the longest.

    `isoforms` is the annotation, with its contigs named as in `contigs`. An RNA that is asked
    for bears the name that it was asked by.
    """
    isoforms = isoforms.with_row_index("row").with_columns(
        number=pl.col("contig").replace_strict(list(contigs), list(range(len(contigs)))),
        gene=pl.col("row").min().over(GENE),
    )
    isoforms = _within_contigs(path, isoforms, contigs, notes)
    best_first = isoforms.sort(
        "gene", "canonical", "length", "transcript_id", descending=[False, True, True, False]
    )
    genes = _named(best_first.unique("gene", keep="first", maintain_order=True))
    if asked:
        candidates = best_first.join(genes.select("gene", "name"), on="gene", maintain_order="left")
        named = pl.concat(_find(path, candidates, name) for name in asked)
        if (twice := named.filter(named["gene"].is_duplicated())).height:
            raise IrisError(
                f"{listing(twice['name'].to_list())} are one gene, whose reads go to one "
                "transcript. Give --rna one of them at a time."
            )
        others = genes.filter(~pl.col("gene").is_in(named["gene"].to_list()))
        genes = pl.concat([others, named.select(others.columns)]).sort("gene")
    exons = genes.select("starts", "ends").explode("starts", "ends")
    return Transcripts(
        genes["name"].to_list(),
        genes["number"].to_numpy().astype(np.int64),
        genes["strand"].to_numpy().astype(np.int64) | 1,
        exons.to_numpy(),
        offsets(genes["starts"].list.len().to_numpy()),
        _introns(isoforms),
        annotated=True,
        ids=genes.select("transcript_id", "gene_id", "gene_name").rows(),
        unstranded=np.flatnonzero(genes["strand"].to_numpy() == 0),
    )


def _within_contigs(
    path: FilePath, isoforms: pl.DataFrame, contigs: Mapping[str, int], notes: list[str]
) -> pl.DataFrame:
    lengths = np.array(list(contigs.values()))[isoforms["number"].to_numpy()]
    too_long = (isoforms["ends"].list.last().to_numpy() > lengths) & (lengths > 0)
    if (beyond := isoforms.filter(too_long & ~isoforms["circular"].to_numpy())).height:
        gene = beyond.row(0, named=True)
        raise FormatError(
            path,
            f"{gene['gene_name']} ends at {gene['ends'][-1]:,}, but {gene['contig']} has "
            f"{contigs[gene['contig']]:,} nt in the FASTA. Give an annotation of that sequence.",
        )
    if across := isoforms["gene_name"].filter(too_long).unique(maintain_order=True).to_list():
        notes.append(f"{Path(path).name}: left out {listing(across)}, across a circle's origin.")
    return isoforms.filter(~too_long)


def _named(genes: pl.DataFrame) -> pl.DataFrame:
    """Each gene by its name, with its id and then its place added where that is not unique."""
    copies = pl.col("locus").n_unique().over("gene_name", "gene_id", "contig") > 1
    placed = pl.format("{}_{}:{}", "gene_name", "contig", "locus")
    genes = genes.with_columns(name=pl.when(copies).then(placed).otherwise("gene_name"))
    for more in ("gene_id", "contig", "gene"):
        longer = pl.format("{}_{}", "name", more)
        genes = genes.with_columns(
            name=pl.when(pl.col("name").is_duplicated()).then(longer).otherwise("name")
        )
    return genes


def _find(path: FilePath, isoforms: pl.DataFrame, name: str) -> pl.DataFrame:
    columns = [pl.col(column) for column in ("name", "gene_name", "gene_id", "transcript_id")]
    unversioned = [column.str.replace(r"\.\d+$", "") for column in columns[2:]]
    for column in columns + unversioned:
        found = isoforms.filter(column == name).unique("gene", keep="first", maintain_order=True)
        if found.height > 1:
            raise IrisError(
                f"{found.height} genes in {path} are called {name}. Give --rna one of "
                f"{listing(found['name'].to_list())}."
            )
        if found.height:
            return found.with_columns(name=pl.lit(name))
    known = isoforms["name"].unique(maintain_order=True).to_list()
    raise IrisError(f"{path} has no gene or transcript {name}. {suggestion(name, known)}")


def _introns(isoforms: pl.DataFrame) -> np.ndarray:
    exons = isoforms.select("row", "number", "starts", "ends")
    rows, contigs, starts, ends = exons.explode("starts", "ends").to_numpy().T
    inside = np.flatnonzero(rows[1:] == rows[:-1])
    return places(contigs[inside, None], np.column_stack([ends[inside], starts[inside + 1]]))
