import json
from dataclasses import replace
from pathlib import Path

import pytest

import iris_rna as iris
from iris_rna.formats.ensemble_json import stored_bytes
from iris_rna.report import result_files

FORMAT_1 = Path(__file__).with_name("format-1.json")


def test_a_stored_result_of_format_1_opens_whole():
    ensemble = iris.Ensemble.load(FORMAT_1)
    assert json.loads(stored_bytes(ensemble)) == json.loads(FORMAT_1.read_text())
    assert ensemble.switches


def test_released_results_open_whole(released):
    paths = sorted((released / "format-1").iterdir())
    assert paths
    for path in paths:
        ensemble = iris.Ensemble.load(path)
        assert json.loads(stored_bytes(ensemble)) == json.loads(path.read_text()), path.name
        page = result_files(ensemble)["report.html"].decode()
        assert "<svg" in page
        assert ensemble.rna in page


def test_samples_survive_and_are_stored_only_where_files_do_not_tell(tmp_path):
    ensemble, path = iris.Ensemble.load(FORMAT_1), tmp_path / "ensemble.json"
    plain = iris.Duplexes([[0, 20, 40, 60]] * 3, source=[0, 1, 2], files=("a", "b", "c"))
    pooled = plain.replace(samples=[iris.Sample("x", ["a", "c"]), iris.Sample("y", "b")])
    for duplexes, sample in ((plain, [0, 1, 2]), (pooled, [0, 1, 0])):
        replace(ensemble, duplexes=duplexes).save(path)
        again = iris.Ensemble.load(path).duplexes
        assert (again.samples, again.sample.tolist()) == (duplexes.samples, sample)
        assert ("samples" in json.loads(path.read_text())["duplexes"]) == (duplexes is pooled)
    path.write_text(path.read_text().replace('["a","c"]', '["a"]'))
    with pytest.raises(iris.IrisError, match=r"ensemble\.json: not a whole IRIS result"):
        iris.Ensemble.load(path)


def test_positions_are_stored_from_1():
    ensemble, stored = iris.Ensemble.load(FORMAT_1), json.loads(FORMAT_1.read_text())
    assert (
        stored["pair_probabilities"][0][:2] == (ensemble.pair_probabilities.pairs[0] + 1).tolist()
    )
    assert stored["domains"][0]["span"] == [1, len(ensemble.sequence)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:500], "not a whole IRIS result"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade IRIS"),
        (lambda text: text.replace('"sequence": "', '"sequence": "A'), "do not span"),
    ],
)
def test_damaged_or_newer_results(tmp_path, change, message):
    (tmp_path / "ensemble.json").write_text(change(FORMAT_1.read_text()))
    with pytest.raises(iris.IrisError, match=message):
        iris.Ensemble.load(tmp_path / "ensemble.json")


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["reactivity"], [0.5, None], "2 reactivities for"),
        (["domains", 0, "structures"], [], "domain 1's structures do not span"),
        (["domains", 0, "candidates"], ["..."], "domain 1's structures do not span"),
        (["domains", 0, "span"], [1], "not a whole"),
        (["helices", 0, "left"], [1, 1], "do not match"),
        (["helices", 0, "right"], [9000, 9003], "helix outside"),
        (["structures", 0, "proportion"], -1, "not between 0 and 1"),
        (["pair_probabilities"], [[1, 9], [2, 8], [3, 7]], "not a whole"),
        (["duplexes", "rows"], [[1, 20, 41, 60, 10**30, 0, 0]], "not a whole"),
        (["duplexes", "rows"], [[1, 20, 41, 60, 1, 5, 0]], "not listed"),
        (["duplexes", "rows"], [[1, 20, 41, 9000, 1, 0, 0]], "duplex outside"),
        (["locus"], {"contig": "1", "strand": "+", "exons": [[1, 5]]}, "exons do not add up"),
    ],
)
def test_parts_that_do_not_fit_each_other(tmp_path, place, value, message):
    stored = part = json.loads(FORMAT_1.read_text())
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    (tmp_path / "ensemble.json").write_text(json.dumps(stored))
    with pytest.raises(iris.IrisError, match=rf"ensemble\.json: .*{message}"):
        iris.Ensemble.load(tmp_path / "ensemble.json")


def test_saving_keeps_a_file_that_is_not_ours(tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    with pytest.raises(iris.IrisError, match="not an IRIS result"):
        iris.Ensemble.load(FORMAT_1).save(tmp_path / "notes.json")
