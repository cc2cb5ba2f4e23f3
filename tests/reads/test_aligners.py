"""Mates, multi-mappers and split reads, as different aligners write them."""

import numpy as np
import pytest

from iris_rna.reads import ReadRules, describe_fates, read_duplexes

LONG = {"rna": 3000}


def pair(name, first, second, proper):
    """Each mate is a strand flag, a start, a CIGAR and tags."""
    return [
        f"{name}\t{1 + 2 * proper + flag + mate}\trna\t{start + 1}\t255\t{cigar}\t=\t{other[1] + 1}"
        + "\t".join(["\t0\t*\t*", *tags])
        for mate, (flag, start, cigar, *tags), other in ((64, first, second), (128, second, first))
    ]


@pytest.mark.parametrize(
    ("strand", "donor", "acceptor"),
    [
        ("+", "201\t20M20S", "11\t20S20M70p40M"),
        ("+", "201\t20M20S", "11\t20S20M-5p40M"),
        ("+", "183\t40M-22p20M20S", "11\t20S20M"),
        ("+", "141\t40M20p20M20S", "11\t20S20M"),
        ("-", "11\t20S20M70p40M", "201\t20M20S"),
        ("-", "11\t20S20M", "141\t40M20p20M20S"),
    ],
)
def test_no_arm_of_a_junction_row_runs_into_the_other_mate(files, arms_of, strand, donor, acceptor):
    row = f"rna\t1\t{strand}\trna\t1\t{strand}\t0\t0\t0\tr\t{donor}\t{acceptor}"
    assert arms_of(files.read(files.text([row]), strand="both")) == [[10, 30, 200, 220]]


@pytest.mark.parametrize("mode", ["wb", "wc"])
def test_mates_are_arms_if_no_fragment_explains_them(files, arms_of, mode):
    lines = [
        *pair("backward", (0, 500, "40M"), (16, 100, "40M"), proper=False),
        *pair("flagged_proper", (0, 510, "40M"), (16, 110, "40M"), proper=True),
        *pair("distant", (0, 120, "40M"), (16, 2000, "40M"), proper=False),
        *pair("fragment", (0, 100, "40M"), (16, 300, "40M"), proper=False),
        *pair("dovetail", (0, 105, "40M"), (16, 100, "40M"), proper=False),
        *pair("proper", (0, 100, "40M"), (16, 2000, "40M"), proper=True),
        *pair("second_gapped", (0, 100, "40M"), (16, 200, "20M30N20M"), proper=True),
    ]
    sam = files.sam(sorted(lines, key=lambda line: int(line.split()[3])), LONG)
    library = read_duplexes(files.bam(sam, mode, format_options=[b"no_ref=1"] * (mode == "wc")))
    expected = [[100, 140, 500, 540], [110, 150, 510, 550], [120, 160, 2000, 2040]]
    assert arms_of(library) == [*expected, [200, 220, 250, 270]]
    assert library.ligations("rna").tolist() == [2, 2, 1, 1]
    assert library.fates.dropped == {"further record of a read": 7, "no gap": 3}
    assert "4 57.1% used" in " ".join(describe_fates(library.fates).split())
    assert read_duplexes(sam, rules=ReadRules.paper()).fates.used == 1


@pytest.mark.parametrize(
    "header", ["", "@PG\tID:STAR\tPN:STAR\tCL:STAR --outSAMprimaryFlag AllBestScore"]
)
def test_a_read_with_two_primary_records_counts_once(files, header):
    lines = [files.line("r", 0, "rna", at, "20M30N20M", "*", "NH:i:2") for at in (10, 150)]
    fates = files.read(files.sam([header, *lines])).fates
    assert (fates.used, fates.reads) == (1, 1)


@pytest.mark.parametrize(("flag", "starts"), [(0, (200, 10)), (16, (10, 200))])
def test_segemehls_splits_are_joined(files, arms_of, flag, starts):
    lines = [
        files.line(
            "r", flag + 2048, "rna", starts[1], "20=", "*", "XP:Z:rna,1,+,1,20,0,8", "XX:i:21"
        ),
        files.line("other", flag, "rna", 50, "20=", "*", "XX:i:1"),
        files.line("r", flag, "rna", starts[0], "20=", "*", "XC:Z:rna,1,+,21,20,0,8", "XX:i:1"),
    ]
    library = files.read(files.sam(lines), strand="both")
    assert (arms_of(library), library.ligations("rna").tolist()) == ([[10, 30, 200, 220]], [2])


def test_the_ric_seq_pipelines_arms_are_joined_in_the_rnas_sense(files):
    records = [
        ("Part_1_Plus_a", 16, 10), ("Part_1_Plus_a", 16, 100),
        ("ChimericWhole_2_Plus_Head_b", 0, 200), ("ChimericWhole_2_Plus_Tail_b", 256, 20),
        ("ChimericSegment_3_Plus_Head_c", 272, 30), ("ChimericSegment_3_Plus_Tail_c", 16, 200),
        ("AlignPairWhole_4_Plus_d", 16, 40), ("AlignPairWhole_4_Plus_d", 0, 200),
        ("AlignPairWhole_5_Plus_e", 16, 200), ("AlignPairWhole_5_Plus_e", 0, 50),
    ]  # fmt: skip
    lines = [files.line(name, flag, "rna", at, "20M") for name, flag, at in records]
    np.random.default_rng(0).shuffle(lines)
    library = read_duplexes(files.sam(lines), keep_names=True)
    assert library.duplexes("rna").arms[:, ::2].tolist() == [
        [10, 100],
        [20, 200],
        [30, 200],
        [40, 200],
    ]
    assert library.read_names("rna") == list("abcd")
    assert library.ligations("rna").tolist() == [1, 2, 2, 2]
    assert (library.fates.reads, library.fates.dropped["no gap"]) == (5, 1)
