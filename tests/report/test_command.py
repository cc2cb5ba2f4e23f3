import shutil

import pytest

from iris_rna.cli.main import main
from iris_rna.formats.summary_table import summary_text
from iris_rna.model.summary import OK, SKIPPED, SummaryRow
from iris_rna.report import result_files, write_reports
from iris_rna.store.output_folder import is_our_page
from iris_rna.store.result_folder import ResultFolder

SIGNATURES = {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}


def report(*arguments):
    return main(["report", *map(str, arguments)])


@pytest.fixture
def run(bare, tmp_path):
    for name in ("a", "b"):
        bare("(((...)))", name=name).save(tmp_path / name / "ensemble.json")
    skipped = SummaryRow("thin", 80, 3, SKIPPED, note="too few reads")
    (tmp_path / "summary.tsv").write_text(summary_text([skipped]))
    return tmp_path


def test_the_stored_result_alone_gives_the_same_files(two_states, tmp_path):
    two_states.save(tmp_path / "ensemble.json")
    written = write_reports(tmp_path)
    assert {path.name: path.read_bytes() for path in written} == result_files(two_states)


def test_a_minimal_result_gets_figures_in_every_format(minimal_json, monkeypatch):
    monkeypatch.chdir(minimal_json)
    assert report(".", *(f"--format={each}" for each in SIGNATURES)) == 0
    for suffix, signature in SIGNATURES.items():
        for kind in ("arcs", "structure", "probabilities", "landscape"):
            assert (minimal_json / f"{kind}.{suffix}").read_bytes().startswith(signature)
    assert report("ensemble.json") == 0


def test_a_domains_figures_include_its_landscape(long_rna, tmp_path):
    long_rna.save(tmp_path / "ensemble.json")
    assert report(tmp_path, "--domain", 2) == 0
    assert {path.name for path in tmp_path.glob("*.svg")} == {
        f"domain-2-{kind}.svg"
        for kind in ("arcs", "structure", "reads", "support", "probabilities", "landscape")
    }


def test_an_alignment_adds_the_conservation_figure(minimal_json):
    rows = ["GGGGAAAACCCC", "GCGGAAAACCGC", "GAGGAAAACCUC", "GUGCAAAAGCAC"]
    lines = ["# STOCKHOLM 1.0", *(f"s{n} {row}" for n, row in enumerate(rows)), "//", ""]
    (alignment := minimal_json / "family.sto").write_text("\n".join(lines))
    assert report(minimal_json, "--alignment", alignment, "--format", "svg") == 0
    for name in ("conservation.svg", "report.html"):
        assert "Covariation in the alignment" in (minimal_json / name).read_text()


def test_a_run_gets_an_index_with_its_skipped_rnas(run):
    assert report(run) == 0
    index = (run / "index.html").read_text()
    assert all(words in index for words in ("a/report.html", "b/report.html", "too few reads"))


def test_edits_and_copies_outlast_a_new_report(bare, run, capsys):
    assert report(run) == 0
    for name in ("a/helices.tsv", "b/helices.tsv", "index.html"):
        (run / name).write_text("mine")
    (run / "b" / "ensemble.json").unlink()
    bare(".........", name="b").save(run / "b" / "ensemble.json")
    ResultFolder(run / "copy").write({"report.html": b"old"}, [], "any", SummaryRow("a", 9, 0, OK))
    shutil.copy(run / "a" / "ensemble.json", run / "copy")
    assert report(run) == 0
    out = capsys.readouterr().out
    for name in ("a/helices.tsv", "b/helices.kept-1.tsv", "index.html"):
        assert (run / name).read_text() == "mine"
        assert name.split("/")[-1] in out
    assert (run / "b" / "helices.tsv").read_text() != "mine"
    assert (run / "copy" / "report.html").read_text() == "old"
    assert not list((run / "b").glob("*.bp")), "IGV cannot open a track with no arcs"


def test_a_broken_result_does_not_cost_the_others_their_pages(run, capsys):
    (run / "a" / "ensemble.json").write_text("{")
    assert report(run) == 1
    assert "not a whole IRIS result" in capsys.readouterr().err
    assert is_our_page(run / "b" / "report.html")


@pytest.mark.parametrize("name", ["index.html", "a/report.html", "a/helices.tsv"])
def test_a_file_of_the_users_is_never_replaced(run, name, capsys):
    (run / name).write_text("mine")
    assert report(run) == 1
    assert "IRIS did not write it" in capsys.readouterr().err
    assert (run / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("folder", "options", "message"),
    [
        ("missing", [], "is not a folder"),
        ("empty", [], "holds no ensemble.json"),
        (".", ["--domain", 1], "are for one RNA"),
        ("a", ["--domain", 0], "no domain 0"),
        ("a", ["--alignment", "absent.sto"], "absent.sto"),
    ],
)
def test_bad_requests_get_a_clear_error(run, folder, options, message, capsys):
    (run / "empty").mkdir()
    assert report(run / folder, *options) == 1
    assert message in capsys.readouterr().err
    assert not (run / "missing").exists()
