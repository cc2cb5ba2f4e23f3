import gzip

import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_rna.formats import fasta
from iris_rna.formats.fasta import FastaFile, read_fasta
from iris_rna.model.rna import Rna
from iris_rna.runtime.errors import FormatError


@given(
    sequences=st.lists(st.text("ACGUNacgt", min_size=1, max_size=90), min_size=1, max_size=4),
    width=st.integers(1, 70),
    newline=st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    above=st.sampled_from(["", "\ufeff", "My RNAs\n", "; a comment\n"]),
    save=st.sampled_from([bytes, gzip.compress]),
)
def test_fasta_as_people_save_it(tmp_path_factory, sequences, width, newline, above, save):
    lines = []
    for number, bases in enumerate(sequences):
        lines += [
            f">r|{number} human",
            *(bases[at : at + width] for at in range(0, len(bases), width)),
        ]
    path = tmp_path_factory.getbasetemp() / "saved.fa"
    path.write_bytes(save((above + newline.join(lines)).encode()))
    assert read_fasta(path) == [Rna(f"r|{number}", bases) for number, bases in enumerate(sequences)]
    assert FastaFile(path).fetch("r|0", 2, 80) == sequences[0][2:80]


def test_numbered_blocks_from_genbank(tmp_path):
    (tmp_path / "a.fa").write_text(">a\n  1 acgtacgtac gg\n 13 tt\n")
    assert read_fasta(tmp_path / "a.fa") == [Rna("a", "ACGUACGUACGGUU")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (">a\nACGU\n>p\nMKVLEQLIFP\n", "line 4: p looks like a protein"),
        (">a\nAC-GU\n", "line 2: a is not RNA or DNA"),
        (">a\n>b\nACGU\n", "line 1: a has no sequence"),
        (">a\nACGU\n>b", "line 3: b has no sequence"),
        (">a x\nACGU\n>a y\nGG\n", "line 3: the name a is also on line 1"),
        (">\nACGU\n", "line 1: the header has no name"),
        ("ACGUACGUACGU\n", "line 1: a sequence needs a '>name' line"),
        ("@read\nACGT\n+\nIIII\n", "looks like FASTQ"),
        ("notes\n", "not a FASTA file"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    (tmp_path / "a.fa").write_text(text)
    with pytest.raises(FormatError, match=cause):
        read_fasta(tmp_path / "a.fa")


@pytest.mark.parametrize("form", ["plain", "indexed", "bgzip", "gzip", "uneven"])
def test_a_large_file_is_read_on_demand_and_nothing_is_left_beside_it(tmp_path, monkeypatch, form):
    monkeypatch.setattr(fasta, "LARGEST_IN_MEMORY", 10)
    text = b">chr1 x\nACGTA\nCCGGT\nTT\n>chr2\nGG" + (b"\nGCA\n" if form == "uneven" else b"GCA\n")
    path = tmp_path / "genome.fa"
    path.write_bytes(gzip.compress(text) if form == "gzip" else text)
    if form == "indexed":
        pysam.faidx(str(path))
    elif form == "bgzip":
        pysam.tabix_compress(str(path), str(path := tmp_path / "genome.fa.gz"))
    before = set(tmp_path.iterdir())
    genome = FastaFile(path)
    assert genome.lengths == {"chr1": 12, "chr2": 5}
    assert (genome.fetch("chr1", 3, 11), genome.fetch("chr2", 1, 99)) == ("TACCGGTT", "GGCA")
    assert set(tmp_path.iterdir()) == before
