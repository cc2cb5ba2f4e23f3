"""Several threads on one pass: each takes the next block, and trails the blocks before it.

A block may work on a column once all earlier blocks have left it. Every sum then has the same
order as on one thread, and so the same result. A *step* is a column, counted in the direction of
the sweep, and a *turn* is a block's place in the order of the pass.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from iris_rna.folding.semiring import intrinsic
from iris_rna.runtime.crew import Crew
from iris_rna.runtime.jit import inner

NOT_STARTED, DONE = -(2**62), 2**62
STEPS_PER_NOTICE = 16  # telling others of every step would bounce a cache line between cores
TURNS_PER_CALL = 16  # Python, and so Ctrl-C, gets control between calls
POLLS_BEFORE_YIELDING = 400_000  # about 0.2 ms: on a busy machine, to yield loses far more
CACHE_LINE = 8  # entries

Front = NDArray[np.int64]  # a row per turn with the last step that it left; then the next turn


def _entry(context: Any, builder: Any, front: Any, values: Any) -> Any:
    array = context.make_array(front)(context, builder, values[0])
    zero = context.get_constant(types.intp, 0)
    return cgutils.get_item_pointer(context, builder, front, array, [values[1], zero])


@intrinsic
def _read(typing: Any, front: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_entry(context, builder, front, values), "acquire", 8)

    return types.int64(front, types.intp), generate


@intrinsic
def announce(typing: Any, front: Any, turn: Any, step: Any) -> Any:
    """All that `turn` wrote up to `step` is now visible to the others."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store_atomic(values[2], _entry(context, builder, front, values), "release", 8)

    return types.void(front, types.intp, types.int64), generate


@intrinsic
def _count_up(typing: Any, front: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        one = context.get_constant(types.int64, 1)
        return builder.atomic_rmw("add", _entry(context, builder, front, values), one, "monotonic")

    return types.int64(front, types.intp), generate


@intrinsic
def _let_others_run(typing: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "sched_yield"), [])

    return types.void(), generate


@inner
def take_turn(front: Front) -> int:
    """The next turn that no thread has, or -1."""
    turn = _count_up(front, len(front) - 1)
    return turn if turn < len(front) - 1 else -1


@inner
def wait_for(front: Front, ahead: int, step: int) -> tuple[int, int]:
    """Until turn `ahead` and all before it have left `step`.

    Returns the last of them that is still at work, and the step that it has left. It has waited
    for those before it in the same way.
    """
    polls = 0
    while ahead >= 0:
        left, polls = _read(front, ahead), polls + 1
        if left == DONE:
            ahead -= 1
        elif left >= step:
            return ahead, left
        elif polls > POLLS_BEFORE_YIELDING:
            _let_others_run()
    return ahead, DONE


def sweep(turns: int, crew: Crew, most: int, worker: Callable[[], Callable[[Front], bool]]) -> None:
    """On up to `most` threads. `worker()` gives each a function that takes some turns.

    A thread that is busy elsewhere joins when it is free.
    """
    front = np.full((turns + 1, CACHE_LINE), NOT_STARTED)
    front[-1] = 0

    def work(_: int) -> None:
        if front[-1, 0] < turns:
            take_some = worker()
            while take_some(front):
                pass

    crew.map(work, range(min(crew.size, most)))
