import pytest

from iris_rna.cli.main import main
from iris_rna.reads import read_duplexes

STAR = "@PG\tID:STAR\tPN:STAR\tVN:2.7\tCL:STAR   --genomeDir x   "


def with_header(path, options, name):
    header, *records = path.read_text().splitlines(keepends=True)
    (renamed := path.with_name(name)).write_text("".join([header, STAR, options, "\n", *records]))
    return renamed


@pytest.mark.parametrize("kind", ["Chimeric.out.junction", "Chimeric.out.sam"])
def test_the_missing_half_of_stars_output_is_named(files, ragged, kind):
    options = "--chimSegmentMin 15"
    gapped = with_header(files.reads(ragged(20), "gapped.sam"), options, "a.Aligned.out.sam")
    chimeric = files.reads(ragged(30), kind, "other").rename(files.folder / f"a.{kind}")
    if kind.endswith("sam"):
        with_header(chimeric, options, chimeric.name)
    assert "a.Chimeric.out.junction" in files.read(gapped).diagnoses[0]
    assert "a.Aligned.out.bam" in files.read(chimeric).diagnoses[0]
    assert files.read([gapped, chimeric]).diagnoses == ()


def test_a_missing_ligation_order_is_explained(files, ragged):
    gapped, backward = files.reads(ragged(150), "gapped.sam"), files.reads(ragged(160), "hyb")
    assert "--chimSegmentMin" in files.read(with_header(gapped, "", "a.sam")).diagnoses[0]
    assert "0 of 160 duplexes are ligated forward" in files.read(backward).diagnoses[0]
    assert files.read([gapped, backward]).diagnoses == ()
    assert files.read(files.reads(ragged(150))).diagnoses == ()


@pytest.mark.parametrize(
    ("lost", "cause"),
    [(".\t-1\t-1\t.\t-1\t-1", "'unmapped': 90% of 100"), ("rna\t9\t40\tc\t9\t40", "partner not")],
)
def test_the_loss_of_most_reads_is_stated_before_any_threshold(files, ragged, capsys, lost, cause):
    fasta = files.text([">rna", files.bases(300), ">b", files.bases(300, 1)])
    path = files.text([*files.reads(ragged(10)).read_text().splitlines(), *[lost] * 90])
    assert cause in read_duplexes(path, fasta).diagnoses[0]
    for command, status in ("reads", 0), ("predict", 1):
        arguments = ["-i", fasta, "-r", path, "-o", files.folder / command]
        assert main([command, *map(str, arguments)]) == status
        assert cause in capsys.readouterr().err.split("min-reads")[0]
