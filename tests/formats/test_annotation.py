import pytest

from iris_rna.formats.annotation import read_annotation
from iris_rna.runtime.errors import FormatError


def line(kind, start, end, attributes, strand="+"):
    return f"chr1\tsource\t{kind}\t{start}\t{end}\t.\t{strand}\t.\t{attributes}"


def ids(gene, transcript, more=""):
    return f'gene_id "{gene}"; transcript_id "{transcript}"; {more}'


@pytest.fixture
def read(tmp_path):
    def parse(*lines):
        (tmp_path / "genes").write_text("\n".join(lines))
        return read_annotation(tmp_path / "genes")

    return parse


def exons(table):
    rows = table.select("gene_name", "starts", "ends").rows()
    return [(name, list(zip(starts, ends, strict=True))) for name, starts, ends in rows]


def test_ncbis_gff3(read):
    table = read(
        "##gff-version 3",
        line("region", 1, 9000, "ID=chr1:1..9000;Is_circular=true"),
        line("five_prime_UTR", 1, 100, "ID=id-1"),
        line("gene", 101, 900, "ID=gene-orf1;Name=orf1%2Cab"),
        line("CDS", 101, 400, "ID=cds-1;Parent=gene-orf1"),
        line("CDS", 402, 900, "ID=cds-1;Parent=gene-orf1"),
        line("mature_protein_region_of_CDS", 101, 200, "ID=id-2;Parent=cds-1"),
        line("gene", 1001, 2000, "ID=gene-B;Name=B", "-"),
        line("mRNA", 1001, 2000, "ID=rna-NM_1.1;Parent=gene-B;tag=MANE Select", "-"),
        line("exon", 1901, 2000, "Parent=rna-NM_1.1", "-"),
        line("exon", 1001, 1100, "Parent=rna-NM_1.1", "-"),
        line("CDS", 1051, 1100, "ID=cds-2;Parent=rna-NM_1.1", "-"),
        line("gene", 3001, 3080, "ID=gene-M;Name=M"),
        line("primary_transcript", 3001, 3080, "ID=rna-P;Parent=gene-M"),
        line("exon", 3001, 3080, "Parent=rna-P"),
        line("miRNA", 3011, 3032, "ID=rna-Q;Parent=rna-P"),
        line("exon", 3011, 3032, "Parent=rna-Q"),
        line("pseudogene", 4001, 4100, "ID=gene-C;Name=C"),
    )
    assert exons(table) == [
        ("orf1,ab", [(100, 900)]),
        ("B", [(1000, 1100), (1900, 2000)]),
        ("M", [(3000, 3080)]),
        ("M", [(3010, 3032)]),
        ("C", [(4000, 4100)]),
    ]
    assert table.filter("canonical").select("gene_id", "transcript_id").rows() == [("B", "NM_1.1")]
    assert table["circular"].all()


def test_ensembls_gff3_with_exons_of_two_transcripts_before_their_parents(read):
    table = read(
        line("exon", 1, 100, "Parent=transcript:T1,transcript:T2;Name=E1"),
        line("exon", 201, 300, "Parent=transcript:T2;Name=E2"),
        line("ncRNA_gene", 1, 300, "ID=gene:G1;Name=SNHG;gene_id=G1"),
        line("lnc_RNA", 1, 100, "ID=transcript:T1;Parent=gene:G1;tag=basic,Ensembl_canonical"),
        line("V_gene_segment", 1, 300, "ID=transcript:T2;Parent=gene:G1;Name=SNHG-202"),
    )
    assert exons(table) == [("SNHG", [(0, 100)]), ("SNHG", [(0, 100), (200, 300)])]
    assert table.select("transcript_id", "canonical").rows() == [("T1", True), ("T2", False)]


def test_prokkas_gff3_has_no_genes_and_ends_in_sequences(read):
    table = read(
        line("CDS", 1, 300, "ID=X_1;gene=dnaA;locus_tag=X_1"),
        line("tRNA", 401, 476, "ID=X_2;locus_tag=X_2"),
        "##FASTA",
        ">chr1",
        *["ACGT"] * 60,
    )
    assert exons(table) == [("dnaA", [(0, 300)]), ("X_2", [(400, 476)])]


def test_genes_with_only_a_cds_keep_their_ends_and_introns(read):
    table = read(
        line("gene", 11, 330, ids("a", "")),
        line("CDS", 31, 297, ids("a", "t1")),
        line("CDS", 401, 450, ids("b", "t2")),
        line("CDS", 601, 697, ids("b", "t2")),
        line("stop_codon", 698, 700, ids("b", "t2")),
        line("transcript", 801, 990, ids("c", "t3"), "?"),
        line("transcript", 801, 2000, ids("c", "without_exons")),
        line("exon", 801, 850, ids("c", "t3")),
        line("CDS", 811, 850, ids("c", "t3")),
    )
    assert exons(table) == [
        ("a", [(10, 330)]),
        ("b", [(400, 450), (600, 700)]),
        ("c", [(800, 850)]),
    ]


@pytest.mark.parametrize(
    ("second", "gene_line", "loci"), [("t2", 0, 2), ("t1", 0, 2), ("t2", 1, 1)]
)
def test_copies_of_a_gene_are_told_from_its_isoforms(read, second, gene_line, loci):
    lines = [line("gene", 1, 2000, ids("U1", ""))] * gene_line
    for start, transcript in (1, "t1"), (1001, second):
        for number, at in enumerate((start, start + 200), 1):
            lines.append(
                line("exon", at, at + 99, ids("U1", transcript, f'exon_number "{number}";'))
            )
    table = read(*lines)
    assert (table["length"].to_list(), table["locus"].n_unique()) == ([200, 200], loci)


@pytest.mark.parametrize(
    "lines",
    [
        [line("exon", "NA", 100, ids("a", "a")), line("exon", 201, 300, ids("b", "b"))],
        [line("exon", "NA", "NA", ids("a", "a")), line("exon", 201, 300, ids("b", "b"))],
        [line("exon", "NA", 100, ids("a", "a"))],
        ["chr1\tNA\t100\ta", "chr1\t200\t300\tb"],
        ["chr1\tNA\tNA\ta", "chr1\t200\t300\tb"],
        ["chr1 NA 100 a", "chr1 200 300 b"],
    ],
)
def test_a_faulty_first_row_is_no_heading(read, lines):
    with pytest.raises(FormatError, match="line 1: "):
        read(*lines)


@pytest.mark.parametrize(
    "lines",
    [
        [",strand,gene,end,start,chrom", "0,-,G,300,100,chr1"],
        ["Genes of batch 2", "name\tstart\tend\tgene\tscore\tstrand", "chr1\t100\t300\tG\t0\t-"],
        ['"seqnames" "start" "end" "width" "strand" "name"', '"1" "chr1" 101 300 200 "-" "G"'],
        [
            "feature\tattribute\tseqname\tstart\tend\tstrand",
            'exon\tgene_id "G";\tchr1\t101\t300\t-',
        ],
    ],
)
def test_columns_are_found_by_name(read, lines):
    table = read(*lines)
    assert (exons(table), table["strand"][0], table["contig"][0]) == (
        [("G", [(100, 300)])],
        -1,
        "chr1",
    )
