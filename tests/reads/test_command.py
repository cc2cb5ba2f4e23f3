import gzip

import pytest

from iris_rna.cli.main import main
from iris_rna.model.duplexes import Extent
from iris_rna.reads import read_duplexes


def reads(*arguments):
    return main(["reads", *map(str, arguments)])


def test_output_is_plain_bedpe_that_reads_back_the_same(files, ragged, capsys):
    arms = ragged(100)
    path = files.reads([*arms, *arms[:1].repeat(99, axis=0), [10, 15, 60, 80]], "hyb")
    first, second = files.folder / "first.bedpe", files.folder / "new" / "second.bedpe.gz"
    assert reads("-r", path, "-o", first) == reads("-r", first, "-o", second) == 0
    rows = [line.split("\t") for line in first.read_text().splitlines()]
    assert sorted([int(row[n]) for n in (1, 2, 4, 5)] for row in rows) == sorted(arms.tolist())
    assert {(row[0], row[3], *row[7:]) for row in rows} == {
        ("rna", "rna", "1", "+", "+", "iris:backward")
    }
    assert gzip.decompress(second.read_bytes()) == first.read_bytes()
    printed = " ".join(capsys.readouterr().out.split())
    assert "100 50.0% used 99 49.5% PCR copy 1 0.5% short arm 200 100.0% in all" in printed


@pytest.mark.parametrize(("kind", "order"), [("gapped.sam", "forward"), ("hyb", "backward")])
def test_output_keeps_read_names_and_ligation_order(files, kind, order):
    output = files.folder / "out.bedpe"
    assert reads("-r", files.reads([[10, 30, 60, 80]], kind), "-o", output) == 0
    assert output.read_text() == f"rna\t10\t30\trna\t60\t80\tread0\t1\t+\t+\tiris:{order}\n"


def test_ten_column_output_is_read_and_replaced(files):
    output = files.text(["rna\t10\t11\trna\t60\t61\tiris:leftmost-bases\t1\t+\t+"])
    library = read_duplexes(output, keep_names=True)
    assert library.duplexes("rna").extent.tolist() == [Extent.LEFTMOST_BASES]
    assert library.read_names("rna") == [""]
    assert reads("-r", files.reads([[10, 30, 60, 80]]), "-o", output) == 0


@pytest.mark.parametrize("name", ["out.bedpe", "out.bedpe.gz"])
def test_our_own_output_is_replaced_even_when_empty(files, ragged, capsys, name):
    path, output = files.reads(ragged(20)), files.folder / name
    for min_arm in 15, 99, 15:
        assert reads("-r", path, "-o", output, "--min-arm", min_arm) == 0
    assert "Lower --min-arm" in capsys.readouterr().err
    assert files.read(output).fates.used == 20


def test_other_files_are_never_replaced(files, ragged, capsys):
    path, theirs = files.reads(ragged(20)), files.reads(ragged(5))
    for output in theirs, path:
        before = output.read_bytes()
        assert reads("-r", path, "-o", output) == 1
        assert output.read_bytes() == before
        assert "Choose another -o" in capsys.readouterr().err


def test_bad_input_leaves_the_earlier_output_whole(files, ragged, capsys):
    path, output = files.reads(ragged(20)), files.folder / "out.bedpe"
    reads("-r", path, "-o", output)
    before = output.read_bytes()
    assert reads("-i", files.text([">p", "MKVLEQLIFP"]), "-r", path, "-o", output) == 1
    assert "protein" in capsys.readouterr().err
    assert output.read_bytes() == before


def test_options_reach_the_reader(files, ragged):
    fasta = files.text([">one", files.bases(300), ">two", files.bases(300)])
    output = files.folder / "out.bedpe"
    options = ["--rename", "rna=two", "--min-gap", 100, "--strand", "both", "--keep-piles"]
    arms = [[10, 30, 60, 80], [10, 30, 130, 150]]
    assert reads("-i", fasta, "-r", files.reads(arms), "-o", output, *options) == 0
    assert output.read_text() == "two\t10\t30\ttwo\t130\t150\tread1\t1\t+\t+\tiris\n"


@pytest.mark.parametrize("option", [["--min-arm", "0"], ["--min-gap", "x"], ["--rename", "a"]])
def test_bad_usage_exits_with_2(option):
    with pytest.raises(SystemExit, match="2"):
        reads("-r", "x", "-o", "y", *option)
