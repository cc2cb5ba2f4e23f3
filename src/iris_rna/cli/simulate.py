"""`iris simulate`: reads from a known ensemble."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iris_rna.cli.read_options import whole_number_from
from iris_rna.runtime.errors import IrisError

if TYPE_CHECKING:
    from iris_rna.model.rna import Rna


def add_parser(commands: Any) -> None:
    summary = "simulate reads from given or random structures"
    parser = commands.add_parser("simulate", help=summary, description=f"{summary.capitalize()}.")
    add = parser.add_argument
    add("-i", "--reference", type=Path, required=True, metavar="REF.fa")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.bam|OUT.bedpe",
        help="the true structures go to this name + .truth.dbn",
    )
    add("--rna", metavar="NAME", help="which RNA, if the FASTA has several")
    source = parser.add_mutually_exclusive_group().add_argument
    source(
        "--structures",
        type=Path,
        metavar="FILE",
        help="dot-brackets, CT, BPSEQ or an ensemble.json",
    )
    source("-K", type=whole_number_from(1), metavar="N", help="number of random structures (2)")
    add("--proportions", type=float, nargs="+", metavar="P", help="one per structure (equal)")
    add("--depth", type=whole_number_from(1), default=1500, metavar="N", help="usable reads (1500)")
    add("--background", type=float, default=0.15, metavar="X", help="share of stray reads (0.15)")
    add("--arm-length", type=float, default=25, metavar="NT", help="mean arm length (25)")
    add(
        "--efficiency-sd",
        type=float,
        default=0.7,
        metavar="X",
        help="sd of the helices' log efficiency (0.7)",
    )
    add("--seed", type=whole_number_from(0), default=0, metavar="N")
    parser.set_defaults(run=lambda args: run(args, parser.error))


def _chosen_rna(args: argparse.Namespace) -> "Rna":
    from iris_rna.formats.fasta import read_fasta
    from iris_rna.formats.names import listing

    rnas = {rna.name: rna for rna in read_fasta(args.reference)}
    if args.rna not in rnas and (args.rna or len(rnas) > 1):
        raise IrisError(f"Choose one RNA of {args.reference} with --rna: {listing(rnas)}.")
    return rnas[args.rna or next(iter(rnas))]


def run(args: argparse.Namespace, usage_error: Callable[[str], None]) -> int:
    from iris_rna.analysis.simulation import Experiment, random_structures, simulate
    from iris_rna.formats.simulated import read_true_ensemble, write_simulation

    try:
        experiment = Experiment(
            reads=args.depth,
            background=args.background,
            arm_length=args.arm_length,
            efficiency_sd=args.efficiency_sd,
        )
    except IrisError as error:
        usage_error(str(error))
    rna = _chosen_rna(args)
    if args.structures:
        structures, proportions = read_true_ensemble(args.structures, rna)
    else:
        count = args.K or len(args.proportions or ()) or 2
        structures, proportions = random_structures(rna, count, seed=args.seed), [1.0] * count
    proportions = args.proportions or proportions
    duplexes = simulate(structures, proportions, experiment, seed=args.seed)
    _, truth = write_simulation(args.output, rna, duplexes, structures, proportions)
    print(f"Wrote {duplexes.total:,} simulated reads to {args.output}, and the truth to {truth}")
    return 0
