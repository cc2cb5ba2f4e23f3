"""Tables with headers, and the variants that other programs write."""

import gzip

import numpy as np
import pytest

from iris_rna.model.rna import Rna
from iris_rna.reads import ReadRules, read_duplexes
from iris_rna.runtime.errors import FormatError

HEADERS = {
    "bedpe": "chrom1 start1 end1 chrom2 start2 end2 name score strand1 strand2",
    "pairs": "readID chr1 pos1 chr2 pos2 strand1 strand2",
    "juicer": "readname str1 chr1 pos1 frag1 str2 chr2 pos2 frag2 mapq1 mapq2",
    "hyb": "id seq energy "
    + " ".join(
        f"seg{n}_{name}"
        for n in (1, 2)
        for name in ("ref_name", "read_start", "read_end", "ref_start", "ref_end", "score")
    ),
    "Chimeric.out.junction": "chr_donorA brkpt_donorA strand_donorA chr_acceptorB brkpt_acceptorB "
    "strand_acceptorB junction_type repeat_left_lenA repeat_right_lenB read_name start_alnA "
    "cigar_alnA start_alnB cigar_alnB",
}
STYLES = {
    "plain": lambda table: ["\t".join(row) for row in table],
    "commented": lambda table: ["#" * (not n) + "\t".join(row) for n, row in enumerate(table)],
    "pandas": lambda table: [",".join([str(n - 1) * (n > 0), *row]) for n, row in enumerate(table)],
    "pandas tsv": lambda table: [line.replace(",", "\t") for line in STYLES["pandas"](table)],
    "R": lambda table: [
        " ".join(f'"{field}"' for field in [n] * (n > 0) + row) for n, row in enumerate(table)
    ],
}


def table_of(path, header):
    """With a numbered contig, which is easiest to mistake for an index or a position."""
    return [header, *(line.split() for line in path.read_text().replace("rna", "1").splitlines())]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("kind", HEADERS)
def test_columns_are_found_by_name_in_any_order(files, ragged, arms_of, kind, style):
    path = files.reads(ragged(5), kind)
    table = table_of(path, HEADERS[kind].split())
    order = np.random.default_rng(len(style)).permutation(len(table[0]))
    shuffled = files.text(STYLES[style]([[row[at] for at in order] for row in table]))
    assert arms_of(read_duplexes(shuffled), "1") == arms_of(files.read(path))


@pytest.mark.parametrize(
    ("style", "name"), [("pandas", "{}"), ("pandas tsv", "{}"), ("plain", "{}"), ("R", "V{}")]
)
@pytest.mark.parametrize("kind", ["bedpe", "hyb", "pairs"])
def test_columns_without_names_keep_their_order(files, ragged, arms_of, kind, style, name):
    path = files.reads(ragged(5), kind)
    table = table_of(path, [name.format(n) for n in range(len(HEADERS[kind].split()))])
    assert arms_of(read_duplexes(files.text(STYLES[style](table))), "1") == arms_of(
        files.read(path)
    )


@pytest.mark.parametrize(
    ("lines", "reads"),
    [
        (["rna,start1,start2,end1,end2", "rna,10,60,30,80"], 1),
        (["chrom,start,end,chrom.1,start.1,end.1", "rna,10,30,rna,60,80"], 1),
        (["chrom1 start1 end1 chrom2 start2 end2", "rna 10 30 rna 60 80 unnamed"], 1),
        (["chrom1,start1,end1,chrom2,start2,end2,a,b,p,q", "rna,10,30,rna,60,80,1,2,3,4"], 1),
        (["seqnames1,start1,end1,width1,seqnames2,start2,end2", "rna,11,30,20,rna,61,80"], 1),
        (["chrom1,start1,end1,chrom2,start2,end2,count", "rna,10,30,rna,60,80,7"], 7),
    ],
)
def test_headers_as_people_write_them(files, arms_of, lines, reads):
    library = files.read(files.text(lines))
    assert (arms_of(library), library.fates.used) == ([[10, 30, 60, 80]], reads)


def test_faults_under_a_header_are_named(files):
    with pytest.raises(FormatError, match=r"line 1: .*lacks the column end2"):
        files.read(files.text(["chrom1,chrom2,start1,start2,end1", "rna,rna,10,60,30"]))
    with pytest.raises(FormatError, match=r"line 2: column 2 .*a start"):
        files.read(files.text(["rna,start2,start1,end1,end2", "rna,NA,10,30,80"]))


def test_marks_inside_joined_files_and_names_with_a_hash_cost_no_read(files):
    rows = ["\ufeff#1\t10\t30\t#1\t60\t80", "#1\t10\t30\trna\t60\t80", "#rna\t10\t30\trna\t60\t80"]
    rows += ["\ufeffrna\t10\t30\trna\t60\t80"]
    library = read_duplexes(files.text(rows), [files.rna, Rna("#1", files.bases(300, 1))])
    assert (library.used("#1"), library.used("rna"), library.fates.total) == (1, 1, 3)


