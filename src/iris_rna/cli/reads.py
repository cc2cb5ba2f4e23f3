"""`iris reads`: the usable duplexes as BEDPE, and the fate of every read."""

import argparse
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display, say
from iris_rna.cli.read_options import add_read_options, read_options, whole_number_from
from iris_rna.runtime.errors import IrisError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "reads",
        help="write the usable duplexes, and count the fate of every read",
        description="Write the usable duplexes as BEDPE, and count the fate of every read.",
    )
    parser.add_argument(
        "-i", "--reference", type=Path, metavar="REF.fa", help="the FASTA that they map to"
    )
    parser.add_argument(
        "-r",
        "--reads",
        type=Path,
        nargs="+",
        action="extend",
        required=True,
        help="FASTQ, SAM, BAM, CRAM, Chimeric.out.junction, .hyb, BEDPE, .pairs or Juicer medium",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="ARMS.bedpe")
    parser.add_argument(
        "--rna", action="append", default=[], metavar="NAME", help="only this RNA; repeatable"
    )
    parser.add_argument(
        "--between",
        action="store_true",
        help="also write the reads that join two RNAs, or two copies of one",
    )
    parser.add_argument(
        "--threads", type=whole_number_from(1), metavar="N", help="cores for mapping FASTQ (all)"
    )
    add_read_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from iris_rna.formats.bedpe import is_ours, write_bedpe
    from iris_rna.reads import ReadRules, describe_reads, explain_no_reads, read_duplexes

    output = args.output
    if output.exists():
        if any(path.exists() and path.samefile(output) for path in args.reads):
            raise IrisError(f"{output} is also an input. Choose another -o.")
        if not is_ours(output):
            raise IrisError(f"{output} exists, and IRIS did not write it. Choose another -o.")
    with progress_display() as progress:
        options = read_options(args, ReadRules()) | {"threads": args.threads}
        library = read_duplexes(
            args.reads, args.reference, rnas=args.rna, keep_names=True, progress=progress, **options
        )
    duplexes = {name: library.duplexes(name) for name in library.names if library.used(name)}
    between = library.between if args.between else None
    write_bedpe(
        output,
        duplexes,
        lambda rna: (library.read_names(rna), library.ligations(rna)),
        between,
        (library.between_read_names(), library.between_ligations) if between else None,
        library.turned,
    )
    for note in library.notes:
        say(f"Note: {note}")
    print(describe_reads(library.fates, library.sample_fates))
    for diagnosis in library.diagnoses:
        say(f"Warning: {diagnosis}")
    if not duplexes and not between:
        say(explain_no_reads(library.fates))
    if library.between and not between:
        say("Note: --between also writes the reads that join two molecules.")
    total = sum(rows.total for rows in duplexes.values())
    rnas = next(iter(duplexes)) if len(duplexes) == 1 else f"{len(duplexes):,} RNAs"
    written = [f"{total:,} duplexes of {rnas}"] if total else []
    written += [f"{between.total:,} duplexes between molecules"] if between else []
    print(f"Wrote {' and '.join(written)} to {output}" if written else f"{output} is empty.")
    return 0
