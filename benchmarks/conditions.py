"""Comparisons of conditions: false and found changes, the odds of a switch, controls and speed."""

import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np
from cases import held_out_folds
from common import DATA, IRIS, measured, molecule, random_rna, run_sections, table
from real_reads import f1, one_per_row, short_rnas, split
from scipy.special import logit

import iris_rna as iris
from iris_rna.analysis.conditions.changes import compare_counts
from iris_rna.analysis.conditions.counting import Counter
from iris_rna.analysis.planting import plantable_helices
from iris_rna.groups.calling import find_groups
from iris_rna.model.comparison import Counted, Place
from iris_rna.model.duplexes import ReadFates
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.model.sample import Condition
from iris_rna.run.conditions import solve_conditions
from iris_rna.run.job import Job
from iris_rna.run.solving import one_blas_thread

MALAT1 = DATA / "conditions" / "MALAT1"
TUNED_ON = ("K562", "K562-Nuclear", "K562-siControl")
SAMPLES = ("a1", "a2", "b1", "b2")
CONDITIONS = (Condition("a", SAMPLES[:2]), Condition("b", SAMPLES[2:]))
CUT, STRONG, SEEDS, BIN = 15, 40, 5, 10


@cache
def replicates(name):
    paths = (MALAT1 / f"{name}_{number}.bedpe.gz" for number in (1, 2))
    return [iris.read_duplexes(path, MALAT1 / "MALAT1.fa").duplexes("MALAT1") for path in paths]


def libraries():
    """Name, length and two replicates. Those of other RNAs are random halves of one library."""
    (malat1,) = iris.read_fasta(MALAT1 / "MALAT1.fa")
    for name in (*TUNED_ON, "K562-noXL"):
        yield f"MALAT1 {name}", len(malat1), replicates(name)
    for rna, reads in (molecule("ZIKV", "comrades"), molecule("28S", "paris2-three-arm")):
        yield rna.name, len(rna), split(reads, 0.5, 0)


def pooled(parts):
    arms = [one_per_row(part).arms for part in parts]
    source = np.arange(len(parts)).repeat([len(each) for each in arms])
    return iris.Duplexes(np.vstack(arms), source=source, files=SAMPLES)


def changed_places(parts, length):
    """The centres of the groups that change, and the groups' radius. Nothing is folded."""
    with one_blas_thread():
        groups = find_groups(pooled(parts).merged(), length, ReadModel())
        exposures, nowhere = Counter(groups, CONDITIONS).exposures, Span(0, 1)
        counts = tuple(
            (Place(group, "", nowhere, "", nowhere, ""), exposures.of_cell(group))
            for group in range(len(groups))
        )
        changes = compare_counts([Counted(counts)], CONDITIONS, SAMPLES).changes
    return groups.modes[[c.place.group for c in changes if c.is_significant]], groups.radius


