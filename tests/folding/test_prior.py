from pathlib import Path

import numpy as np
import pytest
from numba import njit

from iris_rna.folding import loops
from iris_rna.folding.energies import MAX_LOOP, SMALL_LOOPS, boltzmann_weights
from iris_rna.folding.features import corrected_tables, no_corrections
from iris_rna.folding.loops import log_weight
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import Partition
from iris_rna.folding.prior import Prior, trained_corrections, trained_weights
from iris_rna.model.structure import pairs_from_dot_bracket

# Python has no entry to these.
interior = njit(lambda *given: loops.interior(*given))
multi_branch = njit(lambda *given: loops.multi_branch(*given))
exterior_branch = njit(lambda *given: loops.exterior_branch(*given))


def folded(sequence, weights=trained_weights):
    return Partition(weights(sequence), all_pairs(sequence))


@pytest.mark.parametrize("sequence", ["A", "GGGAAACCC", "GGACUUCGGUCCNACAGUACUGCAACG" * 5])
def test_zero_corrections_give_turner(sequence):
    ours = folded(sequence, Prior(corrected_tables(no_corrections())).weights)
    turner = folded(sequence, boltzmann_weights)
    assert ours.log_z == pytest.approx(turner.log_z)
    assert ours.probabilities == pytest.approx(turner.probabilities)


def test_the_stored_numbers_fit_the_features():
    stored, expected = trained_corrections(), no_corrections()
    assert {g: len(v) for g, v in stored.items()} == {g: len(v) for g, v in expected.items()}


def test_turners_tables_are_left_alone(random_rna):
    sequence = random_rna(80).sequence
    before = [np.copy(table) for table in boltzmann_weights(sequence)]
    trained_weights(sequence)
    assert all(map(np.array_equal, before, boltzmann_weights(sequence)))


def structures(pairs, start, end):
    """Every nested subset of `pairs` on bases start to end - 1."""
    if start >= end:
        return [[]]
    found = structures(pairs, start + 1, end)
    for i, j in pairs:
        if i == start and j < end:
            beyond = structures(pairs, j + 1, end)
            found += [[(i, j), *a, *b] for a in structures(pairs, i + 1, j) for b in beyond]
    return found


@pytest.mark.parametrize("seed", range(5))
def test_the_partition_function_equals_brute_force(random_rna, seed):
    sequence, random = random_rna(60, seed).sequence, np.random.default_rng(seed)
    model, everything = trained_weights(sequence), all_pairs(sequence)
    pairs = everything.subset(np.sort(random.choice(everything.size, 24, replace=False)))
    total = 0
    for structure in structures(pairs.pairs.tolist(), 0, len(sequence)):
        partner = np.array([dict(structure).get(i, -1) for i in range(len(sequence))])
        total += np.exp(log_weight(model, partner, 0) + 6 * len(structure))
    assert Partition(model, pairs, 6.0).log_z == pytest.approx(np.log(total))


@pytest.mark.parametrize("sides", [*SMALL_LOOPS, (0, 4), (1, 5), (3, 7)])
def test_a_loop_is_the_same_from_either_strand(random_rna, sides):
    def weight(top, bottom):
        model = trained_weights(f"{top}AAAA{bottom}")
        return interior(model, 0, len(top + bottom) + 3, len(top) - 1, len(top) + 4)

    for seed, (outer, inner) in enumerate([("GC", "UA"), ("UG", "CG"), ("AU", "GU")] * 4):
        loop = random_rna(12, seed).sequence
        top, bottom = outer[0] + loop[: sides[0]] + inner[0], inner[1] + loop[::-1][: sides[1]]
        assert weight(top, bottom + outer[1]) == pytest.approx(weight(bottom + outer[1], top))


def test_a_branch_gains_nothing_by_being_enclosed(random_rna):
    sequence = random_rna(120).sequence
    model = trained_weights(sequence)
    for i, j in all_pairs(sequence[1:-1]).pairs + 1:
        assert multi_branch(model, i, j) == pytest.approx(exterior_branch(model, i, j))


def test_huge_hairpin_loops_grow_slowly_less_likely():
    sizes = trained_weights("A" * 10_000).hairpin_size[:10_000]
    assert (np.diff(sizes[MAX_LOOP:]) < 0).all()
    assert sizes[MAX_LOOP] * np.exp(-12) < sizes[-1] < sizes[MAX_LOOP] < sizes[4]


@pytest.mark.parametrize("alphabet", ["GC", "AU", "ACGU"])
def test_a_long_perfect_hairpin_folds(random_rna, alphabet):
    strand = random_rna(300, alphabet=alphabet).sequence
    ensemble = folded(strand + "GAAA" + strand[::-1].translate(str.maketrans("ACGU", "UGCA")))
    in_helix = ensemble.pairs.left + ensemble.pairs.right == 603
    assert ensemble.probabilities[in_helix].mean() > 0.95


def test_cag_repeats_fold_and_one_hairpin_beats_two():
    """The register slips, so no single pair need be likely."""

    def weight(hairpins):
        arm = 20 // hairpins - 1
        structure = ("..(" + "(.(" * (arm - 1) + "(....)" + ").)" * (arm - 1) + ")..") * hairpins
        pairs, partner = pairs_from_dot_bracket(structure), np.full(120, -1)
        partner[pairs[:, 0]] = pairs[:, 1]
        return log_weight(trained_weights("CAG" * 40), partner, 0)

    assert weight(1) > weight(2) > 0
    paired = folded("CAG" * 40).notable().paired(120).reshape(-1, 3)
    assert (paired[1:-1, ::2] > 0.5).all()


def test_the_training_gradient_equals_finite_differences(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    import likelihood
    from archive import Known

    sequence = "AGCGGAUAGGACUUCGGUCCAGCAGAGCGAAAGCUGCAAUCCGCAGCAUAGCUAGCAA"
    structure = ".((((((.((((....)))).((((..........)))).))))))............"
    rna = Known(sequence, pairs_from_dot_bracket(structure))
    example, random = likelihood.Example(rna, likelihood.Settings()), np.random.default_rng(0)
    numbers = likelihood.flat(trained_corrections())

    def objective(at):
        agreeing, every = example.ensembles(likelihood.prior_of(at))
        return agreeing.log_z - every.log_z

    gradient = likelihood.gradient(numbers, [example], 50_000, random)
    for step in 1e-5 * np.eye(len(numbers))[np.argsort(-abs(gradient))[:120:2]]:
        slope = (objective(numbers + step) - objective(numbers - step)) / 2
        assert gradient @ step == pytest.approx(slope, rel=0.03, abs=0.03 * 1e-5)
