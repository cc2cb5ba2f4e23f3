"""`iris groups`: the reads of each duplex group of a result, by name."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display, say
from iris_rna.cli.read_options import add_read_options, read_options, whole_number_from
from iris_rna.runtime.errors import IrisError


def add_parser(commands: Any) -> None:
    summary = "list the reads of a result's duplex groups, by name"
    parser = commands.add_parser("groups", help=summary, description=f"{summary.capitalize()}.")
    add = parser.add_argument
    add("ensemble", type=Path, metavar="ENSEMBLE.json")
    add("-i", "--reference", type=Path, required=True, metavar="REF.fa", help="as for predict")
    add("-r", "--reads", type=Path, nargs="+", action="extend", required=True, help="likewise")
    add("-o", "--output", type=Path, required=True, metavar="READS.tsv")
    add(
        "--group",
        type=whole_number_from(1),
        action="append",
        metavar="N",
        help="only this group of duplexes.tsv; repeatable",
    )
    add_read_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from iris_rna.analysis.duplex_groups import group_numbers
    from iris_rna.formats.result_tables import group_reads_table
    from iris_rna.model.ensemble import Ensemble
    from iris_rna.reads import ReadRules, read_duplexes
    from iris_rna.runtime.atomic import write_atomically

    ensemble, output = Ensemble.load(args.ensemble), args.output
    if not ensemble.groups:
        raise IrisError(f"{args.ensemble} lists no duplex groups.")
    if max(args.group or [0]) > len(ensemble.groups):
        raise IrisError(f"{args.ensemble} has groups 1 to {len(ensemble.groups):,} only.")
    stored = ensemble.parameters
    rules = ReadRules(**{f.name: stored[f.name] for f in fields(ReadRules) if f.name in stored})
    with progress_display() as progress:
        library = read_duplexes(
            args.reads,
            args.reference,
            rnas=[ensemble.rna],
            keep_names=True,
            progress=progress,
            **read_options(args, rules),
        )
    (name,) = library.names
    duplexes = library.duplexes(name)
    numbers = group_numbers(ensemble, duplexes)
    if duplexes[numbers > 0].total != sum(group.reads for group in ensemble.groups):
        say("Note: These are not just the reads of the result, so the groups' counts differ.")
    if args.group:
        numbers[~np.isin(numbers, args.group)] = 0
    table = group_reads_table(duplexes, numbers, library.read_names(name)).encode()
    if output.exists() and (not output.is_file() or output.read_bytes() != table):
        raise IrisError(f"{output} exists. Choose another -o.")
    write_atomically(output, table)
    print(f"Wrote {duplexes[numbers > 0].total:,} reads to {output}")
    return 0
