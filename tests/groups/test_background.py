import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from iris_rna import Duplexes
from iris_rna.groups.calling import find_groups
from iris_rna.groups.contact_map import contact_map, sums_around
from iris_rna.groups.significance import Expectation, q_values
from iris_rna.model.control import Control, Depths
from iris_rna.model.read_model import ReadModel

LENGTH, ARM = 3000, 26


def reads_at(centres):
    starts = np.sort(np.rint(centres).astype(int), axis=1) - ARM // 2
    arms = np.column_stack([starts[:, 0], starts[:, 0] + ARM, starts[:, 1], starts[:, 1] + ARM])
    return arms[(arms[:, 0] >= 0) & (arms[:, 3] <= LENGTH) & (arms[:, 2] - arms[:, 1] >= 3)]


def decaying(count, random, coverage=None):
    """Reads whose spans fall off as 1 / span, kept with the coverage at both arms."""
    first = random.uniform(0, LENGTH, count)
    centres = np.column_stack([first, first + 30 * 100 ** random.random(count)])
    if coverage is not None:
        chance = coverage[centres.astype(int).clip(max=LENGTH - 1)].prod(axis=1)
        centres = centres[random.random(count) < chance / chance.max()]
    return reads_at(centres)


def cluster(x, y, count, random):
    return reads_at(random.normal((x, y), 4, (count, 2)))


def groups_of(*arms, control=None):
    return find_groups(Duplexes(np.vstack(arms)).merged(), LENGTH, ReadModel(), control)


@pytest.mark.parametrize("count", [500, 10_000, 100_000])
def test_a_background_that_falls_with_the_span_has_no_group(count):
    groups = groups_of(decaying(count, np.random.default_rng(count)))
    assert not groups.significant.any()


def test_the_expected_reads_are_those_of_a_second_draw():
    one, other = (decaying(100_000, np.random.default_rng(seed)) for seed in range(2))
    background = groups_of(one).background
    places = np.column_stack([np.arange(200, 1800, 20)] * 2) + np.array([0, 400.0])
    second = contact_map(Duplexes(other), LENGTH, ReadModel.radius)
    seen = sums_around(second, second.counts, places, second.radius)
    assert background.at(places).mean.sum() == pytest.approx(seen.sum(), rel=0.2)


def test_where_stripes_cross_is_no_group():
    random, coverage = np.random.default_rng(0), np.ones(LENGTH)
    for start in (400, 900, 1500, 2300):
        coverage[start : start + 25] = 12
    assert not groups_of(decaying(3_000_000, random, coverage)).significant.any()


def stripe(base, count, random):
    distances = 30 * 100 ** random.random(count) * random.choice((-1, 1), count)
    return reads_at(random.normal(np.column_stack([np.full(count, base), base + distances]), 3))


@pytest.mark.parametrize("count", [300, 3_000, 100_000])
def test_a_stripe_that_falls_with_the_span_is_no_row_of_groups(count):
    random = np.random.default_rng(count)
    even = reads_at(random.uniform(0, LENGTH, (2 * count, 2)))
    stripes = (stripe(base, count, random) for base in (60, 900, 1010, 2400))
    assert not groups_of(even, *stripes).significant.any()


def test_helices_that_share_an_arm_stand_out_of_its_stripe():
    random, partners = np.random.default_rng(0), (800, 980, 1300)
    helices = (cluster(900, partner, 600, random) for partner in partners)
    groups = groups_of(decaying(10_000, random), stripe(900, 2000, random), *helices)
    assert np.sort(groups.modes[groups.significant].sum(axis=1) - 900) == pytest.approx(
        partners, abs=3
    )


def test_reads_of_one_span_slid_along_the_rna_are_no_group():
    first = np.random.default_rng(0).uniform(0, LENGTH, 20_000)
    assert not groups_of(reads_at(np.column_stack([first, first + 300]))).significant.any()


def test_clusters_are_called_with_their_reads_and_place():
    random = np.random.default_rng(1)
    planted = [(500, 700, 300), (500, 2500, 12), (1800, 1900, 60)]
    groups = groups_of(decaying(10_000, random), *(cluster(*each, random) for each in planted))
    called = np.flatnonzero(groups.significant)
    assert len(called) == 3
    for x, y, count in planted:
        (group,) = called[np.abs(groups.modes[called] - (x, y)).max(axis=1) < 4]
        assert groups.reads[group] - groups.expected[group] == pytest.approx(count, rel=0.2)
        assert groups.stability[group] > 0.95


def test_a_cluster_of_the_control_is_background():
    random = np.random.default_rng(2)
    sample = decaying(5000, random), cluster(500, 900, 200, random), cluster(80, 200, 200, random)
    control = Duplexes(np.vstack([decaying(5000, random), cluster(500, 900, 200, random)]))
    groups = groups_of(*sample, control=Control(control, Depths({"a": 9}, {"b": 9}, "background")))
    assert groups.modes[groups.significant] == pytest.approx(np.array([[80, 200]]), abs=2)


def test_a_lone_read_carries_no_signal():
    groups = groups_of(reads_at(np.array([[100, 2900], [700, 1500], [50, 150]])))
    assert not groups.background.signal_share.any()


@given(st.floats(0.01, 500), st.floats(0.02, 1), st.integers(1, 600))
def test_p_values_are_the_negative_binomials(mean, dispersion, reads):
    expected = Expectation(np.array([mean]), np.array([dispersion]))
    null = stats.nbinom(1 / dispersion, 1 / (1 + mean * dispersion))
    assert expected.p_values(np.array([reads])) == pytest.approx(null.sf(reads - 1), rel=1e-6)
    (critical,) = expected.critical_counts(np.array([1e-3]))
    assert null.sf(critical - 1) <= 1e-3 < null.sf(critical - 2)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_q_values_are_benjamini_and_hochbergs(p_values):
    p = np.array(p_values)
    assert q_values(p, np.full(len(p), len(p))) == pytest.approx(stats.false_discovery_control(p))
