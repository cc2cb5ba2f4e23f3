"""Whether findings on real reads would be confirmed: stability, decoys, the ribosome, planting."""

from functools import cache

import eternafold
import numpy as np
from common import PAPER, known_pairs, molecule, run_sections, table
from rivals import no_reads, shuffled_reads

import iris_rna as iris
from iris_rna.analysis.planting import plantable_helices
from iris_rna.analysis.scores import likely_pairs, pair_f1
from iris_rna.formats.structures import read_structure

FEWEST_READS, DEEP = 20, 100
DISTANT = 1000
TRNA = "RF00005"
PSORALEN_RRNA = (("18S", "comrades"), ("28S", "paris"), ("28S", "paris2-three-arm"))
SHORT_MOLECULES = (("U2", "paris-human"), ("U2", "paris-mouse"), ("7SK", "paris-three-arm"))
CANONICAL = {"AU", "UA", "GC", "CG", "GU", "UG"}


@cache
def short_rnas():
    """(RNA, reads, trusted structure or None) for every short RNA with psoralen reads."""
    library = iris.read_duplexes(PAPER / "transcriptome.bam", PAPER / "references.fa")
    found = []
    for name in library.names:
        if library.used(name) >= FEWEST_READS:
            rna = library.rna(name)
            known = read_structure(PAPER / "rfam-structures.dbn", rna)
            canonical = sum(rna.sequence[i] + rna.sequence[j] in CANONICAL for i, j in known)
            trusted = len(known) >= 18 and canonical >= 0.9 * len(known)
            found.append((rna, library.duplexes(name), known if trusted else None))
    for rna, reads in (molecule(*each) for each in SHORT_MOLECULES):
        found.append((rna, reads, known_pairs(rna)))
    return found


@cache
def folded(name, reads=None):
    return iris.predict(*molecule(name, reads))


def one_per_row(duplexes):
    return duplexes[np.arange(len(duplexes)).repeat(duplexes.counts)].replace(counts=1)


def split(duplexes, share, seed):
    reads = one_per_row(duplexes)
    first = np.random.default_rng(seed).random(len(reads)) < share
    return reads[first], reads[~first]


def partners_shuffled(duplexes, seed):
    """Decoys: the 3' arms of distant reads change places."""
    arms = one_per_row(duplexes).arms.copy()
    far = np.flatnonzero(arms[:, 2] - arms[:, 1] > DISTANT)
    arms[far, 2:] = arms[np.random.default_rng(seed).permutation(far), 2:]
    decoys = iris.Duplexes(arms)
    return decoys[decoys.arms[:, 2] - decoys.arms[:, 1] >= 3]


def f1(ensemble, known):
    return pair_f1(likely_pairs(ensemble.pair_probabilities), known)


def accuracy():
    methods = {
        "IRIS": lambda rna, reads: iris.predict(rna, reads).pair_probabilities,
        "no reads": lambda rna, reads: iris.predict(rna).pair_probabilities,
        "reads slid at random": lambda rna, reads: shuffled_reads(rna, reads, 1),
        "Turner, no reads": lambda rna, reads: no_reads(rna, reads, 1),
    }
    if eternafold.installed():
        methods["EternaFold"] = lambda rna, reads: eternafold.eternafold(rna, reads, 1)
    trusted = [each for each in short_rnas() if each[2] is not None]
    depths = np.array([reads.total for _, reads, _ in trusted])
    sets = {
        "50 reads or more": depths >= 50,
        "100 or more": depths >= DEEP,
        "20-99": depths < DEEP,
        "not tRNA": np.array([TRNA not in rna.name for rna, _, _ in trusted]),
    }
    rows = []
    for name, method in methods.items():
        found = [(method(rna, reads), known) for rna, reads, known in trusted]
        scores = np.array([pair_f1(likely_pairs(each), known) for each, known in found])
        right = sum((each.at(known) >= 0.9).sum() for each, known in found)
        sure = sum(len(each.at_least(0.9)) for each, _ in found)
        rows.append([name, *(scores[kept].mean() for kept in sets.values()), right / sure])
    header = [f"{name} ({kept.sum()})" for name, kept in sets.items()]
    table("F1 on short RNAs", ["method", *header, "known above 0.9"], rows)


def steadiness():
    changed, several = [], []
    deep = [(rna, reads) for rna, reads, _ in short_rnas() if reads.total >= DEEP]
    for rna, reads in deep:
        states = len(iris.predict(rna, reads).structures)
        again = [iris.predict(rna, reads, seed=seed) for seed in (1, 2)]
        again += [iris.predict(rna, split(reads, 0.9, seed)[0]) for seed in range(5)]
        counts = [len(each.structures) for each in again]
        several += [rna.name] * (states > 1)
        changed += [f"{rna.name}: {states}, then {counts}"] * (set(counts) != {states})
    print(f"\nOf {len(deep)} short RNAs, these have several states: {several}")
    print(f"The number changes with 2 seeds or 5 drops of 10% of the reads in: {changed}")


