import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from iris_rna.analysis.conditions.agreement import agreement_of
from iris_rna.analysis.conditions.testing import (
    Dispersion,
    Table,
    contrast,
    estimate_dispersion,
    odds_contrast,
)
from iris_rna.analysis.conditions.trend import Terms, fit_trend
from iris_rna.model.sample import Condition

BOTH = [[0, 1], [2, 3]]


def table_of(reads, exposure=1.0, chance=0.0):
    reads = np.atleast_2d(reads).astype(float)
    exposure = np.broadcast_to(exposure, reads.shape)
    return Table(reads, exposure, *np.zeros((2, len(reads))), np.full(len(reads), chance))


def draw(means, dispersion, seed=0):
    random = np.random.default_rng(seed)
    return random.poisson(means * random.gamma(1 / dispersion, dispersion, np.shape(means)))


@pytest.mark.parametrize("dispersion", [0.002, 0.05, 0.2])
def test_the_dispersion_is_recovered_and_null_p_values_are_not_too_small(dispersion):
    depths = np.array([1, 3, 0.5, 2])
    table = table_of(draw(np.geomspace(10, 1000, 4000)[:, None] * depths, dispersion), depths)
    found = estimate_dispersion(table, BOTH)
    assert found.value == pytest.approx(dispersion, rel=0.15)
    result = contrast(table, BOTH, found)
    assert 0.03 < np.mean(result.p_values < 0.05) < 0.06
    assert np.mean((result.low < 0) & (result.high > 0)) == pytest.approx(0.9, abs=0.03)


@given(st.integers(1, 500), st.integers(1, 500), st.floats(0.2, 5))
def test_without_dispersion_the_test_is_the_g_test(first, second, depth):
    table = table_of([first, second], np.array([1, depth]))
    expected = (first + second) * np.array([1, depth]) / (1 + depth)
    oracle = stats.power_divergence([first, second], expected, lambda_="log-likelihood").pvalue
    found = contrast(table, [[0], [1]], Dispersion(1e-9, 0)).p_values[0]
    assert found == pytest.approx(oracle, rel=1e-3, abs=1e-5)


@given(st.lists(st.integers(0, 300), min_size=4, max_size=4).filter(any))
def test_swapping_the_conditions_turns_the_change_and_keeps_its_p_value(reads):
    one, other = (contrast(table_of(reads), b, Dispersion(0.05, 50)) for b in (BOTH, BOTH[::-1]))
    assert [*one.log_ratio, *one.low] == pytest.approx([*-other.log_ratio, *-other.high])
    assert one.p_values == pytest.approx(other.p_values, abs=1e-6)


def test_efficiencies_cancel_in_the_odds_and_chance_reads_widen_their_interval():
    rates = np.array([[0.8, 0.8, 0.3, 0.3], [0.2, 0.2, 0.7, 0.7]]) * [[5000], [700]]
    true, poisson = np.log(3 / 7 / 4), Dispersion(1e-9, 0)
    clean = odds_contrast(table_of(rates[0]), table_of(rates[1]), BOTH, poisson)
    assert clean.log_ratio == pytest.approx(true, abs=0.01)
    sides = (table_of(own + 0.1 * own.mean(), 1.1 * own.mean(), 0.18) for own in rates)
    noisy = odds_contrast(*sides, BOTH, poisson)
    assert noisy.low < true < noisy.high
    assert noisy.high - noisy.low > clean.high - clean.low


def test_the_trend_follows_a_sudden_drop_but_not_one_cell():
    along = np.linspace(0, 40, 800)
    true = np.where(along > 20, -np.log(3), 0)
    rates = 60 * np.exp(true) * np.where(np.arange(800) == 100, 6, 1)
    own, others = draw([rates, np.full(800, 60)], 1e-4)
    trend = fit_trend(Terms.of_curves(np.zeros(800, bool), along), own, others, np.ones(800, bool))
    assert np.abs(trend.log_odds - true)[np.abs(along - 20) > 1.2].max() < 0.15


@pytest.mark.parametrize(
    ("noise", "swapped", "named"),
    [(0.005, False, ()), (0.3, False, ("a3",)), (0.005, True, ("a3",))],
)
def test_a_noisy_or_mislabelled_replicate_is_named(noise, swapped, named):
    a, b = np.full(200, 100.0), 100 * np.random.default_rng(9).lognormal(0, 0.5, 200)
    means = (a, a, b if swapped else a, b, b, b)
    reads = [draw(mean, noise if n == 2 else 0.005, n) for n, mean in enumerate(means)]
    names = ("a1", "a2", "a3", "b1", "b2", "b3")
    conditions = Condition("a", names[:3]), Condition("b", names[3:])
    found = agreement_of(table_of(np.transpose(reads)), conditions, names)
    assert found.outliers == named
    assert any("more like b" in remark for remark in found.remarks) == swapped
