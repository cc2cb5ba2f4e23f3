import gzip
import json
import re
from collections import Counter

import numpy as np
import pytest

from iris_rna.cli.main import main
from iris_rna.reads import ReadRules, read_duplexes

# Each file with its FASTA, its annotation, and its count of records (of reads, for CRSSANT).
FILES = [
    ("COMRADES.Zika_PE243.hyb", "Zika_PE243.fasta", None, 10_000),
    ("COMRADES_control.18S.rnaCrosslinkOO.txt", "18S_NR_003286.4.fasta", None, 746),
    ("COMRADES_sample.18S.rnaCrosslinkOO.txt", "18S_NR_003286.4.fasta", None, 633),
    ("CRSSANT.ACTB_dg.bedpe", None, "ACTB_U8.hg38.gtf", 99),
    ("KARRseq.refseq.Chimeric.out.junction", None, None, 1588),
    ("KARRseq.refseq.Chimeric.out.sam", None, None, 3176),
    ("KARRseq.refseq.dedup.pairs.gz", None, None, 12_048),
    ("PARIS.ACTB_minus_strand.hg38.sam", None, "ACTB_U8.hg38.gtf", 352),
    ("PARIS2_HEK293_3arm.28S.hsRNA.bam", "hsRNA.fa", "hsRNA_gene.bed", 36_682),
    ("PARIS2_HEK293_overlapping_arms_SA.hg38.sam", None, None, 951),
    ("PARIS_HEK293.U2.hs_snRNA.bam", "hssnRNA.fa", None, 453),
    ("PARIS_HEK293_rawSTAR.U8_U13.hg38.sam", None, "ACTB_U8.hg38.gtf", 10_093),
    ("RICseq.hs45S.bam", "hsrRNA.fa", "hsrRNA_gene.bed", 54_962),
    ("SPLASH.chr22.Chimeric.out.junction", None, None, 5000),
    ("SPLASH.chr22.bedpe", None, None, 2090),
    ("vRICseq.SARS2.juicer_medium.txt.gz", "../molecules/SARS2/SARS2.fa", None, 607_108),
]
UNTHINNED = ReadRules(keep_piles=True)


def counted(library, name, shift=0):
    return Counter(map(tuple, (library.duplexes(name).arms + shift).tolist()))


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "paper" / "expected.json").read_text())


@pytest.mark.parametrize(("name", "fasta", "annotation", "records"), FILES)
def test_every_file_is_accounted_for_and_reads_back(
    data, tmp_path, capsys, name, fasta, annotation, records
):
    folder, first, second = data / "formats", tmp_path / "first.bedpe", tmp_path / "second.bedpe"
    options = [f"--reference={folder / fasta}"] if fasta else []
    options += [f"--annotation={folder / annotation}"] if annotation else []
    for extra in [], options:
        assert main(["reads", "-r", str(folder / name), "-o", str(first), *extra]) == 0
        assert re.search(rf" {records:,} +(100.0%  |records )in all", capsys.readouterr().out)
    assert bool(first.stat().st_size) != ("overlapping_arms" in name)
    if first.stat().st_size:
        assert main(["reads", "-r", str(first), "-o", str(second)]) == 0
        before, after = (
            sorted(line.split("\t")[:6] for line in path.read_text().splitlines())
            for path in (first, second)
        )
        assert before == after


def test_actbs_spliced_reads_are_introns(data):
    folder = data / "formats"
    library = read_duplexes(
        folder / "PARIS.ACTB_minus_strand.hg38.sam", annotation=folder / "ACTB_U8.hg38.gtf"
    )
    assert library.fates_of("ACTB").dropped["intron"] == 14


@pytest.mark.parametrize(
    ("name", "contig", "start", "table"),
    [
        ("COMRADES.Zika_PE243.hyb", "ENSG_ENST_ZIKV-PE243-2015_virusRNA", 0, "ZIKV/comrades"),
        ("PARIS_HEK293.U2.hs_snRNA.bam", "hs_snRNA", 264, "U2/paris-human"),
        ("RICseq.hs45S.bam", "hs45S", 7924, "28S/ric-seq"),
        ("PARIS2_HEK293_3arm.28S.hsRNA.bam", "hsRNA", 13_916, "28S/paris2-three-arm"),
    ],
)
def test_arms_agree_with_the_tables_of_the_same_reads(data, name, contig, start, table):
    ours = counted(read_duplexes(data / "formats" / name, rules=UNTHINNED), contig, -start)
    with gzip.open(data / "molecules" / f"{table}.bedpe.gz", "rt") as rows:
        arms = np.loadtxt(rows, int, usecols=(1, 2, 4, 5))
    usable = (np.diff(arms) >= (15, 3, 15)).all(axis=1)
    assert Counter(map(tuple, arms[usable].tolist())) <= ours


