import csv
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest
import RNA

from iris_rna.model.rna import Locus, Span
from iris_rna.report import result_files

KNOTTED = "((((..[[[..))))..{{..]]]..}}.(((...)))"


@pytest.fixture(scope="module")
def rnavigate():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its own deprecations
        return pytest.importorskip("rnavigate")


@pytest.fixture(params=["two_states", "long_rna", "knotted"])
def exported(request, bare, tmp_path):
    knotted = request.param == "knotted"
    ensemble = bare(KNOTTED, name="a b") if knotted else request.getfixturevalue(request.param)
    for name, content in result_files(ensemble, page=False).items():
        (tmp_path / name).write_bytes(content)
    return ensemble, tmp_path


def from_one(pairs):
    return sorted(map(tuple, (pairs + 1).tolist()))


def pairs_of_table(table):
    return [(i, j) for i, j in enumerate(table) if 0 < i < j]


def track(text):
    """Each class's label, with its pairs."""
    lines = [line.split("\t") for line in text.decode().splitlines()]
    labels = [line[4] for line in lines if line[0] == "color:"]
    classes = {label: set() for label in labels}
    for _, *numbers in lines[len(labels) :]:
        a, b, c, d, colour = map(int, numbers)
        assert a <= b < c <= d
        classes[labels[colour]].update(zip(range(a, b + 1), range(d, c - 1, -1), strict=True))
    return classes


def table(text):
    return list(csv.DictReader(text.decode().splitlines(), delimiter="\t"))


def test_vienna_reads_dot_brackets_and_ct(exported):
    ensemble, folder = exported
    for letter, state in zip("AB", ensemble.structures, strict=False):
        with (folder / f"state-{letter}.dbn").open() as file:
            _, header, sequence, (dot_bracket,) = RNA.file_fasta_read(file)
            RNA.file_fasta_read(file)  # or it reports this file's end at the start of the next
        assert sequence == ensemble.sequence
        assert f"state={letter}" in header
        assert pairs_of_table(RNA.ptable(dot_bracket, RNA.BRACKETS_ANY)) == from_one(state.pairs)
        with (folder / f"state-{letter}.ct").open() as file:
            _, _, sequence, dot_bracket, _ = RNA.file_connect_read_record(file, "")
        assert sequence == ensemble.sequence
        assert pairs_of_table(RNA.ptable(dot_bracket, RNA.BRACKETS_ANY)) == from_one(state.pairs)


def test_rnavigate_reads_ct_dot_brackets_and_dp(exported, rnavigate):
    ensemble, folder = exported
    for letter, state in zip("AB", ensemble.structures, strict=False):
        for suffix in ("ct", "dbn"):
            read = rnavigate.data.SecondaryStructure(str(folder / f"state-{letter}.{suffix}"))
            assert read.sequence == ensemble.sequence
            assert sorted(map(tuple, read.get_pairs())) == from_one(state.pairs)
    path, expected = str(folder / "probabilities.dp"), ensemble.pair_probabilities
    read = rnavigate.data.PairingProbability(path, sequence=ensemble.sequence).data
    assert list(zip(read["i"], read["j"], strict=True)) == from_one(expected.pairs)
    np.testing.assert_allclose(read["Probability"], expected.values, rtol=1e-5)


def test_tracks_hold_the_states_and_the_likely_pairs(two_states):
    files = result_files(two_states, page=False)
    states = track(files["states.bp"])
    for letter, state in zip("AB", two_states.structures, strict=True):
        assert sorted(states["every_state"] | states[f"state_{letter}"]) == from_one(state.pairs)
    likely, probabilities = track(files["probabilities.bp"]), two_states.pair_probabilities
    assert sorted(likely["80%-100%"]) == from_one(probabilities.at_least(0.8).pairs)
    assert sorted(set().union(*likely.values())) == from_one(probabilities.at_least(0.1).pairs)
    assert "states.genome.bp" not in files


@pytest.mark.parametrize(
    ("strand", "expected"),
    [
        ("+", {(101, 211), (102, 210), (201, 209), (202, 208)}),
        ("-", {(102, 212), (201, 211), (202, 210), (203, 209)}),
    ],
)
def test_genome_track_follows_exons_and_strand(bare, strand, expected):
    locus = Locus("chr7", strand, (Span(100, 102), Span(200, 212)))
    text = result_files(bare("((((.....)))).", locus=locus), page=False)["states.genome.bp"]
    assert track(text)["every_state"] == expected
    assert text.count(b"chr7\t") == 2


def pairs_of_row(row):
    starts = int(row["left_start"]), int(row["right_start"])
    left, right = (
        [start + at for at, mark in enumerate(marks) if mark != "."]
        for start, marks in zip(starts, row["hybrid"].split("&"), strict=True)
    )
    return zip(left, right[::-1], strict=True)


def test_helix_table_counts_from_one_and_names_states(long_rna):
    files = result_files(long_rna, page=False)
    rows = table(files["helices.tsv"])
    ruled_out = table(files["ruled_out_helices.tsv"])
    assert [int(row["helix"]) for row in rows + ruled_out] == [
        n + 1 for n in range(len(rows + ruled_out))
    ]
    assert all(row["states"] or float(row["probability"]) >= 0.1 for row in rows)
    assert all(not row["states"] and float(row["probability"]) < 0.1 for row in ruled_out)
    row_of = {pair: row for row in rows + ruled_out for pair in pairs_of_row(row)}
    assert sorted(row_of) == from_one(np.concatenate([h.pairs for h in long_rna.helices]))
    assert sum(int(row["pairs"]) for row in rows + ruled_out) == len(row_of)
    bridge = row_of[11, 886]
    assert [bridge[key] for key in ("kind", "domain", "reads")] == ["long-range", "", "7"]
    for switch in long_rna.switches:
        named = [row_of[tuple(helix.pairs[0] + 1)]["states"] for helix in switch.helices]
        assert tuple(named) == switch.states
    assert [row["dot_bracket"] for row in table(files["domains.tsv"])] == [
        state.dot_bracket for domain in long_rna.domains for state in domain.structures
    ]


def test_a_name_is_no_formula_and_adds_no_line(two_states):
    plain = result_files(two_states, page=False)
    files = result_files(replace(two_states, rna="=SUM(A1)\tx\ny"), page=False)
    assert table(files["helices.tsv"])[0]["rna"] == "'=SUM(A1) x y"
    assert all(files[name].count(b"\n") == plain[name].count(b"\n") for name in plain)


def test_exports_do_not_load_matplotlib(minimal_json):
    script = (
        "import sys, iris_rna, iris_rna.report as report;"
        "report.result_files(iris_rna.Ensemble.load('ensemble.json'), page=False);"
        "import iris_rna.report.index as index; index.index_text([]);"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=minimal_json).returncode == 0
