import numpy as np
import pytest
from sklearn.linear_model import Lasso

import iris_rna as iris
from iris_rna.methods.paper import generate
from iris_rna.methods.paper.candidates import Candidates, PaperParameters
from iris_rna.methods.paper.pick import Picker
from iris_rna.methods.paper.score import support_matrix
from iris_rna.model.structure import PairProbabilities, pairs_from_dot_bracket, stem_pairs
from iris_rna.run.example import CONFORMATIONS, U2

HAIRPIN = "A" * 8 + "GCGC" + "A" * 26 + "GCGC" + "A" * 8
HAIRPIN_READS = [(1, 19, 31, 49)] * 10


def test_support_follows_equation_3():
    arms, positions = np.array([(0, 20, 31, 50), (3, 20, 30, 52), (3, 20, 30, 52)]), np.arange(60)
    sigma, summed = np.diff(arms)[:, ::2].mean() / 6, np.zeros((60, 60))
    for a, b, c, d in arms:
        up, down = (np.exp(-((positions - x / 2) ** 2) / 2 / sigma**2) for x in (a + b, c + d))
        summed += np.outer(up / up.max(), down / down.max())
    expected = np.log1p(summed + summed.T)
    assert support_matrix(iris.Duplexes(arms).merged(), 60) == pytest.approx(expected, abs=2e-7)


def test_the_shortlist_is_scikit_learns():
    duplexes, length = iris.simulate(CONFORMATIONS), len(U2)
    candidates = Candidates(U2.sequence, duplexes, PaperParameters(60, 0.75, (4, 5, 6)))
    matrices = [
        PairProbabilities.of_mixture([pairs_from_dot_bracket(each)], [1]).matrix(length).ravel()
        for each in candidates.dot_brackets
    ]
    assert len(matrices) == 60
    for halvings in range(30):
        lasso = Lasso(2.0**-halvings, positive=True, tol=1e-9, max_iter=50_000, precompute=True)
        lasso.fit(np.transpose(matrices), support_matrix(duplexes, length).ravel())
        if np.count_nonzero(lasso.coef_) > 3:
            break
    assert candidates.picker._shortlist(3).tolist() == np.flatnonzero(lasso.coef_).tolist()


def test_equal_supports_leave_the_choice_to_energy():
    candidates = [stem_pairs(i, 99, 4) for i in range(60)]
    picker = Picker(candidates, -np.arange(60.0), np.ones((100, 100)))
    chosen, proportions = picker.pick(2)
    assert sorted(chosen) == [58, 59]
    assert proportions == pytest.approx([0.5, 0.5])


def test_a_lasso_path_that_never_passes_k():
    candidates, support = [stem_pairs(i, 99, 4) for i in range(60)], np.zeros((100, 100))
    support[tuple(candidates[7].T)] = 1
    chosen, proportions = Picker(candidates, -1.0 * (np.arange(60) == 7), support + support.T).pick(
        3
    )
    assert chosen[np.argmax(proportions)] == 7
    assert proportions.max() == pytest.approx(1)


def test_fewer_candidates_than_k():
    ensemble = iris.predict(HAIRPIN, HAIRPIN_READS, method="paper", k=3, stem_lengths=(4,))
    assert [state.proportion for state in ensemble.structures] == [1]
    assert "fewer than 3" in ensemble.notes[0]


@pytest.mark.parametrize(
    ("sequence", "reads", "message"),
    [("A" * 50, HAIRPIN_READS, "Lower -F"), (HAIRPIN, None, "needs reads")],
)
def test_nothing_to_generate_from(sequence, reads, message):
    with pytest.raises(iris.IrisError, match=message):
        iris.predict(sequence, reads, method="paper")


def test_too_many_constraints_are_refused(monkeypatch):
    monkeypatch.setattr(generate, "usable_memory", lambda: 1 << 30)
    with pytest.raises(iris.IrisError, match="Raise -F"):
        iris.predict(
            U2, iris.simulate(CONFORMATIONS), method="paper", fraction=0, stem_lengths=(2,)
        )


def test_a_long_rna_goes_domain_by_domain():
    sequence = U2.sequence + "A" * 400 + U2.sequence
    structures = [each + "." * 400 + each for each in CONFORMATIONS]
    duplexes = iris.simulate(structures, experiment=iris.Experiment(background=0))
    ensemble = iris.predict(sequence, duplexes, method="paper", fraction=0.9)
    assert len(ensemble.domains) > 1
    assert [len(ensemble.domains[end].structures) for end in (0, -1)] == [2, 2]
    assert sum(state.proportion for state in ensemble.structures) == pytest.approx(1)