def test_stars_two_chimeric_outputs_agree_and_count_once(data):
    paths = [data / "formats" / f"KARRseq.refseq.Chimeric.out.{end}" for end in ("sam", "junction")]
    sam, junction, both = (read_duplexes(given) for given in (*paths, paths))
    assert sam.fates.used == junction.fates.used == both.fates.used > 1000
    assert "antisense library" in sam.notes[0]
    for name in filter(junction.used, junction.names):
        assert counted(sam, name) == counted(junction, name) == counted(both, name)


def test_splash_bedpe_is_its_junction_file_moved_by_one_base(data):
    bedpe, junction = (
        read_duplexes(data / "formats" / f"SPLASH.chr22.{end}", rules=UNTHINNED)
        for end in ("bedpe", "Chimeric.out.junction")
    )
    moved = counted(bedpe, "chr22", -1)
    assert (moved & counted(junction, "chr22")).total() >= 0.97 * moved.total()


def test_the_deletion_in_the_viral_stock_is_the_largest_pile(data):
    library = read_duplexes(data / "formats" / "vRICseq.SARS2.juicer_medium.txt.gz")
    assert str(library.fates.piles[0].gap) == "23602-23618"


def test_the_papers_selection_has_the_papers_counts(data, expected):
    for name, rna in expected.items():
        bam, fasta = data / "paper" / "reads" / f"{name}.bam", data / "paper" / "references.fa"
        library = read_duplexes(bam, fasta, rules=ReadRules.paper())
        assert library.duplexes(rna["reference"]).total == library.fates.used == rna["reads"]


def test_real_hot_spots_survive(data, expected):
    for name, rna in expected.items():
        bam = data / "paper" / "reads" / f"{name}.bam"
        kept, raw = (
            Counter(
                map(tuple, read_duplexes(bam, rules=rules).duplexes(rna["reference"]).arms[:, 1:3])
            )
            for rules in (ReadRules(), UNTHINNED)
        )
        assert kept.total() >= 0.97 * raw.total()
        assert all(kept[gap] >= 0.9 * reads for gap, reads in raw.most_common(5))


def test_spikes_in_real_reads_are_removed(data, expected, files):
    bam = data / "paper" / "reads" / "SCARNA6.bam"
    arms = read_duplexes(bam).duplexes(expected["SCARNA6"]["reference"]).arms
    deletion = [[120 - 15 - n % 23, 120, 150, 150 + 15 + n % 29] for n in range(3000)]
    for spike in deletion, arms[::100].repeat(99, axis=0), arms.repeat(99, axis=0):
        assert files.read(files.reads([*arms, *spike])).fates.used == pytest.approx(
            len(arms), rel=0.01
        )


def test_zikas_duplexes_at_favoured_cut_sites_are_kept(data):
    folder = data / "molecules" / "ZIKV"
    library = read_duplexes(folder / "comrades.bedpe.gz", folder / "ZIKV.fa")
    gaps = Counter(map(tuple, library.duplexes("ZIKV").arms[:, 1:3].tolist()))
    assert gaps[9535, 9715] == 46
    assert library.fates.dropped["pile on one breakpoint"] < 25


def test_influenza_segments_are_joined_on_the_genomes_strand(data):
    folder = data / "formats"
    library = read_duplexes(
        folder / "SPLASH_influenza_SC35M.fastq", folder / "influenza_SC35M.fasta"
    )
    assert all(library.rna(name).sequence.startswith("AGUAGAAACAAGG") for name in library.names)
    assert library.fates.joined["between two RNAs"] > 0.8 * library.fates.reads


def test_u8_has_a_homodimer_and_zika_only_circles(data):
    folder = data / "molecules" / "U8"
    assert read_duplexes(folder / "paris-hek293.bedpe.gz", folder / "U8.fa").between.total > 550
    assert read_duplexes(data / "formats" / "COMRADES.Zika_PE243.hyb").between.total < 5


def test_mature_rrnas_of_one_contig_keep_their_ligations(data):
    bam, fasta, genes = (
        data / "formats" / name for name in ("RICseq.hs45S.bam", "hsrRNA.fa", "hsrRNA_gene.bed")
    )
    between = read_duplexes(bam, fasta, annotation=genes).between
    pairs = Counter((between.names[one], between.names[other]) for one, other in between.rnas)
    assert pairs["5.8S", "28S"] > 2400 and pairs["18S", "28S"] > 2700
