import numpy as np
import pytest

from iris_rna.model.rna import Rna
from iris_rna.reads import read_duplexes
from iris_rna.runtime.errors import IrisError


@pytest.fixture
def mapped(files, ragged):
    """A SAM file whose reads carry the bases of `files.rna`."""
    bases = files.bases(300)
    return files.sam(
        files.line(f"r{n}", 0, "rna", a, f"{b - a}M{c - b}N{d - c}M", bases[a:b] + bases[c:d])
        for n, (a, b, c, d) in enumerate(ragged(50))
    )


def test_the_only_possible_name_is_used_and_said(files, mapped):
    library = read_duplexes(mapped, Rna("U2", files.rna.sequence))
    assert library.used("U2") == 50
    assert "took rna as U2" in library.notes[0]


def test_ambiguous_names_show_both_lists_and_can_be_renamed(files, mapped):
    rnas = [Rna("one", files.bases(300, seed=1)), Rna("two", files.rna.sequence)]
    with pytest.raises(IrisError, match=r"(?s)rna \(300 nt\).*one \(300 nt\), two .*--rename"):
        read_duplexes(mapped, rnas)
    assert read_duplexes(mapped, rnas, rename={"rna": "two"}).used("two") == 50
    with pytest.raises(IrisError, match="Did you mean two"):
        read_duplexes(mapped, rnas, rename={"rna": "twoo"})


@pytest.mark.parametrize("as_bam", [False, True])
def test_only_names_with_reads_need_a_match(files, as_bam):
    contigs = {"idle": 300, "a": 300, "b": 300}
    records = [files.line(name, 0, name, 10, "20M30N20M") for name in "ab"]
    one, both = (files.sam(chosen, contigs) for chosen in (records[:1], records))
    if as_bam:
        one, both = files.bam(one), files.bam(both)
    assert files.read(one).used("rna") == 1
    with pytest.raises(IrisError, match=r": a \(300 nt\), b \(300 nt\)\n.*: rna "):
        files.read(both)
    with pytest.raises(IrisError, match=r"No read lies on the reference.* on a, b, .* it has idle"):
        read_duplexes(both, Rna("idle", files.rna.sequence))


@pytest.mark.parametrize("with_fasta", [False, True])
def test_unmapped_reads_alone_are_counted(files, with_fasta):
    path = files.text(["@HD\tVN:1.6", "r\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\tIIII"])
    assert read_duplexes(path, files.rna if with_fasta else None).fates.dropped == {"unmapped": 1}


def test_lengths_that_disagree_are_both_shown(files, mapped):
    with pytest.raises(IrisError, match="rna has 300 nt, but rna has 280 nt"):
        read_duplexes(mapped, Rna("rna", files.rna.sequence[:280]))


def test_another_rna_of_the_same_length_is_refused(files, mapped):
    with pytest.raises(IrisError, match="only 0 of 50 reads"):
        read_duplexes(mapped, Rna("rna", files.bases(300, seed=1)))


def test_a_close_strain_or_an_end_off_by_one_is_accepted(files, mapped):
    bases = files.rna.sequence
    strain = "".join("A" if at % 12 == 0 else base for at, base in enumerate(bases))
    for close in strain, strain + "GG", bases[:-1], bases[1:], "G" + bases:
        library = read_duplexes(mapped, Rna("rna", close))
        assert library.fates.used == 50
        assert len(library.notes) == (len(close) != 300)


def test_reads_past_the_end_are_never_clipped_silently(files, ragged, arms_of):
    library = files.read(files.reads([*ragged(9), [200, 220, 280, 301], [200, 220, 280, 310]]))
    assert arms_of(library)[-1] == [200, 220, 280, 300]
    assert library.fates.dropped == {"outside the reference": 1}
    assert "reach base 310 of rna, but rna has 300 nt" in library.notes[0]
    assert "Trimmed 1" in library.notes[1]
    with pytest.raises(IrisError, match="lie outside the reference"):
        files.read(files.reads(ragged(50) + 100))


def test_contigs_that_the_fasta_lacks_matter_only_if_they_have_reads(files):
    contigs = {"chr1": 10**8, "rna": 300}
    records = [files.line(name, 0, name, 10, "20M30N20M") for name in contigs]
    assert files.read(files.sam(records[1:], contigs)).notes == ()
    library = files.read(files.sam(records, contigs))
    assert library.fates.dropped == {"on a sequence not in the reference": 1}
    assert "chr1" in library.notes[0]


def test_rnas_can_be_asked_for(files, mapped):
    rnas = [files.rna, Rna("SNORD118", "ACGU" * 20)]
    assert read_duplexes(mapped, rnas).names == ("rna", "SNORD118")
    library = read_duplexes(mapped, rnas, rnas=["SNORD118"])
    assert (library.names, library.fates.dropped) == (("SNORD118",), {"on another RNA": 50})
    assert (len(library.duplexes("SNORD118")), library.length("SNORD118")) == (0, 80)
    with pytest.raises(IrisError, match="Did you mean SNORD118"):
        read_duplexes(mapped, rnas, rnas=["snord11"])


def test_a_genome_without_an_annotation_gets_a_message(files):
    path = files.sam([files.line("r", 16, "chr1", 10, "20M30N20M")], {"chr1": 200_000})
    with pytest.raises(IrisError, match=r"looks like a genome.*--annotation"):
        read_duplexes(path, Rna("chr1", "ACGU" * 50_000))
    library = read_duplexes(path)
    assert library.fates.used == 1
    assert "--annotation" in library.notes[0]


def test_a_transcriptome_with_one_very_long_rna_is_no_genome(files, mapped):
    others = [Rna(f"t{n}", "ACGU" * 1000) for n in range(60)]
    assert (
        read_duplexes(mapped, [files.rna, Rna("XACT", "ACGU" * 50_000), *others]).fates.used == 50
    )


def test_progress_rises_to_one(files, ragged):
    shares = []
    paths = [files.reads(ragged(9), "gapped.sam"), files.reads(ragged(8))]
    read_duplexes(paths, progress=lambda _, share: shares.append(share))
    assert np.all(np.diff(shares) >= 0)
    assert shares[-1] == 1
