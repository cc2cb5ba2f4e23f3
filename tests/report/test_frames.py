import numpy as np
import polars as pl
import pytest

import iris_rna as iris
from iris_rna.report import result_files
from iris_rna.run.example import CONFORMATIONS, U2

READS = iris.simulate(CONFORMATIONS, (0.7, 0.3), iris.Experiment(efficiency_sd=0.1))


@pytest.fixture(scope="module")
def found():
    return iris.predict(iris.Rna("=<b>U2", U2.sequence), READS)


@pytest.mark.parametrize(("kind", "file"), [("helices", "helices.tsv"), ("groups", "duplexes.tsv")])
def test_a_frame_has_the_rows_and_numbers_of_its_file(found, kind, file):
    frame = found.frame(kind)
    stored = pl.read_csv(result_files(found, page=False)[file], separator="\t")
    numbers = [name for name, dtype in frame.schema.items() if dtype.is_numeric()]
    assert (frame.columns, "reads" in numbers) == (stored.columns, True)
    assert frame[numbers].rows() == stored[numbers].rows()
    assert frame.select("^rna1?$").unique().item() == "=<b>U2"


def test_every_result_has_its_frames_also_when_they_are_empty():
    assert iris.Interactions().frame().schema["q_value"] == pl.Float64
    assert iris.Interactions().frame("pairs").is_empty()
    verdicts = iris.support(U2, READS, {"a": CONFORMATIONS[0]})
    assert verdicts.frame()["reads"].to_list() == [h.reads for h in verdicts.structures[0].helices]
    assert verdicts.frame("groups")["verdict"].len() == len(verdicts.structures[0].missed)
    with pytest.raises(iris.IrisError, match="one of helices, groups"):
        verdicts.frame("changes")


@pytest.mark.parametrize("cell", [1, 7, 50])
def test_the_contact_matrix_counts_the_reads_with_an_arm_in_both_cells(found, cell):
    starts, arms = np.arange(0, len(U2), cell), READS.arms
    first, second = (
        (arms[:, at, None] < starts + cell) & (arms[:, at + 1, None] > starts) for at in (0, 2)
    )
    joined = first[:, :, None] & second[:, None]
    assert (found.contact_matrix(cell) == (joined | joined.swapaxes(1, 2)).sum(axis=0)).all()


def test_the_matrix_and_the_colours_are_exported(found):
    files = result_files(found, page=False)
    matrix = np.loadtxt(files["contacts.tsv"].decode().splitlines(), skiprows=1)
    assert (matrix[:, 0] == np.arange(len(U2)) + 1).all()
    assert (matrix[:, 1:] == found.contact_matrix()).all()
    colours, pairs = np.array(files["state-B.varna.txt"].split(), float), found.structures[1].pairs
    assert len(colours) == len(U2)
    assert colours[pairs[:, 1]] == pytest.approx(found.pair_probabilities.at(pairs), abs=1e-3)


def test_a_notebook_shows_the_states_and_a_figure(found):
    cell = found._repr_html_()
    assert ("State B" in cell, "data:image/png" in cell, "<b>" in cell) == (True, True, False)
