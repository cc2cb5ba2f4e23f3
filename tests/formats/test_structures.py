import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_rna.formats.fasta import read_fasta
from iris_rna.formats.structures import read_structure, read_structures
from iris_rna.model.rna import Rna
from iris_rna.runtime.errors import FormatError

RNA = Rna("knot", "GGAACUCCAAGU")
KNOT = "((..[[))..]]"
PAIRS = [[0, 7], [1, 6], [4, 11], [5, 10]]


def written(folder, text):
    path = folder / "known.txt"
    path.write_bytes(text.encode())
    return path


def table(kind, pairs):
    partners = {i + 1: j + 1 for pair in pairs for i, j in (pair, pair[::-1])}
    bases = [(n, base, partners.get(n, 0)) for n, base in enumerate(RNA.sequence, 1)]
    return {
        "ct": [[12, "ENERGY = -3.1", "knot"], *([n, b, n - 1, n + 1, p, n] for n, b, p in bases)],
        "bpseq": bases,
        "pairs": [[j + 1, i + 1] for i, j in pairs],
    }[kind]


@given(
    order=st.permutations(range(12)),
    count=st.integers(1, 6),
    kind=st.sampled_from(["ct", "bpseq", "pairs"]),
    separator=st.sampled_from(["\t", " ", "    ", ","]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    above=st.sampled_from(["", "\ufeff", "From the paper\n", "# a comment\n"]),
)
def test_tables_as_people_save_them(
    tmp_path_factory, order, count, kind, separator, newline, above
):
    pairs = sorted(sorted(order[2 * n : 2 * n + 2]) for n in range(count))
    text = above + newline.join(separator.join(map(str, row)) for row in table(kind, pairs))
    assert read_structure(written(tmp_path_factory.getbasetemp(), text), RNA).tolist() == pairs


@pytest.mark.parametrize(
    "text",
    [
        KNOT,
        f"{RNA.sequence.lower().replace('u', 't')}\r\n{KNOT} ( -3.10)\r\n",
        "My structure\n>other name\nGGAACU\nCCAAGU\n((..[[\n))..]]\n",
        ">knot\nGGAACUCCAAGU\n((..AA\n))..aa\n",
        f">a\nACGU\n....\n>knot\n{KNOT}\n",
        f">a\nACGU\n....\n>b\n{RNA.sequence}\n{KNOT}\n............\n",
    ],
)
def test_dot_bracket_is_picked_by_name_or_sequence(tmp_path, text):
    assert read_structure(written(tmp_path, text), RNA).tolist() == PAIRS


def test_every_record_is_listed(tmp_path):
    records = read_structures(written(tmp_path, ">a x\nacgt\n(..)\n....\n>b\n.(.)\n"))
    assert [(r.name, r.sequence, r.dot_bracket, r.pairs.tolist()) for r in records] == [
        ("a", "ACGU", "(..)", [[0, 3]]),
        ("a", "ACGU", "....", []),
        ("b", None, ".(.)", [[1, 3]]),
    ]
    two = "2 dG = -1 x\n1 A 0 2 2 1\n2 U 1 0 1 2\n2 y\n1 A 0 2 0 1\n2 U 1 0 0 2\n"
    assert [(r.name, len(r.pairs)) for r in read_structures(written(tmp_path, two))] == [
        ("x", 1),
        ("y", 0),
    ]


def test_notes_below_the_last_base_are_no_structure(tmp_path):
    records = read_structures(written(tmp_path, "1 A 2\n2 U 1\nFolded by hand\nNot checked\n"))
    assert [record.sequence for record in records] == ["AU"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("((...))", r"does not fit knot \(12 nt\): it has 7 nt"),
        (f"UUUUUUUUUUUU\n{KNOT}", "its bases differ"),
        ("1 13", "it pairs base 13"),
        ("0 7", "line 1: .* counted from 1"),
        ("NaN 7\n1 8", "line 1: .* counted from 1"),
        (">a\nACGU\n(...\n", "line 3: .*never closed"),
        (">a\nACGU\n(.)\n", "line 3: a has 4 bases, but its structure has 3"),
        (">a\nACGU\n....\n>b\nGG\n..\n", r"no structure of knot .* a \(4 nt\), b"),
        ("1 A 2\n2 U 0\n", "line 1: base 1 pairs with 2, which does not"),
        ("1 A 0\n3 U 0\n", "line 2: expected the whole row of base 2"),
        ("3 x\n1 A 0 2 0 1\n2 U 1 3 0 2\n", "promises 3 bases, but 2 follow"),
        ("1 A 0\n2 U 0\nSecond fold\n2 y\n", "line 4: no bases follow"),
        (">a\nACGU\n", "holds no structure"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(FormatError, match=cause):
        read_structure(written(tmp_path, text), RNA)


def test_public_files(data):
    (sars,) = read_fasta(data / "molecules" / "SARS2" / "SARS2.fa")
    listed = read_structure(
        data / "molecules" / "SARS2" / "model_Huston2021_SHAPEMaP.pairs.tsv", sars
    )
    assert (
        read_structure(data / "formats" / "SARS2_Huston2021.ct", sars).tolist() == listed.tolist()
    )
    assert len(read_structures(data / "formats" / "HS_LSU_3D.bpseq")[0].pairs) == 1553
    assert len(read_structures(data / "paper" / "rfam-structures.dbn")) == 286


@pytest.mark.parametrize(
    "text",
    [
        ",i,j\n0,1,9\n1,2,8\n",
        ",0,1\n0,1,9\n1,2,8\n",
        '"V1" "V2"\n"1" 1 9\n"2" 2 8\n',
        "My pairs\nscore\tright\tleft\n7\t9\t1\n5\t8\t2\n",
        "Known pairs\n1 9 0.5\n2 8 0.9\n",
        ",partner,base,position\n"
        + "".join(f"{n},{p},G,{n + 1}\n" for n, p in enumerate([9, 8, 0, 0, 0, 0, 0, 2, 1])),
    ],
)
def test_tables_of_pairs_are_read_by_their_column_names(tmp_path, text):
    (tmp_path / "pairs.txt").write_text(text)
    assert read_structures(tmp_path / "pairs.txt")[0].pairs.tolist() == [[0, 8], [1, 7]]
