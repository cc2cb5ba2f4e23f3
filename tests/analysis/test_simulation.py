import numpy as np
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
