"""Feeding an executor, in order and within a budget of memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

Item = TypeVar("Item")


def as_they_finish(
    items: Iterable[Item],
    submit: Callable[[Item], Future],
    slots: int,
    memory_of: Callable[[Item], float],
    memory: float,
) -> Iterator[tuple[Item, Future]]:
    """At most `slots` items run at once. One that exceeds `memory` by itself runs alone."""
    waiting = deque(items)
    running: dict[Future, Item] = {}

    def fill() -> None:
        while waiting and len(running) < slots:
            if running and sum(map(memory_of, (*running.values(), waiting[0]))) > memory:
                return
            item = waiting.popleft()
            try:
                future = submit(item)
            except Exception as error:
                future = Future()
                future.set_exception(error)
            running[future] = item

    try:
        fill()
        while running:
            finished = [
                (running.pop(f), f) for f in wait(running, return_when=FIRST_COMPLETED).done
            ]
            # Workers go on while the caller writes.
            fill()
            yield from finished
    finally:
        for future in running:
            future.cancel()
