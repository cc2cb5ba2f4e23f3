"""Reads on two RNAs that are no interaction, or whose partner is in doubt."""

import numpy as np
import pytest

from iris_rna.model.rna import Rna
from iris_rna.reads import read_duplexes, word_index
from iris_rna.reads.reference import Reference

from . import joined
from .joined import as_rows, ragged_reads, random_rnas, reverse_complement, rows_of, write

ONE_RNA, PRECURSOR = "both arms also fit one RNA", "two parts of one precursor"
X, Y, Z, LONG = (r.sequence for r in random_rnas({"x": 200, "y": 200, "z": 200, "long": 3000}))


def read(files, reads, sequences, form=joined.hyb, **options):
    rnas = [Rna(*entry) for entry in sequences.items()]
    return read_duplexes(write(files, reads, rnas, form), rnas, **options)


def mutated(bases, *places):
    return "".join("CGUA"["ACGU".index(b)] if at in places else b for at, b in enumerate(bases))


@pytest.mark.parametrize("form", [joined.hyb, joined.pairs])
@pytest.mark.parametrize(
    "sequences",
    [
        {"one": X, "other": X},
        {"one": X, "other": mutated(X, 52, 147)},
        {"one": X[:100] + Y[:100], "other": X},
        {"one": X[:100] + Y[:100], "other": Z[:100] + X[100:], "third": X},
    ],
    ids=["copies", "paralogues", "isoforms", "a third isoform"],
)
def test_arms_that_also_fit_one_rna_are_no_interaction(files, sequences, form):
    library = read(files, ragged_reads(20, ("one", 50), ("other", 150)), sequences, form)
    assert (len(library.between), library.fates.dropped) == (0, {ONE_RNA: 20})


def test_equal_partners_become_one_whatever_the_aligner_chose(files):
    sequences = {"first": mutated(X, 10), "second": "ACGUA" + X, "third": X, "target": Y}
    truth = ragged_reads(30, ("first", 100), ("target", 100))
    copies = [("first", 0), ("second", 5), ("third", 0)] * 10
    reads = [
        ((name, a + shift, b + shift, "+"), other)
        for (name, shift), ((_, a, b, _), other) in zip(copies, truth, strict=True)
    ]
    library = read(files, reads, sequences)
    assert rows_of(library) == as_rows(truth)
    assert (
        "30 reads" in library.notes[0] and "first for second, first for third" in library.notes[0]
    )
    telling = [(("third", 0, 30, "+"), ("target", 0, 30, "+"))]
    assert {row[0][0] for row in rows_of(read(files, reads + telling, sequences))} == {"second"}
    assert read(files, reads, sequences, rnas=["third"]).fates_of("third").kept == 30


def test_a_homodimer_of_gene_copies_stays_one(files):
    reads = [((name, 10, 50, "+"), (name, 30, 70, "+")) for name in ("one", "other")]
    library = read(files, reads, {"one": X, "other": X})
    assert rows_of(library) == [(("one", 10, 50), ("one", 30, 70))] * 2


def test_a_repeat_explains_overlapping_arms(files):
    reads = [(("one", 10, 50, "+"), ("one", 30, 70, "+"))]
    assert read(files, reads, {"one": X + X}).fates.dropped == {ONE_RNA: 1}
    jump = {"one": X[:24] + X[44:50] + X[30:]}
    assert read(files, reads, jump).fates.dropped == {"template switch": 1}


def test_an_arm_in_a_common_repeat_names_no_partner(files):
    reads = [(("tail", 300, 330, "+"), ("other", 30, 70, "+"))]
    library = read(files, reads, {"tail": X + "A" * 2000, "other": Y})
    assert library.fates.dropped == {"arm in a common repeat": 1}


def test_mature_rnas_stay_partners_beside_their_precursor(files):
    sequences = {"whole": LONG, "small": LONG[200:400], "large": LONG[1000:2000]}
    reads = ragged_reads(20, ("small", 100), ("large", 500))
    assert rows_of(read(files, reads, sequences)) == as_rows(reads)
    through = [(("small", 170, 200, "+"), ("next", 0, 30, "+"))]
    library = read(files, through, sequences | {"next": LONG[400:600]})
    assert library.fates.dropped == {PRECURSOR: 1}


