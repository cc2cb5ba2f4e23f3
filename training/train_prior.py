"""Train the prior and write it into the package, or with `held-out`, test it by family."""

import argparse
import json
from collections.abc import Callable

import numpy as np
from archive import RIBOSOMAL, Known, families
from likelihood import Settings, fit

from iris_rna.analysis.scores import likely_pairs, pair_f1
from iris_rna.folding.energies import Energies, boltzmann_weights
from iris_rna.folding.features import Tables, corrected_tables
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import Partition
from iris_rna.folding.prior import CORRECTIONS, Prior, trained_weights


def trained_without(*left_out: str) -> Tables:
    return fit([rnas for name, rnas in families().items() if name not in left_out], Settings())


def train() -> None:
    rows = (
        f"{json.dumps(group)}: {json.dumps((values.round(3) + 0).tolist())}"
        for group, values in trained_without(*RIBOSOMAL).items()
    )
    CORRECTIONS.write_text("{\n" + ",\n".join(rows) + "\n}\n")


def scores(weights: Callable[[str], Energies], rnas: list[Known]) -> tuple[float, float]:
    """Mean F1, and the share of pairs above 0.9 that are known."""
    f1, sure = [], []
    for sequence, known in rnas:
        found = Partition(weights(sequence), all_pairs(sequence)).notable()
        f1.append(pair_f1(likely_pairs(found), known))
        sure.append(((found.values > 0.9).sum(), (found.at(known) > 0.9).sum()))
    called, right = np.sum(sure, axis=0)
    return float(np.mean(f1)), right / called


def held_out() -> None:
    print("| family | RNAs | F1, Turner | F1, trained | known above 0.9, Turner | trained |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, rnas in families().items():
        weights = trained_weights
        if name not in RIBOSOMAL:
            weights = Prior(corrected_tables(trained_without(name, *RIBOSOMAL))).weights
        cells = np.transpose([scores(boltzmann_weights, rnas), scores(weights, rnas)]).ravel()
        print(f"| {name} | {len(rnas)} |", *(f"{cell:.3f} |" for cell in cells), flush=True)


if __name__ == "__main__":
    tasks = {"train": train, "held-out": held_out}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks, nargs="?", default="train")
    tasks[parser.parse_args().task]()
