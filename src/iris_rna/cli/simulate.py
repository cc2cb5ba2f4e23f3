"""`iris simulate`: reads from a known ensemble."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iris_rna.cli.simulate_options import add_options
from iris_rna.runtime.errors import IrisError

if TYPE_CHECKING:
    from iris_rna.analysis.simulation import Experiment
    from iris_rna.model.duplexes import Duplexes
    from iris_rna.model.rna import Rna

ONLY_CONDITION = "replicate"
# Their defaults are `Experiment`'s, so that None here means an option that was not given.
EXPERIMENT_OPTIONS = (
    "background",
    "arm_length",
    "efficiency_sd",
    "contacts",
    "stripes",
    "silent",
    "dispersion",
)


def add_parser(commands: Any) -> None:
    summary = "simulate reads from given or random structures"
    parser = commands.add_parser("simulate", help=summary, description=f"{summary.capitalize()}.")
    add_options(parser)
    parser.set_defaults(run=lambda args: run(args, parser.error))


def _option(name: str) -> str:
    return "-K" if name == "K" else f"--{name.replace('_', '-')}"


def _chosen_rna(args: argparse.Namespace) -> "Rna":
    from iris_rna.formats.fasta import read_fasta
    from iris_rna.formats.names import listing

    rnas = {rna.name: rna for rna in read_fasta(args.reference)}
    if args.rna not in rnas and (args.rna or len(rnas) > 1):
        raise IrisError(f"Choose one RNA of {args.reference} with --rna: {listing(rnas)}.")
    return rnas[args.rna or next(iter(rnas))]


def _refuse_to_overwrite_inputs(args: argparse.Namespace) -> None:
    from iris_rna.formats.simulated import condition_files, simulation_files

    reads = [args.output]
    if args.condition or args.replicates:
        names = list(dict(args.condition or ())) or [ONLY_CONDITION]
        reads = list(condition_files(args.output, names, args.replicates or 2))
    for file in (f for r in reads for f in simulation_files(r, with_reference=bool(args.plant))):
        for option in ("reference", "structures", "like", "plant"):
            given = getattr(args, option)
            if given and given.exists() and file.exists() and file.samefile(given):
                raise IrisError(
                    f"-o {args.output} would overwrite {given}, the input of --{option}. "
                    "Choose another -o."
                )


def _arms_of(path: Path, reference: Path) -> "Duplexes":
    import numpy as np

    from iris_rna.formats.fastq import is_fastq
    from iris_rna.model.duplexes import Duplexes
    from iris_rna.reads import read_duplexes

    # Mapped reads may be of any RNAs, which the reference need not hold.
    library = read_duplexes(path, reference if is_fastq(path) else None)
    own = (library.duplexes(name) for name in library.names if library.used(name))
    whole = (reads[reads.extent == 0].arms for reads in own)
    return Duplexes(np.concatenate([np.empty((0, 4), int), *whole]))


def _plant(args: argparse.Namespace, rna: "Rna", structure: str) -> int:
    from iris_rna.analysis.planting import FEWEST_READS, plant_switch, plantable_helices
    from iris_rna.formats.simulated import write_simulation
    from iris_rna.model.structure import dot_bracket_from_pairs, pairs_from_dot_bracket
    from iris_rna.reads import read_duplexes

    reads = read_duplexes(args.plant, args.reference, rnas=[rna.name]).duplexes(rna.name)
    if not (helices := plantable_helices(pairs_from_dot_bracket(structure), reads)):
        raise IrisError(f"No helix of {args.structures} has {FEWEST_READS} reads to plant in.")
    kept, moved = args.proportions or (0.7, 0.3)
    case = plant_switch(rna, reads, helices[0], moved / (kept + moved), seed=args.seed)
    sides = [dot_bracket_from_pairs(len(case.rna), helix) for helix in (case.helix, case.moved)]
    shares = 1 - case.share, case.share
    fasta, truth = write_simulation(
        args.output, case.rna, case.duplexes, sides, shares, with_reference=True
    )
    print(f"Wrote the reads to {args.output}, their RNA to {fasta}, and the two helices to {truth}")
    return 0


def _between(args: argparse.Namespace, experiment: "Experiment") -> int:
    from iris_rna.analysis.simulated_interactions import random_sites, simulate_between
    from iris_rna.formats.fasta import read_fasta
    from iris_rna.formats.simulated import write_between

    rnas = read_fasta(args.reference)
    sites = random_sites(rnas, args.between, seed=args.seed)
    truth = write_between(
        args.output, simulate_between(rnas, sites, experiment, seed=args.seed), sites
    )
    print(f"Wrote {experiment.reads:,} simulated reads to {args.output}, and the truth to {truth}")
    return 0


def run(args: argparse.Namespace, usage_error: Callable[[str], None]) -> int:
    from iris_rna.analysis.random_folds import random_structures
    from iris_rna.analysis.simulation import Experiment, simulate, simulate_conditions
    from iris_rna.formats.simulated import read_true_ensemble, write_conditions, write_simulation

    if args.plant:
        for name in (
            "K",
            "depth",
            *EXPERIMENT_OPTIONS,
            "like",
            "condition",
            "replicates",
            "between",
        ):
            if getattr(args, name) is not None:
                usage_error(
                    f"{_option(name)} does not apply to --plant, which keeps the real reads."
                )
        shares = args.proportions or (1, 1)
        if not (args.structures and len(shares) == 2 and min(shares) >= 0 and sum(shares) > 0):
            usage_error("--plant needs --structures, and two --proportions or none.")
    conditions = dict(args.condition or ())
    if len(conditions) < len(args.condition or ()) or (conditions and args.proportions):
        usage_error("Give each --condition once, with its own proportions and no --proportions.")
    _refuse_to_overwrite_inputs(args)
    if args.plant:
        rna = _chosen_rna(args)
        return _plant(args, rna, read_true_ensemble(args.structures, rna)[0][0])
    like = _arms_of(args.like, args.reference) if args.like else None
    options = {"reads": args.depth} | {name: getattr(args, name) for name in EXPERIMENT_OPTIONS}
    given = {name: value for name, value in options.items() if value is not None}
    try:
        experiment = Experiment(like=like, **given)
    except IrisError as error:
        usage_error(str(error))
    if args.between is not None:
        for name in ("K", "rna", "structures", "proportions", "condition", "replicates"):
            if getattr(args, name):
                usage_error(f"{_option(name)} does not apply to --between.")
        if experiment.contacts or experiment.stripes or experiment.silent or experiment.dispersion:
            usage_error(
                "--contacts, --stripes, --silent and --dispersion do not apply to --between."
            )
        return _between(args, experiment)
    rna = _chosen_rna(args)
    if args.structures:
        structures, proportions = read_true_ensemble(args.structures, rna)
    else:
        count = args.K or len(next(iter(conditions.values()), args.proportions or ())) or 2
        structures, proportions = random_structures(rna, count, seed=args.seed), [1.0] * count
    proportions = args.proportions or proportions
    if conditions or args.replicates:
        conditions = conditions or {ONLY_CONDITION: proportions}
        libraries = simulate_conditions(
            structures, conditions, experiment, replicates=args.replicates or 2, seed=args.seed
        )
        sheet = write_conditions(args.output, rna, libraries, structures, conditions)
        print(f"Wrote {experiment.reads:,} simulated reads for each sample of {sheet}")
        return 0
    duplexes = simulate(structures, proportions, experiment, seed=args.seed)
    _, truth = write_simulation(args.output, rna, duplexes, structures, proportions)
    print(f"Wrote {duplexes.total:,} simulated reads to {args.output}, and the truth to {truth}")
    return 0
