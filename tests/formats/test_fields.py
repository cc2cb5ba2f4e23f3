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
