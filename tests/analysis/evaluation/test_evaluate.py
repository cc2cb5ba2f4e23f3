import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import iris_rna as iris
from iris_rna.analysis.evaluation.conservation import mutual_information_from
from iris_rna.analysis.evaluation.icshape import PAPER_FITS, fit_to_structures
from iris_rna.formats.conservation_files import read_alignment, read_matrix
from iris_rna.model.structure import pairs_from_dot_bracket
from iris_rna.run.example import CONFORMATIONS, U2


@pytest.mark.parametrize("name", ["SNORA73", "U4atac", "SCARNA6", "SNORD17", "snoU85", "SNORA62"])
def test_mutual_information_follows_r_scapes(data, name):
    reference = json.loads((data / "paper/expected.json").read_text())[name]["reference"]
    rna = next(r for r in iris.read_fasta(data / "paper/references.fa") if r.name == reference)
    ours = mutual_information_from(data / f"paper/alignments/{name}.sto", rna)
    theirs = read_matrix(data / f"paper/mutual-information/{name}.tsv.gz", rna)
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.999


def test_refitted_betas_are_the_papers(data):
    fits = fit_to_structures(data / "paper/icshape-training.dbn", data / "paper/icSHAPE.out")
    assert np.array(fits) == pytest.approx(np.array(PAPER_FITS), abs=1e-5)


def test_the_command_scores_a_known_structure(run_iris, tmp_path):
    iris.predict(U2, iris.simulate(CONFORMATIONS[1:])).save(tmp_path / "ensemble.json")
    (tmp_path / "known.dbn").write_text(f">known\n{U2.sequence}\n{CONFORMATIONS[1]}\n")
    status, out, _ = run_iris(
        "evaluate", tmp_path / "ensemble.json", "--structure", tmp_path / "known.dbn"
    )
    assert status == 0
    assert out.split()[:3] == ["IRIS", "MFE", "Boltzmann"]
    ours, mfe, _ = map(float, out.splitlines()[3].split()[1:])
    a, b = ({*map(tuple, pairs_from_dot_bracket(each))} for each in CONFORMATIONS)
    assert ours > mfe == pytest.approx(2 * len(a & b) / (len(a) + len(b)), abs=1e-3)


@given(
    st.lists(st.text("ACGUacgt.-", min_size=12, max_size=12), min_size=2, max_size=5),
    st.integers(1, 12),
)
def test_an_interleaved_alignment_reads_as_a_plain_one(tmp_path_factory, rows, width):
    path = tmp_path_factory.mktemp("sto") / "family.sto"
    blocks = (
        f"s{n} {row[at : at + width]}" for at in range(0, 12, width) for n, row in enumerate(rows)
    )
    path.write_text("\r\n".join(["# STOCKHOLM 1.0", "#=GF ID x", *blocks, "//"]))
    assert read_alignment(path) == [row.upper().replace(".", "-").replace("T", "U") for row in rows]


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("alignment", "# STOCKHOLM 1.0\na ACGU\nb ACGU\n", "truncated"),
        ("alignment", "# STOCKHOLM 1.0\na ACGU\nb ACGU\n//\n", "no row is close"),
        ("mutual_information", "0 1\n1 0\n", "line 1: 2 values, but"),
    ],
)
def test_files_that_do_not_fit(tmp_path, option, content, message):
    (tmp_path / "file").write_text(content)
    with pytest.raises(iris.IrisError, match=message):
        iris.evaluate(iris.predict(U2), **{option: tmp_path / "file"})


def test_known_pairs_outside_a_region():
    ensemble = iris.predict(U2, region=(110, 187))
    assert "not counted" in iris.evaluate(ensemble, structure=CONFORMATIONS[0]).notes[0]
    with pytest.raises(iris.IrisError, match="no pair within bases 110-187"):
        iris.evaluate(ensemble, structure=[(2, 32)])
