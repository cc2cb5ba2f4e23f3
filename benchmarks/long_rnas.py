"""Whole rRNAs and viral genomes, pseudoknots, and independent switches."""

from itertools import pairwise

import numpy as np
from cases import cases
from common import (
    MOLECULES,
    PAPER,
    known_pairs,
    molecule,
    random_rna,
    run_sections,
    shuffled,
    table,
)
from rivals import mfe
from scipy.stats import mannwhitneyu

import iris_rna as iris
from iris_rna.analysis.scores import agreement, likely_pairs
from iris_rna.folding.vienna import minimum_energy_fold
from iris_rna.formats.reactivity import read_reactivity
from iris_rna.model.structure import (
    PairProbabilities,
    crosses,
    dot_bracket_from_pairs,
    dot_bracket_with_knots,
    pairs_from_dot_bracket,
    stem_pairs,
)

COMPLEMENT = str.maketrans("ACGU", "UGCA")
NEAR_BORDER = 30


def rrna():
    rna, paris = molecule("28S", "paris")
    known, shape = known_pairs(rna), MOLECULES / "28S" / "icSHAPE_HEK293.shape"
    runs = {
        "paris": (paris, {}),
        "no reads": (None, {}),
        "paris, shuffled": (shuffled(paris, len(rna)), {}),
        "paris with icSHAPE": (paris, {"reactivity": shape}),
        "icSHAPE alone": (None, {"reactivity": shape}),
        "paris2-three-arm": (molecule("28S", "paris2-three-arm")[1], {}),
        "ric-seq": (molecule("28S", "ric-seq")[1], {"protocol": "RIC-seq"}),
        "karr-seq": (molecule("28S", "karr-seq")[1], {"protocol": "KARR-seq"}),
    }
    true = PairProbabilities.of_mixture([known], [1.0])

    def row(name):
        found = iris.predict(rna, runs[name][0], **runs[name][1])
        real = sum(true.at(knot.pairs).mean() > 0.5 for knot in found.pseudoknots)
        scores = agreement(likely_pairs(found.pair_probabilities), known)
        return [name, *scores, f"{len(found.pseudoknots)} ({real} known)"]

    rows = [["MFE", *agreement(mfe(rna, None, 1).pairs, known), ""], *map(row, runs)]
    table("28S rRNA", ["evidence", "sensitivity", "precision", "F1", "pseudoknots"], rows)


def unpaired_auc(probabilities, reactivity, threshold):
    """How well being unpaired ranks bases with a reactivity above `threshold` over the rest."""
    unpaired = 1 - probabilities.paired(len(reactivity))
    high, low = unpaired[reactivity > threshold], unpaired[reactivity <= threshold]
    return mannwhitneyu(high, low).statistic / len(high) / len(low)


def structure_auc(probabilities, reactivity):
    """How well reactivity ranks the predicted unpaired bases over the paired ones."""
    paired, measured = probabilities.paired(len(reactivity)) > 0.5, ~np.isnan(reactivity)
    free, bound = reactivity[measured & ~paired], reactivity[measured & paired]
    return mannwhitneyu(free, bound).statistic / len(free) / len(bound)


def zika():
    rna, duplexes = molecule("ZIKV", "comrades")
    found, read_free = iris.predict(rna, duplexes), iris.predict(rna)
    ends = [
        h for h in found.long_range_helices if h.left.end < 200 and h.right.start > len(rna) - 200
    ]
    rows = ([f"{h.left}/{h.right}", h.probability, h.reads] for h in ends)
    table("Zika: helices between the two ends", ["helix", "probability", "reads"], rows)

    published = np.loadtxt(MOLECULES / "ZIKV" / "domains_Li2018.tsv", int)[1:, 0] - 1
    random = np.random.default_rng(0)

    def near(borders):
        return int((np.abs(borders[:, None] - published).min(axis=1) <= NEAR_BORDER).sum())

    rows = []
    for name, ensemble in (("COMRADES", found), ("no reads", read_free)):
        sizes = np.array([len(domain.span) for domain in ensemble.domains])
        chance = np.array([near(np.cumsum(random.permutation(sizes))[:-1]) for _ in range(10_000)])
        hits = near(np.cumsum(sizes)[:-1])
        rows.append(
            [name, len(sizes) - 1, hits, f"{chance.mean():.1f}", f"{np.mean(chance >= hits):.4f}"]
        )
    header = [
        "run",
        "borders",
        f"within {NEAR_BORDER} nt of a published one",
        "shuffled domains",
        "p",
    ]
    table("Zika: domain borders", header, rows)

    scores = read_reactivity(MOLECULES / "ZIKV" / "icSHAPE_invivo_PRVABC59.shape", rna)
    rows = (
        [
            name,
            structure_auc(e.pair_probabilities, scores),
            unpaired_auc(e.pair_probabilities, scores, 0.5),
        ]
        for name, e in (("COMRADES", found), ("no reads", read_free))
    )
    header = ["run", "AUC of icSHAPE for unpaired bases", "AUC of P(unpaired) for icSHAPE > 0.5"]
    table("Zika: icSHAPE withheld", header, rows)


