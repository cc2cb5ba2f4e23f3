"""`iris example`: a whole run on the embedded sample."""

import argparse
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display
from iris_rna.cli.predict import show


def add_parser(commands: Any) -> None:
    summary = "run a small sample: U2 snRNA with simulated reads"
    parser = commands.add_parser("example", help=summary, description=f"R{summary[1:]}.")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("iris-example"),
        metavar="DIR",
        help="(%(default)s)",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    import shlex

    from iris_rna.run.batch import predict_all
    from iris_rna.run.example import PROPORTIONS, place_example_inputs

    notes: list[str] = []
    with progress_display() as progress:
        reference, reads = place_example_inputs(args.output, notes)
        for note in notes:
            print(f"Note: {note}")
        shares = " and ".join(f"{share:.0%}" for share in PROPORTIONS)
        command = shlex.join(map(str, ("-i", reference, "-r", reads, "-o", args.output)))
        print(f"Human U2 snRNA, with reads simulated from two conformations at {shares}.")
        print(f"$ iris predict {command}\n", flush=True)
        result = predict_all(reference, reads, args.output, progress=progress)
    return show(result)
