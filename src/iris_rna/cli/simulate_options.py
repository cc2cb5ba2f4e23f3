"""The options of `iris simulate`."""

import argparse
import re
from pathlib import Path

from iris_rna.cli.read_options import whole_number_from


def _condition(text: str) -> tuple[str, list[float]]:
    name, _, shares = text.partition("=")
    try:
        if re.fullmatch(r"\w[\w.-]*", name):
            return name, [float(share) for share in re.split("[,:]", shares)]
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"needs a name and proportions, as in wt=0.8,0.2, not {text!r}"
    )


def add_options(parser: argparse.ArgumentParser) -> None:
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
    add(
        "--proportions",
        type=float,
        nargs="+",
        metavar="P",
        help="one per structure (those of an ensemble.json or .truth.dbn, or else equal)",
    )
    add("--depth", type=whole_number_from(1), metavar="N", help="usable reads (1500)")
    add("--background", type=float, metavar="X", help="share of stray reads (0.15)")
    add("--arm-length", type=float, metavar="NT", help="mean arm length (25)")
    add(
        "--efficiency-sd",
        type=float,
        metavar="X",
        help="sd of the helices' log efficiency (0.7)",
    )
    add("--contacts", type=float, metavar="X", help="share of reads in contacts (0)")
    add("--stripes", type=float, metavar="X", help="share of reads in stripes (0)")
    add("--silent", type=float, metavar="X", help="share of helices without reads (0)")
    add("--like", type=Path, metavar="READS", help="take the arms' shapes from this library")
    add(
        "--plant",
        type=Path,
        metavar="READS",
        help="instead, plant a switch in these real reads, at the best-read helix of --structures; "
        "writes a FASTA too",
    )
    add(
        "--condition",
        type=_condition,
        action="append",
        metavar="NAME=P,P",
        help="a condition with these proportions; repeatable; writes a sample sheet too",
    )
    add("--replicates", type=whole_number_from(1), metavar="N", help="of each condition (2)")
    add("--dispersion", type=float, metavar="X", help="of a helix's rate between replicates (0)")
    add(
        "--between",
        type=whole_number_from(0),
        metavar="N",
        help="instead, reads between the FASTA's RNAs: N duplexes, and random ligation",
    )
    add("--seed", type=whole_number_from(0), default=0, metavar="N")
