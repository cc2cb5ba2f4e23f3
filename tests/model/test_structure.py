from hypothesis import given
from hypothesis import strategies as st

from iris_rna.model.structure import as_pairs, dot_bracket_with_knots, pairs_from_dot_bracket


@given(st.permutations(range(30)), st.integers(0, 12))
def test_any_pairs_survive_dot_bracket(bases, count):
    pairs = sorted(sorted(bases[2 * n : 2 * n + 2]) for n in range(count))
    text = dot_bracket_with_knots(30, as_pairs(pairs))
    assert pairs_from_dot_bracket(text).tolist() == pairs
