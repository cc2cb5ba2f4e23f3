"""Messages and progress, on stderr. Users' text is never read as markup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from iris_rna.runtime.progress import Progress

SECONDS_BETWEEN_LOG_LINES = 10
COMPILING_ONCE = "Compiling for this machine. Each part is compiled once, in under a minute."
COMPILING_EACH_TIME = (
    "Compiling for this machine. It takes up to a minute on every run, as no cache folder is "
    "writable; NUMBA_CACHE_DIR names one."
)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class _LogLines:
    """Progress for a log file: a line now and then, with the time left."""

    def __init__(self) -> None:
        self.started = self.last_line = monotonic()
        self.last_share = -1.0

    def __call__(self, activity: str, share: float) -> None:
        now = monotonic()
        if share < self.last_share:
            self.started = now
        if self.last_share < 0:
            say(f"{activity} ...")
        elif now - self.last_line >= SECONDS_BETWEEN_LOG_LINES and 0 < share < 1:
            left = (now - self.started) * (1 - share) / share
            say(f"{activity}: {share:.0%}, about {left:.0f} s left")
            self.last_line = now
        self.last_share = share


@contextmanager
def _compile_notice() -> Iterator[None]:
    """Say why the first run is slow. Numba sends no event for code that it has cached."""
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, compilation: event.Event) -> None:
            function = compilation.data["dispatcher"]
            if function.py_func.__module__.startswith("iris_rna") and not self.given:
                self.given = True
                say(COMPILING_ONCE if function.stats.cache_path else COMPILING_EACH_TIME)

        def on_end(self, compilation: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


@contextmanager
def progress_display() -> Iterator[Progress]:
    with _compile_notice(), _bar_or_lines() as progress:
        yield progress


@contextmanager
def _bar_or_lines() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _LogLines()
        return
    from rich import progress as rich
    from rich.console import Console

    with rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(),
        console=Console(stderr=True, markup=False),
        transient=True,
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda activity, share: bar.update(task, description=activity, completed=share)
