"""Mates, UMIs and the forms that FASTQ files take."""

import bz2
import gzip

import pytest

from iris_rna import Sample
from iris_rna.align import align
from iris_rna.align.mates import merged
from iris_rna.formats.fastq import fastq_batches, reverse_complement, umi
from iris_rna.runtime.errors import FormatError, IrisError

ADAPTERS = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC" * 4, "AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGT" * 4


def mates(bench, fragments, size, titles=("r{}", "r{}")):
    strands = fragments, list(map(reverse_complement, fragments))
    return [
        bench.fastq(
            [bench.with_errors(read + adapter)[:size] for read in reads],
            f"{name}.fq",
            [title.format(number) for number in range(len(reads))],
        )
        for name, reads, adapter, title in zip("ab", strands, ADAPTERS, titles, strict=True)
    ]


@pytest.mark.parametrize(
    "titles",
    [
        ("r{}", "r{}"),
        ("r{}/1", "r{}/2"),
        ("r{} 1:N:0:AC", "r{} 2:N:0:AC"),
        ("SRR1.{}.1", "SRR1.{}.2"),
    ],
)
@pytest.mark.parametrize("size", [60, 150])
def test_overlapping_mates_are_one_read(bench, titles, size):
    fragments, ends = bench.ligations(200, (30, 45))
    library = bench.read(mates(bench, fragments, size, titles)[::-1])
    assert library.used("rna") == 200 and bench.recall(library, ends) >= 0.98
    assert len(library.samples) == 1 and "200 pairs of mates" in library.notes[0]
    assert "antisense" not in " ".join(library.notes)


def test_interleaved_mates_and_two_pairs_of_files(bench):
    fragments, _ = bench.ligations(100)
    files = mates(bench, fragments, 60)
    one, other = (path.read_text().split("@")[1:] for path in files)
    both = bench.folder / "both.fq"
    both.write_text("".join(f"@{a}@{b}" for a, b in zip(one, other, strict=True)))
    assert bench.read(both).used("rna") == 100

    files = [path.rename(bench.folder / f"x_R{n}.fq") for n, path in enumerate(files, 1)]
    more = mates(bench, bench.ligations(100)[0], 60)
    more = [path.rename(bench.folder / f"y_R{n}.fq") for n, path in enumerate(more, 1)]
    align(bench.fasta, [files[0], more[0], more[1], files[1]], bench.folder / "out.bam")
    assert bench.read(bench.folder / "out.bam").used("rna") == 200


def test_mates_that_do_not_overlap_count_once(bench):
    starts = range(0, 3000, 15)
    ends = [(at, at + 30, at + 1000, at + 1200) for at in starts]
    fragments = [bench.bases[a:b] + bench.bases[c:d] for a, b, c, d in ends]
    fragments += [bench.bases[at : at + 300] for at in starts]
    library = bench.read(mates(bench, fragments, 60))
    assert library.used("rna") == len(starts) and "0 overlap" in library.notes[0]


def test_mates_on_the_two_arms_are_a_duplex(bench):
    bases, starts = bench.bases, range(0, 3000, 30)
    fragments = [bases[at : at + 50] + bases[at + 2000 : at + 2050] for at in starts]
    fragments += [bases[at + 200 : at + 250] + bases[at : at + 50] for at in starts]
    assert bench.read(mates(bench, fragments, 50)).used("rna") == 200


def test_the_better_quality_settles_a_mismatch(bench):
    true = bench.bases[:40]
    wrong = true[:30] + reverse_complement(true[30]) + true[31:]
    first, second = ("r", wrong, "I" * 30 + "#" * 10), ("r", reverse_complement(true), "I" * 40)
    assert merged(first, second)[1] == true


def test_mates_out_of_step_are_refused(bench):
    files = mates(bench, bench.ligations(50)[0], 60, ("r{}/1", "r{}/2"))
    lines = files[1].read_text().splitlines(keepends=True)
    for kept in (lines[4:], lines[:-4]):
        files[1].write_text("".join(kept))
        with pytest.raises(IrisError, match=r"a\.fq and b\.fq: the mates are out of step"):
            bench.read(files)


