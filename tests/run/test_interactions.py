import csv
import re
import shutil

import numpy as np
import pytest

import iris_rna as iris
from iris_rna.analysis.simulated_interactions import Site
from iris_rna.formats.bedpe import write_bedpe
from iris_rna.model.structure import pairs_from_dot_bracket, stem_pairs
from iris_rna.report import write_reports
from iris_rna.report.interactions_page import hybrid_lines
from iris_rna.run.example import CONFORMATIONS, U2

SITES = [Site((0, 1), stem_pairs(26, 113, 14)), Site((2, 3), np.array([[60, 200]]))]
TRACK = "interactions.bedpe"


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def pairs_of(row):
    pairs = pairs_from_dot_bracket(row["hybrid"].replace("&", ""))
    return pairs + np.array(
        [int(row["start1"]) - 1, int(row["start2"]) - 1 - row["hybrid"].index("&")]
    )


@pytest.fixture(scope="module")
def rnas(random_rna):
    """U2 pairs with the second RNA. The next two only touch."""
    strand = U2.sequence[26:40].translate(str.maketrans("ACGU", "UGCA"))[::-1]
    others = (iris.Rna(f"r{n}", random_rna(300, n).sequence) for n in range(10))
    return [U2, iris.Rna("=<target>", "A" * 100 + strand + "A" * 100), *others]


def write(folder, rnas, name="reads.bedpe", within=600, seed=0, keep=lambda reads: reads):
    (folder / "rnas.fa").write_text("".join(f">{rna.name}\n{rna.sequence}\n" for rna in rnas))
    experiment = iris.Experiment(reads=1200, background=0.7, efficiency_sd=0)
    between = keep(iris.simulate_between(rnas, SITES, experiment, seed=seed))
    own = iris.simulate(CONFORMATIONS[:1], None, iris.Experiment(reads=within), seed=seed)
    write_bedpe(folder / name, {U2.name: own}, between=between)
    return folder / "rnas.fa", folder / name


@pytest.fixture(scope="module")
def run(rnas, tmp_path_factory):
    folder = tmp_path_factory.mktemp("between")
    return iris.predict_all(*write(folder, rnas), folder / "out", threads=1)


def test_a_duplex_gets_its_pairs_and_a_contact_none(run):
    rows = [row for row in rows_of(run.folder / "interactions.tsv") if float(row["q_value"]) < 0.05]
    by_rnas = {(row["rna1"], row["rna2"]): row for row in reversed(rows)}
    assert by_rnas.keys() == {(U2.name, "'=<target>"), ("r0", "r1")}
    duplex, contact = by_rnas[U2.name, "'=<target>"], by_rnas["r0", "r1"]
    assert (duplex["kind"], contact["kind"], set(contact["hybrid"])) == (
        "duplex",
        "contact",
        {*".&"},
    )
    assert {*map(tuple, SITES[0].pairs)} <= {*map(tuple, pairs_of(duplex))}
    for row in rows:
        sizes = [int(row[f"end{n}"]) - int(row[f"start{n}"]) + 1 for n in "12"]
        assert list(map(len, row["hybrid"].split("&"))) == sizes
    first = (run.folder / TRACK).read_text().split("\t")
    assert (int(first[1]) + 1, int(first[5])) == (int(rows[0]["start1"]), int(rows[0]["end2"]))


def test_the_pages_draw_the_hybrid_and_list_an_rnas_partners(run, tmp_path):
    page = (run.folder / "interactions.html").read_text()
    assert all(f'id="figure-{name}"' in page for name in ("network", "contacts-2"))
    (drawn,) = re.findall("<pre>(.*?)</pre>", page, re.DOTALL)
    assert drawn.count("|") >= len(SITES[0].pairs)
    report = (run.folder / U2.name / "report.html").read_text()
    assert "&lt;target&gt;" in report
    assert "<target>" not in page + report
    assert iris.Interactions.load(run.folder) == run.interactions
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    (copy / "interactions.html").unlink()
    write_reports(copy, formats=["svg"], threads=1)
    assert (copy / "interactions.html").read_text() == page
    assert {"network.svg", "contacts-2.svg"} <= {path.name for path in copy.iterdir()}


def test_a_drawn_hybrid_keeps_both_arms_and_pairs_only_what_can_pair(run):
    group = next(each for each in run.interactions.groups if each.kind == "duplex")
    top, bars, bottom = hybrid_lines(group)
    assert top[3:-3].replace("-", "").strip() == group.arms[0].sequence
    assert bottom[3:-3].replace("-", "").strip()[::-1] == group.arms[1].sequence
    paired = {top[at] + bottom[at] for at, bar in enumerate(bars) if bar == "|"}
    assert paired == {"AU", "UA", "GC", "CG"}


