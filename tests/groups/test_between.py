import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import iris_rna as iris
from iris_rna.analysis.simulated_interactions import Site
from iris_rna.analysis.simulation import arms_around
from iris_rna.groups.between.calling import find_joined_groups
from iris_rna.groups.between.hybrids import hybrid_between
from iris_rna.groups.between.random_ligation import activities
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.model.structure import stem_pairs

STRAND, PARTNER = "GCAGUCCGAUGC", "GCAUCGGACUGC"


def groups_of(reads, within=None, **options):
    return find_joined_groups(reads, ReadModel(), lambda _: within or iris.Duplexes(), **options)


def library(random_rna, sites, stray, each=10, seed=0):
    rnas, total = [random_rna(300 + 7 * n, n) for n in range(100)], stray + each * len(sites)
    experiment = iris.Experiment(reads=total, background=stray / total, efficiency_sd=0)
    return iris.simulate_between(rnas, sites, experiment, seed=seed)


@given(st.lists(st.floats(0.5, 20), min_size=3, max_size=30))
def test_activities_are_recovered_from_the_arms_that_they_give(values):
    true = np.array(values)
    arms = true * (true.sum() - true)
    found = activities(arms)
    assert found * (found.sum() - found) == pytest.approx(arms, rel=0.02)


def test_random_ligation_with_hot_spots_has_a_group_at_most_once_in_twenty(random_rna):
    depths = np.geomspace(1_000, 100_000, 20).astype(int)
    found = [groups_of(library(random_rna, [], n, seed=n)).significant.any() for n in depths]
    assert sum(found) <= 1


def test_pooled_samples_with_their_own_hot_spots_have_only_the_planted_group(random_rna):
    site = Site((0, 1), stem_pairs(100, 200, 12))
    parts = [library(random_rna, [site], 50_000, seed=seed) for seed in range(4)]
    pooled = JoinedReads(
        parts[0].names,
        parts[0].lengths,
        np.vstack([part.rnas for part in parts]),
        np.vstack([part.arms for part in parts]),
        source=np.repeat(range(4), [len(part) for part in parts]),
        files=list("abcd"),
    )
    groups = groups_of(pooled)
    assert groups.rnas[groups.significant].tolist() == [[0, 1]]


def test_planted_duplexes_are_found_also_where_they_share_an_arm(random_rna):
    sites = [Site((0, n), stem_pairs(100, 200, 12)) for n in range(1, 21)]
    groups = groups_of(library(random_rna, sites, 20_000))
    assert sorted(map(tuple, groups.rnas[groups.significant].tolist())) == [s.rnas for s in sites]


def test_a_group_that_the_control_has_is_discounted(random_rna):
    sites = [Site((0, n), stem_pairs(100 * n, 200, 12)) for n in (1, 2)]
    reads, control = (library(random_rna, own, 5_000, 40) for own in (sites, sites[:1]))
    groups = groups_of(reads, control=control)
    assert groups.rnas[groups.significant].tolist() == [[0, 2]]
    assert groups.control_reads.max() > 30


def test_copies_of_one_read_are_no_group(random_rna):
    reads = library(random_rna, [], 5_000)
    assert not groups_of(reads[np.r_[np.arange(5_000), [7] * 25]]).significant.any()


def test_two_rnas_that_are_joined_all_along_have_no_group(random_rna):
    reads, random = library(random_rna, [], 20_000), np.random.default_rng(0)
    starts = random.integers(0, 270, (3_000, 2)).repeat(2, axis=1) + np.tile((0, 25), 2)
    rnas, arms = np.vstack([reads.rnas, [[3, 4]] * 3_000]), np.vstack([reads.arms, starts])
    assert not groups_of(JoinedReads(reads.names, reads.lengths, rnas, arms)).significant.any()


@pytest.mark.parametrize(("spread", "called"), [(5, 1), (450, 0)])
def test_overlapping_arms_are_a_homodimer_only_where_they_cluster(spread, called):
    random = np.random.default_rng(0)
    starts = random.integers(500 - spread, 500 + spread, (60, 1)) + random.integers(6, size=(60, 4))
    reads = JoinedReads(["a"], [1000], np.zeros((60, 2)), starts + np.array([0, 25, 8, 33]))
    assert groups_of(reads).significant.sum() == called


def one_rna_with_hot_spots(samples, hot_share, read_twice):
    """Random ligation, with a hot spot in each sample, and a homodimer of 50 reads each at 100."""
    random, parts, length, count = np.random.default_rng(0), [], 5_000, 5_000
    for sample in range(samples):
        bases = random.integers(50, length - 50, (count, 2))
        bases[random.random(bases.shape) < hot_share] = 1_000 * (sample + 1)
        twice = random.random(count) < read_twice
        bases[twice, 1] = bases[twice, 0]
        bases[:50] = 100
        parts.append(arms_around(bases, 25, random).clip(0, length))
    arms, source, files = np.vstack(parts), np.arange(samples).repeat(count), "abcd"[:samples]
    overlap = arms[:, 1::2].min(axis=1) - arms[:, ::2].max(axis=1)
    joined = JoinedReads(["a"], [length], np.zeros((len(arms), 2)), arms, 1, source, files=files)
    return joined[overlap >= 8], iris.Duplexes(arms, 1, source, files=files)[overlap < 0]


@pytest.mark.parametrize(
    ("samples", "hot_share", "read_twice"), [(4, 0.15, 0), (4, 0.15, 0.05), (1, 0.4, 0)]
)
def test_a_hot_spot_is_no_homodimer(samples, hot_share, read_twice):
    groups = groups_of(*one_rna_with_hot_spots(samples, hot_share, read_twice))
    assert groups.modes[groups.significant].round(-2).tolist() == [[100, 100]]


def test_a_hybrid_pays_for_the_pairs_that_it_opens():
    free, other = "A" * 40 + STRAND + "A" * 40, "C" * 40 + PARTNER + "C" * 40
    arms, true = (Span(34, 58),) * 2, stem_pairs(40, 51, 12).tolist()
    found = hybrid_between((free, other), arms, ReadModel())
    assert (found.pairs.tolist(), found.opened[1]) == (true, [])

    hairpin = "A" * 40 + STRAND + "A" * 8 + PARTNER + "A" * 20
    found = hybrid_between((hairpin, other), arms, ReadModel())
    assert [stem.tolist() for stem in found.opened[0]] == [stem_pairs(40, 71, 12).tolist()]
    assert not len(hybrid_between((hairpin, other), arms, ReadModel(opening_cost=3)).pairs)


def test_random_arms_seldom_get_a_hybrid(random_rna):
    pairs = (
        (random_rna(150, 2 * n).sequence, random_rna(150, 2 * n + 1).sequence) for n in range(60)
    )
    found = [len(hybrid_between(both, (Span(60, 88),) * 2, ReadModel()).pairs) for both in pairs]
    assert np.count_nonzero(found) <= 3
