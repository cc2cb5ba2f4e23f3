"""Threads on the parts of an array. The parts are fixed, so the threads leave no trace."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def in_parts(
    work: Callable[[slice], Result], count: int, size: int, threads: int
) -> Iterator[Result]:
    """`work` on each `size` of `count` rows, in order. Only a few results are held at a time."""
    parts = [slice(start, min(start + size, count)) for start in range(0, count or 1, size)]
    if threads == 1 or len(parts) == 1:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[Result]] = deque()
        for part in parts:
            waiting.append(pool.submit(work, part))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
