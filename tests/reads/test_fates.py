from dataclasses import replace

import pytest

from iris_rna.reads import ReadRules, describe_fates, explain_no_reads, read_duplexes
from iris_rna.runtime.errors import IrisError

CONTIGS = {"rna": 300, "other": 300}


@pytest.mark.parametrize(
    ("flag", "cigar", "tag", "fate"),
    [
        (0, "40M", "", "no gap"),
        (0, "20M2N20M", "", "short gap"),
        (0, "14M30N20M", "", "short arm"),
        (16, "20M30N20M", "", "antisense"),
        (4, "*", "", "unmapped"),
        (256, "20M30N20M", "", "secondary alignment"),
        (512, "20M30N20M", "", "failed quality control"),
        (1024, "20M30N20M", "", "flagged as duplicate"),
        (0, "20M20S", "SA:Z:rna,27,+,20S20M,255,0;", "overlapping arms"),
        (0, "20M20S", "SA:Z:rna,101,-,20M20S,255,0;", "arms on opposite strands"),
        (0, "20M20S", "SA:Z:other,101,-,20M20S,255,0;", "arms on opposite strands"),
        (0, "20M20S", "SA:Z:cut_from_header,101,+,20S20M,255,0;", "partner not in the reference"),
        (0, "20M260N20M", "", "outside the reference"),
    ],
)
def test_each_record_has_one_fate(files, flag, cigar, tag, fate):
    good = files.line("good", 0, "rna", 10, "15M3N15M")
    path = files.sam([good, files.line("r", flag, "rna", 10, cigar, "*", tag)], CONTIGS)
    library = read_duplexes(path)
    assert (library.fates.used, library.fates.dropped) == (1, {fate: 1})


@pytest.mark.parametrize(
    ("cigar", "arms"),
    [
        ("3S20M5D20M2H", [[10, 30, 35, 55]]),
        ("10M2N8M1I1D4M30N20M", [[10, 35, 65, 85]]),
        ("20M10N20M10N20M", [[10, 30, 40, 60], [40, 60, 70, 90]]),
        ("5M10N20=10N10X10M", [[25, 45, 55, 75]]),
    ],
)
def test_gaps_are_judged_by_length_and_a_read_counts_once(files, arms_of, cigar, arms):
    library = files.read(files.sam([files.line("r", 0, "rna", 10, cigar)]))
    assert arms_of(library) == arms
    assert library.fates.total == library.fates.used == library.fates_of("rna").used == 1


def test_a_record_that_holds_both_arms_ignores_its_stale_sa_tag(files, arms_of):
    record = files.line("r", 2048, "rna", 10, "20M30N20M", "*", "SA:Z:rna,61,+,20M20S,255,0;")
    assert arms_of(files.read(files.sam([record]))) == [[10, 30, 60, 80]]


def test_overlapping_mates_count_once(files):
    mates = [
        files.line("r", 99, "rna", 10, "20M30N20M"),
        files.line("r", 147, "rna", 12, "18M30N25M"),
    ]
    library = files.read(files.sam(mates))
    assert (library.fates.used, library.fates.dropped) == (1, {"further record of a read": 1})


def test_two_places_for_the_same_bases_are_no_chimera(files):
    places = [
        files.line("r", flag, "rna", at, "20M20S", "*", "NH:i:2")
        for flag, at in ((0, 10), (256, 90))
    ]
    assert files.read(files.sam(places)).fates.dropped == {"no gap": 1, "secondary alignment": 1}


def test_a_bam_and_its_junction_file_count_each_read_once(files, ragged, arms_of):
    arms = ragged(60)
    paths = [
        files.bam(files.reads(arms[:40], "chimeric.sam")),
        files.reads(arms, "Chimeric.out.junction"),
    ]
    library = files.read(paths)
    assert arms_of(library) == sorted(arms.tolist())
    assert (library.fates.used, library.fates.total) == (60, 140)
    assert "same reads" in library.notes[0]


