import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import numpy as np
import pytest
from distributed import Client, LocalCluster

import iris_rna as iris
from iris_rna.formats.bedpe import write_bedpe
from iris_rna.report import write_reports
from iris_rna.run.example import CONFORMATIONS, U2, write_comparison_inputs

COPY = iris.Rna("=copy", U2.sequence)
SHARES = {"before": (0.8, 0.2), "<after>": (0.3, 0.7), "same": (0.8, 0.2)}


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """U2 switches. Its copy keeps its structure, and is a third as abundant after."""
    folder, setup = tmp_path_factory.mktemp("conditions"), iris.Experiment(reads=2400)
    switching = iris.simulate_conditions(CONFORMATIONS, SHARES, setup)
    steady = iris.simulate_conditions(CONFORMATIONS[:1], dict.fromkeys(SHARES, (1,)), setup)
    (folder / "rnas.fa").write_text("".join(f">{r.name}\n{r.sequence}\n" for r in (U2, COPY)))
    files = {name: [folder / f"{n}{r}.bedpe" for r in "ab"] for n, name in enumerate(SHARES)}
    for name, paths in files.items():
        for path, one, other in zip(paths, switching[name], steady[name], strict=True):
            write_bedpe(path, {U2.name: one, COPY.name: other[:: 3 if "after" in name else 1]})
    return folder / "rnas.fa", files


@pytest.fixture(scope="module")
def run(experiment, tmp_path_factory):
    with ThreadPoolExecutor(1) as executor:
        return iris.compare(*experiment, tmp_path_factory.mktemp("out"), executor=executor)


def test_only_the_rna_and_the_condition_that_switch_have_changes(run):
    changed = [row for row in rows_of(run.folder / "changes.tsv") if float(row["q_value"]) < 0.05]
    assert {(row["rna1"], row["condition"]) for row in changed} == {(U2.name, "<after>")}
    assert {float(row["log2_fold_change"]) > 0 for row in changed} == {True, False}
    groups = {row["group"]: row for row in rows_of(run.folder / U2.name / "duplexes.tsv")}
    for row in changed:
        assert list(row.items())[:7] == list(groups[row["group"]].items())[:7]


def test_the_frames_are_the_tables(run):
    changes, switches = run.comparison.frame(), run.comparison.frame("switches")
    assert changes["q_value"].to_list() == [each.q_value for each in run.comparison.changes]
    assert switches["condition"].to_list()[:3] == list(SHARES)


def test_the_odds_of_the_switch_are_far_surer_than_its_proportions(run):
    after, same = (c for c in run.comparison.switch_changes if c.number == 1)
    low, high = sorted(np.abs(after.interval))
    assert abs(after.log2_change) == pytest.approx(np.log2(4 * 7 / 3), abs=0.5)
    assert (after.is_significant, same.is_significant) == (True, False)
    ends = np.array(after.sides[0].intervals[0])
    assert high - low < np.diff(np.log2(ends / (1 - ends))) / 2


def test_each_condition_has_an_ensemble_on_the_same_groups_and_switches(run):
    pooled, before, after = (run.load(U2.name, name) for name in (None, "before", "<after>"))
    for own in (before, after):
        assert [(g.left, g.right) for g in own.groups] == [(g.left, g.right) for g in pooled.groups]
        assert [s.groups for s in own.switches] == [s.groups for s in pooled.switches]
        for helix, share in zip(own.switches[0].helices, own.switches[0].proportions, strict=True):
            assert helix.probability == pytest.approx(share, abs=0.15)
    assert abs(before.switches[0].proportions[0] - after.switches[0].proportions[0]) > 0.35
    assert before.groups[0].reads == sum(pooled.groups[0].reads_by_sample[:2])


def test_the_page_opens_with_the_changes_and_is_made_again_from_what_is_stored(run, tmp_path):
    page = (run.folder / "comparison.html").read_text()
    assert page.index("&lt;after&gt; against before") < page.index("<svg")
    assert "<after>" not in page
    for figure in ("agreement", "volcano", "mirrored-arcs", "difference-map"):
        assert f'class="{figure}"' in page
    assert iris.Comparison.load(run.folder) == run.comparison
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    (copy / "comparison.html").unlink()
    write_reports(copy, threads=1)
    assert contents(copy) == contents(run.folder)


