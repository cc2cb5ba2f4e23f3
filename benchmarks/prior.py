"""Folding without reads: Turner's model, our prior and EternaFold; and with reactivities."""

import sys
from pathlib import Path

import eternafold
import numpy as np
import RNA
from common import PAPER, human_rnas, known_pairs, molecule, run_sections, table

import iris_rna as iris
from iris_rna.analysis.scores import likely_pairs, pair_f1
from iris_rna.folding.energies import boltzmann_weights
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import LOCAL_SPAN, Partition
from iris_rna.folding.prior import trained_weights
from iris_rna.formats.structures import read_structures
from iris_rna.methods.maxent.reactivity import CALIBRATIONS, likely_probe
from iris_rna.model.structure import pairs_from_dot_bracket

sys.path.append(str(Path(__file__).resolve().parents[1] / "training"))
from profiles import profiles

FEWEST_READS, FEWEST_PAIRS, CANONICAL = 20, 18, 0.9
TRNA = "RF00005"  # the one family of these that the prior was trained on
BINS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.01)


def fold(weights, sequence):
    return Partition(weights(sequence), all_pairs(sequence, LOCAL_SPAN)).notable()


def models():
    yield "Turner", lambda rna: fold(boltzmann_weights, rna.sequence)
    yield "trained", lambda rna: fold(trained_weights, rna.sequence)
    yield "IRIS", lambda rna: iris.predict(rna).pair_probabilities
    if eternafold.installed():
        yield "EternaFold", lambda rna: eternafold.eternafold(rna, None, None)
    else:
        print(f"EternaFold: not installed. Set {eternafold.VARIABLE}.")


def molecules(*names):
    return [(rna, known_pairs(rna)) for rna, _ in map(molecule, names)]


def short_rnas():
    library = iris.read_duplexes(PAPER / "transcriptome.bam", PAPER / "references.fa")
    for record in read_structures(PAPER / "rfam-structures.dbn"):
        rna, known = human_rnas()[record.name], record.pairs
        enough = library.used(rna.name) >= FEWEST_READS and len(known) >= FEWEST_PAIRS
        if enough and (all_pairs(rna.sequence).rows_of(known) >= 0).mean() >= CANONICAL:
            yield rna, known
    yield from molecules("U2", "U3", "7SK")


def share_known(results):
    """In each bin of probability, with the number of pairs there."""
    called = sum(np.histogram(found.values, BINS)[0] for found, _ in results)
    right = sum(np.histogram(found.at(known), BINS)[0] for found, known in results)
    return [f"{r / max(c, 1):.2f} ({c})" for r, c in zip(right, called, strict=True)]


def no_reads():
    short = list(short_rnas())
    sets = {
        "short RNAs": short,
        "not tRNA": [(rna, known) for rna, known in short if TRNA not in rna.name],
        "18S": molecules("18S"),
        "28S": molecules("28S"),
    }
    f1, calibration = [], []
    for name, model in models():
        results = {key: [(model(rna), known) for rna, known in sets[key]] for key in sets}
        scores = ([pair_f1(likely_pairs(p), known) for p, known in r] for r in results.values())
        f1.append([name, *map(np.mean, scores)])
        calibration += [[key, name, *share_known(results[key])] for key in sets]
    table("F1 without reads", ["model", *(f"{key} ({len(sets[key])})" for key in sets)], f1)
    header = ["RNAs", "model", *(f"from {low}" for low in BINS[:-1])]
    table("Share of pairs that are known, by probability", header, sorted(calibration))


def deigan(profile):
    """ViennaRNA's optimum, on values scaled so that the top 2-10% average 1."""
    values = np.maximum(profile.reactivity, 0)
    if profile.probe == "DMS":
        values[np.isin(list(profile.sequence), ("G", "U"))] = np.nan
    low, high = np.nanquantile(values, (0.9, 0.98), method="nearest")
    values /= values[(values >= low) & (values <= high)].mean()
    compound = RNA.fold_compound(profile.sequence, RNA.md(max_bp_span=LOCAL_SPAN))
    compound.sc_add_SHAPE_deigan([-999.0, *np.nan_to_num(values, nan=-999)], 1.8, -0.6)
    return pairs_from_dot_bracket(compound.mfe()[0])


def probing():
    def scores(each):
        guess = likely_probe(each.reactivity, each.sequence)
        rna = iris.Rna("probed", each.sequence)
        predictions = (
            likely_pairs(fold(boltzmann_weights, each.sequence)),
            deigan(each),
            likely_pairs(iris.predict(rna).pair_probabilities),
            likely_pairs(iris.predict(rna, reactivity=each.reactivity).pair_probabilities),
        )
        return [guess == each.probe, *(pair_f1(pairs, each.pairs) for pairs in predictions)]

    rows = []
    for probe in CALIBRATIONS:
        found = np.array([scores(each) for each in profiles() if each.probe == probe])
        rows.append([probe, f"{found[:, 0].sum():.0f} of {len(found)}", *found[:, 1:].mean(axis=0)])
    header = ["probe", "recognised", "Turner", "with Deigan", "IRIS", "with reactivities"]
    table("F1 with the probe guessed, on the profiles that calibrated it", header, rows)


if __name__ == "__main__":
    run_sections(no_reads, probing)
