"""`iris example`: a whole run on the embedded sample."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display
from iris_rna.cli.predict import show


def add_parser(commands: Any) -> None:
    summary = "run a small sample: U2 snRNA with simulated reads"
    parser = commands.add_parser("example", help=summary, description=f"R{summary[1:]}.")
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="DIR", help="(iris-example, or iris-comparison)")
    add("--compare", action="store_true", help="compare two conditions, of two replicates each")
    parser.set_defaults(run=run)


def _shares(proportions: Sequence[float]) -> str:
    return " and ".join(f"{share:.0%}" for share in proportions)


def run(args: argparse.Namespace) -> int:
    import shlex

    from iris_rna.run.batch import compare, predict_all
    from iris_rna.run.example import CONDITIONS, PROPORTIONS, place_example_inputs

    output = args.output or Path("iris-comparison" if args.compare else "iris-example")
    command, option, shares = "predict", "-r", _shares(PROPORTIONS)
    if args.compare:
        command, option = "compare", "--samples"
        shares = ", and at ".join(f"{_shares(own)} {name}" for name, own in CONDITIONS.items())
    notes: list[str] = []
    with progress_display() as progress:
        reference, reads = place_example_inputs(output, notes, compare=args.compare)
        for note in notes:
            print(f"Note: {note}")
        words = shlex.join(map(str, (command, "-i", reference, option, reads, "-o", output)))
        print(f"Human U2 snRNA, with reads simulated from two conformations at {shares}.")
        print(f"$ iris {words}\n", flush=True)
        function = compare if args.compare else predict_all
        result = function(reference, reads, output, progress=progress)
    return show(result)