def ribosome():
    rows, sure, true = [], 0, 0
    for name, reads in PSORALEN_RRNA:
        found, known = folded(name, reads), known_pairs(molecule(name)[0])
        pairs = found.pair_probabilities.at_least(0.9)
        right = int((pairs.at(known) > 0).sum())
        sure, true = sure + len(pairs), true + right
        varying = sum(len(domain.structures) > 1 for domain in found.domains)
        rows.append(
            [
                f"{name} {reads}",
                f1(found, known),
                f1(folded(name), known),
                f"{right} of {len(pairs)}",
                f"{varying} of {len(found.domains)}",
                len(found.long_range_switches),
                len(found.conflicts),
                len(found.pseudoknots),
            ]
        )
    header = ["reads", "F1", "without", "known above 0.9", "domains with two states"]
    table("rRNA", [*header, "long-range switches", "conflicts", "pseudoknots"], rows)
    print(f"\nKnown among all pairs above 0.9: {true / sure:.1%}")


def _is_near(group, other):
    return all(a.start < b.end and b.start < a.end for a, b in zip(group, other, strict=True))


def _arms(ensemble, numbers):
    return [(ensemble.groups[n - 1].left, ensemble.groups[n - 1].right) for n in numbers]


def _confirmed(switch, ensemble, other):
    """Whether a conflict of `other` joins groups that hold the switch's two helices."""
    a, b = ((helix.left, helix.right) for helix in switch.helices)
    return any(
        (_is_near(a, x) and _is_near(b, y)) or (_is_near(a, y) and _is_near(b, x))
        for x, y in (_arms(other, conflict.groups) for conflict in other.conflicts)
    )


def _distant_pairs(ensemble):
    return int((np.diff(likely_pairs(ensemble.pair_probabilities)) > DISTANT).sum())


def _distant_groups(ensemble):
    return sum(g.q_value < 0.05 and g.right.start - g.left.end > DISTANT for g in ensemble.groups)


def zika():
    rna, reads = molecule("ZIKV", "comrades")
    found, rows = folded("ZIKV", "comrades"), []
    print(f"\n{found}")
    for seed in range(3):
        halves = [iris.predict(rna, half) for half in split(reads, 0.5, seed)]
        sure = contradicted = switches = confirmed = 0
        for one, other in (halves, halves[::-1]):
            pairs = one.pair_probabilities.at_least(0.9).pairs
            sure += len(pairs)
            contradicted += (other.pair_probabilities.at(pairs) < 0.1).sum()
            switches += len(one.switches)
            confirmed += sum(_confirmed(switch, one, other) for switch in one.switches)
        decoy = iris.predict(rna, partners_shuffled(reads, seed))
        rows.append(
            [
                seed,
                f"{contradicted / sure:.1%} of {sure}",
                f"{confirmed} of {switches}",
                f"{_distant_pairs(decoy)} / {_distant_pairs(found)}",
                f"{_distant_groups(decoy)} / {_distant_groups(found)}",
            ]
        )
    header = [
        "seed",
        "sure pairs contradicted",
        "switches confirmed",
        "distant pairs, decoy / real",
    ]
    table("Zika: halves and decoys", [*header, "distant groups, decoy / real"], rows)
    ends = [h for h in found.helices if h.left.end < 200 and h.right.start > len(rna) - 200]
    print("\nCyclisation:", [f"{h.left}/{h.right} {h.probability:.2f}" for h in ends])
    for first in (2, 3):
        shifted = iris.predict(rna, reads, region=(first, len(rna)))
        same = {_strands(s) for s in shifted.switches} & {_strands(s) for s in found.switches}
        print(f"From base {first}: {len(shifted.switches)} switches, {len(same)} the same")


def _strands(switch):
    return frozenset(helix.left.start + helix.right.end for helix in switch.helices)


def _planted_share(ensemble, copy_start, helix):
    """The proportion on the copy, by a switch that has the helix's 5' strand on both sides."""
    first, last = helix[0, 0] - 15, helix[-1, 0] + 15
    for switch in ensemble.switches:
        on_copy = [each.right.start >= copy_start for each in switch.helices]
        if sum(on_copy) == 1 and all(
            h.left.start <= last and h.left.end > first for h in switch.helices
        ):
            return switch.proportions[on_copy.index(True)]
    return None


def planted():
    long = [(*molecule(*each), known_pairs(molecule(each[0])[0])) for each in PSORALEN_RRNA]
    rows = []
    for name, libraries in (("short RNAs", short_rnas()), ("rRNA", long)):
        sites = [
            (rna, reads, helix)
            for rna, reads, known in libraries
            if known is not None
            for helix in plantable_helices(known, reads)[:4]
        ]
        for share in (0.0, 0.15, 0.3, 0.5, 0.7) if libraries is not long else (0.0, 0.3):
            found, extra = [], 0
            for seed, (rna, reads, helix) in enumerate(sites):
                case = iris.plant_switch(rna, reads, helix, share, seed=seed)
                ensemble = iris.predict(case.rna, case.duplexes)
                found.append(_planted_share(ensemble, len(rna), helix))
                extra += found[-1] is None and bool(ensemble.switches)
            errors = [abs(each - share) for each in found if each is not None]
            rows.append(
                [name, share, f"{len(errors)} of {len(sites)}", np.mean(errors or np.nan), extra]
            )
    table(
        "Planted switches",
        ["in", "share moved", "found", "proportion error", "only other switches"],
        rows,
    )


if __name__ == "__main__":
    run_sections(accuracy, steadiness, ribosome, zika, planted)