def test_the_groups_are_the_same_whichever_rnas_are_chosen(run, tmp_path):
    files = run.folder.with_name("rnas.fa"), run.folder.with_name("reads.bedpe")
    chosen = iris.predict_all(*files, tmp_path, rnas=["r0"], report=False)
    assert chosen.interactions == run.interactions == iris.find_interactions(*files)
    assert not chosen.with_status("failed")


def test_they_are_written_where_no_rna_can_be_folded(run_iris, rnas, tmp_path):
    fasta, reads = write(tmp_path, rnas, within=5)
    for _ in range(2):
        status, printed, _ = run_iris("predict", "-i", fasta, "-r", reads, "-o", tmp_path / "out")
        assert (status, "1 duplex" in printed, "None is folded" in printed) == (0, True, True)
    assert not list(tmp_path.glob("out/earlier-*"))
    assert run_iris("report", tmp_path / "out")[0] == 0
    write(tmp_path, rnas, within=5, seed=1)
    assert run_iris("predict", "-i", fasta, "-r", reads, "-o", tmp_path / "out")[0] == 0
    assert list(tmp_path.glob("out/earlier-*"))


def test_a_table_of_the_users_is_not_replaced(rnas, tmp_path):
    (tmp_path / "interactions.tsv").write_text("mine")
    with pytest.raises(iris.IrisError, match="IRIS did not write it"):
        iris.predict_all(*write(tmp_path, rnas), tmp_path)


def test_a_comparison_sees_a_lost_duplex_and_not_a_rarer_rna(rnas, tmp_path):
    reads, random = write(tmp_path, rnas)[1], np.random.default_rng(0)
    lines = reads.read_text().splitlines(True)
    samples = {"a": [], "b": []}
    for number, name in enumerate("aabb"):
        own = lines * 4
        # In b, r0 is a third as abundant, and most of U2's duplex is gone.
        chance = [
            1 / 3 if "r0\t" in line else 0.2 if U2.name in line and "target" in line else 1
            for line in own
        ]
        kept = random.random(len(own)) < 0.5 * np.array(chance if name == "b" else 1)
        samples[name].append(tmp_path / f"{number}.bedpe")
        samples[name][-1].write_text("".join(np.compress(kept, own)))
    found = iris.compare(tmp_path / "rnas.fa", samples, tmp_path / "out", min_reads=10**6)
    tested = {(c.place.rna1, c.place.rna2): c for c in reversed(found.comparison.changes)}
    assert tested[U2.name, rnas[1].name].is_significant
    assert tested[U2.name, rnas[1].name].log2_change < -1
    assert not tested["r0", "r1"].is_significant
    assert {row["listed_in"] for row in rows_of(found.folder / "changes.tsv")} == {
        "interactions.tsv"
    }


def test_simulated_duplexes_are_found_again(run_iris, rnas, tmp_path):
    fasta, reads = write(tmp_path, rnas[2:])[0], tmp_path / "made.bedpe"
    options = ("--between", "3", "--background", "0.8", "--efficiency-sd", "0")
    assert run_iris("simulate", "-i", fasta, "-o", reads, *options)[0] == 0
    truth = (
        line.split("\t")
        for line in (tmp_path / "made.bedpe.truth.tsv").read_text().splitlines()[2:]
    )
    found = iris.find_interactions(fasta, reads).significant
    assert {group.rnas for group in found} == {(row[1], row[3]) for row in truth}


def test_the_helices_between_5_8s_and_28s(data, tmp_path):
    folder = data / "between" / "5.8S_28S"
    iris.predict_all(folder / "5.8S_28S.fa", folder / "paris-hela.bedpe.gz", tmp_path, report=False)
    found = {tuple(p) for row in rows_of(tmp_path / "interactions.tsv") for p in pairs_of(row) + 1}
    known = {*map(tuple, np.loadtxt(folder / "known.pairs.tsv", int, usecols=(1, 3)))}
    assert 2 * len(found & known) / (len(found) + len(known)) > 0.55


@pytest.mark.parametrize("reads", ["ric-seq", "sharc"])
def test_subunits_that_only_touch_get_hardly_a_duplex(data, reads):
    folder = data / "between" / "18S_28S"
    found = iris.find_interactions(folder / "18S_28S.fa", folder / f"{reads}.bedpe.gz")
    assert sum(group.kind == "duplex" for group in found.groups) <= 2 < len(found.significant)


@pytest.mark.parametrize("reads", ["paris-hek293", "paris2-hek293"])
def test_u8_is_a_homodimer(data, reads):
    folder = data / "molecules" / "U8"
    (group,) = iris.find_interactions(folder / "U8.fa", folder / f"{reads}.bedpe.gz").significant
    assert (group.rnas, group.kind) == (("U8", "U8"), "duplex")
