"""FASTQ given as reads, and reads that fit several RNAs."""

import json

import numpy as np
import pysam
import pytest

import iris_rna as iris
from iris_rna.align import align
from iris_rna.cli.main import main
from iris_rna.formats.fastq import reverse_complement
from iris_rna.runtime.errors import IrisError


def three_ways(bench, fastq, fasta):
    """From the FASTQ, from its BAM, and from that BAM sorted."""
    bam, ordered = bench.folder / "out.bam", bench.folder / "sorted.bam"
    align(fasta, fastq, bam)
    pysam.sort("-o", str(ordered), str(bam))
    return [bench.read(path, fasta) for path in (fastq, bam, ordered)]


@pytest.mark.parametrize("count", [2, 3, 30])
def test_each_isoform_gets_the_reads_of_their_common_part(bench, count):
    reads, ends = bench.ligations(200, within=400)
    rnas = {f"i{n}": bench.bases[:400] + bench.letters(200 * n) for n in range(count)}
    fastq = bench.fastq([bench.with_errors(read) for read in reads])
    for library in three_ways(bench, fastq, bench.write_fasta(**rnas)):
        assert [library.used(name) for name in rnas] == [200] * count
        assert library.fates.used == len(library.duplexes("i1")) == 200
        assert bench.recall(library, ends, "i1") >= 0.98
        assert "200 reads fit several RNAs" in library.notes[-1]
        assert "i0 shares 200 of its reads with i1" in library.notes_on("i0")[-1]
    assert bench.read(fastq, bench.write_fasta(**rnas), rnas=["i1"]).used("i1") == 200


def test_reads_that_tell_rnas_apart_are_not_shared(bench):
    long = bench.bases[:600]
    variant = long[:110] + reverse_complement(long[110]) + long[111:]
    fasta = bench.write_fasta(long=long, variant=variant, skipping=long[:200] + long[300:])
    spliced, own = long[170:200] + long[300:330], variant[230:260] + variant[100:130]
    for library in three_ways(bench, bench.fastq([spliced, own]), fasta):
        assert [library.used(name) for name in library.names] == [0, 1, 0]
        assert "shared" not in " ".join(library.notes)


def test_a_mate_narrows_the_choice_of_isoform(bench):
    bases = bench.bases
    fasta = bench.write_fasta(short=bases[:400], long=bases[:800])
    firsts = [bases[at : at + 30] + bases[at + 200 : at + 230] for at in range(0, 100, 10)]
    seconds = [reverse_complement(bases[at : at + 50]) for at in (320, 500) for _ in range(5)]
    files = [
        bench.fastq(reads, f"{mate}.fq", [f"r{n}/{mate}" for n in range(10)])
        for mate, reads in ((1, firsts), (2, seconds))
    ]
    library = bench.read(files, fasta)
    assert (library.used("short"), library.used("long"), library.fates.used) == (5, 10, 10)


def test_with_an_annotation_reads_are_mapped_to_the_spliced_genes(bench):
    rna, pad = bench.bases[:600], bench.letters
    gene = rna[:200] + pad(500) + rna[200:400] + pad(500) + rna[400:]
    fasta = bench.write_fasta(chr1=pad(3000) + gene + pad(400) + reverse_complement(gene))
    bed = bench.folder / "genes.bed"
    bed.write_text(
        "".join(
            f"chr1\t{at}\t{at + 1600}\t{name}\t0\t{strand}\t{at}\t{at}\t0\t"
            "3\t200,200,200\t0,700,1400\n"
            for at, name, strand in ((3000, "plus", "+"), (5000, "minus", "-"))
        )
    )
    reads, ends = bench.ligations(300, within=600)
    unligated = [rna[at : at + 60] for at in range(150, 400, 5)]
    library = bench.read(bench.fastq(reads + unligated), fasta, annotation=bed)
    for name in ("plus", "minus"):
        assert bench.recall(library, ends, name) >= 0.98
    mates = {1: [rna[100:150]], 2: [reverse_complement(rna[420:470])]}
    files = [bench.fastq(read, f"{mate}.fq", [f"r/{mate}"]) for mate, read in mates.items()]
    assert not bench.read(files, fasta, annotation=bed).fates.used


def test_predict_does_the_whole_job_with_no_outside_program(bench, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(bench.folder))
    arm, pad = bench.bases[:24], bench.bases[100:140]
    bases = pad[:10] + arm + pad[10:30] + reverse_complement(arm) + pad[30:]
    cuts = bench.random.integers((4, 30, 48, 74), (14, 40, 58, 84), (300, 4))
    reads = [bases[c:d] + bases[a:b] for a, b, c, d in cuts]
    fasta, fastq = bench.write_fasta(one=bases, two=bases), bench.fastq(reads)
    control = bench.fastq([bases[:20] + bases[65:]] * 3, "control.fq")
    command = ["predict", "-i", fasta, "-r", fastq, "--control", control, "--no-report"]
    assert main([*map(str, command), "--threads", "1", "-o", str(bench.folder / "out")]) == 0
    assert "300 reads fit several RNAs" in capsys.readouterr().out
    stored = json.loads((bench.folder / "out" / "two" / "ensemble.json").read_text())
    assert "two shares 300 of its reads with one" in json.dumps(stored)
    assert "(" * 20 in json.dumps(stored)

    ensemble = iris.predict(bases, fastq, threads=1)
    assert ensemble.duplexes.total == 300 and ensemble.duplexes.files == ("reads.fq",)


def test_fastq_beside_other_files_and_without_a_reference(bench, capsys):
    fastq, bedpe = bench.fastq(bench.ligations(50)[0]), bench.folder / "arms.bedpe"
    assert main(["reads", "-i", str(bench.fasta), "-r", str(fastq), "-o", str(bedpe)]) == 0
    assert np.array_equal(*(bench.read(path).duplexes("rna").arms for path in (fastq, bedpe)))
    other = bench.fastq(bench.ligations(30)[0], "other.fq")
    assert bench.read([other, bedpe]).used("rna") == 80
    with pytest.raises(IrisError, match=r"reads\.fq is FASTQ\. Give the FASTA"):
        iris.read_duplexes(fastq)


def test_a_missing_order_is_not_blamed_on_the_mapping(bench):
    notes = " ".join(bench.read(bench.fastq(bench.ligations(300)[0][::2])).diagnoses)
    assert "both orders were sought" in notes and "give the FASTQ" not in notes


def test_reads_between_rnas_go_to_one_copy_and_isoforms_give_none(bench):
    guide, target, exon = bench.letters(300), bench.bases[:2000], bench.letters(200)
    isoform = target[:500] + exon + target[1500:]
    fasta = bench.write_fasta(copy1=guide, target=target, copy2=guide, isoform=isoform)
    starts = bench.random.integers((0, 600), (270, 1400), (200, 2)).tolist()
    arms = [(guide[a : a + 25], target[c : c + 25]) for a, c in starts]
    reads = ["".join(pair[:: 1 if n % 2 else -1]) for n, pair in enumerate(arms)]
    reads += [bench.with_errors(isoform[at : at + 60]) for at in range(400, 800)]
    library = bench.read(bench.fastq(reads), fasta)
    assert library.between.rnas.tolist() == [[0, 1]] * len(library.between)
    close = np.abs(np.array(starts)[:, None] - library.between.arms[:, ::2]).max(axis=2) <= 6
    assert close.any(axis=1).mean() > 0.98 and close.any(axis=0).mean() > 0.99
