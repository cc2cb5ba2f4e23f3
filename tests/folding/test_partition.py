import numpy as np
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st

from iris_rna.folding.energies import boltzmann_weights, thermal_energy
from iris_rna.folding.fold import PAIRS_PER_THREAD
from iris_rna.folding.loops import log_weight
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import MAX_BONUS, Partition
from iris_rna.folding.vienna import free_energy
from iris_rna.runtime.crew import Crew

KT = thermal_energy(37)


def vienna(sequence, pairs=(), bonus=(), span=-1):
    compound = RNA.fold_compound(sequence, RNA.md(max_bp_span=span))
    for (i, j), kt in zip(pairs, bonus, strict=True):
        compound.sc_add_bp(int(i) + 1, int(j) + 1, -kt * KT)
    compound.exp_params_rescale(compound.mfe()[1])
    energy = compound.pf()[1]
    return energy, np.array(compound.bpp())[1:, 1:]


def assert_equals_vienna(ensemble, energy, matrix):
    ours = np.zeros_like(matrix)
    ours[ensemble.pairs.left, ensemble.pairs.right] = ensemble.probabilities
    assert np.abs(ours - matrix).max() < 1e-6
    assert -ensemble.log_z * KT == pytest.approx(energy, abs=1e-3)


@given(st.text("ACGUGCN", min_size=5, max_size=110))
def test_probabilities_equal_viennas(sequence):
    ensemble = Partition(boltzmann_weights(sequence), all_pairs(sequence))
    assert_equals_vienna(ensemble, *vienna(sequence))


@pytest.mark.parametrize(("length", "alphabet"), [(90, "ACGU"), (250, "ACGU"), (400, "GCGCU")])
def test_probabilities_equal_viennas_with_bonuses(random_rna, length, alphabet):
    sequence = random_rna(length, alphabet=alphabet).sequence
    pairs = all_pairs(sequence)
    # Whole hundredths of a kcal/mol, which ViennaRNA stores without rounding.
    bonus = np.random.default_rng(1).integers(-4, 6, pairs.size) * 0.25 / KT
    ensemble = Partition(boltzmann_weights(sequence), pairs, bonus)
    assert_equals_vienna(ensemble, *vienna(sequence, pairs.pairs, bonus))


def test_a_limited_span_equals_viennas(random_rna):
    sequence = random_rna(500).sequence
    ensemble = Partition(boltzmann_weights(sequence), all_pairs(sequence, 70))
    assert_equals_vienna(ensemble, *vienna(sequence, span=70))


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


@given(st.integers(0, 10_000))
def test_a_sparse_set_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    sequence = "".join(random.choice(list("GCGCAU"), 70))
    model, everything = boltzmann_weights(sequence), all_pairs(sequence)
    pairs = everything.subset(np.sort(random.choice(everything.size, 22, replace=False)))
    bonus = random.uniform(2, 9, pairs.size)
    weights = np.zeros(pairs.size + 1)
    for structure in structures(pairs.pairs.tolist(), 0, len(sequence)):
        rows, partner = pairs.rows_of(np.reshape(structure, (-1, 2))), np.full(len(sequence), -1)
        partner[pairs.left[rows]] = pairs.right[rows]
        weights[[*rows, -1]] += np.exp(log_weight(model, partner, 0) + bonus[rows].sum())
    ensemble = Partition(model, pairs, bonus)
    assert ensemble.log_z == pytest.approx(np.log(weights[-1]))
    assert ensemble.probabilities == pytest.approx(weights[:-1] / weights[-1], abs=1e-10)


@pytest.mark.parametrize("alphabet", ["ACGU", "GC"])
def test_samples_follow_the_probabilities(random_rna, alphabet):
    sequence, count = random_rna(220, alphabet=alphabet).sequence, 20_000
    pairs, random = all_pairs(sequence), np.random.default_rng(0)
    ensemble = Partition(boltzmann_weights(sequence), pairs, random.normal(0, 1, pairs.size))
    opened, p = ensemble.sample(count, random), ensemble.probabilities.clip(0, 1)
    frequencies = np.bincount(opened[opened >= 0], minlength=pairs.size) / count
    assert (np.abs(frequencies - p) <= 5 * np.sqrt(p * (1 - p) / count) + 4 / count).all()


def test_uneven_gc_content_does_not_overflow(random_rna):
    rich, poor = (
        random_rna(1500, alphabet="GC").sequence,
        random_rna(1500, alphabet="AAAU").sequence,
    )
    parts = [Partition(boltzmann_weights(s), all_pairs(s, 60)) for s in (f"{rich}N", f"N{poor}")]
    sequence = rich + "N" * 70 + poor
    whole = Partition(boltzmann_weights(sequence), all_pairs(sequence, 60))
    assert whole.log_z > 1000
    assert whole.log_z == pytest.approx(sum(part.log_z for part in parts))
    assert whole.probabilities == pytest.approx(np.concatenate([p.probabilities for p in parts]))


def test_a_long_perfect_helix_under_the_largest_bonus(random_rna):
    strand = random_rna(300, alphabet="GC").sequence
    sequence = strand + "AAAA" + strand[::-1].translate(str.maketrans("GC", "CG"))
    pairs = all_pairs(sequence)
    in_helix = pairs.left + pairs.right == len(sequence) - 1
    ensemble = Partition(boltzmann_weights(sequence), pairs, in_helix * 2 * MAX_BONUS)
    assert ensemble.probabilities[in_helix] == pytest.approx(1, abs=1e-3)


def test_free_energies_beyond_the_length_that_vienna_takes():
    unit, hairpin = "AGGGGGGAAACCCCCCA", ".((((((...))))))."
    expected = 2500 * RNA.eval_structure_simple(unit, hairpin)
    assert free_energy(unit * 2500, hairpin * 2500) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_change_no_bit(random_rna, threads):
    sequence, random = random_rna(1500).sequence, np.random.default_rng(threads)
    every = all_pairs(sequence)
    # Blocks of unlike reach, some of them empty, must wait for each other.
    reach = random.choice([0, 60, 200, 1500], 47, p=[0.1, 0.4, 0.4, 0.1])[every.left // 32]
    pairs, model = every.subset(every.right - every.left < reach), boltzmann_weights(sequence)
    one, several = (Partition(model, pairs, crew=Crew(count)) for count in (1, threads))
    assert pairs.size > threads * PAIRS_PER_THREAD
    assert (one.log_z, one.probabilities.tobytes()) == (
        several.log_z,
        several.probabilities.tobytes(),
    )


@pytest.mark.parametrize(("side5", "side3"), [(31, 0), (1, 45), (40, 70)])
def test_a_loop_too_large_for_any_fold_has_its_energy_in_a_very_long_rna(side5, side3):
    unit = "AGGC" + "A" * side5 + "GCGCAAAAGCGC" + "C" * side3 + "GCCA"
    structure = ".(((" + "." * side5 + "((((....))))" + "." * side3 + ")))."
    long = free_energy(unit + "A" * 33_000, structure + "." * 33_000)
    assert long == pytest.approx(free_energy(unit, structure), abs=0.05)
