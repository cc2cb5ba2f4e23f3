import errno
import json
import os
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

import iris_rna as iris
from iris_rna.formats.summary_table import read_summary
from iris_rna.run.example import place_example_inputs


@pytest.fixture
def out(experiment, tmp_path):
    return shutil.copytree(experiment.run.folder, tmp_path / "out")


@pytest.fixture
def predict(experiment, tmp_path):
    def run(reads=experiment.files[1], **options):
        output = tmp_path / "out"
        return iris.predict_all(experiment.files[0], reads, output, report=False, **options)

    return run


def edit(*paths):
    for path in paths:
        path.write_text(f"my column\t{path.read_text()}")
    return [path.read_text() for path in paths]


def test_edits_stay_in_place_when_the_run_is_the_same(out, predict, results_in):
    edit(out / "summary.tsv", out / "plain" / "helices.tsv")
    before, run = results_in(out), predict()
    assert results_in(out) == before
    assert sum("has been edited" in note for note in run.notes) == 2


def test_edits_get_another_name_when_the_result_changes(out, predict):
    names = ("summary{}.tsv", "plain/helices{}.tsv", "last/state-A{}.dbn")
    edited = edit(*(out / name.format("") for name in names))
    notes = predict(rnas="plain", seed=1).notes
    assert [(out / name.format(".kept-1")).read_text() for name in names] == edited
    assert sum("kept as" in note for note in notes) == 3
    (again,) = edit(out / "plain" / "helices.tsv")
    predict(rnas="plain", seed=2)
    assert [(out / f"plain/helices.kept-{n}.tsv").read_text() for n in (1, 2)] == [edited[1], again]
    assert "my column" not in (out / "plain" / "helices.tsv").read_text()


def test_a_copy_of_a_result_is_the_users(out, predict, results_in):
    before = results_in(shutil.copytree(out / "plain", out / "plain copy"))
    (out / "last").rename(out / "shallow")
    assert "your copy" in predict(rnas=["plain", "shallow"], seed=1).rows[1].note
    assert results_in(out / "plain copy") == before
    with ZipFile(out / "earlier-1.zip") as archive:
        assert not [name for name in archive.namelist() if name.startswith(("plain ", "shallow"))]


def test_choosing_other_rnas_leaves_the_rest_in_place(out, predict, experiment, results_in):
    predict(rnas="PLAIN")
    assert results_in(out) == experiment.results
    assert [row.rna for row in predict(rnas="shallow").rows] == ["shallow"]
    assert [row.status for row in read_summary(out / "summary.tsv")] == ["ok"] * 9
    assert not list(out.glob("*.zip"))


def test_rnas_add_up_until_the_reads_change(predict, experiment, tmp_path):
    reads = tmp_path / "reads.bedpe"
    reads.write_text("plain\t5\t30\tplain\t80\t105\nlast\t5\t30\tlast\t80\t105\n")
    for rnas in (["plain"], ["last"], ["last", "plain"]):
        run = predict(reads, rnas=rnas)
    assert "Kept 2 finished" in " ".join(run.notes)
    reads.write_text(reads.read_text().replace("\t5\t", "\t6\t"))
    predict(reads, rnas="last")
    assert not (run.folder / "plain").exists()
    assert [row.rna for row in read_summary(run.folder / "summary.tsv")] == ["last"]


def test_a_folder_of_version_0_1(out, predict):
    (out / ".iris-run.json").unlink()
    for path in out.glob("*/.iris.json"):
        stored = json.loads(path.read_text())
        del stored["run"]
        path.write_text(json.dumps(stored | {"fingerprint": "older code"}))
    summary = (out / "summary.tsv").read_text()
    predict(rnas="plain")
    assert (out / "summary.kept-1.tsv").read_text() == summary, "nothing tells if it was edited"
    with ZipFile(out / "earlier-1.zip") as archive:
        assert "last/ensemble.json" in archive.namelist()


def test_the_example_keeps_edits_to_its_inputs(tmp_path):
    notes = []
    for _ in range(2):
        fasta, _ = place_example_inputs(tmp_path, notes, compare=False)
    assert not notes
    fasta.write_text(edited := fasta.read_text() + "ACGU\n")
    place_example_inputs(tmp_path, notes, compare=False)
    assert fasta.with_suffix(".kept-1.fa").read_text() == edited != fasta.read_text()


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EDQUOT, errno.EROFS])
def test_a_disk_that_fails_is_named(run_iris, experiment, out, monkeypatch, number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(Path, "write_bytes", fail)
    fasta, bam = experiment.files
    for command in (["example"], ["predict", "-i", fasta, "-r", bam, "--no-report"]):
        status, _, error = run_iris(*command, "-o", out)
        assert status == 1
        assert f"iris: error: {out}: cannot write there ({os.strerror(number)})" in error


def test_a_read_only_folder_is_refused_before_any_work(run_iris, out, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path) != out)  # root may do anything
    status, _, error = run_iris("predict", "-i", "absent.fa", "-o", out / "new")
    assert (status, f"{out / 'new'}: cannot write there" in error) == (1, True)
    assert f"{out}: cannot write there" in run_iris("report", out)[2]