def test_a_spreadsheets_error_cell_starts_no_comment(files):
    rows = [",rna,start1,end1,start2,end2", "#REF!,rna,10,30,60,80", "1,rna,11,31,61,81"]
    assert files.read(files.text(rows)).fates.used == 2


def test_long_lines_are_read_or_refused(files):
    assert files.read(files.text([f'rna,10,30,rna,60,80,"{"n" * 200_000}"'])).fates.used == 1
    path = files.folder / "one_line.gz"
    path.write_bytes(gzip.compress(b"a" * (1 << 20)) * 4000)
    with pytest.raises(FormatError, match="line 1: this line has over"):
        files.read(path)


def test_an_impossible_count_is_refused(files):
    with pytest.raises(FormatError, match=r"line 1: column 8 .* to 10,000,000"):
        files.read(files.text(["rna\t11\t31\trna\t61\t81\trna,rna,0,0.4\t1000000000\t+\t+"]))


@pytest.mark.parametrize(
    "lines",
    [
        ["rna\t10\t30\t.\t-1\t-1", ".\t-1\t-1\t.\t-1\t-1", "rna\t10\t30\trna\t60\t80"],
        ["a\t!\t0\t!\t0\t-\t-", "b\t!\t0\trna\t9\t-\t+", "c\trna\t11\trna\t61\t+\t+"],
    ],
)
def test_unknown_ends_are_unmapped_reads(files, lines):
    library = read_duplexes(files.text(lines), keep_names=True)
    assert (library.names, library.fates.used) == (("rna",), 1)
    assert library.fates.dropped == {"unmapped": 2}
    assert files.read(files.text(lines[:2] + lines[:1])).fates.dropped == {"unmapped": 3}


@pytest.mark.parametrize(
    ("places", "last", "reads"),
    [(".\t.", "count_total=40;two_way_merged=1;", 40), ("1\t20", "40", 1)],
)
def test_hyb_counts_the_rows_that_it_merged(files, arms_of, places, last, reads):
    row = f"1_9\t{'N' * 40}\t-9\trna\t{places}\t11\t30\t.\trna\t{places}\t61\t80\t.\t{last}"
    library = files.read(files.text([row]))
    assert (arms_of(library), library.fates.used) == ([[10, 30, 60, 80]], reads)


def test_hyb_arms_sorted_by_position_keep_their_order_in_the_read(files):
    rows = [
        f"r{n} {'N' * 99} . rna {n + 1} {2 * n} {101 - n} 100 . rna 1 {n} 151 {150 + n} ."
        for n in range(20, 50)
    ]
    assert files.read(files.text(rows)).ligations("rna").tolist() == [2] * 30


def test_karr_seqs_table_has_whole_arms_and_their_order(files, arms_of):
    endings = ["L\tR\t0", "R\tL\t0", "R\tL\t1"]
    rows = [f"r{n}\trna\t11\trna\t{61 + n}\t+\t+\t3\t3\t20\t25\t{e}" for n, e in enumerate(endings)]
    library = files.read(files.text(rows, "dedup.txt.gz"))
    assert arms_of(library) == [[10, 30, 60 + n, 85 + n] for n in range(3)]
    assert library.ligations("rna").tolist() == [1, 1, 2]
    with pytest.raises(FormatError, match="line 4: column 10"):
        files.read(files.text([*rows, rows[0].replace("\t20\t", "\tNA\t")]))


def test_karr_seqs_inner_ends_are_told_by_their_folder_or_asked_for(files):
    rows = ["a\trna\t31\trna\t201\t+\t+", "b\trna\t131\trna\t141\t+\t+"]
    (folder := files.folder / "inner" / "refseq" / "MAPQ1_SPAN0").mkdir(parents=True)
    named, unnamed = files.text(rows).rename(folder / "x.pairs"), files.text(rows)
    for library in files.read(named), files.read(unnamed, pairs="inner"):
        arms = sorted(library.duplexes("rna").whole_arms(300).tolist())
        assert np.allclose(arms, [[0, 30, 200, 260], [70, 130, 140, 200]], atol=1)
    with pytest.raises(FormatError, match=r"--pairs inner.*--pairs leftmost"):
        files.read(unnamed)
    for rules in ReadRules(pairs="leftmost"), ReadRules.paper():
        assert read_duplexes(unnamed, rules=rules).fates.used == 1


def test_points_on_a_minus_strand_gene_end_their_arms(files):
    path = files.text(["a\trna\t51\trna\t151\t-\t-", "b\trna\t101\trna\t271\t-\t-"])
    library = read_duplexes(path, files.rna, annotation=files.text(["rna\t0\t300\tG\t0\t-"]))
    arms = sorted(library.duplexes("G").whole_arms(300).tolist())
    assert arms == [[0, 30, 139, 200], [89, 150, 189, 250]]
