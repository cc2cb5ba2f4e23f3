"""`iris support`: the reads behind a given structure."""

import argparse
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display
from iris_rna.cli.read_options import add_read_options, read_options


def add_parser(commands: Any) -> None:
    summary = "count the reads behind each helix of your own structures, and rank these"
    parser = commands.add_parser("support", help=summary, description=f"{summary.capitalize()}.")
    add = parser.add_argument
    paths: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend"}
    add("-i", "--reference", type=Path, required=True, metavar="REF.fa", help="as for predict")
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("-r", "--reads", **paths, help="likewise")
    source("--samples", type=Path, metavar="SHEET", help="likewise")
    add(
        "--structure",
        **paths,
        required=True,
        metavar="FILE",
        help="dot-brackets, CT, BPSEQ, a list of pairs or an ensemble.json",
    )
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.tsv",
        help="the helices; the groups that they miss go to OUT.groups.tsv",
    )
    add("--rna", metavar="NAME", help="which RNA, if the structure does not tell")
    add("--control", **paths, metavar="READS", help="a library without crosslinking")
    add_read_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from iris_rna.formats.verdict_tables import missed_table, support_table
    from iris_rna.reads import ReadRules
    from iris_rna.run.support import support
    from iris_rna.store.loose_files import LooseFiles

    paths = args.output, args.output.with_name(f"{args.output.stem}.groups{args.output.suffix}")
    output = LooseFiles(paths)
    given = {name: getattr(args, name) for name in ("samples", "control", "rna")}
    with progress_display() as progress:
        options = given | read_options(args, ReadRules())
        found = support(args.reference, args.reads, args.structure, progress=progress, **options)
    notes = output.write([support_table(found), missed_table(found)])
    print(found, *(f"Note: {note}" for note in notes), sep="\n")
    print("Wrote the helices to {}, and the groups that they miss to {}".format(*paths))
    return 0
