import pytest

from iris_rna.formats.columns import Header


@pytest.mark.parametrize(
    ("heading", "row", "place", "has_index"),
    [
        (["pos", "Value"], ["1", "0.5"], 1, False),
        (["", "pos", "value"], ["0", "1", "0.5"], 2, True),
        (["Unnamed: 0", "value", "pos"], ["0", "0.5", "1"], 1, True),
        (["pos", "value"], ["1", "1", "0.5"], 2, True),
        (["pos", "other"], ["1", "0.5"], None, False),
    ],
)
def test_a_column_is_found_behind_any_index(heading, row, place, has_index):
    header = Header(heading, [row])
    assert (header.find("score", "value"), header.has_index) == (place, has_index)


@pytest.mark.parametrize("second", ["start", "start.1"])
def test_a_name_that_is_there_twice_is_numbered(second):
    assert Header(["start", "end", second]).names == ["start1", "end", "start2"]
