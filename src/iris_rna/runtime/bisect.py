"""Binary search for compiled code, where NumPy's takes half a second to compile for each type."""

from numpy.typing import NDArray

from iris_rna.runtime.jit import inner


@inner
def first_at_least(values: NDArray, wanted: int, low: int, high: int) -> int:
    """In the sorted `values[low:high]`; `high` if there is none."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
