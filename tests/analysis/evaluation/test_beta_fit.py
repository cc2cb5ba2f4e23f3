import numpy as np
import pytest
from scipy.stats import beta

from iris_rna.analysis.evaluation.beta_fit import fit_beta


@pytest.mark.parametrize("shapes", [(0.3, 0.8), (0.5, 12), (2, 2), (300, 40)])
def test_it_agrees_with_scipy(shapes):
    scores = np.random.default_rng(0).beta(*shapes, 500).clip(1e-6, 1 - 1e-6)
    assert fit_beta(scores) == pytest.approx(beta.fit(scores, floc=0, fscale=1)[:2], rel=1e-5)


def test_it_finds_the_peak_for_scores_that_crowd_near_zero():
    scores = np.r_[np.random.default_rng(0).exponential(0.02, 3000), np.full(40, 0.999999)]
    best = np.array(fit_beta(scores))
    for change in ((1.01, 1), (0.99, 1), (1, 1.01), (1, 0.99)):
        assert beta.logpdf(scores, *best).sum() > beta.logpdf(scores, *best * change).sum()
