"""Accuracy of the default method beside its rivals, on simulated and real short RNAs."""

import numpy as np
import RNA
from cases import Case, cases, simulate_otherwise
from common import (
    PAPER,
    cpu_seconds,
    human_rnas,
    known_pairs,
    molecule,
    print_peak_memory,
    published,
    random_rna,
    run_sections,
    table,
)
from rivals import METHODS, mfe, ours

import iris_rna as iris
from iris_rna.analysis.evaluation.icshape import icshape_log_likelihood
from iris_rna.analysis.scores import agreement, likely_pairs, overlap, pair_f1
from iris_rna.analysis.simulation import reads_from_sites
from iris_rna.formats.reactivity import read_reactivity
from iris_rna.formats.structures import read_structure
from iris_rna.model.structure import pairs_from_dot_bracket, split_into_stems, stem_pairs

FEWEST_READS = 100


def mean_overlap(method, some_cases):
    scores = [overlap(method(c.rna, c.duplexes, len(c.structures)), c.truth) for c in some_cases]
    return float(np.mean(scores))


def rivals():
    kinds = {
        "one state": cases(1),
        "two states": cases(2),
        "one, other assumptions": cases(1, simulate_otherwise),
        "two, other assumptions": cases(2, simulate_otherwise),
    }
    table(
        "Overlap with the true pair probabilities",
        ["method", *(f"{kind} ({len(found)})" for kind, found in kinds.items())],
        ([name, *(mean_overlap(m, c) for c in kinds.values())] for name, m in METHODS.items()),
    )


def states():
    rows = []
    for name, some in (("one state", cases(1)), ("two states", cases(2))):
        found = [iris.predict(case.rna, case.duplexes) for case in some]
        counts = np.array([len(each.structures) for each in found]) - len(some[0].structures)
        knots = [bool(each.pseudoknots) for each in found]
        rows.append([name, len(some), *map(np.mean, (counts == 0, counts > 0, counts < 0, knots))])
    table(
        "K not given",
        ["truth", "cases", "K right", "too high", "too low", "false pseudoknot"],
        rows,
    )

    rows = []
    for name, spread, method in (
        ("log-normal", 0.7, "maxent"),
        ("equal", 0.0, "maxent"),
        ("log-normal", 0.7, "paper"),
    ):
        scores = []
        for case in cases(2, efficiency_sd=spread):
            ensemble = iris.predict(case.rna, case.duplexes, k=2, method=method)
            f1, (major, _) = case.matched(ensemble.structures)
            (low, high), true = major.interval or (np.nan, np.nan), case.proportions[0]
            holds = low <= true <= high if major.interval else np.nan
            scores.append((f1, abs(major.proportion - true), holds, high - low))
        means = np.ma.masked_invalid(scores).mean(axis=0).filled(np.nan)
        rows.append([method, name, *means, np.isfinite(scores)[:, 3].mean()])
    header = ["method", "efficiencies", "state F1", "proportion error", "interval holds", "width"]
    header.append("has an interval")
    table("Two states, K = 2 given", header, rows)


def intervals():
    rows = []
    for name, some in (("50-85%", cases(2)), ("90%", cases(2, major=0.9))):
        found = [(c, iris.predict(c.rna, c.duplexes).structures) for c in some]
        for kind, count in (("one state", 1), ("two states", 2)):
            held = [
                low <= case.proportions[0] <= high
                for case, states in found
                if len(states) == count
                for low, high in [case.matched(states)[1][0].interval or (np.nan, np.nan)]
            ]
            rows.append([name, kind, len(held), np.mean(held or np.nan)])
    table("90% intervals, K not given", ["major state", "found", "cases", "holds"], rows)


def realistic():
    like, rows = molecule("28S", "paris")[1], []
    for states in (1, 2):
        some = cases(states, stripes=0.15, contacts=0.15, silent=0.3, like=like)
        found = [iris.predict(case.rna, case.duplexes) for case in some]
        scores = [overlap(f.pair_probabilities, c.truth) for f, c in zip(found, some, strict=True)]
        read_free = mean_overlap(lambda rna, *_: ours(rna, None, 1), some)
        switches = np.mean([bool(each.switches) for each in found])
        rows.append([states, len(some), np.mean(scores), read_free, switches])
    header = ["states", "cases", "overlap", "without reads", "a switch is found"]
    table("With stripes, contacts, silent helices and real arms", header, rows)


def real():
    library = iris.read_duplexes(PAPER / "transcriptome.bam", PAPER / "references.fa")
    nine = {entry["reference"]: name for name, entry in published().items()}
    others = [n for n in library.names if library.used(n) >= FEWEST_READS and n not in nine]
    rows = []
    for name, method in METHODS.items():
        f1s, gains = {}, []
        for reference in (*nine, *others):
            rna, duplexes = human_rnas()[reference], library.duplexes(reference)
            if reference in nine:
                rules = iris.ReadRules.paper() if name.startswith("paper") else iris.ReadRules()
                own = iris.read_duplexes(
                    PAPER / "reads" / f"{nine[reference]}.bam", rna, rules=rules
                )
                duplexes = own.duplexes(reference)
            predicted = method(rna, duplexes, 1)
            known = read_structure(PAPER / "rfam-structures.dbn", rna)
            f1s[reference] = pair_f1(likely_pairs(predicted), known)
            if reference in nine:
                scores = read_reactivity(PAPER / "icSHAPE.out", rna)
                ll = [icshape_log_likelihood(p, scores) for p in (predicted, mfe(rna, None, 1))]
                gains.append(ll[0] - ll[1])
        means = [np.mean([f1s[reference] for reference in group]) for group in (nine, others)]
        rows.append([name.replace("true K", "K = 1"), means[0], f"{np.mean(gains):.1f}", means[1]])
    header = ["method", "nine: F1", "nine: icSHAPE gain over MFE", f"{len(others)} others: F1"]
    table("Real RNAs against Rfam", header, rows)