@pytest.mark.parametrize("kind", ["gapped.sam", "bedpe", "Chimeric.out.junction"])
def test_replicates_with_reads_numbered_alike_are_pooled(files, ragged, kind):
    paths = [files.reads(ragged(count), kind) for count in (50, 70)]
    duplexes = files.read(paths).duplexes("rna")
    assert duplexes.files == tuple(path.name for path in paths)
    assert [duplexes[duplexes.source == source].total for source in (0, 1)] == [50, 70]


def test_a_merged_file_may_name_different_reads_alike(files):
    records = [files.line("r", 0, "rna", at, "20M30N20M") for at in (10, 90, 10)]
    fates = files.read(files.sam(records)).fates
    assert (fates.used, fates.dropped) == (2, {"further record of a read": 1})


def test_a_file_given_twice_is_refused(files, ragged):
    with pytest.raises(IrisError, match="given twice"):
        files.read([files.reads(ragged(5))] * 2)


def test_a_multi_mapper_counts_at_the_same_place_in_any_order(files):
    rows = [f"r\t{name}\t11\t{name}\t61\t+\t+" for name in ("b", "a", "c")]
    for order in rows, rows[::-1]:
        library = read_duplexes(files.text(order))
        assert [library.used(name) for name in library.names] == [1, 0, 0]


def strand_mixture(files, sense, antisense):
    usable = [(0, "20M30N20M")] * sense + [(16, "20M30N20M")] * antisense
    chance_matches = [(16, "6M30N20M")] * 100
    records = enumerate(usable + chance_matches)
    return files.sam(files.line(f"r{n}", flag, "rna", n, cigar) for n, (flag, cigar) in records)


@pytest.mark.parametrize(
    ("sense", "antisense", "strand", "used", "note"),
    [
        (20, 1, "auto", 20, ""),
        (1, 20, "auto", 20, "antisense library"),
        (12, 10, "auto", 12, "--strand both"),
        (12, 10, "both", 22, ""),
        (1, 20, "sense", 1, ""),
        (12, 10, "antisense", 10, ""),
    ],
)
def test_the_strand_is_judged_on_usable_duplexes(files, sense, antisense, strand, used, note):
    library = files.read(strand_mixture(files, sense, antisense), strand=strand)
    assert library.fates.used == used
    assert [note in said for said in library.notes] == [True] * bool(note)


def test_the_papers_rules_look_at_one_n_and_no_flag(files, arms_of):
    records = [
        files.line("r", 256 + 1024 + 16, "rna", 10, "8M5D3M1N16M"),
        files.line("r", 0, "rna", 10, "15M30N20M"),
        files.line("r", 0, "rna", 10, "20M30N20M30N20M"),
        files.line("r", 0, "rna", 10, "20M20S", "*", "SA:Z:rna,101,+,20S20M,255,0;"),
    ]
    path = files.sam(records)
    library = read_duplexes(path, rules=ReadRules.paper())
    assert arms_of(library) == [[10, 26, 27, 43]]
    assert library.fates.dropped == {"short arm": 1, "several gaps": 1, "no gap": 1}
    assert read_duplexes(path, rules=replace(ReadRules.paper(), min_arm=15)).fates.used == 2


def test_no_usable_read_is_explained_with_counts_and_the_option(files, ragged):
    fates = files.read(files.reads(ragged(1200)), min_arm=50).fates
    assert "short arm 1,200" in explain_no_reads(fates)
    assert "--min-arm" in explain_no_reads(fates)
    assert "1,200  100.0%  short arm" in describe_fates(fates)


@pytest.mark.parametrize("rule", [{"min_arm": 0}, {"min_gap": -1}, {"strand": "up"}])
def test_impossible_rules_are_refused(rule):
    with pytest.raises(IrisError, match="must be"):
        ReadRules(**rule)
