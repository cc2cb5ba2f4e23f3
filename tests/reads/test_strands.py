"""An antisense library, a minus-strand RNA, and genes without a strand."""

import numpy as np
import pytest

from iris_rna.model.rna import Rna
from iris_rna.reads import ReadRules, read_duplexes
from iris_rna.reads.reference import COMPLEMENT
from iris_rna.runtime.errors import IrisError

# A helix with G-U pairs, which the other strand cannot form.
HAIRPIN = "A" * 30 + "GCUGUGCGUGUCGGUCUGGC" + "A" * 100 + "GCUGGGUCGGCGCGUGCGGC" + "A" * 130
OPPOSITE = HAIRPIN.translate(COMPLEMENT)[::-1]


def on_minus(files, arms):
    return files.text(f"rna\t{a}\t{b}\trna\t{c}\t{d}\t.\t1\t-\t-" for a, b, c, d in arms)


@pytest.fixture
def arms(ragged):
    return ragged(60, [(40, 160)])


def test_an_antisense_library_is_told_from_a_minus_strand_rna(files, arms, arms_of):
    library = read_duplexes(on_minus(files, arms), Rna("rna", HAIRPIN))
    assert arms_of(library) == sorted(arms.tolist())
    path, plus = on_minus(files, 300 - arms[:, ::-1]), Rna("rna", OPPOSITE)
    with pytest.raises(IrisError, match=r"reverse complement.*--strand antisense"):
        read_duplexes(path, plus)
    assert read_duplexes(path, plus, rules=ReadRules(strand="antisense")).fates.used == 60


@pytest.mark.parametrize("ending", ["", "\t0\t.", "\t0\t-"])
def test_reads_give_a_gene_its_strand(files, arms, arms_of, ending):
    path, genes = on_minus(files, 300 - arms[:, ::-1]), files.text([f"rna\t0\t300\tG{ending}"])
    library = read_duplexes(path, Rna("rna", OPPOSITE), annotation=genes)
    assert library.rna("G").sequence == HAIRPIN
    assert arms_of(library, "G") == sorted(arms.tolist())


def test_the_run_asks_if_gene_or_library_could_be_on_minus(files, arms):
    path, genes = on_minus(files, arms), files.text(["rna\t0\t300\tG\t0\t."])
    with pytest.raises(IrisError, match=r"no strand for G.*--strand sense"):
        read_duplexes(path, Rna("rna", HAIRPIN), annotation=genes)
    for strand, expected in ("sense", "-"), ("antisense", "+"):
        library = read_duplexes(path, files.rna, annotation=genes, rules=ReadRules(strand=strand))
        assert (library.rna("G").locus.strand, library.fates.used) == (expected, 60)


def test_genes_with_a_strand_show_the_librarys(files, arms):
    genes = files.text(["rna\t0\t300\tG\t0\t+", "rna\t300\t600\tH\t0\t."])
    path = on_minus(files, np.r_[arms, arms + 300])
    library = read_duplexes(path, Rna("rna", HAIRPIN + OPPOSITE), annotation=genes)
    assert (library.rna("H").locus.strand, library.used("H")) == ("+", 60)
