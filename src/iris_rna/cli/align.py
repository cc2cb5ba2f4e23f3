"""`iris align`: FASTQ to BAM."""

import argparse
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display
from iris_rna.cli.read_options import whole_number_from


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "align",
        help="map FASTQ reads to a BAM file",
        description="Map reads, finding both forward and backward ligations.",
    )
    parser.add_argument("-i", "--reference", type=Path, required=True, metavar="REF.fa")
    parser.add_argument(
        "-r",
        "--reads",
        type=Path,
        nargs="+",
        action="extend",
        required=True,
        metavar="READS.fastq[.gz]",
        help="files of mates are paired, and others are pooled",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.bam")
    parser.add_argument(
        "--aligner",
        choices=("auto", "bwa", "star"),
        default="auto",
        help="BWA is built in; STAR has the paper's settings (auto: STAR for a large genome)",
    )
    parser.add_argument("--threads", type=whole_number_from(1), metavar="N", help="(all cores)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from iris_rna.align import align

    with progress_display() as progress:
        options = {"aligner": args.aligner, "threads": args.threads, "progress": progress}
        notes = align(args.reference, args.reads, args.output, **options)
    print(*notes, sep="\n", end="\n" if notes else "")
    print(f"Wrote {args.output}. Give it to `iris predict` or `iris reads` with the same FASTA.")
    return 0