def test_a_comparison_resumes_and_is_the_same_on_any_executor(experiment, run, tmp_path):
    iris.compare(*experiment, tmp_path, rnas=[U2.name], threads=2)
    shutil.rmtree(tmp_path / U2.name / "condition-same")
    iris.compare(*experiment, tmp_path, rnas=[U2.name], threads=1)
    again = iris.compare(*experiment, tmp_path)
    assert any("Kept 1 finished" in note for note in again.notes)
    assert again.comparison == run.comparison
    assert (tmp_path / "changes.tsv").read_bytes() == (run.folder / "changes.tsv").read_bytes()


def test_another_run_archives_the_whole_comparison(experiment, run, tmp_path):
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    iris.predict_all(experiment[0], experiment[1]["before"], copy, report=False, threads=1)
    archived = set(ZipFile(copy / "earlier-1.zip").namelist())
    assert {"changes.tsv", f"{U2.name}/condition-before/ensemble.json"} <= archived
    assert not [*copy.glob("comparison*"), *copy.glob("*/condition-*")]


def test_without_replicates_there_are_fold_changes_and_a_reason(experiment, tmp_path):
    lone = {name: files[0] for name, files in experiment[1].items()}
    found = iris.compare(experiment[0], lone, tmp_path, rnas=[U2.name])
    rows = rows_of(tmp_path / "changes.tsv")
    assert {row["q_value"] for row in rows} == {""}
    assert max(float(row["log2_fold_change"]) for row in rows) > 1
    assert "No condition has replicates" in str(found.comparison)


def test_a_copy_of_a_file_is_no_replicate(experiment, tmp_path):
    copied = {
        name: [files[0], shutil.copy(files[0], tmp_path / files[0].name)]
        for name, files in experiment[1].items()
    }
    found = iris.compare(experiment[0], copied, tmp_path / "out", rnas=[U2.name], report=False)
    assert {change.q_value for change in found.comparison.changes} == {None}
    assert "before_2 has just the counts of before_1" in str(found.comparison)


def test_groups_change_both_ways_also_where_no_switch_is_known(experiment, tmp_path):
    found = iris.compare(*experiment, tmp_path, rnas=[U2.name], protocol="proximity", report=False)
    changed = [each.log2_change for each in found.comparison.changes if each.is_significant]
    assert not found.comparison.switch_changes
    assert min(changed) < -1 < 1 < max(changed)


@pytest.mark.parametrize("options", [{"method": "paper"}, {"k": 3}, {"region": (20, 187)}])
def test_the_options_of_predict_apply(experiment, tmp_path, options):
    found = iris.compare(*experiment, tmp_path, rnas=[U2.name], report=False, **options)
    assert any(change.is_significant for change in found.comparison.changes)
    assert len(found.load(U2.name, "same").structures) == options.get("k", 2)


def test_an_rna_that_one_condition_lacks_has_no_change(experiment, tmp_path):
    files = {"with": experiment[1]["before"], "without": []}
    for number, path in enumerate(experiment[1]["same"]):
        files["without"].append(tmp_path / f"{number}.bedpe")
        lines = path.read_text().splitlines(True)
        files["without"][-1].write_text("".join(each for each in lines if COPY.name in each))
    for order in (files, dict(reversed(files.items()))):
        found = iris.compare(experiment[0], order, tmp_path / "out", rnas=[U2.name])
        assert not found.comparison.changes + found.comparison.switch_changes
        assert not found.load(U2.name, "without").reads.used


