"""The entry point, and the one handler that turns known errors into a line on stderr."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence

from iris_rna.cli import (
    align,
    compare,
    evaluate,
    example,
    groups,
    predict,
    reads,
    report,
    simulate,
    support,
)
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.version import __version__

# Each module has `add_parser(commands)`, which sets `run(args) -> exit status` as a default.
COMMANDS: tuple = (
    example,
    predict,
    compare,
    support,
    reads,
    groups,
    align,
    evaluate,
    report,
    simulate,
)
INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="iris", description="RNA structure ensembles from crosslinking reads."
    )
    parser.add_argument("--version", action="version", version=f"iris {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    # Imports make a million lasting objects, which the collector would walk often, and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    args = build_parser().parse_args(arguments)
    try:
        return args.run(args)
    except IrisError as error:
        message = str(error)
    except BrokenPipeError:  # as in `iris ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except MemoryError:
        message = "Out of memory. Use fewer --threads, or a --region."
    except KeyboardInterrupt:
        print("iris: interrupted.", file=sys.stderr)
        return INTERRUPTED
    print(f"iris: error: {message}", file=sys.stderr)
    return 1
