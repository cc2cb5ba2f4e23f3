import pytest

from iris_rna.model.duplexes import Extent
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.sample import Sample
from iris_rna.runtime.errors import IrisError

RNAS = ("a", "b"), (100, 500)


def test_each_row_is_put_in_order():
    arms = [[300, 320, 5, 25], [50, 70, 5, 25], [30, 60, 10, 50], [10, 60, 10, 50]]
    reads = JoinedReads(*RNAS, [[1, 0], [0, 1], [1, 1], [0, 0]], arms)
    assert reads.rnas.tolist() == [[0, 1], [0, 1], [1, 1], [0, 0]]
    assert reads.arms.tolist() == [[5, 25, 300, 320], arms[1], [10, 50, 30, 60], [10, 50, 10, 60]]


def test_a_selection_keeps_its_rnas_and_samples():
    samples = Sample("one", "y"), Sample("two", "x")
    arms = [[0, 20, 10, 30]] * 2
    reads = JoinedReads(*RNAS, [[0, 1], [1, 1]], arms, [2, 3], [1, 0], 0, "xy", samples)[1:]
    assert (reads.rnas.tolist(), reads.total, reads.sample.tolist()) == ([[1, 1]], 3, [1])
    assert len(reads[:0]) == len(JoinedReads(*RNAS).whole_arms()) == 0


def test_points_are_widened_within_their_own_rna():
    reads = JoinedReads(*RNAS, [[0, 1]], [[90, 91, 90, 91]], extent=Extent.LEFTMOST_BASES)
    assert reads.whole_arms().tolist() == [[90, 100, 90, 151]]


@pytest.mark.parametrize("rnas", [[[0, 2]], [[-1, 0]], [0, 1], ()])
def test_rnas_must_fit_the_names_and_the_rows(rnas):
    with pytest.raises(IrisError, match="RNAs"):
        JoinedReads(*RNAS, rnas, [[0, 20, 10, 30]])
