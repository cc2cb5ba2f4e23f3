import json
import subprocess
import sys
from zipfile import ZipFile

import pytest

from iris_rna.run.example import PROPORTIONS, U2


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def predict(run_iris, example_inputs, tmp_path):
    def run(*options, reference=example_inputs[0], reads=example_inputs[1]):
        files = ("-i", reference, "-r", reads, "-o", tmp_path / "out")
        return run_iris("predict", *files, "--no-report", *options)

    return run


def test_the_example_finds_its_two_states(run_iris, tmp_path):
    status, out, _ = run_iris("example", "-o", tmp_path)
    assert status == 0
    assert "simulated" in out
    stored = json.loads((tmp_path / U2.name / "ensemble.json").read_text())
    assert (stored["format"], stored["method"], stored["reads"]["used"]) == (1, "maxent", 3000)
    for state, true in zip(stored["structures"], PROPORTIONS, strict=True):
        assert state["interval"][0] < true < state["interval"][1]
        assert state["dot_bracket"] in out
    assert (tmp_path / U2.name / "report.html").exists()


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "iris_rna", "predict", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "argparse" in imports
    assert "numpy" not in imports


@pytest.mark.parametrize(
    "options",
    [
        ("-K", 0),
        ("--method", "best"),
        ("--method", "paper", "-F", 1.5),
        ("--method", "paper", "--krange", 1),
        ("--method", "paper", "--control", "control.bam"),
        ("-C", 10),
        ("--region", "50-10"),
        ("--probe", "DMS"),
        ("--threads", 0),
    ],
)
def test_bad_usage(predict, tmp_path, options):
    status, _, error = predict(*options)
    assert status == 2
    assert options[-2] in error.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_bad_input_leaves_earlier_results_whole(predict, example_inputs, tmp_path):
    assert predict()[0] == 0
    before = contents(tmp_path / "out")
    files = {
        "empty.bam": b"",
        "cut.bam": example_inputs[1].read_bytes()[:9000],
        "protein.fa": f">{U2.name}\n{'MEEPQSDPSLIF' * 16}"[:201].encode(),
        "short.fa": f">{U2.name}\n{U2.sequence[:100]}".encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    for options, given, message in [
        ((), {"reads": tmp_path / "missing.bam"}, "no such file"),
        ((), {"reads": tmp_path / "empty.bam"}, "empty"),
        ((), {"reads": tmp_path / "cut.bam"}, "truncated"),
        ((), {"reference": tmp_path / "protein.fa"}, "protein"),
        ((), {"reference": tmp_path / "short.fa"}, "187"),
        (("--min-arm", 100), {}, "short arm"),
        (("--region", "1-500"), {}, "187 bases"),
        (("--method", "paper", "--krange", 25), {}, "No stem"),
    ]:
        status, _, error = predict(*options, **given)
        assert status == 1
        assert message in error
        assert contents(tmp_path / "out") == before


def test_other_settings_archive_the_earlier_result(predict, tmp_path):
    folder = tmp_path / "out" / U2.name
    predict()
    earlier = (folder / "ensemble.json").read_bytes()
    (folder / "notes.txt").write_text("mine")
    assert predict("-K", 1)[0] == 0
    assert len(json.loads((folder / "ensemble.json").read_text())["structures"]) == 1
    assert not (folder / "state-B.ct").exists()
    assert (folder / "notes.txt").read_text() == "mine"
    with ZipFile(tmp_path / "out" / "earlier-1.zip") as archive:
        assert archive.read(f"{U2.name}/ensemble.json") == earlier


@pytest.mark.parametrize("name", ["summary.tsv", "index.html", f"{U2.name}/ensemble.json"])
def test_a_file_that_is_not_ours_is_kept(predict, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    status, _, error = predict()
    assert (status, path.read_text()) == (1, "mine")
    assert "IRIS did not write it" in error


def test_reactivities_never_reach_the_wrong_rna(predict, example_inputs, tmp_path):
    (tmp_path / "two.fa").write_text(f">{U2.name}\n{U2.sequence}\n>twin\n{U2.sequence}\n")
    (tmp_path / "twin.bedpe").write_text("twin\t10\t35\ttwin\t90\t115\n")
    (tmp_path / "twin.out").write_text("twin\t187\t*" + "\t0.5" * 187 + "\n")
    (tmp_path / "any.shape").write_text("".join(f"{base}\t0.5\n" for base in range(1, 188)))
    for options, message in [
        (("--rna", U2.name, "--reactivity", tmp_path / "twin.out"), "has values for twin"),
        (
            (
                "-r",
                tmp_path / "twin.bedpe",
                "--min-reads",
                1,
                "--reactivity",
                tmp_path / "any.shape",
            ),
            "--rna",
        ),
        (("--control", example_inputs[1]), "as reads and as their control"),
    ]:
        status, _, error = predict(*options, reference=tmp_path / "two.fa")
        assert status == 1
        assert message in error
    status, out, _ = predict("--reactivity", tmp_path / "twin.out")
    assert status == 0
    assert "Took the reactivities of twin" in out


def test_fates_are_printed_for_each_of_several_samples(predict, tmp_path):
    assert "Reads of sample" not in predict()[1]
    (tmp_path / "more.bedpe").write_text(f"{U2.name}\t10\t35\t{U2.name}\t90\t115\n")
    out = predict("-r", tmp_path / "more.bedpe")[1]
    assert "Reads:\n  3,001" in out
    assert "Reads of sample U2_simulated.bam:\n  3,000" in out
    assert "Reads of sample more.bedpe:\n  1 " in out
