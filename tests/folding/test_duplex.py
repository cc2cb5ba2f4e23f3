import numpy as np
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st

from iris_rna.folding.duplex import BestDuplexes
from iris_rna.model.structure import dot_bracket_from_pairs

strands = st.text("ACGU", min_size=1, max_size=70)


@given(st.lists(st.tuples(strands, strands), min_size=1, max_size=4))
def test_each_couple_has_the_energy_of_viennas_duplex(couples):
    expected = np.array([RNA.duplexfold(*couple).energy for couple in couples])
    assert BestDuplexes(couples).energies == pytest.approx(expected.clip(max=0))


def test_the_pairs_have_that_energy(random_rna):
    couples = [(random_rna(120, n).sequence, random_rna(30, 50 + n).sequence) for n in range(20)]
    best = BestDuplexes(couples)
    for number, (one, other) in enumerate(couples):
        pairs = best.pairs(number) + np.array([0, len(one)])
        structure = dot_bracket_from_pairs(len(one + other), pairs)
        energy = RNA.fold_compound(f"{one}&{other}").eval_structure(structure)
        assert energy == pytest.approx(RNA.duplexfold(one, other).energy, abs=0.005)
        assert energy == pytest.approx(best.energies[number], abs=0.005)
