"""What the built-in aligner finds, and what it must not."""

import numpy as np
import pysam
import pytest

from iris_rna import ReadRules
from iris_rna.align import align, mapper
from iris_rna.align.bwa import seed_length
from iris_rna.formats.fastq import reverse_complement

TRUSEQ = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC" + "A" * 10 + "G" * 100


@pytest.mark.parametrize(
    ("arms", "options", "least"),
    [
        ((20, 40), {"deletion": True}, 0.95),
        ((15, 20), {}, 0.90),
        ((20, 40), {"added": "C"}, 0.95),
        ((15, 20), {"added": "C"}, 0.95),
    ],
)
def test_both_orders_are_found_despite_errors(bench, arms, options, least):
    reads, ends = bench.ligations(600, arms, **options)
    library = bench.read(bench.fastq([bench.with_errors(read) for read in reads]))
    assert bench.recall(library, ends) >= least


@pytest.mark.parametrize(
    ("adapter", "known"),
    [(TRUSEQ, True), ("TGGAATTCTCGGGTGCCAAGG" * 6, True), ("TCGTATGCACGGTTCAGCAGG" * 6, False)],
    ids=["TruSeq", "small RNA", "unknown"],
)
def test_adapters_may_be_left_in(bench, adapter, known):
    reads, ends = bench.ligations(400)
    library = bench.read(bench.fastq([bench.with_errors(read + adapter)[:150] for read in reads]))
    assert bench.recall(library, ends) >= 0.95
    assert (f"cut the adapter {adapter[:20]}" in library.notes[0]) == known


def test_a_linker_between_the_arms_is_no_third_arm(bench):
    linker = "CTG" + bench.bases[5000:5011] + "GAC"
    reads, ends = bench.ligations(300, added=linker)
    arms = bench.read(bench.fastq(reads)).duplexes("rna").arms
    assert np.mean(np.abs(ends[:, None] - arms).max(axis=2).min(axis=1) <= 6) >= 0.95


def test_an_adapters_bases_in_the_reference_are_no_adapter(bench):
    bench.bases = bench.bases[:100] + TRUSEQ[:13] + bench.bases[100:400]
    reads, ends = bench.ligations(200, within=400)
    library = bench.read(bench.fastq(reads), bench.write_fasta(rna=bench.bases))
    assert bench.recall(library, ends) == 1 and "adapter" not in library.notes[0]


def test_unligated_foreign_and_tailed_reads_give_next_to_nothing(bench):
    fasta = bench.write_fasta(rna=bench.bases + "A" * 40)
    plain = [bench.bases[at : at + 40] for at in range(0, 7900, 16)]
    reads = [bench.with_errors(read) for read in plain] + [read + "A" * 25 for read in plain]
    reads += [read + bench.letters(25) for read in plain] + [bench.letters(60) for _ in plain]
    fates = bench.read(bench.fastq([*reads, "", "N" * 30, "A"]), fasta).fates
    assert fates.used <= 2 and fates.dropped["unmapped"] >= 0.98 * len(plain)


def test_antisense_reads_give_the_same_duplexes(bench):
    reads, _ = bench.ligations(200)
    sense = bench.read(bench.fastq(reads)).duplexes("rna").arms
    antisense = bench.read(bench.fastq(list(map(reverse_complement, reads)))).duplexes("rna").arms
    assert len(sense) == 200 and np.array_equal(sense, antisense)


@pytest.mark.parametrize("gap", [3, 4, 5, 8, 14])
def test_a_short_gap_stays_one_gap(bench, gap):
    starts = range(0, 7000, 70)
    reads = [bench.bases[at : at + 25] + bench.bases[at + 25 + gap :][:25] for at in starts]
    arms = bench.read(bench.fastq(reads)).duplexes("rna").arms
    assert list(arms[:, 2] - arms[:, 1]) == [gap] * len(reads)


