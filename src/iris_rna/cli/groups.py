"""`iris groups`: the reads of each duplex group of a result, by name."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display, say
from iris_rna.cli.read_options import add_read_options, read_options, whole_number_from
from iris_rna.runtime.errors import FormatError, IrisError


def add_parser(commands: Any) -> None:
    summary = "list the reads of a result's duplex groups, by name"
    parser = commands.add_parser("groups", help=summary, description=f"{summary.capitalize()}.")
    add = parser.add_argument
    add("ensemble", type=Path, metavar="ENSEMBLE.json")
    add("-i", "--reference", type=Path, required=True, metavar="REF.fa", help="as for predict")
    add("-r", "--reads", type=Path, nargs="+", action="extend", required=True, help="likewise")
    add("-o", "--output", type=Path, required=True, metavar="READS.tsv[.gz]")
    add(
        "--group",
        type=whole_number_from(1),
        action="append",
        metavar="N",
        help="only this group of duplexes.tsv; repeatable",
    )
    add_read_options(parser)
    parser.set_defaults(run=run)


def _holds(path: Path, table: bytes) -> bool:
    """Compares the text, as another version of a compressor may give other bytes."""
    from iris_rna.formats.text import opened

    try:
        with opened(path) as stream:
            return stream.read(len(table) + 1) == table
    except FormatError:
        return False


def run(args: argparse.Namespace) -> int:
    import numpy as np
    from xopen import xopen

    from iris_rna.analysis.duplex_groups import group_numbers
    from iris_rna.formats.result_tables import group_reads_table
    from iris_rna.model.ensemble import Ensemble
    from iris_rna.reads import ReadRules, read_duplexes
    from iris_rna.runtime.atomic import replacing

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
    if library.rna(name).sequence != ensemble.sequence:
        raise IrisError(
            f"The sequence of {name} in {args.reference} differs from that in {args.ensemble}. "
            "Give the reference, and any --annotation, that the result was made with."
        )
    duplexes = library.duplexes(name)
    numbers = group_numbers(ensemble, duplexes)
    if duplexes[numbers > 0].total != sum(group.reads for group in ensemble.groups):
        say("Note: These are not just the reads of the result, so the groups' counts differ.")
    if args.group:
        numbers[~np.isin(numbers, args.group)] = 0
    table = group_reads_table(duplexes, numbers, library.read_names(name)).encode()
    if output.exists() and not _holds(output, table):
        raise IrisError(f"{output} exists. Choose another -o.")
    with replacing(output) as partial, xopen(partial, "wb", threads=0) as file:
        file.write(table)
    print(f"Wrote {duplexes[numbers > 0].total:,} reads to {output}")
    return 0