def depth():
    table(
        "Overlap by depth",
        ["reads", "one state", "two states"],
        (
            [reads, *(mean_overlap(ours, cases(k, reads=reads)) for k in (1, 2))]
            for reads in (300, 3_000, 300_000)
        ),
    )
    rows = []
    for reads in (5, 20, 100):
        scores = []
        for seed in range(6):
            rna = random_rna(2000, seed)
            structures = iris.random_structures(rna, 1, seed=seed)
            duplexes = iris.simulate(structures, experiment=iris.Experiment(reads=reads), seed=seed)
            truth = Case(rna, structures, [1.0], duplexes).truth
            scores.append([overlap(ours(rna, each, 1), truth) for each in (duplexes, None)])
        rows.append([reads, *np.mean(scores, axis=0)])
    table("Overlap on 2 kb with few reads", ["reads", "maxent", "no reads"], rows)


def background():
    rows = []
    for reads in (100, 1500, 100_000):
        scores = []
        for case in cases(1, reads=reads, background=1.0):
            found = iris.predict(case.rna, case.duplexes)
            read_free = ours(case.rna, None, 1)
            scores.append(
                (len(found.structures) == 1, overlap(found.pair_probabilities, read_free))
            )
        rows.append([reads, *np.mean(scores, axis=0)])
    table("Pure background", ["reads", "one state", "overlap with read-free"], rows)


def _false_helix(case, random):
    """A stem that the sequence could form, far from any true pair."""
    options = case.truth.pairs[:0]
    for structure in iris.random_structures(case.rna, 2, seed=int(random.integers(1000))):
        pairs = pairs_from_dot_bracket(structure)
        for rows in split_into_stems(pairs):
            i, j = pairs[rows[0]]
            away = np.abs(case.truth.pairs - (i, j)).max(axis=1).min()
            if len(rows) >= 5 and j - i > 50 and away > 20:
                options = stem_pairs(i, j, len(rows))
    return options


def control():
    random, scores = np.random.default_rng(0), []
    for case in cases(1)[:30]:
        helix, length = _false_helix(case, random), len(case.rna)
        if not len(helix):
            continue
        spiked = np.vstack(
            [case.duplexes.arms, reads_from_sites(helix, None, 500, length, 25, random)]
        )
        controls = [None]
        for reads in (200, 2000, 20_000):
            stray = iris.simulate(
                case.structures, experiment=iris.Experiment(reads=reads * 3 // 10, background=1)
            )
            controls.append(
                np.vstack(
                    [stray.arms, reads_from_sites(helix, None, reads * 7 // 10, length, 25, random)]
                )
            )
        found = [
            iris.predict(case.rna, spiked, control=each).pair_probabilities for each in controls
        ]
        scores.append([(each.at(helix).mean(), overlap(each, case.truth)) for each in found])
    names = ("none", "a tenth as deep", "as deep", "ten times as deep")
    rows = ([name, *mean] for name, mean in zip(names, np.mean(scores, axis=0), strict=True))
    table(f"A false cluster ({len(scores)} cases)", ["control", "its probability", "overlap"], rows)


def u2():
    names = ("known", "cryoEM_6Y5Q_17S_BSL_IIa", "cryoEM_5XJC_Cstar_IIc")
    rows = []
    for reads in ("paris-human", "paris-mouse", None):
        rna, duplexes = molecule("U2", reads)
        ensemble = iris.predict(rna, duplexes)
        print(f"\n{reads or 'no reads'}\n{ensemble}")
        for letter, state in zip("ABCD", ensemble.structures, strict=False):
            found = [agreement(state.pairs, known_pairs(rna, name)).sensitivity for name in names]
            rows.append([reads or "no reads", letter, state.proportion, *found])
    table("U2: share of known pairs in each state", ["reads", "state", "proportion", *names], rows)


def speed():
    def vienna(sequence):
        compound = RNA.fold_compound(sequence)
        compound.exp_params_rescale(-0.3 * len(sequence))
        compound.pf()

    first = cases(2)[0]
    iris.predict(first.rna, first.duplexes)
    rows = []
    for length in (300, 1900):
        rna = random_rna(length)
        experiment = iris.Experiment(reads=5 * length)
        duplexes = iris.simulate(iris.random_structures(rna, 2), [0.7, 0.3], experiment)
        seconds = cpu_seconds(iris.predict, rna, duplexes, threads=1)[0]
        baseline = cpu_seconds(vienna, rna.sequence)[0]
        rows.append([length, seconds, baseline, seconds / baseline])
    table("CPU seconds, one thread", ["nt", "maxent", "ViennaRNA pf", "ratio"], rows)
    print_peak_memory()


if __name__ == "__main__":
    run_sections(speed, states, intervals, realistic, rivals, real, depth, background, control, u2)