def test_annotated_mature_rnas_are_partners_with_or_without_their_precursor(files):
    genes = ["c\t200\t400\tsmall\t0\t+", "c\t1000\t2000\tlarge\t0\t+"]
    reads = ragged_reads(20, ("c", 300), ("c", 1500))
    reads.append((("c", 370, 400, "+"), ("c", 1000, 1030, "+")))
    for more in [], ["c\t0\t3000\twhole\t0\t+"]:
        library = read(files, reads, {"c": LONG}, annotation=files.text(genes + more))
        assert {(one[0], other[0]) for one, other in rows_of(library)} == {("large", "small")}
        assert (library.between.total, library.fates.used) == (21, 21 * len(more))


GENES = [
    (100, 900, "up", [(100, 300), (700, 900)]),
    (400, 500, "sno", [(400, 500)]),
    (930, 1200, "next", [(930, 1200)]),
    (1500, 2300, "down", [(1500, 1700), (2100, 2300)]),
    (2200, 2600, "overlapping", [(2200, 2600)]),
]


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("form", [joined.hyb, joined.bedpe])
@pytest.mark.parametrize(
    ("arms", "fate"),
    [
        ((870, 900, 930, 960), PRECURSOR),
        ((270, 300, 2100, 2130), PRECURSOR),
        ((273, 303, 2103, 2133), PRECURSOR),
        ((270, 300, 1600, 1630), PRECURSOR),
        ((273, 303, 1603, 1633), PRECURSOR),
        ((420, 450, 750, 780), PRECURSOR),
        ((1550, 1580, 2400, 2430), ONE_RNA),
        ((270, 300, 1620, 1650), None),
        ((750, 780, 1100, 1130), None),
    ],
)
def test_one_transcript_of_two_genes_is_no_interaction(files, strand, form, arms, fate):
    bases = LONG[:1598] + "AG" + LONG[1600:1613] + "C" * 7 + LONG[1620:]

    def placed(start, end):
        return (start, end) if strand == "+" else (3000 - end, 3000 - start)

    lines = []
    for start, end, name, exons in GENES:
        (start, end), exons = placed(start, end), sorted(placed(*exon) for exon in exons)
        sizes = ",".join(str(b - a) for a, b in exons)
        starts = ",".join(str(a - start) for a, _ in exons)
        blocks = f"{start}\t{end}\t0\t{len(exons)}\t{sizes}\t{starts}"
        lines.append(f"c\t{start}\t{end}\t{name}\t0\t{strand}\t{blocks}")
    reads = [(("c", *placed(*arms[:2]), strand), ("c", *placed(*arms[2:]), strand))]
    genome = {"c": bases if strand == "+" else reverse_complement(bases)}
    library = read(files, reads, genome, form, annotation=files.text(lines))
    assert library.fates.dropped == ({fate: 1} if fate else {})
    assert len(library.between) == (not fate)


def test_a_few_reads_on_an_unannotated_intron_are_spliced(files):
    genes = files.text(["c\t100\t400\tup\t0\t+", "c\t1000\t1400\tdown\t0\t+"])
    reads = [(("c", 270 - n, 300, "+"), ("c", 1100, 1130 + n, "+")) for n in range(5)]
    for donor, kept in ("GU", 0), ("CC", 5):
        bases = LONG[:300] + donor + LONG[302:1098] + "AG" + LONG[1100:]
        assert read(files, reads, {"c": bases}, annotation=genes).between.total == kept


def test_the_index_finds_the_exact_copies_that_a_search_does(monkeypatch):
    monkeypatch.setattr(word_index, "WORDS_AT_ONCE", 1000)
    random = np.random.default_rng(0)
    pieces = [LONG[at : at + 40] for at in range(0, 800, 40)]
    rnas = [Rna(f"r{n}", "".join(random.choice(pieces, 5, replace=False))) for n in range(30)]
    index = word_index.index_words(Reference(rnas, None, (), None), np.ones(30, bool))
    fits, found = np.full((30, 3), -1), np.empty(30, int)
    for seeker in range(300):
        own, start, size = random.integers(30), random.integers(170), random.integers(15, 30)
        count = word_index.find_fits(
            index, index.starts[own] + start, size, True, seeker, fits, found
        )
        arm = rnas[own].sequence[start : start + size]
        expected = {n for n, rna in enumerate(rnas) if arm in rna.sequence and n != own}
        assert set(found[:count].tolist()) == expected
