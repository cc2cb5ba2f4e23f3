import codecs

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from iris_rna.formats import bam, tables
from iris_rna.formats.bedpe import write_bedpe
from iris_rna.model.duplexes import Extent
from iris_rna.reads import read_duplexes
from iris_rna.runtime.errors import FormatError, IrisError

WHOLE_ARM_FORMATS = [
    "gapped.sam",
    "chimeric.sam",
    "Chimeric.out.sam",
    "Chimeric.out.junction",
    "hyb",
    "bedpe",
]
REUSING_THE_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
ROW = "rna\t10\t30\trna\t60\t80\tread\t1\t+\t+"


@pytest.mark.parametrize("ending", ["", ".gz"])
@pytest.mark.parametrize("kind", WHOLE_ARM_FORMATS)
def test_every_format_gives_the_same_duplexes_in_any_order(files, ragged, arms_of, kind, ending):
    arms = ragged(200)
    library = files.read(files.reads(arms, kind + ending, shuffle=True))
    assert arms_of(library) == sorted(arms.tolist())
    assert library.fates.used == 200
    assert set(library.fates.dropped) <= {"further record of a read"}
    assert library.notes == ()


@pytest.mark.parametrize("kind", [*WHOLE_ARM_FORMATS, "pairs", "juicer"])
def test_each_duplex_knows_its_read(files, ragged, kind):
    arms = ragged(50)
    paths = [files.reads(arms, kind, prefix, shuffle=True) for prefix in "ab"]
    library = read_duplexes(paths, keep_names=True)
    duplexes, names = library.duplexes("rna"), library.read_names("rna")
    assert [name[0] for name in names] == ["ab"[source] for source in duplexes.source]
    assert duplexes.arms[:, 2].tolist() == [arms[int(name[1:]), 2] for name in names]
    assert len(set(names)) == 100
    with pytest.raises(IrisError, match="keep_names"):
        files.read(paths).read_names("rna")


@pytest.mark.parametrize("kind", WHOLE_ARM_FORMATS[:3])
def test_bam_and_cram_read_as_sam_does(files, ragged, arms_of, kind, monkeypatch):
    monkeypatch.setenv("REF_PATH", str(files.folder / "nowhere"))
    monkeypatch.setattr(bam, "CHUNK_SIZE", 1000)
    arms = ragged(200)
    sam = files.reads(arms, kind, shuffle=True)
    fasta = files.text([">rna", files.bases(300)], "fa")
    cram = files.bam(sam, "wc", reference_filename=str(fasta))
    fasta.unlink()
    assert arms_of(files.read(files.bam(sam))) == sorted(arms.tolist())
    assert arms_of(files.read(cram)) == sorted(arms.tolist())


def test_a_cram_with_bases_is_read_without_its_reference(files, arms_of, monkeypatch):
    monkeypatch.setenv("REF_PATH", str(files.folder / "nowhere"))
    bases = files.bases(300)
    fasta = files.text([">rna", bases], "fa")
    sam = files.sam([files.line("r", 0, "rna", 10, "20M30N20M", bases[10:30] + bases[60:80])])
    cram = files.bam(sam, "wc", reference_filename=str(fasta))
    fasta.unlink()
    assert arms_of(files.read(cram)) == [[10, 30, 60, 80]]


@pytest.mark.parametrize(
    ("kind", "extent", "points"),
    [
        ("pairs", Extent.LEFTMOST_BASES, [10, 11, 60, 61]),
        ("juicer", Extent.JUNCTION_SIDES, [29, 30, 60, 61]),
    ],
)
def test_point_formats_give_one_base_arms_that_survive_bedpe(files, kind, extent, points):
    library = files.read(files.reads([[10, 30, 60, 80]], kind))
    write_bedpe(files.folder / "out.bedpe", {"rna": library.duplexes("rna")})
    for duplexes in library.duplexes("rna"), files.read(files.folder / "out.bedpe").duplexes("rna"):
        assert duplexes.arms.tolist() == [points]
        assert duplexes.extent.tolist() == [extent]


def test_crssant_groups_count_their_reads_and_start_from_one(files):
    library = files.read(files.text(["rna\t11\t31\trna\t61\t81\trna,rna,0,0.481\t250\t+\t+"]))
    duplexes = library.duplexes("rna")
    assert (duplexes.arms.tolist(), duplexes.total) == ([[10, 30, 60, 80]], 250)
    write_bedpe(files.folder / "out.bedpe", {"rna": duplexes})
    assert files.read(files.folder / "out.bedpe").fates.used == 250


def test_rnacrosslinkoo_ends_come_from_the_read(files, arms_of):
    row = f"1-7 {'N' * 45} . rna 21 45 11 99 . rna 1 20 61 80 ."
    assert arms_of(files.read(files.text([row]))) == [[10, 35, 60, 80]]


def test_a_junction_row_with_overlapping_mates_has_their_gap_once(files, arms_of):
    row = "rna\t1\t+\trna\t1\t+\t0\t0\t0\tr\t101\t20M30N20M-60p10M30N30M20S\t11\t40S20M"
    assert arms_of(files.read(files.text([row]))) == [[10, 30, 150, 180], [100, 120, 150, 180]]


