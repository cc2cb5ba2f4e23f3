"""Reads between two RNAs, in every format and through the rules of all duplexes."""

import numpy as np
import pytest

from iris_rna.cli.main import main
from iris_rna.formats.bedpe import write_bedpe
from iris_rna.model.duplexes import Extent
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.rna import Rna
from iris_rna.model.sample import Sample
from iris_rna.reads import ReadRules, describe_fates, explain_no_reads, read_duplexes
from iris_rna.runtime.errors import IrisError

from . import joined
from .joined import (
    antisense,
    as_rows,
    ragged_reads,
    random_rnas,
    reverse_complement,
    rows_of,
    write,
)

RNAS = random_rnas({"a": 300, "b": 400, "c": 500})
BETWEEN, HOMODIMER = "between two RNAs", "between two copies of one RNA"
A_B = ragged_reads(40, ("a", 100), ("b", 200))


def fasta(files, rnas=RNAS):
    return files.text(f">{rna.name}\n{rna.sequence}" for rna in rnas)


@pytest.mark.parametrize("form", joined.WHOLE_ARMS)
@pytest.mark.parametrize("seed", range(4))
def test_any_library_gives_back_its_joins_and_its_duplexes_unchanged(files, form, seed):
    """Genes lie on both strands of two contigs, and every second library is antisense."""
    random = np.random.default_rng(seed)
    genome = random_rnas({"x": 2000, "y": 2000}, seed)
    genes = {
        f"g{n}": ("xy"[n % 2], 100 + 600 * (n // 2), random.choice(["+", "-"])) for n in range(6)
    }
    bed = files.text(f"{c}\t{at}\t{at + 300}\t{g}\t0\t{s}" for g, (c, at, s) in genes.items())

    def on_genome(gene, start, end):
        contig, at, strand = genes[gene]
        ends = (start, end) if strand == "+" else (300 - end, 300 - start)
        return contig, at + ends[0], at + ends[1], strand

    reads = []
    for _ in range(300):
        starts = random.permutation([random.integers(90), random.integers(150, 260)]).tolist()
        names = random.choice(list(genes), 2).tolist()
        ends = (starts + random.integers(12, 40, 2)).tolist()
        reads.append(tuple(zip(names, starts, ends, strict=True)))

    def read(some):
        placed = [tuple(on_genome(*arm) for arm in read) for read in some]
        path = write(files, map(antisense, placed) if seed % 2 else placed, genome, form)
        rules = ReadRules(strand="antisense" if seed % 2 else "auto")
        return read_duplexes(path, genome, annotation=bed, rules=rules)

    library, within = read(reads), read(r for r in reads if r[0][0] == r[1][0])
    kept = [r for r in reads if r[0][0] != r[1][0] and min(arm[2] - arm[1] for arm in r) >= 15]
    assert rows_of(library) == as_rows(kept)
    assert (library.fates.joined, library.fates.reads) == ({BETWEEN: len(kept)}, 300)
    for gene in genes:
        assert np.array_equal(library.duplexes(gene).arms, within.duplexes(gene).arms)
        assert library.used(gene) == within.used(gene)
        own = sum(gene in (one[0], other[0]) for one, other in kept)
        assert library.fates_of(gene).joined == {BETWEEN: own}
    forward = sum(one[0] < other[0] for one, other in kept)
    orders = [len(kept), 0, 0] if form is joined.bedpe else [0, forward, len(kept) - forward]
    assert np.bincount(library.between_ligations, minlength=3).tolist() == orders


@pytest.mark.parametrize(
    ("form", "extent", "ends"),
    [(joined.pairs, Extent.LEFTMOST_BASES, (80, 180)), (joined.juicer, 2, (109, 180))],
)
def test_points_join_rnas_too(files, form, extent, ends):
    path = write(files, [(("b", 80, 110, "+"), ("a", 180, 210, "+"))], RNAS, form)
    between = read_duplexes(path, RNAS).between
    assert (between.arms[0, ::2].tolist(), between.extent[0]) == (list(ends[::-1]), extent)


def test_inner_points_close_the_first_arm(files):
    path = files.text(["r\tb\t201\ta\t101\t+\t+"])
    between = read_duplexes(path, RNAS, rules=ReadRules(pairs="inner")).between
    assert between.arms[0, ::2].tolist() == [100, 140]


def test_a_read_with_three_arms_gives_a_duplex_and_a_join(files):
    lines = [
        files.line("r", 0, "a", 10, "20M50N20M25S", "*", "SA:Z:b,101,+,40S25M,255,0;"),
        files.line("r", 2048, "b", 100, "40H25M", "*", "SA:Z:a,11,+,20M50N20M25S,255,0;"),
    ]
    path = files.sam(lines, {"a": 300, "b": 400})
    library = read_duplexes(path, RNAS)
    assert library.duplexes("a").arms.tolist() == [[10, 30, 80, 100]]
    assert rows_of(library) == [(("a", 80, 100), ("b", 100, 125))]
    assert (library.fates.used, library.fates.reads, library.fates.total) == (1, 1, 2)
    assert read_duplexes(path, RNAS, rnas=["b"]).fates.joined == {BETWEEN: 1}


def test_mates_on_two_rnas_are_one_read(files):
    lines = [
        "r\t97\ta\t11\t255\t30M\tb\t101\t0\t*\t*",
        "r\t145\tb\t101\t255\t30M\ta\t11\t0\t*\t*",
    ]
    library = read_duplexes(files.sam(lines, {"a": 300, "b": 400}), RNAS)
    assert rows_of(library) == [(("a", 10, 40), ("b", 100, 130))]
    assert (library.fates.reads, library.fates.total) == (1, 2)


def test_files_with_the_same_joins_are_one_sample(files):
    paths = [write(files, A_B, RNAS, form) for form in (joined.sa_tags, joined.junction)]
    library = read_duplexes(paths, RNAS)
    assert (rows_of(library), len(library.samples)) == (as_rows(A_B), 1)
    other = write(files, ragged_reads(40, ("a", 200), ("c", 50)), RNAS, joined.junction)
    assert read_duplexes([paths[0], other], RNAS).between.total == 80


def test_a_multi_mappers_rows_count_once_and_not_if_one_lies_on_one_rna(files):
    rows = ["r\ta\t11\tc\t101", "r\ta\t11\tb\t101", "s\ta\t11\tb\t21", "s\ta\t11\ta\t21"]
    path = files.text(f"{row}\t+\t+" for row in rows)
    library = read_duplexes(path, rules=ReadRules(pairs="leftmost"))
    assert rows_of(library) == [(("a", 10, 11), ("b", 100, 101))]
    assert library.fates.dropped["both arms also fit one RNA"] == 1


def test_joins_alone_decide_the_strand_and_both_arms_must_have_it(files):
    mixed = (("a", 10, 40, "+"), ("b", 10, 40, "-"))
    within = [(("c", 10, 40 + n, "+"), ("c", 90, 120, "+")) for n in range(3)]
    rnas = [Rna(rna.name, rna.sequence.replace("A", "G").replace("C", "U")) for rna in RNAS]
    path = write(files, [*map(antisense, A_B), mixed, *within], rnas)
    library = read_duplexes(path, rnas, rules=ReadRules(keep_piles=True))
    assert "antisense library" in library.notes[0]
    assert library.fates.dropped["antisense"] == 3
    assert library.fates.dropped["arms on opposite strands"] == 1


def test_joins_give_genes_their_strands(files):
    genes = files.text(["a\t0\t300\tA\t0\t+", "b\t0\t400\tB\t0\t."])
    reads = [(one, ("b", 400 - d, 400 - c, "-")) for one, (_, c, d, _) in A_B]
    library = read_duplexes(write(files, reads, RNAS), RNAS, annotation=genes)
    assert library.rna("B").locus.strand == "-"
    assert rows_of(library) == as_rows((("A", *x[1:]), ("B", *y[1:])) for x, y in A_B)


def test_copies_are_removed_per_sample_and_piles_in_either_order(files):
    copied = [(("a", 200, 230, "+"), ("c", 300, 330, "+"))]
    fusion = [(("c", 70 - n, 100, "+"), ("b", 300, 330 + n % 7, "+")) for n in range(30)]
    for form in joined.hyb, lambda name, read: joined.bedpe(name, sorted(read)):
        one = write(files, A_B + copied * 100 + fusion, RNAS, form)
        other = write(files, A_B[:30] + copied, RNAS, form, "other")
        library = read_duplexes([Sample("one", one), Sample("other", other)], RNAS)
        assert rows_of(library) == as_rows(A_B + A_B[:30] + copied * 2)
        assert library.sample_fates["one"].dropped == {"PCR copy": 99, "pile on one breakpoint": 30}
        assert "c:100 to b:301 (30 reads)" in library.notes[0]
    assert read_duplexes(one, RNAS, rules=ReadRules(keep_piles=True)).between.total == 170


def test_a_pile_whose_arms_pair_is_kept(files):
    a, b = (rna.sequence for rna in RNAS[:2])
    rnas = [RNAS[0], Rna("b", b[:300] + reverse_complement(a[75:100]) + b[325:])]
    reads = [(("a", 70 - n, 100, "+"), ("b", 300, 330 + n % 7, "+")) for n in range(30)]
    assert read_duplexes(write(files, reads, rnas), rnas).between.total == 30


def test_a_lone_joins_copies_are_judged_among_the_duplexes(files):
    reads = ragged_reads(40, ("c", 100), ("c", 200)) + A_B[:1] * 100
    assert read_duplexes(write(files, reads, RNAS), RNAS).between.total == 1


def test_chosen_rnas_keep_their_partners(files):
    path = write(files, A_B + ragged_reads(5, ("b", 50), ("c", 50)), RNAS)
    library = read_duplexes(path, RNAS, rnas=["a"])
    assert (library.names, library.between.names) == (("a",), ("a", "b", "c"))
    assert rows_of(library) == as_rows(A_B)
    assert library.fates.dropped == {"on another RNA": 5}
    assert (library.rna("b"), library.length("b")) == (RNAS[1], 400)


def test_a_library_of_joins_says_where_they_go(files):
    library = read_duplexes(write(files, A_B, RNAS), RNAS)
    assert (library.fates.used, library.fates.total, library.fates.dropped) == (0, 40, {})
    assert "40  100.0%  kept: between two RNAs" in describe_fates(library.fates)
    assert "interactions.tsv" in library.diagnoses[0]
    assert "interactions.tsv" in explain_no_reads(library.fates)


@pytest.mark.parametrize(
    ("arms", "form", "fate"),
    [
        ((10, 50, 30, 70), joined.sa_tags, HOMODIMER),
        ((10, 70, 30, 50), joined.hyb, HOMODIMER),
        ((30, 70, 10, 50), joined.bedpe, HOMODIMER),
        ((30, 70, 10, 50), joined.hyb, "across a circle's junction"),
        ((10, 50, 46, 70), joined.hyb, "overlapping arms"),
        ((10, 50, 10, 50), joined.bedpe, "overlapping arms"),
        ((10, 50, 30, 70), lambda *read: joined.junction(*read, kind=-1), "overlapping arms"),
        ((10, 50, 30, 42), joined.hyb, "short arm"),
    ],
)
def test_only_an_overlap_that_needs_two_molecules_is_a_homodimer(files, arms, form, fate):
    read = ("a", *arms[:2], "+"), ("a", *arms[2:], "+")
    library = read_duplexes(write(files, [read], RNAS, form), RNAS)
    assert (library.fates.joined | library.fates.dropped)[fate] == library.fates.reads == 1
    assert len(library.between) == (fate == HOMODIMER)


def test_a_homodimer_keeps_both_ligation_orders(files):
    reads = ragged_reads(40, ("a", 100), ("a", 108))
    reads = [read[:: 1 if n % 2 else -1] for n, read in enumerate(reads)]
    library = read_duplexes(write(files, reads, RNAS), RNAS)
    assert rows_of(library) == as_rows(reads)
    assert library.fates.joined == {HOMODIMER: 40}


def test_a_record_that_crssant_merged_shows_no_overlap(files):
    line = files.line("r", 0, "a", 10, "28M2I1D21M", "*", "SA:Z:a,39,+,29S22M,255,0;")
    assert read_duplexes(files.sam([line], {"a": 300}), RNAS).fates.dropped == {
        "overlapping arms": 1
    }


@pytest.mark.parametrize("form", [joined.hyb, joined.pairs])
@pytest.mark.parametrize("strand", ["auto", "minus"])
def test_the_command_writes_rows_that_read_back(files, capsys, form, strand):
    reads = A_B + ragged_reads(9, ("c", 100), ("a", 200)) + ragged_reads(7, ("c", 99), ("c", 300))
    reads.append((("b", 110, 150, "+"), ("b", 130, 170, "+")))
    path = write(files, map(antisense, reads) if strand == "minus" else reads, RNAS, form)
    output = files.folder / "out.bedpe"
    arguments = ["reads", "-i", fasta(files), "-r", path, "-o", output, "--strand", strand]
    assert main(list(map(str, arguments))) == 0
    assert "--between" in capsys.readouterr().err
    assert all(row.split("\t")[0] == row.split("\t")[3] for row in output.read_text().splitlines())
    assert main([*map(str, arguments), "--between"]) == 0
    first, again = (
        read_duplexes(file, RNAS, rules=ReadRules(strand=strand), keep_names=True)
        for file in (path, output)
    )
    assert len(first.between) >= 49
    assert rows_of(again) == rows_of(first)
    assert np.array_equal(again.between.extent, first.between.extent)
    assert np.array_equal(again.between_ligations, first.between_ligations)
    assert sorted(again.between_read_names()) == sorted(first.between_read_names())
    assert np.array_equal(again.duplexes("c").arms, first.duplexes("c").arms)


def test_simulated_joins_are_written_once_for_each_read(files):
    made = JoinedReads(["a", "b"], [300, 400], [[1, 0]], [[10, 40, 100, 130]], counts=3)
    write_bedpe(path := files.folder / "made.bedpe", {}, between=made)
    assert rows_of(read_duplexes(path, RNAS)) == [(("a", 100, 130), ("b", 10, 40))] * 3


def test_influenza_is_taken_as_its_genome(files):
    plus = [Rna(r.name, f"AGCAAAAGCAGG{r.sequence[12:-13]}CCUUGUUUCUACU") for r in RNAS[:2]]
    host = ragged_reads(9, ("c", 100), ("c", 200))
    lengths = {"a": 300, "b": 400}
    viral = [tuple((r, lengths[r] - e, lengths[r] - s, "-") for r, s, e, _ in x) for x in A_B]
    library = read_duplexes(write(files, viral + host, RNAS), [*plus, RNAS[2]])
    assert library.rna("a").sequence == reverse_complement(plus[0].sequence)
    assert (rows_of(library), library.used("c"), library.turned) == (as_rows(A_B), 9, lengths)
    assert "plus strand of influenza" in library.notes[0]
    assert read_duplexes(write(files, A_B, RNAS), plus).rna("a") == plus[0]
    with pytest.raises(IrisError, match=r"influenza.*--strand minus.*--strand antisense"):
        read_duplexes(write(files, viral + list(map(antisense, host)), RNAS), [*plus, RNAS[2]])
