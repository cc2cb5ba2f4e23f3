import shutil

import numpy as np
import pysam
import pytest

import iris_rna as iris
from iris_rna.analysis.scores import pair_f1
from iris_rna.folding.vienna import free_energy, minimum_energy_fold
from iris_rna.formats.structures import read_structures
from iris_rna.model.structure import pairs_from_dot_bracket

NEAR, FAR = ("." * 40 + "((((((" + "." * n + "))))))" + "." * (200 - n) for n in (70, 150))


def test_reads_follow_the_proportions_and_the_limits():
    experiment = iris.Experiment(reads=20_000, background=0, efficiency_sd=0, arm_length=40)
    duplexes = iris.simulate([NEAR, FAR], [3, 1], experiment)
    assert duplexes.total == 20_000
    assert np.mean(duplexes.centres[:, 1] < 160) == pytest.approx(0.75, abs=0.02)
    assert np.diff(duplexes.arms)[:, ::2].mean() == pytest.approx(40, abs=1)
    assert (np.diff(duplexes.arms) >= (16, 3, 16)).all()


def test_structures_without_a_visible_helix_are_refused():
    with pytest.raises(iris.IrisError, match="no usable read"):
        iris.simulate(["..((((...)))).." + "." * 5])


def test_random_structures_are_stable_and_distant(random_rna):
    rna = random_rna(180)
    structures = iris.random_structures(rna, 2)
    assert pair_f1(*map(pairs_from_dot_bracket, structures)) < 0.45
    lowest = minimum_energy_fold(rna.sequence)[1]
    assert all(free_energy(rna.sequence, each) <= lowest + 7 for each in structures)


def test_the_command_writes_the_same_reads_as_bam_and_bedpe(run_iris, example_inputs, tmp_path):
    fasta, found = example_inputs[0], []
    for name in ("reads.bam", "reads.bedpe.gz", "reads.bam", "reads.bedpe.gz"):
        options = ("-i", fasta, "-o", tmp_path / name, "--depth", 300, "--proportions", 0.6, 0.4)
        assert run_iris("simulate", *options)[0] == 0
        library = iris.read_duplexes(tmp_path / name, fasta)
        found.append(library.duplexes(library.names[0]).merged().arms.tolist())
    assert found[0] == found[1] == found[2] == found[3]
    assert library.fates.used == 300
    assert len(read_structures(tmp_path / "reads.bam.truth.dbn")) == 2


def test_the_command_keeps_a_file_that_is_not_ours(run_iris, example_inputs, tmp_path):
    (tmp_path / "reads.bam").write_text("mine")
    status, _, error = run_iris("simulate", "-i", example_inputs[0], "-o", tmp_path / "reads.bam")
    assert (status, (tmp_path / "reads.bam").read_text()) == (1, "mine")
    assert "not an IRIS simulation" in error


@pytest.mark.parametrize(
    "options",
    [
        "-i in.fa --like s.bam",
        "-i in.fa --like link.bam",
        "-i in.fa --structures s.bam.truth.dbn",
        "-i in.fa --structures in.dbn --plant s.bam",
        "-i s.fa --structures in.dbn --plant in.bam",
    ],
)
def test_the_command_keeps_its_inputs(run_iris, example_inputs, tmp_path, monkeypatch, options):
    fasta, bam = example_inputs
    monkeypatch.chdir(tmp_path)
    for source, *names in (
        (fasta, "in.fa", "s.fa"),
        (bam, "in.bam", "s.bam"),
        (f"{bam}.truth.dbn", "in.dbn", "s.bam.truth.dbn"),
    ):
        for name in names:
            shutil.copy(source, name)
    (tmp_path / "link.bam").symlink_to("s.bam")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, _, error = run_iris("simulate", *options.split(), "-o", tmp_path / "s.bam")
    assert status == 1
    assert "would overwrite" in error
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "option", ["--depth 1500", "--background 0", "--arm-length 30", "--like other.bam", "-K 2"]
)
def test_planting_refuses_options_that_it_would_ignore(run_iris, option):
    status, _, error = run_iris(*f"simulate -i a.fa -o b.bam --plant a.bam {option}".split())
    assert status == 2
    assert f"{option.split()[0]} does not apply to --plant" in error


def test_reads_like_a_fastq_have_its_arms(run_iris, example_inputs, tmp_path):
    fasta, bam = example_inputs
    fastq, out = tmp_path / "reads.fastq", tmp_path / "like.bam"
    with pysam.AlignmentFile(bam) as records:
        reads = [record.query_sequence for record in records]
    fastq.write_text("".join(f"@{n}\n{s}\n+\n{'I' * len(s)}\n" for n, s in enumerate(reads)))
    assert run_iris("simulate", "-i", fasta, "--like", fastq, "-o", out)[0] == 0
    libraries = (iris.read_duplexes(reads, fasta) for reads in (bam, out))
    real, like = (np.diff(each.duplexes(each.names[0]).arms)[:, ::2].mean() for each in libraries)
    assert like == pytest.approx(real, abs=2)


@pytest.mark.parametrize(
    ("options", "shares"), [((), [0.7, 0.3]), (("--proportions", 1, 3), [0.25, 0.75])]
)
def test_a_truth_file_gives_its_proportions(run_iris, example_inputs, tmp_path, options, shares):
    fasta, bam = example_inputs
    inputs = "-i", fasta, "--structures", f"{bam}.truth.dbn"
    assert run_iris("simulate", *inputs, "-o", tmp_path / "s.bam", *options)[0] == 0
    headers = (tmp_path / "s.bam.truth.dbn").read_text().splitlines()[::3]
    assert [float(header.split()[-1]) for header in headers] == shares
