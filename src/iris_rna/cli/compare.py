"""`iris compare`: what changes between conditions."""

from typing import Any

from iris_rna.cli import predict


def add_parser(commands: Any) -> None:
    summary = "find the duplexes and switches that change between conditions"
    parser = commands.add_parser("compare", help=summary, description=f"{summary.capitalize()}.")
    predict.add_options(parser, compare=True)
