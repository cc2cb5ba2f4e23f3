"""The paper's Tables 1 and 2 beside ours, and the speed of its method."""

import numpy as np
from common import (
    PAPER,
    cpu_seconds,
    human_rnas,
    print_peak_memory,
    published,
    run_sections,
    table,
    wall_seconds,
)

import iris_rna as iris
from iris_rna.analysis.evaluation.conservation import mutual_information_from
from iris_rna.folding.vienna import minimum_energy_fold
from iris_rna.formats.conservation_files import read_matrix
from iris_rna.methods.paper.candidates import Candidates, PaperParameters
from iris_rna.model.structure import dot_bracket_from_pairs, stem_pairs

KS = (1, 2, 3)
TIMED_EVERY = 10


def ensembles(name, threads=None):
    reads = PAPER / "reads" / f"{name}.bam"
    return iris.predict_each_k(PAPER / "references.fa", reads, KS, method="paper", threads=threads)


def matrix_of(name):
    path = PAPER / "mutual-information" / f"{name}.tsv.gz"
    return path if path.exists() else None


def same_ensemble(ours, theirs):
    expected = {state["dot_bracket"]: state["proportion"] for state in theirs["structures"]}
    found = {state.dot_bracket: state.proportion for state in ours.structures}
    return found.keys() == expected.keys() and all(
        abs(found[s] - expected[s]) < 1e-3 for s in found
    )


def tables():
    scores, same = {}, 0
    for name, expected in published().items():
        found = ensembles(name)
        same += sum(same_ensemble(found[k], expected["ensembles"][str(k)]) for k in KS)
        evidence = {"reactivity": PAPER / "icSHAPE.out", "mutual_information": matrix_of(name)}
        scores[name] = [iris.evaluate(found[k], **evidence).scores for k in KS]
    for title, score in (
        ("Table 1: conservation KL", "conservation_kl"),
        ("Table 2: icSHAPE log-likelihood", "icshape_log_likelihood"),
    ):
        rows, worst = [], 0
        for name, by_k in scores.items():
            if score in by_k[0]["IRIS"]:
                expected = published()[name]
                theirs = [
                    each[score] for each in (expected["mfe"], *expected["ensembles"].values())
                ]
                ours = [by_k[0]["MFE"][score], *(each["IRIS"][score] for each in by_k)]
                worst = max(worst, *np.abs(np.subtract(ours, theirs)))
                cells = [f"{a:.1f} / {b:.1f}" for a, b in zip(theirs, ours, strict=True)]
                rows.append([name, *cells, f"{by_k[0]['Boltzmann'][score]:.1f}"])
        header = ["RNA", "MFE", "K = 1", "K = 2", "K = 3", "Boltzmann, no reads"]
        table(f"{title} (published / ours)", header, rows)
        print(f"\nLargest difference: {worst:.3f}")
    print(f"Same structures, and proportions within 0.001: {same} of {3 * len(scores)} ensembles")


def information():
    rows = []
    for name in filter(matrix_of, published()):
        rna = human_rnas()[published()[name]["reference"]]
        ours = mutual_information_from(PAPER / "alignments" / f"{name}.sto", rna)
        upper = np.triu_indices(len(rna), 1)
        r = np.corrcoef(ours[upper], read_matrix(matrix_of(name), rna)[upper])[0, 1]
        rows.append([name, f"{r:.4f}"])
    table("Our mutual information against R-scape's", ["RNA", "Pearson r"], rows)


def vienna_seconds(name):
    """One ViennaRNA fold per constraint, timed on a regular sample of them."""
    rna = human_rnas()[published()[name]["reference"]]
    library = iris.read_duplexes(PAPER / "reads" / f"{name}.bam", rna, rules=iris.ReadRules.paper())
    parameters = PaperParameters.for_length(len(rna))
    candidates = Candidates(rna.sequence, library.duplexes(rna.name), parameters)
    forced = [
        dot_bracket_from_pairs(len(rna), np.concatenate([stem_pairs(*s) for s in stems]))
        for stems in candidates.stems[candidates.constraints[::TIMED_EVERY]]
    ]
    seconds, _ = cpu_seconds(lambda: [minimum_energy_fold(rna.sequence, each) for each in forced])
    return seconds * len(candidates.constraints) / len(forced)


def speed():
    ensembles("SNORD16")
    rows = [
        [name, *(wall_seconds(ensembles, name, n) for n in (1, 2)), vienna_seconds(name)]
        for name in published()
    ]
    rows.append(["all nine", *(sum(row[column] for row in rows) for column in (1, 2, 3))])
    table(
        "Seconds from BAM to ensembles",
        ["RNA", "one core", "two cores", "ViennaRNA's folds alone", "over one core", "over two"],
        ([*row, f"{row[3] / row[1]:.0f}", f"{row[3] / row[2]:.0f}"] for row in rows),
    )
    print_peak_memory()


if __name__ == "__main__":
    run_sections(tables, information, speed)