def test_long_reads_three_arms_and_two_rnas(bench):
    bases, other = bench.bases, bench.letters(300)
    reads = [
        bases[4000:4400] + bases[1000:1300],
        bench.with_errors(bases[:3000] + bases[5000:8000]),
        bases[600:630] + bases[200:230] + bases[900:930],
        bases[50:80] + other[100:130],
    ]
    library = bench.read(bench.fastq(reads), bench.write_fasta(rna=bases, other=other))
    ends = [(1000, 1300, 4000, 4400), (0, 3000, 5000, 8000), (200, 230, 600, 630)]
    assert bench.recall(library, np.array([*ends, (200, 230, 900, 930)])) == 1
    assert library.fates.joined["between two RNAs"] == 1


def test_an_arm_in_a_repeat_takes_the_copy_nearest_its_partner(bench):
    bases = bench.bases[:3000] + bench.bases[100:140] + bench.bases[3000:4000]
    reads = [bases[3000:3040] + bases[3100:3130], bases[200:230] + bases[100:140]]
    library = bench.read(bench.fastq(reads), bench.write_fasta(rna=bases))
    assert bench.recall(library, np.array([(3000, 3040, 3100, 3130), (100, 140, 200, 230)])) == 1


def test_seeds_grow_with_the_reference_and_short_arms_are_still_found(bench, monkeypatch):
    assert seed_length(10_000) < seed_length(1_000_000) < seed_length(200_000_000) <= 15
    monkeypatch.setattr("iris_rna.align.bwa.seed_length", lambda bases: 15)
    reads, ends = bench.ligations(600, (15, 20))
    library = bench.read(bench.fastq([bench.with_errors(read) for read in reads]))
    assert bench.recall(library, ends) >= 0.9


def test_the_bam_agrees_with_the_reference_and_serves_the_papers_rules(bench):
    reads, _ = bench.ligations(200, deletion=True, added="C")
    reads = [bench.with_errors(read) for read in reads]
    reads += map(reverse_complement, reads[:])
    align(bench.fasta, bench.fastq(reads), output := bench.folder / "out.bam")
    with pysam.AlignmentFile(output) as bam:
        for record in bam:
            assert record.get_forward_sequence() == reads[int(record.query_name[1:])]
            pairs = record.get_aligned_pairs(matches_only=True)
            wrong = sum(record.query_sequence[at] != bench.bases[place] for at, place in pairs)
            assert record.get_tag("NM") == wrong + sum(record.get_cigar_stats()[0][1:3])
    assert bench.read(output, rules=ReadRules.paper()).used("rna") >= 196


def test_any_number_of_cores_writes_the_same_file(bench, monkeypatch):
    fasta = bench.write_fasta(rna=bench.bases, copy=bench.bases[:4000])
    reads = 3 * bench.ligations(3000)[0]
    titles = [f"r{number}_{bench.letters(4)}" for number in range(len(reads))]
    fastq = bench.fastq(reads, titles=titles)
    align(fasta, fastq, bench.folder / "1.bam", threads=1)
    monkeypatch.setattr(mapper, "FEWEST_BYTES_FOR_WORKERS", 20_000)
    monkeypatch.setattr(mapper, "BATCHES_PER_WORKER", 1)
    align(fasta, fastq, bench.folder / "2.bam", threads=2)
    assert (bench.folder / "1.bam").read_bytes() == (bench.folder / "2.bam").read_bytes()


def test_hybs_calls_on_real_reads_are_kept(bench, data):
    calls = (data / "formats" / "COMRADES.Zika_PE243.hyb").read_text().splitlines()
    reads, ends = [], []
    for fields in (line.split("\t") for line in calls[::5]):
        (a, b), (c, d) = sorted((int(fields[at]) - 1, int(fields[at + 1])) for at in (6, 12))
        if min(b - a, d - c) >= 15 and c - b >= 3:
            reads.append(fields[1])
            ends.append((a, b, c, d))
    library = bench.read(bench.fastq(reads), data / "formats" / "Zika_PE243.fasta")
    # hyb is no oracle for false rows: it reports one duplex of a read that has three arms.
    distances = np.abs(np.array(ends)[:, None] - library.duplexes(library.names[0]).arms)
    assert np.mean(distances.max(axis=2).min(axis=1) <= 6) >= 0.98
