from itertools import pairwise

import numpy as np
import pytest

from iris_rna.model.rna import Rna
from iris_rna.reads import read_duplexes
from iris_rna.runtime.errors import FormatError, IrisError

EXONS = [(100, 190), (400, 460), (700, 850)]
GENOME = {"chr1": 2000}
COMPLEMENT = str.maketrans("ACGU", "UGCA")


def exon_lines(gene, transcript, exons, strand="+", more="", contig="chr1"):
    attributes = f'gene_id "ID_{gene}.5"; transcript_id "{transcript}"; gene_name "{gene}"; {more}'
    return [f"{contig}\t.\texon\t{a + 1}\t{b}\t.\t{strand}\t.\t{attributes}" for a, b in exons]


@pytest.fixture
def genome(files):
    return Rna("chr1", files.bases(GENOME["chr1"]))


def spliced_record(files, name, positions, strand):
    runs = np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1)
    gaps = [f"{after[0] - before[-1] - 1}N" for before, after in pairwise(runs)]
    cigar = "".join(f"{len(run)}M{gap}" for run, gap in zip(runs, [*gaps, ""], strict=True))
    return files.line(name, 16 * (strand == "-"), "chr1", positions[0], cigar)


@pytest.mark.parametrize("antisense", [False, True])
@pytest.mark.parametrize("kind", ["gtf", "bed"])
@pytest.mark.parametrize("strand", "+-")
def test_duplexes_come_back_from_a_spliced_gene(
    files, genome, ragged, arms_of, strand, kind, antisense
):
    places = np.concatenate([np.arange(*exon) for exon in EXONS])[:: 1 if strand == "+" else -1]
    arms = ragged(200, ((40, 120), (90, 250), (150, 210)))
    read_strand = "+" if (strand == "+") != antisense else "-"
    records = [
        spliced_record(files, f"r{n}", np.sort(np.r_[places[a:b], places[c:d]]), read_strand)
        for n, (a, b, c, d) in enumerate(arms)
    ]
    bed = f"chr1\t100\t850\tG\t0\t{strand}\t100\t850\t0\t3\t90,60,150,\t0,300,600,"
    annotation = files.text(exon_lines("G", "T", EXONS, strand) if kind == "gtf" else [bed])
    library = read_duplexes(files.sam(records, GENOME), genome, annotation=annotation)
    assert arms_of(library, "G") == sorted(arms.tolist())
    rna, bases = library.rna("G"), "".join(genome.sequence[place] for place in places)
    assert rna.sequence == (bases if strand == "+" else bases.translate(COMPLEMENT))
    assert (rna.locus.strand, [tuple(exon) for exon in rna.locus.exons]) == (strand, EXONS)


@pytest.mark.parametrize(
    ("start", "cigar"),
    [(170, "20M210N20M"), (170, "22M210N18M"), (170, "19M212N20M"), (170, "20M510N20M")],
    ids=["exact", "slid", "sites moved", "another isoform"],
)
def test_no_isoforms_intron_is_a_gap(files, start, cigar):
    annotation = files.text(exon_lines("G", "T1", EXONS) + exon_lines("G", "T2", EXONS[::2]))
    path = files.sam([files.line("r", 0, "chr1", start, cigar)], GENOME)
    assert read_duplexes(path, annotation=annotation).fates_of("G").dropped == {"intron": 1}


def test_a_gene_gets_its_canonical_or_longest_or_named_transcript(files):
    path = files.sam([files.line("r", 0, "chr1", 110, "20M590N20M")], GENOME)
    long = exon_lines("G", "LONG.1", EXONS)
    plain = files.text(exon_lines("G", "SHORT.2", EXONS[::2]) + long)
    tagged = files.text(
        long + exon_lines("G", "SHORT.2", EXONS[::2], more='tag "Ensembl_canonical";')
    )
    for annotation, asked, length in [
        (plain, [], 300),
        (tagged, [], 240),
        (plain, ["SHORT"], 240),
        (tagged, ["LONG.1"], 300),
        (tagged, ["ID_G"], 240),
    ]:
        library = read_duplexes(path, annotation=annotation, rnas=asked)
        assert library.names == tuple(asked or ["G"])
        assert (library.length(library.names[0]), library.fates.used) == (length, 1)
    with pytest.raises(IrisError, match="no gene or transcript GG"):
        read_duplexes(path, annotation=plain, rnas=["GG"])
    with pytest.raises(IrisError, match="are one gene"):
        read_duplexes(path, annotation=plain, rnas=["SHORT", "LONG"])


