"""The threads that work on one RNA. The caller is one of them, so no core is asked for twice.

Work is split in the same way for any number of threads, which therefore leave no trace.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

Result = TypeVar("Result")


class Crew:
    def __init__(self, size: int) -> None:
        self.size = size
        # Its threads start on first use, and end when it is collected.
        self._others = ThreadPoolExecutor(size - 1) if size > 1 else None

    def _offer(self, work: Callable[[], Result]) -> Future[Result]:
        return self._others.submit(work) if self._others else Future()

    def aside(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """A function that gives `work`'s result, and does it if no other thread has begun."""
        offered = self._offer(work)
        return cache(lambda: work() if offered.cancel() else offered.result())

    def map(self, work: Callable[[Any], Result], items: Iterable) -> list[Result]:
        tasks = [partial(work, item) for item in items]
        offered = [self._offer(task) for task in tasks[:-1]]
        try:
            # The others take them from the front.
            own = {
                at: tasks[at]()
                for at in reversed(range(len(tasks)))
                if at == len(offered) or offered[at].cancel()
            }
            return [own[at] if at in own else offered[at].result() for at in range(len(tasks))]
        finally:
            for each in offered:
                each.cancel()

    def in_parts(self, work: Callable[[slice], Result], count: int, size: int) -> list[Result]:
        """`work` on each `size` of `count` rows."""
        return self.map(work, (slice(start, start + size) for start in range(0, count, size)))


ALONE = Crew(1)