def deseq2_places(parts, length):
    """DESeq2, as PyDESeq2 has it, on the 10-nt bins of the arms' centres that have 10 reads."""
    import pandas as pd
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats

    reads = pooled(parts)
    bins, bin_of = np.unique(reads.centres // BIN, axis=0, return_inverse=True)
    counts = np.bincount(bin_of.ravel() * 4 + reads.source, minlength=4 * len(bins)).reshape(-1, 4)
    kept = counts.sum(axis=1) >= 10
    with warnings.catch_warnings(action="ignore"):
        data = DeseqDataSet(
            counts=pd.DataFrame(counts[kept].T, index=SAMPLES),
            metadata=pd.DataFrame({"condition": list("aabb")}, index=SAMPLES),
            design="~condition",
            quiet=True,
            n_cpus=1,
        )
        data.deseq2()
        tests = DeseqStats(data, contrast=["condition", "b", "a"], quiet=True, n_cpus=1)
        tests.summary()
    return (bins[kept][tests.results_df["padj"].to_numpy() < 0.05] + 0.5) * BIN, None


def halves(pair, seed):
    (a1, b1), (a2, b2) = (split(each, 0.5, (*seed, n)) for n, each in enumerate(pair))
    return [a1, a2, b1, b2]


def thinned(parts, keeping, seed):
    """`keeping` gives the chance that each read of the second condition stays."""
    random = np.random.default_rng(seed)
    return [*parts[:2], *(p[random.random(len(p)) < keeping(p)] for p in parts[2:])]


def nulls():
    rows = []
    for name, length, pair in libraries():
        kinds = {
            "halves": lambda reads: np.zeros(len(reads), bool),
            "3' half thinned": lambda reads, middle=length / 2: reads.centres.mean(axis=1) > middle,
            "over 200 nt thinned": lambda reads: np.diff(reads.centres)[:, 0] > 200,
            "over 500 nt thinned": lambda reads: np.diff(reads.centres)[:, 0] > 500,
        }
        rows.append([name])
        for number, chosen in enumerate(kinds.values()):
            cases = (
                thinned(halves(pair, (number, s)), lambda r, c=chosen: 1 - 2 / 3 * c(r), s)
                for s in range(SEEDS)
            )
            rows[-1].append(" ".join(str(len(changed_places(c, length)[0])) for c in cases))
    table("Changes where there are none, by seed", ["library", *kinds], rows)


def _near(centres, targets, radius):
    return np.linalg.norm(centres[:, None] - targets, axis=2) <= radius


def _cuts(pair, length, dispersion=0.0):
    """Halves in which 15 of the 40 strongest groups are cut to a quarter."""
    groups = find_groups(pooled(halves(pair, (0,))).merged(), length, ReadModel())
    for seed in range(SEEDS):
        random, parts = np.random.default_rng(seed), halves(pair, (9, seed))
        cut = groups.modes[random.permutation(np.argsort(-groups.reads)[:STRONG])[:CUT]]
        if dispersion:
            parts = [_overdispersed(part, groups, dispersion, random) for part in parts]

        def keeping(reads, cut=cut):
            return 1 - 0.75 * _near(reads.centres, cut, groups.radius).any(axis=1)

        yield thinned(parts, keeping, seed), cut, groups.radius


def _overdispersed(reads, groups, dispersion, random):
    """Each group's reads are drawn again, at a rate of its own."""
    near = _near(reads.centres, groups.modes, groups.radius)
    rates = random.gamma(1 / dispersion, dispersion, len(groups))[near.argmax(axis=1)]
    rates = np.where(near.any(axis=1), rates, 1)
    copies = rates.astype(int) + (random.random(len(reads)) < rates % 1)
    return reads[np.arange(len(reads)).repeat(copies)]


def _found_and_false(method, cases, length):
    found, false = [], []
    for parts, cut, radius in cases:
        near = _near(method(parts, length)[0], cut, 1.5 * radius)
        found.append(near.any(axis=0).mean())
        false.append((~near.any(axis=1)).sum() / max(len(near), 1))
    return np.mean(found), np.mean(false)


def cuts():
    rows = (
        [
            name,
            *_found_and_false(changed_places, _cuts(pair, length), length),
            *_found_and_false(deseq2_places, _cuts(pair, length), length),
        ]
        for name, length, pair in libraries()
    )
    header = ["library", "found", "false discovery rate", "DESeq2: found", "its rate"]
    table("Strong groups cut to a quarter", header, rows)


def overdispersed():
    rows = []
    for dispersion in (0.05, 0.2):
        scores = [
            _found_and_false(changed_places, _cuts(pair, length, dispersion), length)
            for _, length, pair in libraries()
        ]
        calls = []
        for seed in range(40):
            rna = random_rna(1500, seed % 4)
            experiment = iris.Experiment(reads=5000, dispersion=dispersion, stripes=0.1)
            same = {"a": [1], "b": [1]}
            made = iris.simulate_conditions(_folds(rna), same, experiment, seed=seed)
            calls.append(len(changed_places([*made["a"], *made["b"]], len(rna))[0]))
        rows.append([dispersion, *np.mean(scores, axis=0), np.mean(np.array(calls) > 0)])
    header = ["dispersion", "cuts found", "false discovery rate", "simulated nulls with any change"]
    table("Overdispersed replicates", header, rows)


@cache
def _folds(rna):
    return iris.random_structures(rna, 1)


def _compared(rna, parts):
    reads = pooled(parts)
    job = Job(rna, reads, ReadFates(reads.total), iris.Settings(), conditions=CONDITIONS)
    return compare_counts([solve_conditions(job).counted], CONDITIONS, SAMPLES)


def _odds_scores(comparison):
    """Of the best-read switch: its error, whether its interval holds, and its relative width."""
    for change in comparison.switch_changes[:1]:
        true = np.sign(change.log2_change) * (logit(0.8) - logit(0.3)) / np.log(2)
        own = min(np.diff(logit(ends))[0] for ends in change.sides[0].intervals) / np.log(2)
        low, high = change.interval
        yield abs(change.log2_change) - abs(true), low <= true <= high, (high - low) / own


def _simulated_switches(reads, dispersion):
    experiment = iris.Experiment(reads=reads, dispersion=dispersion)
    for seed, (rna, structures) in enumerate(3 * held_out_folds(), 500):
        shares = {"a": (0.8, 0.2), "b": (0.3, 0.7)}
        try:
            made = iris.simulate_conditions(structures, shares, experiment, seed=seed)
        except iris.IrisError:
            continue
        yield rna, [*made["a"], *made["b"]]


def _planted_switches():
    for rna, reads, known in (each for each in short_rnas() if each[2] is not None):
        for helix in plantable_helices(known, reads)[:4]:
            for seed in range(5, 10):
                case = iris.plant_switch(rna, reads, helix, 0.45, seed=seed)
                # Moved and unmoved reads divide between the conditions so as to give 80:20, 30:70.
                arms, random = case.duplexes.arms, np.random.default_rng(seed)
                unmoved = iris.plant_switch(rna, reads, helix, 1).duplexes.arms[:, 2] > len(rna)
                chance = np.where(arms[:, 2] > len(rna), 7 / 9, np.where(unmoved, 3 / 11, 0.5))
                sample = 2 * (random.random(len(arms)) < chance) + random.integers(
                    2, size=len(arms)
                )
                yield case.rna, [case.duplexes[sample == n] for n in range(4)]


def odds():
    kinds = {
        "simulated, 1,500 reads a sample": _simulated_switches(1500, 0),
        "simulated, 6,000": _simulated_switches(6000, 0),
        "simulated, 1,500, dispersion 0.05": _simulated_switches(1500, 0.05),
        "planted in real reads": _planted_switches(),
    }

    def row(name):
        found = [list(_odds_scores(_compared(*case))) for case in kinds[name]]
        scores = np.concatenate([each for each in found if each])
        widths = np.median(scores[:, 2]), np.mean(scores[:, 2] <= 0.5)
        return [name, f"{len(scores)} of {len(found)}", *scores[:, :2].mean(axis=0), *widths]

    header = [
        "case",
        "switch found",
        "bias, log2",
        "interval holds",
        "width over own",
        "at most half",
    ]
    table("A switch from 80:20 to 30:70", header, map(row, kinds))


def _sheet(folder, files):
    rows = (f"{file}\t{'ab'[n // 2]}\t{MALAT1 / file}.bedpe.gz\n" for n, file in enumerate(files))
    (sheet := Path(folder) / "sheet.tsv").write_text("sample\tcondition\treads\n" + "".join(rows))
    return sheet


def real():
    rows, (rna,) = [], iris.read_fasta(MALAT1 / "MALAT1.fa")
    for other in ("K562-refold", "K562-noXL", "K562-Nuclear", "K562-siControl", "HEK293T"):
        (a1, a2), (b1, b2) = replicates("K562"), replicates(other)
        crossed = [changed_places(p, len(rna))[0] for p in ([a1, b1, a2, b2], [a1, b2, a2, b1])]
        with tempfile.TemporaryDirectory() as scratch:
            sheet = _sheet(scratch, [f"{name}_{n}" for name in ("K562", other) for n in (1, 2)])
            output, options = Path(scratch) / "out", {"protocol": "KARR-seq", "report": False}
            found = iris.compare(MALAT1 / "MALAT1.fa", sheet, output, **options).comparison
        changed = [each.log2_change for each in found.changes if each.is_significant]
        up, dispersion = sum(each > 0 for each in changed), found.dispersions["b"]
        crossed = ", ".join(str(len(each)) for each in crossed)
        rows.append([other, len(found.changes), up, len(changed) - up, dispersion, crossed])
    header = ["against K562", "tested", "up", "down", "dispersion", "with labels crossed"]
    table("Real conditions of MALAT1", header, rows)


def control():
    """A control as large as the sample, whose chimeras are a random share of the sample's."""
    from iris_rna.model.control import Control, Depths
    from iris_rna.run.solving import solve

    deep = [each for each in short_rnas() if each[2] is not None and each[1].total >= 1000]
    rows = []
    for share in (0, 0.01, 0.1, 1):
        scores = {}
        for rna, reads, known in deep:
            depths = Depths({"reads": 1e6}, {"reads": 1e6}, "library size")
            theirs = Control(iris.Duplexes(split(reads, share, 0)[0].arms), depths)
            found = solve(Job(rna, reads, ReadFates(reads.total), iris.Settings(), theirs))
            scores[rna.name] = f1(found, known)
        rmrp = next(score for name, score in scores.items() if "RF00030" in name)
        rows.append([share, rmrp, np.mean(list(scores.values()))])
    table("F1 with a control", ["its share of the chimeras", "RMRP", f"{len(deep)} RNAs"], rows)


def speed():
    with tempfile.TemporaryDirectory() as scratch:
        sheet = _sheet(scratch, [f"{name}_{n}" for name in ("K562", "K562-refold") for n in (1, 2)])
        given = ["-i", MALAT1 / "MALAT1.fa", "--samples", sheet, "--protocol", "KARR-seq", "-o"]
        one, both = (
            measured([*IRIS, c, *given, Path(scratch) / c]) for c in ("predict", "compare")
        )
    row = [one.seconds, both.seconds, both.seconds / one.seconds, f"{both.megabytes:.0f}"]
    table("Four samples of MALAT1", ["predict, s", "compare, s", "ratio", "MB"], [row])


if __name__ == "__main__":
    run_sections(nulls, cuts, overdispersed, odds, real, control, speed)
