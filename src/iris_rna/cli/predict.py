"""`iris predict`: structures and proportions for every RNA with enough reads."""

import argparse
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iris_rna.cli.console import progress_display, say
from iris_rna.cli.read_options import add_read_options, read_options, whole_number_from
from iris_rna.formats.file_names import COMPARISON_PAGE, INDEX, INTERACTIONS_PAGE, REPORT
from iris_rna.model.settings import (
    BODY_TEMPERATURE,
    METHODS,
    MIN_READS,
    PROBES,
    PROTOCOLS,
    Settings,
)
from iris_rna.runtime.errors import IrisError

if TYPE_CHECKING:
    from iris_rna.run.finished import Run

MOST_PRINTED = 5


def _region(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d+)(?:-|\.\.|:)(\d+)", re.sub(r"[,\s]", "", text))):
        raise argparse.ArgumentTypeError(f"needs START-END, such as 101-400, not {text!r}")
    return int(found[1]), int(found[2])


def add_parser(commands: Any) -> None:
    summary = "predict structures and their proportions"
    parser = commands.add_parser("predict", help=summary, description=f"{summary.capitalize()}.")
    add_options(parser, compare=False)


def add_options(parser: argparse.ArgumentParser, *, compare: bool) -> None:
    add = parser.add_argument
    paths: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend"}
    add(
        "-i",
        "--reference",
        type=Path,
        required=True,
        metavar="REF.fa",
        help="the RNAs, or a genome",
    )
    source = add if compare else parser.add_mutually_exclusive_group().add_argument
    if not compare:
        source(
            "-r",
            "--reads",
            **paths,
            default=[],
            help="FASTQ, BAM, SAM, CRAM, .hyb, BEDPE, ...; several are pooled",
        )
    source(
        "--samples",
        type=Path,
        required=compare,
        metavar="SHEET",
        help="a table with the columns sample, condition, reads and, optionally, control",
    )
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="run again to resume")
    add(
        "--rna",
        dest="rnas",
        action="append",
        default=[],
        metavar="NAME",
        help="only this RNA or gene; repeatable",
    )
    add("--region", type=_region, metavar="START-END", help="only these bases, counted from 1")
    add(
        "--min-reads",
        type=whole_number_from(1),
        default=MIN_READS,
        metavar="N",
        help="skip RNAs with fewer usable reads (%(default)s)",
    )
    add(
        "--method",
        default="maxent",
        metavar="|".join(METHODS),
        help="ours (the default), or the published one",
    )
    add(
        "-K",
        dest="k",
        type=int,
        metavar="N",
        help="number of structures (maxent chooses; paper: 2)",
    )

    add = parser.add_argument_group("more evidence").add_argument
    add(
        "--reactivity",
        type=Path,
        metavar="FILE",
        help=".shape, .map, .out, bedGraph, or from ShapeMapper, RNA Framework or SEISMIC-RNA",
    )
    add("--probed-sequence", type=Path, metavar="F.fa", help="if they are of a close strain")
    add("--probe", metavar="|".join(PROBES), help="told from the file unless given")
    add("--control", **paths, metavar="READS", help="a library without crosslinking")
    add("--protocol", default="paired", metavar="NAME", help=f"{', '.join(PROTOCOLS)} (paired)")
    add("--constraints", type=Path, metavar="FILE", help="dot-bracket: () must pair, x must not")
    add("--temperature", type=float, default=BODY_TEMPERATURE, metavar="C", help="in Celsius (37)")
    add_read_options(parser)

    add = parser.add_argument_group("the paper's parameters (defaults go by length)").add_argument
    add("-C", dest="clusters", type=int, metavar="N", help="number of candidates")
    add(
        "-F",
        dest="fraction",
        type=float,
        metavar="X",
        help="quantile of support that a stem must pass",
    )
    add("--krange", dest="stem_lengths", type=int, nargs="+", metavar="K", help="stem lengths")

    add = parser.add_argument_group("running").add_argument
    add("--threads", type=whole_number_from(1), metavar="N", help="cores to use (all)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--seed", type=int, default=0, metavar="N", help="for sampling (0)")
    add("--no-report", dest="report", action="store_false", help="write no HTML pages")
    parser.set_defaults(compare=compare, run=lambda args: run(args, parser.error))


def show(run: "Run") -> int:
    """Print a run's outcome, and return the exit status."""
    from iris_rna.model.summary import FAILED, OK
    from iris_rna.reads import describe_reads

    done, failed = run.with_status(OK), run.with_status(FAILED)
    if run.fates.total:
        print(f"{describe_reads(run.fates, run.sample_fates)}\n")
    few = len(done) <= MOST_PRINTED and not run.comparison
    printed = [run.load(row.rna) for row in done] if few else []
    for result in filter(
        None, (*printed, run.interactions.reads and run.interactions, run.comparison)
    ):
        print(f"{result}\n")
    for note in run.notes:
        if not any(note in ensemble.notes for ensemble in printed):
            print(f"Note: {note}")
    for row in failed:
        say(
            f"iris: error: {row.note}"
            if row.rna in row.note
            else f"iris: error: {row.rna}: {row.note}"
        )
    if done or run.interactions.reads:
        print(run)
        page = run.folder / (f"{done[0].folder}/{REPORT}" if len(done) == 1 else INDEX)
        page = run.folder / COMPARISON_PAGE if run.comparison else page
        pages = [page] * bool(done or run.comparison)
        pages += [run.folder / INTERACTIONS_PAGE] * bool(run.interactions.significant or not done)
        for each in filter(Path.exists, pages):
            print(f"Open {each}")
    return 1 if failed else 0


def run(args: argparse.Namespace, usage_error: Callable[[str], None]) -> int:
    try:
        settings = Settings(**{field.name: getattr(args, field.name) for field in fields(Settings)})
        settings.refuse_unused(args.control, args.reactivity, args.constraints)
    except IrisError as error:
        usage_error(str(error))
    if args.probe and not args.reactivity:
        usage_error("--probe describes a --reactivity file, and none is given.")

    from iris_rna.run.batch import BatchOptions, run_batch
    from iris_rna.run.request import Request, default_rules, take_fields
    from iris_rna.runtime.workers import dask_executor

    given = vars(args) | read_options(args, default_rules(settings.method))
    request = Request.of(
        args.samples, args.compare, **take_fields(Request, given), **vars(settings)
    )
    cluster = dask_executor(args.scheduler) if args.scheduler else nullcontext()
    with cluster as executor, progress_display() as progress:
        options = BatchOptions(executor=executor, **take_fields(BatchOptions, given))
        result = run_batch(request, args.output, options, progress)
    return show(result)
