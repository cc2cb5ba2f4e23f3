import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_rna.formats.fasta import read_fasta
from iris_rna.formats.reactivity import ReactivityFile, read_reactivity
from iris_rna.model.rna import Locus, Rna, Span
from iris_rna.runtime.errors import FormatError

RNA = Rna("rna", "ACGUAC")
NAN = np.nan


def written(folder, text):
    path = folder / "reactivity.txt"
    path.write_bytes(text.encode())
    return path


def rows_of(kind, values):
    shown = [
        {"out": "NULL", "bedgraph": -1, "column": "NA"}.get(kind, -999) if v is None else v
        for v in values
    ]
    return {
        "out": [["other", 2, "*", 0, 1], ["rna", len(values), 12.5, *shown]],
        "shape": [[n + 1, value] for n, value in enumerate(shown)],
        "map": [[n + 1, value, 0, RNA.sequence[n]] for n, value in enumerate(shown)],
        "bedgraph": [["rna", n, n + 1, value] for n, value in enumerate(shown)],
        "column": [[value] for value in shown],
    }[kind]


@given(
    values=st.lists(st.none() | st.floats(-0.5, 9, width=16), min_size=6, max_size=6),
    kind=st.sampled_from(["out", "shape", "map", "bedgraph", "column"]),
    separator=st.sampled_from(["\t", " ", "  ", ",", ", ", ";"]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    above=st.sampled_from(["", "\ufeff", "Probing, replicate 2\n", "position\tvalue\n"]),
)
def test_every_format_as_people_save_it(tmp_path_factory, values, kind, separator, newline, above):
    text = above + newline.join(separator.join(map(str, row)) for row in rows_of(kind, values))
    path = written(tmp_path_factory.getbasetemp(), text)
    np.testing.assert_array_equal(read_reactivity(path, RNA), np.array(values, float))


@pytest.mark.parametrize(
    "text",
    [
        "2\t0.5\n5\t1\n",
        "2;0,5\n5;1\n",
        "1\t\n2\t0.5\tchecked\n5\t1\n",
        "2 C 0.5\n5 A 1\n",
        "x 1 2 0.5\nx 4 5 1\n",
    ],
)
def test_positions_that_are_left_out_are_missing(tmp_path, text):
    values = read_reactivity(written(tmp_path, text), RNA)
    np.testing.assert_array_equal(values, [NAN, 0.5, NAN, NAN, 1, NAN])


@pytest.mark.parametrize(("strand", "step"), [("+", 1), ("-", -1)])
def test_a_track_is_projected_through_the_locus(tmp_path, strand, step):
    path = written(tmp_path, "track type=bedGraph\n7\t10\t12\t0.1\n7\t12\t21\t0.2\n7\t21\t22\t-1\n")
    rna = Rna("gene", "ACGUAC", Locus("chr7", strand, (Span(10, 13), Span(20, 23))))
    np.testing.assert_array_equal(
        read_reactivity(path, rna), [0.1, 0.1, 0.2, 0.2, NAN, NAN][::step]
    )


def test_a_batch_file_may_lack_an_rna(tmp_path):
    file = ReactivityFile(written(tmp_path, "a\t2\t*\t0\t1\nb\t6\t*\t0\t0\t0\t0\t0\t0\n"))
    assert file.for_rna(RNA) is None
    assert file.for_rna(Rna("a", "AC")).values.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 0.1\n2 0.2\n3 0.3\n", r"does not fit rna \(6 nt\): it has 3 positions"),
        ("1 0.1\n7 0.2\n", "it has 7 positions"),
        ("rna\t3\t*\t0\t1\t0\n", "rna has 3 positions"),
        ("rna\t6\t*\t0\t1\t0\n", "line 1: rna needs 6 values, but has 3"),
        ("rna\t0\t9\t0.5\n", "rna has 9 positions"),
        ("a\t2\t*\t0\t1\nb\t2\t*\t0\t1\n", r"no values for rna .* a \(2 nt\), b"),
        ("0 0.1\n1 0.2\n", "line 1: expected a position counted from 1"),
        ("1 0.1\n3 high\n", "line 2: 'high' is not a reactivity"),
        ("1 0.1\n1 0.2\n", "line 2: position 1 is listed twice"),
        ("1 20 0.1\n", "line 1: expected 'position value'"),
        ("1\n2\n3\n4\n5\n6\n", "no column of reactivities"),
        ("1 0.1 0 G\n3 0.2 0 A\n", "only 0% of its bases agree"),
        ("rna\t0\t3\t0.5\nrna\t2\t4\t0.1\n", "line 2: this row overlaps another"),
        ("position value\n", "holds no reactivities"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(FormatError, match=cause):
        read_reactivity(written(tmp_path, text), RNA)


def test_public_files(data):
    formats, molecules = data / "formats", data / "molecules"
    (sars,) = read_fasta(molecules / "SARS2" / "SARS2.fa")
    assert np.isfinite(read_reactivity(formats / "SARS2_Huston2021.map", sars)).sum() == 29_841
    (large,) = read_fasta(molecules / "28S" / "28S.fa")
    placed = Rna("28S", large.sequence, Locus("hs45S", "+", (Span(7924, 12_994),)))
    np.testing.assert_allclose(
        read_reactivity(formats / "HEK293_icSHAPE_hs45S.bedgraph", placed),
        read_reactivity(molecules / "28S" / "icSHAPE_HEK293.shape", large),
        atol=1e-3,
    )
    with pytest.raises(FormatError, match=r"10,807 nt.*10,795 nt"):
        read_reactivity(formats / "Zika_icSHAPE.out", *read_fasta(formats / "Zika_PE243.fasta"))
