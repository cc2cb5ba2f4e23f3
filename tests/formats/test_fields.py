import pytest

from iris_rna.formats.fields import split_table


@pytest.mark.parametrize(
    ("separator", "line", "fields"),
    [
        ("\t", " \ta b \t\t c\td", ("a b", "", "c")),
        ("\t", 'a  "b c"', ("a", "b c", "")),
        ("\t", '"a\t"b"\t"', ('"a', "b", '"')),
        (" ", "a b", ("a", "b", "")),
        (" ", 'a \t "b c"   d', ("a", "b c", "d")),
        (",", 'a, "b,c" ,d', ("a", "b,c", "d")),
        (";", '"a";;b,c', ("a", "", "b,c")),
    ],
)
def test_rows_keep_their_line_among_comments_and_empty_rows(separator, line, fields):
    text = "\n".join(["# note", "", f'""{separator} {separator}', line, '"# note"', ""])
    assert split_table(text, separator, range(3), first_line=11).rows() == [(*fields, 14)]


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
def test_odd_rows_keep_their_place_among_plain_ones(separator):
    rows = [["a", "b"], ["5'\"", "c", "d"], ['"e f"', '""', "g", "h"], ['" i  j"', "k"], ["l"]]
    text = "\n".join(map(separator.join, rows))
    assert split_table(text, separator, [2, None, 0], first_line=1).rows() == [
        ("", "", "a", 1),
        ("d", "", "5'\"", 2),
        ("g", "", "e f", 3),
        ("", "", " i  j", 4),
        ("", "", "l", 5),
    ]
