"""`iris evaluate`: an ensemble against independent data."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display


def add_parser(commands: Any) -> None:
    summary = "score an ensemble, beside the MFE and the read-free Boltzmann ensemble"
    parser = commands.add_parser("evaluate", help=summary, description=f"S{summary[1:]}.")
    parser.add_argument("ensemble", type=Path, metavar="ENSEMBLE.json")
    for option, metavar, meaning in (
        ("--reactivity", "FILE", "icSHAPE scores, for the log-likelihood"),
        ("--train", "STRUCTURES", "refit the Beta distributions to these RNAs' reactivities"),
        ("--alignment", "FILE.sto", "a Stockholm alignment, for the conservation KL"),
        ("--mutual-information", "MATRIX", "an n x n matrix, for the conservation KL"),
        ("--structure", "FILE", "a known structure, for sensitivity, precision and F1"),
    ):
        parser.add_argument(option, type=Path, metavar=metavar, help=meaning)
    parser.set_defaults(run=lambda args: run(args, parser.error))


def run(args: argparse.Namespace, usage_error: Callable[[str], None]) -> int:
    names = ("reactivity", "alignment", "mutual_information", "structure")
    if not (given := {name: getattr(args, name) for name in names if getattr(args, name)}):
        usage_error("give --reactivity, --alignment, --mutual-information or --structure")

    from iris_rna.analysis.evaluation.compare import evaluate
    from iris_rna.analysis.evaluation.icshape import PAPER_FITS

    with progress_display() as progress:
        progress("Folding without reads", 0)
        evaluation = evaluate(args.ensemble, betas=args.train or PAPER_FITS, **given)
    print(evaluation)
    return 0
