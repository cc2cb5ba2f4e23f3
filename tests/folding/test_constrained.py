import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import iris_rna as iris
from iris_rna.folding.constrained import fold_with_stems, minimum_energy_pairs
from iris_rna.folding.vienna import minimum_energy_fold
from iris_rna.methods.paper.candidates import PaperParameters
from iris_rna.methods.paper.generate import constraints_of, supported_stems
from iris_rna.methods.paper.score import support_matrix
from iris_rna.model.structure import dot_bracket_from_pairs, pairs_from_partners, stem_pairs


def assert_folds_equal_viennas(sequence, stems, constraints):
    folds = fold_with_stems(sequence, stems, constraints)
    for rows, partners, energy in zip(constraints, *folds, strict=True):
        forced = np.concatenate([stem_pairs(*stem) for stem in stems[rows]])
        expected = minimum_energy_fold(sequence, dot_bracket_from_pairs(len(sequence), forced))
        if np.isinf(energy):
            assert expected[1] > 1000
        else:
            ours = dot_bracket_from_pairs(len(sequence), pairs_from_partners(partners))
            assert (ours, energy) == expected


@given(st.text("ACGUGCNR", min_size=1, max_size=150))
def test_the_optimum_is_viennas(sequence):
    ours = dot_bracket_from_pairs(len(sequence), minimum_energy_pairs(sequence))
    assert ours == minimum_energy_fold(sequence)[0]


# Few letters give many ties.
@given(
    st.sampled_from(["ACGU", "GC", "AU", "GGCU", "ACGUN"]),
    st.integers(40, 110),
    st.integers(0, 999),
)
def test_constrained_optima_are_viennas(random_rna, alphabet, length, seed):
    sequence, random = random_rna(length, seed, alphabet).sequence, np.random.default_rng(seed)
    stems = supported_stems(sequence, random.random((length, length)), 0.2, (2, 3, 5))
    stems = stems[random.permutation(len(stems))[:7]]
    assert_folds_equal_viennas(sequence, stems, constraints_of(stems))


def test_stems_that_no_structure_can_hold_together():
    sequence = "GGG" + "A" * 40 + "GGGAAAACCC" + "CCC"
    stems = np.array([(0, 55, 3), (43, 52, 3)])
    energies = fold_with_stems(sequence, stems, np.array([(0, 1), (1, 0), (1, 1)])).energies
    assert np.isfinite(energies).tolist() == [False, False, True]


@pytest.mark.parametrize("name", ["SNORD16", "U4atac", "SNORA73", "RMRP"])
def test_the_papers_constraints(data, name):
    reference = json.loads((data / "paper/expected.json").read_text())[name]["reference"]
    files = data / f"paper/reads/{name}.bam", data / "paper/references.fa"
    library = iris.read_duplexes(*files, rules=iris.ReadRules.paper())
    sequence = library.rna(reference).sequence
    support = support_matrix(library.duplexes(reference), len(sequence))
    parameters = PaperParameters.for_length(len(sequence))
    stems = supported_stems(sequence, support, parameters.fraction, parameters.stem_lengths)
    assert_folds_equal_viennas(sequence, stems, constraints_of(stems)[::23])
