"""The options on reads that several commands share."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from iris_rna.reads import ReadRules


def whole_number_from(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit()) or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"needs a whole number from {lowest}, not {text!r}")
        return int(text)

    return parse


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.partition("="))
    if not old or not new:
        raise argparse.ArgumentTypeError(f"needs OLD=NEW, not {text!r}")
    return old, new


def add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("choosing reads")
    group.add_argument(
        "--annotation",
        type=Path,
        metavar="GTF|GFF3|BED",
        help="the genes, for reads mapped to a genome or to a contig of joined RNAs",
    )
    group.add_argument(
        "--min-arm", type=whole_number_from(1), metavar="N", help="shortest arm used (15 nt)"
    )
    group.add_argument(
        "--min-gap", type=whole_number_from(0), metavar="N", help="shortest gap used (3 nt)"
    )
    group.add_argument(
        "--strand",
        choices=("auto", "sense", "antisense", "both", "minus"),
        help="the strand of the reads, relative to the RNA (auto); minus takes each RNA as the "
        "FASTA's reverse complement",
    )
    group.add_argument(
        "--pairs",
        choices=("auto", "leftmost", "inner"),
        help="what the points of a .pairs file are: arms' leftmost bases or inner ends (auto)",
    )
    group.add_argument(
        "--keep-piles",
        action="store_true",
        default=None,
        help="keep PCR copies and piles of reads on one exact breakpoint",
    )
    group.add_argument(
        "--rename",
        type=_renaming,
        action="append",
        metavar="OLD=NEW",
        help="sequence OLD of the reads or annotation is NEW in the FASTA; repeatable",
    )


def read_options(args: argparse.Namespace, base: "ReadRules") -> dict[str, Any]:
    """Keyword arguments for `read_duplexes`. Options that were not given keep `base`'s values."""
    names = ("min_arm", "min_gap", "strand", "pairs", "keep_piles")
    rules = {name: getattr(args, name) for name in names}
    return {
        "annotation": args.annotation,
        "rules": replace(base, **{name: rule for name, rule in rules.items() if rule is not None}),
        "rename": dict(args.rename or ()),
    }
