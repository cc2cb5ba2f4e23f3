import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import iris_rna as iris
from iris_rna.formats.ensemble_json import ensemble_bytes
from iris_rna.model.structure import as_pairs, dot_bracket_with_knots, pairs_from_dot_bracket

FORMAT_1 = Path(__file__).with_name("format-1.json")


def test_a_stored_result_of_format_1_opens_whole():
    ensemble = iris.Ensemble.load(FORMAT_1)
    assert json.loads(ensemble_bytes(ensemble)) == json.loads(FORMAT_1.read_text())
    assert ensemble.switches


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


def test_saving_keeps_a_file_that_is_not_ours(tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    with pytest.raises(iris.IrisError, match="not an IRIS result"):
        iris.Ensemble.load(FORMAT_1).save(tmp_path / "notes.json")


@given(st.permutations(range(30)), st.integers(0, 12))
def test_any_pairs_survive_dot_bracket(bases, count):
    pairs = sorted(sorted(bases[2 * n : 2 * n + 2]) for n in range(count))
    text = dot_bracket_with_knots(30, as_pairs(pairs))
    assert pairs_from_dot_bracket(text).tolist() == pairs
