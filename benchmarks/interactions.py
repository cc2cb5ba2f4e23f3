"""Groups between RNAs: known pairs, false duplexes, the false discovery rate, and scale."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, FORMATS, MOLECULES, measured, random_rna, run_sections, table

import iris_rna as iris
from iris_rna.analysis.interactions import describe_interactions
from iris_rna.analysis.simulated_interactions import Site
from iris_rna.formats.bedpe import write_bedpe
from iris_rna.groups.between.calling import find_joined_groups
from iris_rna.model.read_model import ReadModel
from iris_rna.model.structure import pairs_from_dot_bracket, stem_pairs
from iris_rna.runtime.progress import silent

BETWEEN = DATA / "between"
COMPLEMENT = str.maketrans("ACGU", "UGCA")
NEAR_SITE, PLANTED_PAIRS, PLANTED_READS = 30, 12, 10


def files(folder, reads):
    return BETWEEN / folder / f"{folder}.fa", BETWEEN / folder / f"{reads}.bedpe.gz"


def rows_of(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def pairs_of(group):
    a, b = group.arms
    pairs = pairs_from_dot_bracket(group.hybrid.replace("&", ""))
    pairs += (a.span.start + 1, b.span.start + 1 - len(a.span))
    return {(a.rna, str(i), b.rna, str(j)) for i, j in pairs.tolist()}


def counts(found):
    return [len(found.significant), sum(group.kind == "duplex" for group in found.groups)]


def ribosome():
    known, rows = set(map(tuple, rows_of(BETWEEN / "5.8S_28S" / "known.pairs.tsv"))), []
    for reads in ("paris-hela", "ric-seq", "sharc"):
        found = iris.find_interactions(*files("5.8S_28S", reads))
        pairs = set().union(*map(pairs_of, found.groups))
        f1 = 2 * len(pairs & known) / (len(pairs) + len(known))
        rows.append([f"5.8S with 28S, {reads}", found.reads, *counts(found), f1])
    for reads in ("ric-seq", "sharc"):
        found = iris.find_interactions(*files("18S_28S", reads))
        rows.append([f"18S with 28S, {reads}", found.reads, *counts(found), ""])
    table("The ribosome", ["library", "reads", "significant", "duplexes", "F1"], rows)


def described(reads, rnas):
    groups = find_joined_groups(reads, ReadModel(), lambda _: iris.Duplexes())
    return describe_interactions(groups, {r.name: r for r in rnas}.get, ReadModel(), silent)


def snornas():
    fasta, path = files("snoRNA_45S", "paris-huh7")
    reads, rnas = iris.read_duplexes(path, fasta).between, iris.read_fasta(fasta)
    sites = [(row[0], int(row[2])) for row in rows_of(fasta.with_name("known.sites.tsv"))[1:]]

    def at_site(group):
        guide, target = sorted(group.arms, key=lambda arm: arm.rna == "45S")
        reach = range(target.span.start - NEAR_SITE, target.span.end + NEAR_SITE)
        return any(rna == guide.rna and base in reach for rna, base in sites)

    def row(found):
        return [*counts(found), sum(map(at_site, found.significant))]

    shuffled = []
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(len(reads))
        partners = np.column_stack([reads.rnas[:, 0], reads.rnas[order, 1]])
        arms = np.column_stack([reads.arms[:, :2], reads.arms[order, 2:]])
        shuffled.append(row(described(reads.replace(rnas=partners, arms=arms), rnas)))
    rows = [["real", *row(described(reads, rnas))], ["shuffled, mean of 20", *np.mean(shuffled, 0)]]
    table("snoRNAs on 45S", ["reads", "significant", "duplexes", "at a known site"], rows)


def planted_library(count, stray, duplexes, seed):
    """Random RNAs, some made complementary over 12 nt, and 10 reads for each such site."""
    random = np.random.default_rng(seed)
    lengths = random.lognormal(np.log(1000), 0.7, count).clip(100, 10_000).astype(int)
    sequences = [random_rna(length, (seed, n)).sequence for n, length in enumerate(lengths)]
    sites = []
    for _ in range(duplexes):
        a, b = sorted(random.choice(count, 2, replace=False).tolist())
        i, j = random.integers(20, lengths[[a, b]] - 40)
        strand = sequences[a][i : i + PLANTED_PAIRS].translate(COMPLEMENT)[::-1]
        sequences[b] = sequences[b][:j] + strand + sequences[b][j + PLANTED_PAIRS :]
        sites.append(Site((a, b), stem_pairs(i, j + PLANTED_PAIRS - 1, PLANTED_PAIRS)))
    rnas = [iris.Rna(f"rna{n}", sequence) for n, sequence in enumerate(sequences)]
    total = stray + PLANTED_READS * duplexes
    experiment = iris.Experiment(reads=total, background=stray / total, efficiency_sd=0)
    return rnas, sites, iris.simulate_between(rnas, sites, experiment, seed=seed)


def _holds(group, site):
    middle = site.pairs[PLANTED_PAIRS // 2]
    return all(
        arm.rna == f"rna{rna}" and arm.span.start - 10 <= base < arm.span.end + 10
        for arm, rna, base in zip(group.arms, site.rnas, middle, strict=True)
    )


def random_ligation():
    rows = []
    for stray in (20_000, 200_000, 2_000_000):
        scores = []
        for seed in range(5):
            rnas, sites, reads = planted_library(1000, stray, 100, seed)
            called = described(reads, rnas).significant
            holds = np.array([[_holds(group, site) for site in sites] for group in called])
            duplex = np.array([group.kind == "duplex" for group in called])
            rnas, _, reads = planted_library(1000, stray, 0, seed)
            none = len(described(reads, rnas).significant)
            found = holds.any(axis=0).mean(), holds[duplex].any(axis=0).mean()
            scores.append([*found, 1 - holds.any(axis=1).mean(), none])
        rows.append([f"{stray:,}", *np.mean(scores, axis=0)])
    header = [
        "random reads",
        "found",
        "as a duplex",
        "false discovery rate",
        "calls if none is planted",
    ]
    table("100 duplexes of 10 reads among 1,000 RNAs", header, rows)


def others():
    fasta, reads = FORMATS / "influenza_SC35M.fasta", FORMATS / "SPLASH_influenza_SC35M.fastq"
    found = iris.find_interactions(fasta, reads)
    print(f"\nInfluenza: {len(found.pairs)} pairs of segments, {len(found.groups)} groups. {found}")
    for reads in sorted((MOLECULES / "U8").glob("*.bedpe.gz")):
        print(f"\n{reads.name}: {iris.find_interactions(MOLECULES / 'U8' / 'U8.fa', reads)}")


AFTER_READING = """
import sys, time, iris_rna as iris
times = {}
def note(activity, share): times.setdefault(activity.split()[0], time.perf_counter())
iris.predict_all(*sys.argv[1:4], progress=note)
open(sys.argv[4], "w").write(str(time.perf_counter() - times["Finding"]))
"""


def scale():
    rows = []
    for count, reads in ((2_000, 500_000), (2_000, 5_000_000), (20_000, 5_000_000)):
        rnas, _, joined = planted_library(count, reads, 1000, 0)
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch) / name for name in ("rnas.fa", "reads.bedpe", "out", "time")]
            paths[0].write_text("".join(f">{rna.name}\n{rna.sequence}\n" for rna in rnas))
            write_bedpe(paths[1], {}, between=joined)
            used = measured([sys.executable, "-c", AFTER_READING, *paths])
            after = float(paths[3].read_text())
        rows.append([f"{count:,}", f"{reads:,}", used.seconds, after, f"{used.megabytes:.0f}"])
    table("The whole run, with 1,000 duplexes", ["RNAs", "reads", "s", "after reading", "MB"], rows)


if __name__ == "__main__":
    run_sections(ribosome, snornas, random_ligation, others, scale)
