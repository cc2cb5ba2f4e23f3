import numpy as np
import pytest
import RNA

import iris_rna as iris
from iris_rna.analysis.scores import overlap, pair_f1
from iris_rna.analysis.simulation import reads_from_sites
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import Partition
from iris_rna.folding.prior import prior_weights
from iris_rna.formats.ensemble_json import stored_bytes
from iris_rna.model.read_model import ReadModel
from iris_rna.model.structure import (
    PairProbabilities,
    pair_keys,
    pairs_from_dot_bracket,
    stem_pairs,
)
from iris_rna.run.example import CONFORMATIONS, U2

TRUE = [pairs_from_dot_bracket(each) for each in CONFORMATIONS]
ONLY_IN_B = stem_pairs(99, 177, 9)


def reads(proportions=(0.7, 0.3), seed=0, **experiment):
    held = [(s, p) for s, p in zip(CONFORMATIONS, proportions, strict=True) if p]
    return iris.simulate(*zip(*held, strict=True), iris.Experiment(**experiment), seed=seed)


def test_without_reads_it_is_the_priors_ensemble():
    rna = iris.Rna("short", U2.sequence[:90])
    ensemble = iris.predict(rna)
    prior = Partition(
        prior_weights(rna.sequence, ReadModel().prior), all_pairs(rna.sequence)
    ).notable()
    expected = prior.at_least(0.001).matrix(len(rna))
    assert ensemble.pair_probabilities.matrix(len(rna)) == pytest.approx(expected, abs=1e-6)
    (state,) = ensemble.structures
    energy = RNA.eval_structure_simple(rna.sequence, state.dot_bracket)
    assert state.free_energy == pytest.approx(energy, abs=0.01)
    assert "predicted, not measured" in ensemble.notes[0]


@pytest.mark.parametrize("share", [0.25, 0.5, 0.8])
@pytest.mark.parametrize("depth", [1500, 100_000])
def test_two_states_and_their_proportions(share, depth):
    ensemble = iris.predict(U2, reads((share, 1 - share), reads=depth, efficiency_sd=0))
    a, b = sorted(ensemble.structures, key=lambda state: -pair_f1(state.pairs, TRUE[0]))
    assert pair_f1(a.pairs, TRUE[0]) > 0.85
    # Reads cannot tell that B lacks a helix of A's for which it has room.
    assert pair_f1(b.pairs, TRUE[1]) > 0.75
    assert np.isin(pair_keys(ONLY_IN_B[1:]), pair_keys(b.pairs)).all()
    assert a.proportion == pytest.approx(share, abs=0.12)
    assert a.interval[0] < share < a.interval[1]
    found = ensemble.pair_probabilities.at(ONLY_IN_B[1:])
    assert found == pytest.approx(b.proportion, abs=0.03)
    assert ensemble.pair_probabilities.paired(len(U2)).max() <= 1 + 1e-6


def test_one_state_is_not_split_and_overrules_the_energies():
    ensemble = iris.predict(U2, reads((0, 1)))
    (state,) = ensemble.structures
    assert pair_f1(state.pairs, TRUE[1]) > 0.85
    assert not ensemble.switches
    moved = max(ensemble.helices, key=lambda h: h.probability - h.read_free_probability)
    assert moved.read_free_probability < 0.1 < 0.8 < moved.probability
    assert moved.reads > 50


@pytest.mark.parametrize("evidence", [None, reads()])
def test_a_given_k_is_honoured(evidence):
    for k, ensemble in iris.predict_each_k(U2, evidence, (1, 2, 3)).items():
        assert len({state.dot_bracket for state in ensemble.structures}) == k
        assert sum(state.proportion for state in ensemble.structures) == pytest.approx(1)


@pytest.mark.parametrize("depth", [5, 1500, 50_000])
def test_pure_background_changes_little(depth):
    ensemble = iris.predict(U2, reads(reads=depth, background=1))
    assert len(ensemble.structures) == 1
    assert overlap(ensemble.pair_probabilities, iris.predict(U2).pair_probabilities) > 0.9


