import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_rna.formats.sample_sheet import read_sample_sheet
from iris_rna.model.sample import Condition
from iris_rna.runtime.errors import FormatError

ROWS = [
    ("sample", "condition", "reads", "control"),
    ("wt 1", "wild type", "a.bam", "c.bam"),
    ("wt 1", "wild type", "lane 2.bam", ""),
    ("mut", "mutant", "b.bam", "c.bam"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheet")
    for name in ("a.bam", "b.bam", "c.bam", "lane 2.bam"):
        (folder / name).write_text("reads")
    return folder


def read(folder, text):
    (folder / "sheet.txt").write_text(text, newline="")
    return read_sample_sheet(folder / "sheet.txt")


@given(
    st.permutations(range(4)),
    st.sampled_from("\t,;"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff", "My experiment\n\n", "sep=;\n"]),
    st.sampled_from(["{}", '"{}"']),
    st.sampled_from([str, str.title]),
)
def test_a_sheet_reads_alike_however_it_was_saved(folder, order, gap, end, top, cell, case):
    rows = [[case(name) for name in ROWS[0]], *ROWS[1:], [""] * 4]
    lines = (gap.join(cell.format(row[at]) for at in order) + end for row in rows)
    design, control = read(folder, top + "".join(lines)), str(folder / "c.bam")
    assert design.conditions == (
        Condition("wild type", ("wt 1",), (control,)),
        Condition("mutant", ("mut",), (control,)),
    )
    assert design.samples[0].files == (str(folder / "a.bam"), str(folder / "lane 2.bam"))
    assert [each.files for each in design.controls] == [(control,)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("s2,b,missing.bam", "line 3: sample s2: .*missing.bam: no such file"),
        ("s2,b,~no-user/b.bam", "line 3: sample s2: .*~no-user/b.bam: no such file"),
        ("s2,b,./a.bam", "line 3: ./a.bam is used twice: it is the reads on line 2"),
        ("s2,b,b.bam,a.bam", "line 3: a.bam is used twice"),
        ("s1,b,b.bam", "line 3: sample s1 is in condition a on line 2"),
        ("s2,A,b.bam", "line 3: A is spelled a on line 2"),
        ("s2,,b.bam", "line 3: the column condition is empty"),
        ("s2,b,b.bam,,c.bam", "line 3: this row has more cells"),
    ],
)
def test_a_faulty_row_is_named(folder, row, cause):
    with pytest.raises(FormatError, match=cause):
        read(folder, f"sample,condition,reads,control\ns1,a,a.bam\n{row}\n")


def test_a_sheet_needs_its_header(folder):
    with pytest.raises(FormatError, match="needs a header"):
        read(folder, "s1,a,a.bam\n")