def test_the_commands_simulate_and_compare(run_iris, example_inputs, tmp_path):
    fasta, reads, out = example_inputs[0], tmp_path / "s.bedpe.gz", tmp_path / "out"
    conditions = ("--condition", "wt=0.9,0.1", "--condition", "mut=0.2,0.8", "--replicates", "3")
    structures = ("--structures", f"{example_inputs[1]}.truth.dbn")
    assert run_iris("simulate", "-i", fasta, "-o", reads, *structures, *conditions)[0] == 0
    sheet = tmp_path / "s.bedpe.gz.samples.tsv"
    status, printed, _ = run_iris(
        "compare", "-i", fasta, "--samples", sheet, "-o", out, "--no-report"
    )
    assert (status, "mut against wt" in printed, "moves from" in printed) == (0, True, True)
    assert not list(out.rglob("*.html"))

    sheet.write_text(sheet.read_text().replace("\tmut\t", "\twt\t"))
    status, _, error = run_iris("compare", "-i", fasta, "--samples", sheet, "-o", out)
    assert (status, "only one condition, wt" in error) == (1, True)
    assert run_iris("predict", "-i", fasta, "--samples", sheet, "-o", out, "--no-report")[0] == 0
    assert "reads:mut_3" in rows_of(out / U2.name / "duplexes.tsv")[0]


def test_random_quarters_of_a_transcriptome_have_no_change_and_no_outlier(data, tmp_path):
    fasta, random = data / "paper" / "references.fa", np.random.default_rng(0)
    library, paths = iris.read_duplexes(data / "paper" / "transcriptome.bam", fasta), []
    reads = {name: library.duplexes(name) for name in library.names if library.used(name)}
    quarters = {name: random.integers(4, size=len(own)) for name, own in reads.items()}
    for quarter in range(4):
        paths.append(tmp_path / f"{quarter}.bedpe")
        write_bedpe(
            paths[-1], {name: own[quarters[name] == quarter] for name, own in reads.items()}
        )
    samples = {"a": paths[:2], "b": paths[2:]}
    with (
        LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        executor = client.get_executor(pure=False)
        run = iris.compare(fasta, samples, tmp_path / "out", report=False, executor=executor)
    assert len(run.comparison.changes) > 50
    assert not any(change.is_significant for change in run.comparison.changes)
    assert (run.comparison.agreement.outliers, run.comparison.dispersions["b"] < 0.02) == ((), True)


def test_real_conditions_differ_and_their_crossed_labels_do_not(data, tmp_path):
    folder = data / "conditions" / "MALAT1"
    names = ("K562_1", "K562_2", "K562-refold_1", "K562-refold_2")
    a1, a2, b1, b2 = (folder / f"{name}.bedpe.gz" for name in names)
    options = {"region": (1200, 3200), "protocol": "KARR-seq", "report": False}
    counts = [
        sum(c.is_significant for c in found.comparison.changes)
        for samples in ({"a": [a1, a2], "b": [b1, b2]}, {"a": [a1, b1], "b": [a2, b2]})
        for found in [iris.compare(folder / "MALAT1.fa", samples, tmp_path, **options)]
    ]
    assert counts[0] > counts[1] == 0


def test_results_of_files_that_were_sorted_into_other_samples_do_not_add_up(experiment, tmp_path):
    fasta, (a, b) = experiment[0], experiment[1]["before"]
    for rna, samples in ((U2, {"x": [a, b]}), (COPY, {"x": a, "y": b})):
        reads = [iris.Sample(*each) for each in samples.items()]
        iris.predict_all(fasta, reads, tmp_path, rnas=[rna.name], report=False, k=1, threads=1)
    assert len(rows_of(tmp_path / "summary.tsv")) == 1
    assert (tmp_path / "earlier-1.zip").exists()


def test_a_region_is_refused_before_reading_or_says_what_it_holds(run_iris, tmp_path):
    fasta, sheet = write_comparison_inputs(tmp_path)
    command = "compare", "-i", fasta, "--samples", sheet, "-o", tmp_path / "out", "--no-report"
    status, _, error = run_iris(*command, "--region", "1-999")
    assert (status, "--region ends at 999" in error) == (1, True)
    assert not (tmp_path / "out").exists()
    printed = run_iris(*command, "--region", "1-120")[1]
    used = iris.Ensemble.load(tmp_path / "out" / U2.name / "ensemble.json").reads.used
    assert f"The --region holds {used:,} usable reads" in printed
