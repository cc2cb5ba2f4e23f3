import numpy as np
import pytest

import iris_rna as iris
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.prior import trained_weights
from iris_rna.groups.calling import find_groups
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.methods.maxent.fit import Dual, Fit
from iris_rna.model.read_model import ReadModel
from iris_rna.run.example import CONFORMATIONS, U2


@pytest.fixture
def fit():
    model = ReadModel()
    groups = find_groups(iris.simulate(CONFORMATIONS).merged(), len(U2), model)
    evidence = Evidence.of(groups, len(U2), model, 1.0)
    return Fit(trained_weights(U2.sequence), evidence, np.zeros(len(U2)))


def test_the_duals_gradient_is_its_finite_difference(fit):
    dual, random = Dual(fit, all_pairs(U2.sequence)), np.random.default_rng(0)
    x = dual.x_at(random.uniform(0.5, 5, len(fit.bins)))
    for direction in random.normal(size=(3, len(x))) * dual.scale * 1e-5:
        difference = (dual(x + direction)[0] - dual(x - direction)[0]) / 2
        assert dual(x)[1] @ direction == pytest.approx(difference, rel=1e-4)


def test_the_fit_closes_the_gap_between_primal_and_dual(fit):
    pairs, contacts = all_pairs(U2.sequence), fit.evidence.model.contacts
    ensemble, dual = fit.solve(pairs), Dual(fit, pairs)
    under = dual.fit @ ensemble.probabilities
    # The gap is a sum of terms t - log(t) - 1, each zero where mu = c / (e + m).
    ratios = fit.mu * (contacts + under) / fit.weights
    assert fit.weights @ (ratios - np.log(ratios) - 1) < 0.02


def test_no_single_read_buys_a_helix(random_rna):
    sides = "GCGGAUCCGUAGC", "GCUACGGAUCCGC"
    rna = iris.Rna("long", f"AAAAAA{sides[0]}{random_rna(1500).sequence}{sides[1]}AAAAAA")
    read = (0, 25, len(rna) - 25, len(rna))
    without, lone, many = (iris.predict(rna, [read] * count) for count in (0, 1, 30))
    assert (lone.pair_probabilities.values == without.pair_probabilities.values).all()
    assert many.pair_probabilities.at([(10, len(rna) - 11)]) > 0.8
