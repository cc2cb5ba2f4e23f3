"""The two ways in which we compile loops."""

from collections.abc import Callable
from typing import Any

import numba

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

njit: Any = numba.njit  # its annotations leave out the options below

compiled: Decorator = njit(cache=True, nogil=True, error_model="numpy")

# For functions that allocate nothing. Without reference counts, handing a tuple of
# arrays to a helper is free; with them it costs more than most helpers do.
in_place: Decorator = njit(
    cache=True, nogil=True, error_model="numpy", _nrt=False, forceinline=True
)
