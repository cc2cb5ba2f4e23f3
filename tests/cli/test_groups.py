import csv
import gzip
from collections import Counter

import numpy as np
import pysam
import pytest
import RNA

import iris_rna as iris
from iris_rna.model.structure import pairs_from_dot_bracket
from iris_rna.run.example import CONFORMATIONS, U2


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("options", [(), ("--region", "20-180"), ("--method", "paper")])
def test_the_table_of_groups_and_their_reads(run_iris, example_inputs, tmp_path, options):
    fasta, bam = example_inputs
    inputs = "-i", fasta, "-r", bam
    assert run_iris("predict", *inputs, "-o", tmp_path, "--no-report", *options)[0] == 0
    groups = rows_of(tmp_path / U2.name / "duplexes.tsv")
    by_number = {row["group"]: row for row in groups}
    assert any(row["conflicts"] for row in groups)
    for row in groups:
        arms = [U2.sequence[int(row[f"start{n}"]) - 1 : int(row[f"end{n}"])] for n in "12"]
        assert list(map(len, row["hybrid"].split("&"))) == list(map(len, arms))
        bases = "".join(arms)
        for i, j in pairs_from_dot_bracket(row["hybrid"].replace("&", "")):
            assert i < len(arms[0]) <= j
            assert "".join(sorted(bases[i] + bases[j])) in {"AU", "CG", "GU"}
        if row["kind"] == "contact" and (duplex := RNA.duplexfold(*arms)).energy < 0:
            energy = RNA.fold_compound("&".join(arms)).eval_structure(
                row["hybrid"].replace("&", "")
            )
            assert energy == pytest.approx(duplex.energy, abs=0.005)
        for other in filter(None, row["conflicts"].split(",")):
            assert row["group"] in by_number[other]["conflicts"].split(",")
        assert row[f"reads:{bam.name}"] == row["reads"]

    listing = "groups", tmp_path / U2.name / "ensemble.json", *inputs, "-o", tmp_path / "reads.tsv"
    status, _, messages = run_iris(*listing)
    assert status == 0
    assert "differ" not in messages
    reads = rows_of(tmp_path / "reads.tsv")
    assert Counter(row["group"] for row in reads) == {g["group"]: int(g["reads"]) for g in groups}
    with pysam.AlignmentFile(bam) as records:
        starts = {record.query_name: record.reference_start + 1 for record in records}
    assert len({row["read"] for row in reads}) == len(reads)
    assert all(starts[row["read"]] == int(row["start1"]) for row in reads)
    assert "exists" in run_iris(*listing, "--group", "1")[2]


@pytest.fixture
def result(run_iris, example_inputs, tmp_path):
    fasta, bam = example_inputs
    assert run_iris("predict", "-i", fasta, "-r", bam, "-o", tmp_path, "--no-report")[0] == 0
    return tmp_path / U2.name / "ensemble.json"


def test_another_sequence_is_refused(run_iris, example_inputs, result, tmp_path):
    fasta, out = tmp_path / "other.fa", tmp_path / "reads.tsv"
    fasta.write_text(f">{U2.name}\nN{U2.sequence[1:]}\n")
    status, _, error = run_iris("groups", result, "-i", fasta, "-r", example_inputs[1], "-o", out)
    assert (status, out.exists()) == (1, False)
    assert "other.fa differs" in error


def test_a_gz_name_is_compressed(run_iris, example_inputs, result, tmp_path):
    fasta, bam = example_inputs
    plain, packed = tmp_path / "reads.tsv", tmp_path / "reads.tsv.gz"
    listing = "groups", result, "-i", fasta, "-r", bam, "-o"
    for out in (plain, packed, plain, packed):
        assert run_iris(*listing, out)[0] == 0
        assert "exists" in run_iris(*listing, out, "--group", 1)[2]
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()


def test_reads_like_a_library_have_its_arms():
    like = iris.Duplexes([(0, 40, 100, 130)])
    arms = iris.simulate(CONFORMATIONS, None, iris.Experiment(like=like)).arms
    assert np.median(np.diff(arms)[:, ::2], axis=0).tolist() == [40, 30]


def test_a_switch_is_planted_by_the_command(run_iris, example_inputs, tmp_path):
    fasta, bam = example_inputs
    known, out = bam.with_name(f"{bam.name}.truth.dbn"), tmp_path / "planted.bam"
    options = "--structures", known, "--plant", bam, "--proportions", 3, 1
    assert run_iris("simulate", "-i", fasta, "-o", out, *options)[0] == 0
    library = iris.read_duplexes(out, out.with_suffix(".fa"))
    arms = library.duplexes(library.names[0]).arms
    assert 25 <= (arms[:, 2] > len(U2)).sum() < len(arms) / 4
    assert run_iris("simulate", "-i", fasta, "-o", out, "--plant", bam)[0] == 2