def test_reads_that_are_named_alike_stay_apart(bench):
    files = [bench.fastq(bench.ligations(100)[0], f"rep_R{number}.fq") for number in (1, 2)]
    library = bench.read(files)
    assert [fates.used for fates in library.sample_fates.values()] == [100, 100]
    joined = bench.folder / "joined.fq"
    joined.write_text("".join(path.read_text() for path in files))
    assert bench.read(joined).used("rna") == 200
    assert bench.read(bench.fastq(bench.ligations(100)[0], titles=["x"] * 100)).used("rna") == 100


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("r1_ACGTAC 1:N:0:GGCC", "ACGTAC"),
        ("r1_ACGTAC/1", "ACGTAC"),
        ("M1:7:FC:1:11:22:33:ACGTAC+GGTTAA 1:N:0:GGCC", "ACGTAC+GGTTAA"),
        ("M1:7:FC:1:11:22:33:UMI_ACGTAC", "ACGTAC"),
        ("r1\tRX:Z:ACGTAC", "ACGTAC"),
        ("M1:7:FC:1:11:22:33 1:N:0:GGCCAA", ""),
        ("HWI:1:11:22:33#GGCCAA/1", ""),
    ],
)
def test_umis_in_names(title, found):
    assert umi(title) == found


def test_umis_collapse_copies_and_spare_other_molecules(bench):
    reads = 2 * bench.ligations(100)[0]
    tags = [bench.letters(10) for _ in reads]
    misread = [tag[:3] + reverse_complement(tag[3]) + tag[4:] for tag in tags]
    copies = [read[:10] + reverse_complement(read[10]) + read[11:] for read in reads]
    titles = [f"r{number}_{tag}" for number, tag in enumerate(tags + tags + misread)]
    fastq = bench.fastq(reads + copies + reads, titles=titles)
    align(bench.fasta, fastq, bench.folder / "out.bam")
    for library in bench.read(fastq), bench.read(bench.folder / "out.bam"):
        assert library.used("rna") == 200 and library.fates.dropped["flagged as duplicate"] == 400

    lanes = [bench.fastq(reads, f"{n}.fq", [f"{n}{t}" for t in titles[:200]]) for n in "ab"]
    assert bench.read(lanes).used("rna") == 400
    assert bench.read(Sample("one", lanes)).used("rna") == 200


def test_a_samples_barcode_is_no_umi(bench):
    reads = 2 * bench.ligations(50)[0]
    titles = [f"r{number}_ACGTAC" for number in range(100)]
    assert bench.read(bench.fastq(reads, titles=titles)).used("rna") == 100


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.replace("\n", "\r\n").encode()),
        lambda text: bz2.compress(text.lower().replace("t", "u").encode()),
        lambda text: ("\ufeff\n" + text.replace("\n@", " \n\n\ufeff@").rstrip()).encode(),
        lambda text: (text.replace("@r", "@é:").replace("+\n", "+title\n") + "@\n\n+\n").encode(),
    ],
)
def test_forms_of_one_file(bench, save):
    fastq = bench.fastq(bench.ligations(20)[0])
    fastq.write_bytes(save(fastq.read_text()))
    assert bench.read(fastq).used("rna") == 20


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("@r\nAC-T\n+\nIIII\n", "line 80002: 'AC-T' is not bases"),
        ("@r\nACGT\n+\nI\tII\n", "line 80004: qualities"),
        ("@r\nACGT\nACGT\n+\nIIII\nIIII\n", "line 80001: a FASTQ read is four lines"),
    ],
)
def test_a_late_fault_is_named_by_its_line(bench, last, cause):
    fastq = bench.fastq(["ACGT" * 10] * 20_000)
    fastq.write_text(fastq.read_text() + last)
    with pytest.raises(FormatError, match=cause):
        list(fastq_batches(fastq, 1000))