@pytest.mark.parametrize("start", [250, 720], ids=["in an intron", "in an exon"])
def test_a_snorna_inside_its_host_keeps_its_reads(files, arms_of, start):
    annotation = files.text(
        exon_lines("HOST", "H", EXONS) + exon_lines("SNO", "S", [(start, start + 80)])
    )
    path = files.sam([files.line("r", 0, "chr1", start + 5, "20M20N20M")], GENOME)
    library = read_duplexes(path, annotation=annotation)
    assert (arms_of(library, "SNO"), arms_of(library, "HOST")) == ([[5, 25, 45, 65]], [])


def test_genes_are_cut_from_a_contig_of_joined_rnas(files, genome, arms_of):
    annotation = files.text(["1 100 200 U1", "1 300 400 U2", "1 500 600 U1", "unplaced 0 90 U3"])
    gaps = [(110, 30), (110, 200), (210, 30)]
    path = files.sam(
        [files.line(f"r{n}", 0, "chr1", at, f"20M{gap}N20M") for n, (at, gap) in enumerate(gaps)],
        GENOME,
    )
    library = read_duplexes(path, genome, annotation=annotation)
    assert library.names == ("U1_1:101", "U2", "U1_1:501")
    assert arms_of(library, "U1_1:101") == [[10, 30, 60, 80]]
    assert library.fates.dropped == {"outside the annotated exons": 1}
    assert library.fates.joined == {"between two RNAs": 1}
    assert "unplaced" in library.notes[1]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["chr1\t100\t2500\tG"], "G ends at 2,500, but chr1 has 2,000 nt"),
        (["chr1\t100\t200\tG", "chr1\t300\tx\tH"], "line 2: column 3"),
        (["chr1\t.\texon\t1\t90\t.\t+\t.\tID=e1;Parent=t1"], "line 1: .*GFF3"),
        (['chr1\t.\tgene\t1\t90\t.\t+\t.\tgene_id "G";'], "no exon lines"),
        ([">chr1", "ACGT"], "neither GTF nor BED"),
    ],
)
def test_a_faulty_annotation_is_refused(files, genome, lines, cause):
    path = files.sam([files.line("r", 0, "chr1", 110, "20M30N20M")], GENOME)
    with pytest.raises(FormatError, match=cause):
        read_duplexes(path, genome, annotation=files.text(lines))


def test_copies_of_a_gene_each_keep_their_reads(files):
    lines = exon_lines("U1", "T1", [(100, 200)]) + exon_lines("U1", "T2", [(500, 600)])
    path = files.sam(
        [files.line(f"r{at}", 0, "chr1", at, "20M30N20M") for at in (110, 510)], GENOME
    )
    library = read_duplexes(path, annotation=files.text(lines))
    assert {name: library.used(name) for name in library.names} == {
        "U1_chr1:101": 1,
        "U1_chr1:501": 1,
    }


def test_a_gene_across_a_circles_origin_is_left_out(files, genome):
    spans = [
        ("region", 1, 2000, "Is_circular=true"),
        ("CDS", 101, 400, "ID=A"),
        ("CDS", 1901, 2050, "ID=B"),
    ]
    genes = files.text("chr1\t.\t{}\t{}\t{}\t.\t+\t.\t{}".format(*span) for span in spans)
    path = files.sam([files.line("r", 0, "chr1", 110, "20M30N20M")], GENOME)
    library = read_duplexes(path, genome, annotation=genes)
    assert (library.names, library.fates.used) == (("A",), 1)
    assert "left out B" in library.notes[0]