@pytest.mark.parametrize("depth", [200, 2000, 20_000])
def test_a_cluster_that_the_control_has_is_discounted(depth):
    def false(count):
        return reads_from_sites(ONLY_IN_B, None, count, len(U2), 25, np.random.default_rng(count))

    sample = np.vstack([reads((1, 0)).arms, false(500)])
    # As in the sample, the cluster has about twice the reads of the background.
    control = np.vstack([reads(reads=depth * 3 // 10, background=1).arms, false(depth * 7 // 10)])
    assert iris.predict(U2, sample).pair_probabilities.at(ONLY_IN_B).mean() > 0.2
    assert iris.predict(U2, sample, control=control).pair_probabilities.at(ONLY_IN_B).mean() < 0.05


def test_a_helix_that_rests_on_one_file_shows():
    arms = np.vstack([reads((1, 0), background=0).arms, reads((0, 1), background=0).arms])
    pooled = iris.Duplexes(arms, source=np.arange(2).repeat(1500), files=("one", "two"))
    ensemble = iris.predict(U2, pooled)
    assert ensemble.switches
    helix = next(h for h in ensemble.helices if (h.pairs == ONLY_IN_B[1]).all(axis=1).any())
    assert helix.reads_by_file[1] > 10 * helix.reads_by_file[0]


def test_a_cluster_on_no_helix_is_listed_as_unexplained():
    sequence, random = U2.sequence + "C" * 30 + "N" * 40, np.random.default_rng(0)
    stray = reads_from_sites(np.array([(80, 237)]), None, 500, len(sequence), 25, random)
    ensemble = iris.predict(sequence, np.vstack([reads((1, 0), background=0).arms, stray]))
    cluster = ensemble.unexplained_clusters[0]
    assert cluster.left.start < 80 < cluster.left.end
    assert cluster.right.start < 237 < cluster.right.end
    assert ensemble.explained_share == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize(("probe", "high"), [("icSHAPE", 0.9), ("SHAPE", 1.8), ("DMS", 0.06)])
def test_reactivities_move_the_ensemble(probe, high):
    truth = PairProbabilities.of_mixture(TRUE[1:], [1])
    reactivity = high * (1.02 - truth.paired(len(U2)))
    if probe == "icSHAPE":  # Its scores run from exactly 0 to a ceiling.
        reactivity -= reactivity.min()
    if probe == "DMS":
        reactivity[[base in "GU" for base in U2.sequence]] = np.nan
    guided = iris.predict(U2, reactivity=reactivity)
    assert guided.parameters["probe"] == probe
    assert overlap(guided.pair_probabilities, truth) > 0.05 + overlap(
        iris.predict(U2).pair_probabilities, truth
    )


def test_a_pseudoknot_is_one_state_with_square_brackets():
    sequence = "CAACAACAAGGCGUCGCAACAAGUGCCUGACAACAACGCGACGCCAACAACAACAACAACAUCAGGCACAACAACAACAA"
    structure = ".........((((((((.....[[[[[[[[.......))))))))................]]]]]]]]..........."
    sequence, structure = "CAA" * 15 + sequence + "CAA" * 15, "." * 45 + structure + "." * 45
    ensemble = iris.predict(sequence, iris.simulate([structure]))
    (state,), (knot,) = ensemble.structures, ensemble.pseudoknots
    assert pair_f1(state.pairs, pairs_from_dot_bracket(structure)) > 0.9
    assert state.dot_bracket.count("[") == len(knot.left)
    nested = state.dot_bracket.translate(str.maketrans("[]", ".."))
    assert state.free_energy == pytest.approx(RNA.eval_structure_simple(sequence, nested), abs=0.01)


def test_the_order_of_the_reads_leaves_no_trace():
    duplexes = reads()
    assert stored_bytes(iris.predict(U2, duplexes)) == stored_bytes(
        iris.predict(U2, duplexes[::-1])
    )


@pytest.mark.parametrize("sequence", ["A", "GC", "ACGUA", "A" * 60, "N" * 500, "GC" * 40])
def test_sequences_with_little_or_nothing_to_fold(sequence):
    arms = [(0, 20, 30, 55)] * 200 if len(sequence) >= 60 else None
    for k in (None, 2):
        ensemble = iris.predict(iris.Rna("odd", sequence), arms, k=k)
        assert {len(state.dot_bracket) for state in ensemble.structures} == {len(sequence)}
        assert sum(state.proportion for state in ensemble.structures) == pytest.approx(1)
