"""`iris report`: pages, exports and figure files, from stored results."""

import argparse
from pathlib import Path
from typing import Any

from iris_rna.cli.console import progress_display
from iris_rna.formats.file_names import INDEX, REPORT
from iris_rna.report import FIGURE_FORMATS


def add_parser(commands: Any) -> None:
    summary = "make the pages and exports again from stored results, and save the figures"
    parser = commands.add_parser("report", help=summary, description=f"{summary.capitalize()}.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run's folder, or one RNA's")
    parser.add_argument(
        "--format",
        action="append",
        default=[],
        type=str.lower,
        choices=FIGURE_FORMATS,
        help="also save each figure as a file; repeatable",
    )
    parser.add_argument(
        "--domain", type=int, metavar="N", help="save the figures of this domain of a long RNA"
    )
    parser.add_argument(
        "--alignment",
        type=Path,
        metavar="F.sto",
        help="show this alignment's mutual information beside the pair probabilities",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from iris_rna.runtime.caches import matplotlib_folder

    with matplotlib_folder(last_resort=args.folder), progress_display() as progress:
        from iris_rna.report.rewrite import write_reports

        written = write_reports(
            args.folder,
            formats=args.format,
            domain=args.domain,
            alignment=args.alignment,
            progress=progress,
            notify=lambda note: print(f"Note: {note}"),
        )
    if len({path.parent for path in written}) == 1:
        for figure in (path for path in written if path.suffix[1:] in FIGURE_FORMATS):
            print(figure)
    pages = [path for path in written if path.suffix == ".html"]
    page = pages[0] if [path.name for path in pages] == [REPORT, INDEX] else pages[-1]
    print(f"Wrote {len(written):,} files. Open {page}")
    return 0
