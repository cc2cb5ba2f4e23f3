"""Tables with named columns, the files of probing tools, and values of a close strain."""

import numpy as np
import pytest

from iris_rna.formats.reactivity import ReactivityFile, read_reactivity
from iris_rna.model.rna import Locus, Rna, Span
from iris_rna.runtime.errors import FormatError

RNA = Rna("rna", "ACGUAC")
NAN = np.nan
VALUES = [0.1, NAN, 0.3, 0.0, 0.5, 0.25]
XML = """<?xml version="1.0" encoding="UTF-8"?>
<data reactive="{}" tool="rf-norm">
  <transcript id="{}" length="6">
    <sequence>\n ACG\n TAC\n </sequence>
    <reactivity>\n 0.1,NaN,0.3,\n 0,0.5,0.25\n </reactivity>
  </transcript>
</data>"""


@pytest.fixture
def written(tmp_path):
    def write(text, name="values.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def table(heading, row, values=VALUES, sequence=RNA.sequence, missing="NA"):
    rows = []
    for i, (v, b) in enumerate(zip(values, sequence, strict=True)):
        shown = (missing,) * 3 if np.isnan(v) else (v, str(v).replace(".", ","), round(v * 2000))
        rows.append(row.format(i=i, p=i + 1, b=b, v=shown[0], comma=shown[1], n=shown[2]))
    return "\n".join([heading, *rows]).lstrip("\n") + "\n"


@pytest.mark.parametrize(
    "text",
    [
        table('"pos" "reactivity" "base"', '"{p}" {p} {v} "{b}"'),
        table('"pos" "score"', '"{p}" {p} {v}'),
        table('"","x"', '"{p}",{v}'),
        table('"V1" "V2"', '"{p}" {p} {v}'),
        table(",position,reactivity", "{i},{p},{v}", missing=""),
        table("\tposition\treactivity", "{i}\t{p}\t{v}", missing=""),
        table(",reactivity", "{i},{v}", missing=""),
        table(",0", "{i},{v}", missing=""),
        table(",0,1", "{i},{p},{v}", missing=""),
        table("Std err;Reactivity;Nt;Position", "0,9;{comma};{b};{p}"),
        table("#pos\tcoverage\trate", "{p}\t900\t{v}"),
        table("number,base,my values", "{p},{b},{v}").replace("my values", "NAI values"),
        table("reactivity,pos\n(a.u.),(nt)", "{v},{p}"),
        table("base,reactivity", "{b},{v}"),
        table("value,end,start,chrom", "{v},{p},{i},rna"),
        table("transcript pos reactivity", "rna {p} {v}") + "other 1 0.9\n",
        table("", "{comma}"),
        table("", "rna\t{i}\t{p}\t{v}\tENST01\t{b}", missing="NULL"),
        table("", "rna\t{i}\t{p}\t.\t{v}\t+", missing="-1"),
        table(
            "Nucleotide\tSequence\tModified_rate\tReactivity_profile\tHQ_profile\tNorm_profile",
            "{p}\t{b}\t0.7\t0.8\t0.9\t{v}",
            missing="nan",
        ),
        table("Nucleotide\tSequence\tReactivity_profile\tHQ_profile", "{p}\t{b}\t0.8\t{v}"),
        table("Position,Base,Covered,Informative,Mutated", "{p},{b},2500,2000,{n}", missing=""),
        table("Position,Base,Informed,Mutated", "{p},{b},2000,{n}").replace("2000,NA", "3,1"),
        table(
            "Relationship,,Informative,Informative,Informative,Mutated,Mutated,Mutated\n"
            "K,,1,2,2,1,2,2\nCluster,,1,1,2,1,1,2\nPosition,Base,,,,,,",
            "{p},{b},2000.0,1500.0,500.0,{n},7.5,9.5",
            missing="",
        ),
        XML.format("ACGT", "rna"),
    ],
)
def test_each_layout_gives_the_same_values(written, text):
    np.testing.assert_array_equal(read_reactivity(written(text), RNA), VALUES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("pos,rep1,rep2", "{p},{v},0.5"), "which of rep1, rep2"),
        (",pos,reactivity,base\n0,1,about 0.9,A\n1,2,0.1,C\n", "line 2: 'about 0.9' is not"),
        ('Position,Informative,Mutated\n1,"4,900",50\n', "between thousands"),
        (table("pos,coverage", "{p},700"), "which of pos, coverage"),
        (",reactivity\n0,0.1\n2,0.3\n5,0.2\n", "line 3: rows are left out"),
        (table("", "rna\t{i}\t{p}\t7\t0.5\t+"), "column 4 or column 5"),
        (XML.format("AC", "rna")[:-9], "not whole XML"),
        (XML.format("AC", "rna").replace("0.3,", ""), "5 reactivities for 6 bases"),
        ("<data><transcript id='rna'/></data>", "no <sequence>"),
        ("0.1\n0.2\n0.3\n0.4\n0.5\n", "it has 5 positions"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_refused(written, text, cause):
    with pytest.raises(FormatError, match=cause):
        read_reactivity(written(text), RNA)


@pytest.mark.parametrize(
    ("text", "probe"),
    [
        (XML.format("AC", "rna"), "DMS"),
        (XML.format("ACGT", "rna"), None),
        (table("pos,DMS_reactivity", "{p},{v}"), "DMS"),
        (table("pos,1M7", "{p},{v}"), "SHAPE"),
        (table("pos,shape", "{p},{v}"), None),
        (table("# DMSO control subtracted", "{p} {v}"), None),
        (table('track type=bedGraph name="icSHAPE"', "rna {i} {p} {v}"), "icSHAPE"),
    ],
)
def test_a_file_may_name_its_probe(written, text, probe):
    assert ReactivityFile(written(text)).probe == probe


def test_a_folder_of_xml_files(written, tmp_path):
    for name in ("rna", "other"):
        written(XML.format("AC", name), f"{name}.xml")
    assert ReactivityFile(tmp_path).names == ["other", "rna"]
    np.testing.assert_array_equal(read_reactivity(tmp_path, RNA), VALUES)


def test_six_columns_keep_overlapping_transcripts_apart(written):
    rows = [f"chr1 {i} {i + 1} 0.1 T1 {base}" for i, base in enumerate("AACGGA")]
    rows += [f"chr1 {5 - i} {6 - i} 0.{i} T2 {base}" for i, base in enumerate("TCCGTT")]
    path, exons = written("\n".join(rows)), (Span(0, 6),)
    plus, minus = (
        Rna("a", "AACGGA", Locus("1", "+", exons)),
        Rna("b", "UCCGUU", Locus("1", "-", exons)),
    )
    assert read_reactivity(path, plus).tolist() == [0.1] * 6
    assert read_reactivity(path, minus).tolist() == [0, 0.1, 0.2, 0.3, 0.4, 0.5]


def test_a_file_may_stop_a_little_early(written, random_rna):
    rna, rows = random_rna(200), [f"{at} 0.5\n" for at in range(1, 201)]
    profile = ReactivityFile(written("".join(rows[:180]))).require(rna)
    assert np.isnan(profile.values).tolist() == [False] * 180 + [True] * 20
    assert "stop 20 nt before" in profile.note
    with pytest.raises(FormatError, match="it has 120 positions"):
        read_reactivity(written("".join(rows[:120])), rna)


@pytest.mark.parametrize("length", [300, 12_000])
@pytest.mark.parametrize("with_bases", [True, False])
def test_a_close_strain_is_lifted_over(written, random_rna, length, with_bases):
    rna = random_rna(length)
    # Each value is the place that it belongs to. The strain has 5% other bases, and three indels.
    places = [-1] * 15 + [*range(90), *range(97, 200), -1, -1, *range(200, length - 30)]
    places += range(length - 29, length)
    swap = dict(zip("ACGU", "CGUA", strict=True))
    bases = ["A" if at < 0 else rna.sequence[at] for at in places]
    bases[25::20] = [swap[base] for base in bases[25::20]]
    row = "{p}\t{v}\t0\t{b}" if with_bases else "{p}\t{v}"
    probed = None if with_bases else written(f">strain\n{''.join(bases)}\n", "strain.fa")
    file = ReactivityFile(written(table("", row, places, bases)), probed)
    profile = file.require(rna)
    assert (profile.values == np.arange(length)).mean() > 0.9
    assert (np.abs(profile.values - np.arange(length)) > 0).sum() <= 5, "only where indels slide"
    assert "lifted over" in profile.note
    with pytest.raises(FormatError, match="does not align"):
        file.require(random_rna(length, seed=1))