@pytest.mark.parametrize(
    "name", ['"odd', "5'UTR|a/b(c)", "x;size=3", "a,b", "\N{GREEK SMALL LETTER BETA}-actin"]
)
def test_odd_reference_names_pass_through_sa_tags_and_bedpe(files, arms_of, name):
    record = files.line("r", 0, name, 60, "20M20S", "*", f"SA:Z:{name},11,+,20S20M,255,0;")
    library = read_duplexes(files.sam([record], {name: 300}))
    write_bedpe(files.folder / "out.bedpe", {name: library.duplexes(name)})
    assert arms_of(read_duplexes(files.folder / "out.bedpe"), name) == [[10, 30, 60, 80]]


def test_sam_needs_no_header(files, arms_of):
    path = files.text([files.line("r", 0, "rna", 10, "20M30N20M")])
    assert arms_of(files.read(path)) == [[10, 30, 60, 80]]


@REUSING_THE_FOLDER
@given(
    kind=st.sampled_from(["bedpe", "hyb", "Chimeric.out.junction"]),
    separator=st.sampled_from(["\t", " ", "   ", ",", ", ", ";", " \t"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    above=st.sampled_from(["", "My reads", "# made by hand", "track name=x", "chrom\tstart\tend"]),
    quote=st.sampled_from(["", '"']),
    mark=st.sampled_from([b"", codecs.BOM_UTF8]),
)
def test_tables_as_people_save_them(
    files, ragged, arms_of, kind, separator, newline, above, quote, mark
):
    arms = ragged(5)
    path = files.reads(arms, kind)
    rows = [
        separator.join(quote + f + quote for f in line.split())
        for line in path.read_text().splitlines()
    ]
    path.write_bytes(mark + newline.join([above, *rows]).encode())
    assert arms_of(files.read(path)) == sorted(arms.tolist())


@REUSING_THE_FOLDER
@given(kind=st.sampled_from([*WHOLE_ARM_FORMATS, "pairs", "juicer", "bam"]), damage=st.data())
def test_damage_gives_a_result_or_a_message(files, ragged, kind, damage):
    path = files.reads(ragged(4), "chimeric.sam" if kind == "bam" else kind)
    content = bytearray((files.bam(path) if kind == "bam" else path).read_bytes())
    at = damage.draw(st.integers(0, len(content) - 1))
    content[at : at + damage.draw(st.integers(0, 9))] = damage.draw(st.binary(max_size=3))
    path.write_bytes(content)
    try:
        library = files.read(path)
    except IrisError as error:
        assert path.name in str(error)
    else:
        assert 0 <= library.fates.used <= library.fates.total <= 9
        assert np.all(library.duplexes("rna").arms <= 300)


def test_joined_files_may_repeat_their_header(files):
    header = "chrom1\tstart1\tend1\tchrom2\tstart2\tend2"
    assert files.read(files.text([header, ROW, header, ROW])).fates.used == 2


def test_positions_as_r_and_spreadsheets_write_them(files, arms_of):
    path = files.text(["rna\t10.0\t30\trna\t1e+02\t120"])
    assert arms_of(files.read(path)) == [[10, 30, 100, 120]]


@pytest.mark.parametrize("line", [1, 3, 400])
@pytest.mark.parametrize(
    "row",
    [
        "rna\tx\t30\trna\t60\t80",
        "rna\t10\t30\trna\t60",
        "rna\t30\t10\trna\t60\t80",
        "rna\t-5\t30\trna\t60\t80",
    ],
)
def test_a_malformed_row_is_named_by_file_and_line(files, row, line, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_SIZE", 1000)
    rows = ["", ROW] * 200
    rows[line - 1] = row
    path = files.text(rows)
    with pytest.raises(FormatError, match=rf"{path.name}, line {line}: column \d"):
        files.read(path)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("r\t0\trna\t11", "11 tab-separated columns"),
        ("r\t0\trna\t11\t255\t5M\t*\t0\t0\tACG\t*", "agree in length"),
        ("r\t0\tother\t11\t255\t5M\t*\t0\t0\t*\t*", "other is in no @SQ"),
    ],
)
def test_a_malformed_sam_record_is_named_by_line(files, record, cause):
    with pytest.raises(FormatError, match=f"line 3: .*{cause}"):
        files.read(files.sam([files.line("r", 0, "rna", 10, "20M"), record]))


@pytest.mark.parametrize("kind", ["bam", "cram", "bedpe.gz"])
def test_a_truncated_file_is_refused(files, ragged, kind):
    path = files.reads(ragged(500), "gapped.sam" if kind != "bedpe.gz" else kind)
    if kind == "bam":
        path = files.bam(path)
    elif kind == "cram":
        path = files.bam(path, "wc", format_options=[b"no_ref=1"])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(FormatError, match="truncated"):
        files.read(path)


def test_files_that_hold_no_reads_say_what_they_are(files):
    for path, cause in [
        (files.folder / "absent.bam", "no such file"),
        (files.folder, "is a folder"),
        (files.text([]), "is empty"),
        (files.sam([]), "holds no reads"),
        (files.text(["# only a comment"]), "holds no reads"),
        (files.text([">read", "ACGT", ">next", "ACGT"]), "Give FASTQ, or alignments"),
        (files.text(["1 2 3"]), "line 1: .* is not a row of SAM"),
    ]:
        with pytest.raises(IrisError, match=cause):
            files.read(path)