def planted_knot(rna, structure, random):
    """The RNA with a few unpaired bases rewritten, so that they pair with a hairpin's loop."""
    pairs, size = pairs_from_dot_bracket(structure), int(random.integers(5, 9))
    free = [
        start for start in range(len(rna) - size) if structure[start : start + size] == "." * size
    ]
    options = [(a, b) for a in free for b in free if 30 <= b - a <= 150]
    for a, b in random.permutation(options):
        knot = stem_pairs(a, b + size - 1, size)
        if crosses(pairs, *knot[0]).sum() >= 4:
            strand = rna.sequence[a : a + size].translate(COMPLEMENT)[::-1]
            sequence = rna.sequence[:b] + strand + rna.sequence[b + size :]
            return sequence, dot_bracket_from_pairs(len(rna), pairs, [knot]), knot
    return None


def frameshift_element(flank):
    """SARS-CoV-2's pseudoknot by cryo-EM, between flanks that fold on their own."""
    rna, _ = molecule("SARS2")
    pairs = known_pairs(rna, "cryoEM_6XRZ_frameshift_pseudoknot")
    first, end = pairs.min(), pairs.max() + 1
    flanks = rna.sequence[first - flank : first], rna.sequence[end : end + flank]
    before, after = (minimum_energy_fold(each)[0] for each in flanks)
    structure = before + dot_bracket_with_knots(end - first, pairs - first) + after
    knot = pairs_from_dot_bracket(structure.translate(str.maketrans("()", "..")))
    return rna.sequence[first - flank : end + flank], structure, knot


def knot_found(sequence, structure, knot, seed):
    """Whether one state holds most of the crossing helix together with a helix that it crosses."""
    found = iris.predict(sequence, iris.simulate([structure], seed=seed))
    return any(
        agreement(state.pairs, knot).sensitivity >= 0.5
        and crosses(state.pairs, *knot[len(knot) // 2]).any()
        for state in found.structures
    )


def pseudoknots(some_cases=None):
    random = np.random.default_rng(0)
    planted = [planted_knot(c.rna, c.structures[0], random) for c in some_cases or cases(1)]
    kinds = {
        "planted in human RNAs": list(filter(None, planted)),
        "frameshift element": [frameshift_element(flank) for flank in (15, 40, 80, 120)] * 5,
    }
    rows = (
        [kind, len(found), np.mean([knot_found(*each, seed) for seed, each in enumerate(found)])]
        for kind, found in kinds.items()
    )
    table("Simulated pseudoknots", ["kind", "cases", "crossing helix found"], rows)
    rmrp = iris.predict(PAPER / "references.fa", PAPER / "reads" / "RMRP.bam")
    print("\nRMRP:", [f"{h.left}/{h.right}, {h.reads} reads" for h in rmrp.pseudoknots] or "none")


def switches():
    rows, two_state = [], cases(2)
    for seed, (a, b) in enumerate(pairwise(two_state[:7])):
        spacer = random_rna(2000, seed)
        (middle,) = iris.random_structures(spacer, 1, seed=seed)
        rna = iris.Rna("joined", a.rna.sequence + spacer.sequence + b.rna.sequence)
        structures = [x + middle + y for x in a.structures for y in b.structures]
        experiment = iris.Experiment(reads=15_000, efficiency_sd=0.2)
        duplexes = iris.simulate(
            structures, np.outer((0.8, 0.2), (0.55, 0.45)).ravel(), experiment, seed=seed
        )
        ensemble = iris.predict(rna, duplexes)
        varying = [domain for domain in ensemble.domains if domain.switches]
        places = (
            (0, len(a.rna)),
            (len(a.rna), len(rna) - len(b.rna)),
            (len(rna) - len(b.rna), len(rna)),
        )
        cells = (
            ", ".join(
                f"{domain.structures[0].proportion:.2f}"
                for domain in varying
                if start <= domain.switches[0].helices[0].left.start < end
            )
            or "none"
            for start, end in places
        )
        rows.append([seed, *cells])
    table(
        "Two switches 2 kb apart", ["case", "first (0.80)", "between (none)", "second (0.55)"], rows
    )


if __name__ == "__main__":
    run_sections(rrna, zika, pseudoknots, switches)
