import pytest

from iris_rna.formats.names import match_names


@pytest.mark.parametrize(
    ("theirs", "ours", "matches"),
    [
        ({"hs_snRNA": 0, "U1": 0}, {"hssnRNA": 9, "U1": 5}, {"hs_snRNA": "hssnRNA", "U1": "U1"}),
        ({"1": 0, "MT": 0, "2": 0}, {"chr1": 9, "chrM": 5}, {"1": "chr1", "MT": "chrM"}),
        ({"NM_000014": 0, "x": 0}, {"NM_000014.6": 9}, {"NM_000014": "NM_000014.6"}),
        ({"a_NR003286-2_b": 0, "x": 0}, {"NR_003286.4": 9}, {"a_NR003286-2_b": "NR_003286.4"}),
        ({"hs1": 0}, {"SARS2": 9}, {"hs1": "SARS2"}),
        ({"a": 9, "b": 7}, {"c": 7}, {"b": "c"}),
        ({"a": 7, "b": 7}, {"c": 7}, {}),
        ({"a": 0}, {"b": 7, "c": 9}, {}),
        ({"U-1": 0}, {"U_1": 7, "u1": 9}, {}),
        ({"chr22": 0}, {"chr7": 0}, {}),
    ],
)
def test_a_name_is_matched_only_where_one_match_is_possible(theirs, ours, matches):
    assert match_names(theirs, ours) == matches
