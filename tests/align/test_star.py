import gzip
import shutil
from collections import Counter

import numpy as np
import pysam
import pytest

from iris_rna.align import align
from iris_rna.cli.main import main
from iris_rna.formats.fastq import reverse_complement
from iris_rna.reads import ReadRules, read_duplexes
from iris_rna.runtime.errors import FormatError, IrisError

needs_star = pytest.mark.skipif(not shutil.which("STAR"), reason="needs the STAR aligner")
BASES = "".join(np.random.default_rng(0).choice(list("ACGU"), 400))


def fastq(reads):
    return "".join(f"@r{n}\n{read}\n+\n{'I' * len(read)}\n" for n, read in enumerate(reads))


@pytest.fixture
def fasta(tmp_path):
    path = tmp_path / "my rna; $HOME.fa"
    path.write_text(f">rna\n{BASES}\n")
    return path


@needs_star
@pytest.mark.parametrize("backward", [False, True])
def test_simulated_ligations_are_found_in_both_orders(tmp_path, fasta, backward):
    random = np.random.default_rng(1)
    starts = random.integers((0, 200), (140, 340), (300, 2))
    arms = np.stack([starts, starts + random.integers(18, 45, (300, 2))], axis=2).reshape(-1, 4)
    reads = [
        BASES[c:d] + BASES[a:b] if backward else BASES[a:b] + BASES[c:d] for a, b, c, d in arms
    ]
    paths = [tmp_path / "a, b.fastq.gz", tmp_path / "empty read.fastq"]
    paths[0].write_bytes(gzip.compress(fastq(reads).lower().replace("\n", "\r\n").encode()))
    paths[1].write_text(fastq([""]))
    output = tmp_path / "new folder" / "out.bam"
    command = ["align", "-i", fasta, "-r", *paths, "-o", output, "--aligner", "star"]
    assert main(list(map(str, command))) == 0
    assert list(output.parent.iterdir()) == [output]
    library = read_duplexes(output, fasta)
    found = library.duplexes("rna").arms
    # A junction slides where the bases on its two sides are alike.
    recovered = (np.abs(arms[:, None] - found).max(axis=2) <= 4).any(axis=1)
    assert recovered.mean() >= 0.95
    assert library.fates.dropped["unmapped"] >= 1


@needs_star
def test_scarna6_gives_back_the_papers_duplexes(data, tmp_path):
    original = data / "paper" / "reads" / "SCARNA6.bam"
    with pysam.AlignmentFile(original) as bam:
        reads = [record.get_forward_sequence() for record in bam if not record.is_secondary]
    (tmp_path / "reads.fastq").write_text(fastq(reads))
    references = data / "paper" / "references.fa"
    align(references, tmp_path / "reads.fastq", tmp_path / "out.bam", aligner="star", threads=1)
    before, after = (
        read_duplexes(bam, rules=ReadRules.paper()) for bam in (original, tmp_path / "out.bam")
    )
    name = max(before.names, key=before.used)
    theirs, ours = (Counter(map(tuple, library.duplexes(name).arms)) for library in (before, after))
    assert theirs.total() == 1400
    assert (theirs & ours).total() >= 0.98 * 1400


@needs_star
def test_star_gets_merged_mates_without_adapters_and_copies(tmp_path, fasta):
    fragments = [BASES[n : n + 30] + BASES[n + 200 : n + 230] for n in range(0, 100, 5)]
    fragments = [fragment.replace("U", "T") for fragment in fragments]
    for number, reads in enumerate([fragments, map(reverse_complement, fragments)], 1):
        lines = [
            f"@r{n}.{copy}_{read_umi}\n{read}AGATCGGAAGAGCACAC\n+\n{'I' * 77}\n"
            for n, (read, read_umi) in enumerate(
                zip(reads, (f[:8] for f in fragments), strict=True)
            )
            for copy in "ab"
        ]
        (tmp_path / f"{number}.fq").write_text("".join(lines))
    (tmp_path / "long.fq").write_text(fastq([BASES + BASES[::-1]]))
    files = [tmp_path / name for name in ("1.fq", "2.fq", "long.fq")]
    notes = align(fasta, files, tmp_path / "out.bam", aligner="star", threads=1)
    assert "20 reads are PCR copies" in notes[0] and "too long for STAR" in notes[1]
    assert read_duplexes(tmp_path / "out.bam", fasta).used("rna") == 20


@pytest.mark.parametrize("aligner", ["bwa", pytest.param("star", marks=needs_star)])
def test_only_our_own_output_is_replaced_and_only_by_a_whole_one(tmp_path, fasta, aligner):
    reads, output = tmp_path / "reads.fastq", tmp_path / "out.bam"
    reads.write_text(fastq([BASES[:40]]))
    for _ in range(2):
        align(fasta, reads, output, aligner=aligner, threads=1)
    before = output.read_bytes()
    with pytest.raises(IrisError, match="did not write it"):
        align(fasta, reads, fasta, threads=1)
    reads.write_text(fastq([BASES[:40]] * 3)[:-50])
    with pytest.raises(FormatError, match="line 9: the last read is incomplete"):
        align(fasta, reads, output, aligner=aligner, threads=1)
    assert output.read_bytes() == before
    assert set(tmp_path.iterdir()) == {fasta, reads, output}


@pytest.mark.parametrize(
    ("text", "cause"),
    [(">r\nACGT\n", "line 1: is not FASTQ"), ("@r\nACGT\n+\nII\n", "line 1: a FASTQ read")],
)
def test_a_faulty_fastq_is_refused(tmp_path, fasta, text, cause):
    (tmp_path / "reads.fastq").write_text(text)
    with pytest.raises(FormatError, match=cause):
        align(fasta, tmp_path / "reads.fastq", tmp_path / "out.bam")


def test_a_missing_or_failing_star_is_explained(tmp_path, fasta, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "reads.fastq").write_text(fastq(["ACGT"]))
    with pytest.raises(IrisError, match="apt install rna-star"):
        align(fasta, tmp_path / "reads.fastq", tmp_path / "out.bam", aligner="star")
    genome = tmp_path / "genome.fa"
    genome.write_text(">chr1\n" + ("ACGT" * 25 + "\n") * 100_001)
    with pytest.raises(IrisError, match="A genome, or --aligner star, needs STAR"):
        align(genome, tmp_path / "reads.fastq", tmp_path / "out.bam")
    (tmp_path / "STAR").write_text("#!/bin/sh\necho too little memory >&2\nexit 3\n")
    (tmp_path / "STAR").chmod(0o755)
    with pytest.raises(IrisError, match=r"status 3\)\. too little memory"):
        align(fasta, tmp_path / "reads.fastq", tmp_path / "out.bam", aligner="star")
    assert not (tmp_path / "out.bam").exists()
