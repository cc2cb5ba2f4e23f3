"""How long jobs report on themselves."""

from collections.abc import Callable

# Called with what is going on, and the share of the job that is done.
Progress = Callable[[str, float], None]


def silent(activity: str, share: float) -> None:
    """Report nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes the job from `start` to `end`."""
    return lambda activity, share: progress(activity, start + share * (end - start))
