import numpy as np
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st

from iris_rna.folding.duplex import duplex_energies

strands = st.text("ACGU", min_size=1, max_size=70)


@given(st.lists(st.tuples(strands, strands), min_size=1, max_size=4))
def test_each_couple_has_the_energy_of_viennas_duplex(couples):
    expected = np.array([RNA.duplexfold(*couple).energy for couple in couples])
    assert duplex_energies(couples).clip(max=100) == pytest.approx(expected.clip(max=100))


def test_long_random_arms_have_it_too(random_rna):
    couples = [(random_rna(120, n).sequence, random_rna(90, 50 + n).sequence) for n in range(20)]
    expected = [RNA.duplexfold(*couple).energy for couple in couples]
    assert duplex_energies(couples) == pytest.approx(expected)
