import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

import iris_rna as iris
from iris_rna.reads.reference import Reference
from iris_rna.store.output_folder import OutputFolder


class Recording(ThreadPoolExecutor):
    def __init__(self, failing=None):
        super().__init__(2)
        self.names, self.failing = [], failing

    def submit(self, function, job, *rest):
        self.names.append(job.rna.name)
        return super().submit(function, None if job.rna.name == self.failing else job, *rest)


def test_the_summary_lists_every_rna_as_text(experiment):
    with (experiment.run.folder / "summary.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert [row["status"] for row in rows] == ["ok"] * 8 + ["skipped"]
    assert [row["reads"] for row in rows] == ["600"] * 8 + ["20"]
    assert rows[2]["rna"] == "'=1+1"
    assert len({row["folder"].lower() for row in rows[:8]}) == 8
    assert [experiment.run.load(name).rna for name in experiment.names] == experiment.names
    assert sorted(p.name for p in experiment.run.folder.parent.iterdir()) == [
        "out",
        "reads.bam",
        "rnas.fa",
    ]


def test_two_processes_give_the_same_files(experiment, results_in, tmp_path):
    iris.predict_all(*experiment.files, tmp_path, report=False, threads=2)
    assert results_in(tmp_path) == experiment.results


def test_a_failure_costs_one_rna_and_a_rerun_does_only_that(experiment, results_in, tmp_path):
    with Recording(failing="last") as executor:
        run = iris.predict_all(*experiment.files, tmp_path, report=False, executor=executor)
    assert executor.names == experiment.names[::-1], "longest first"
    assert [row.rna for row in run.with_status("failed")] == ["last"]
    (tmp_path / "plain" / "ensemble.json").write_text("damaged")
    with Recording() as executor:
        iris.predict_all(*experiment.files, tmp_path, report=False, executor=executor)
    assert executor.names == ["last", "plain"]
    assert results_in(tmp_path) == experiment.results | {"plain/ensemble.kept-1.json": b"damaged"}


def test_results_of_another_run_are_not_left_mixed_in(experiment, tmp_path):
    for seed, name in enumerate(("plain", "last")):
        iris.predict_all(*experiment.files, tmp_path, rnas=[name], seed=seed, report=False)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        ".iris-run.json",
        "earlier-1.zip",
        "interactions.tsv",
        "last",
        "summary.tsv",
    ]


def test_a_named_rna_runs_at_any_depth(experiment, tmp_path):
    run = iris.predict_all(*experiment.files, tmp_path, rnas=["shallow"], report=False)
    assert run.load("shallow").reads.used == 20


def test_no_rna_is_deep_enough(experiment, tmp_path):
    with pytest.raises(iris.IrisError, match="Lower --min-reads"):
        iris.predict_all(*experiment.files, tmp_path, min_reads=601)


def test_two_runs_cannot_share_a_folder(experiment, tmp_path):
    with OutputFolder(tmp_path).locked(), pytest.raises(iris.IrisError, match="Another run"):
        iris.predict_all(*experiment.files, tmp_path)


def test_a_batch_parses_its_reference_and_each_rna_once(experiment, tmp_path):
    fasta, bam = experiment.files
    control = shutil.copy(bam, tmp_path / "control.bam")
    with (
        patch.object(Reference, "__init__", autospec=True, side_effect=Reference.__init__) as parse,
        patch.object(Reference, "rna", autospec=True, side_effect=Reference.rna) as fetch,
    ):
        iris.predict_all(fasta, bam, tmp_path / "out", rnas="plain", control=control, report=False)
    assert (parse.call_count, fetch.call_count) == (1, 1)


def test_samples_reach_the_result(experiment, tmp_path):
    fasta, bam = experiment.files
    run = iris.predict_all(fasta, [iris.Sample("wt", bam)], tmp_path, rnas="plain", report=False)
    assert run.load("plain").duplexes.samples == (iris.Sample("wt", "reads.bam"),)
    assert run.sample_fates == {"wt": run.fates}


def test_a_batch_takes_no_arrays_and_no_unknown_keyword(experiment, tmp_path):
    with pytest.raises(iris.IrisError, match="use predict"):
        iris.predict_all(experiment.files[0], [[0, 20, 40, 60]], tmp_path)
    with pytest.raises(TypeError, match="metod"):
        iris.predict_all(*experiment.files, tmp_path, metod="paper")
