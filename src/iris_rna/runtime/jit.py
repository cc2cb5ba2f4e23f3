"""The ways in which we compile loops. Compiled code is cached wherever that is possible."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba

from iris_rna.runtime.caches import spare_folder

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

njit: Any = numba.njit  # its annotations leave out the options below
config: Any = numba.config


def _compiler(**options: Any) -> Decorator:
    options["no_cfunc_wrapper"] = True

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        # Numba raises this if it can write neither beside the source nor in the user's home.
        with suppress(RuntimeError):
            return njit(cache=True, **options)(function)
        if spare := spare_folder():
            usual, config.CACHE_DIR = config.CACHE_DIR, str(spare / "numba")
            try:
                with suppress(RuntimeError):
                    return njit(cache=True, **options)(function)
            finally:
                config.CACHE_DIR = usual
        return njit(**options)(function)

    return decorate


# For reading files: Numba's defaults, under which a division by zero raises.
jitted = _compiler()

# For arithmetic, which runs on several threads.
compiled = _compiler(nogil=True, error_model="numpy")

# For functions that allocate nothing. Without reference counts, handing a tuple of
# arrays to a helper is free; with them it costs more than most helpers do.
in_place = _compiler(nogil=True, error_model="numpy", _nrt=False, forceinline=True)

# Python must never call the next three: they have no entry from it, which halves their
# compile time, and they are cached as part of their callers.
_part = partial(njit, no_cpython_wrapper=True, no_cfunc_wrapper=True)
subroutine: Decorator = _part()
inlined: Decorator = _part(forceinline=True)
inner: Decorator = _part(error_model="numpy", _nrt=False, forceinline=True)  # allocates nothing
