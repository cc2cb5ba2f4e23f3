import pytest

from iris_rna.formats.conservation_files import read_alignment
from iris_rna.runtime.errors import FormatError


def test_only_the_first_alignment_and_none_of_its_markup_is_read(tmp_path):
    (path := tmp_path / "a.sto").write_text("a/1-x\tac.t\nb AC~U\n#=GC SS_cons <>\n//\nc A\n//\n")
    assert read_alignment(path) == ["AC-U", "AC-U"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a ACGU\nb AC GU\n", "line 3: not Stockholm"),
        ("a ACGU\nb ACG\n", "same length"),
        ("a ACGU\n", "two or more rows"),
        ("", "two or more rows"),
    ],
)
def test_faulty_alignments(tmp_path, rows, message):
    (path := tmp_path / "a.sto").write_text(f"# STOCKHOLM 1.0\n{rows}//\n")
    with pytest.raises(FormatError, match=message):
        read_alignment(path)
