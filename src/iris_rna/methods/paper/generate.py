"""Generating: supported stems, and the constraints that they give."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from iris_rna.folding.energies import PAIR_TYPE, encode
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_memory

SMALLEST_LOOP = 4
BYTES_PER_DISTANCE = 16  # in a square table


def supported_stems(
    sequence: str, support: NDArray, fraction: float, stem_lengths: tuple[int, ...]
) -> NDArray[np.int64]:
    """Rows of (i, j, length), (i, j) being the outermost pair. Longest first, then 5' first."""
    threshold = np.quantile(support[support > 0], fraction)
    bases = encode(sequence)[:-1]
    can_pair = PAIR_TYPE[bases[:, None], bases] >= 0
    stems: list[tuple[int, int, int]] = []
    for k in sorted({k for k in stem_lengths if k <= len(sequence)}, reverse=True):
        # Indexed by the first base of each strand.
        blocks = sliding_window_view(can_pair, (k, k))
        found = np.triu(blocks[..., ::-1].diagonal(axis1=2, axis2=3).all(axis=2), k + SMALLEST_LOOP)
        for i, j, longer in stems:
            found[i : i + longer - k + 1, j - longer + 1 : j - k + 2] = False
        left, right = np.nonzero(found)
        strong = sliding_window_view(support, (k, k))[left, right].mean(axis=(1, 2)) > threshold
        stems += [(i, r + k - 1, k) for i, r in zip(left[strong], right[strong], strict=True)]
    return np.array(stems, np.int64).reshape(-1, 3)


def _later_compatible(stems: NDArray, first: int) -> NDArray[np.intp]:
    """The stems after `first` that neither overlap nor cross it."""
    (i, j, k), (p, q, m) = stems[first], stems[first + 1 :].T
    nested = ((i + k <= p) & (q <= j - k)) | ((p + m <= i) & (j <= q - m))
    return first + 1 + np.flatnonzero(nested | (q < i) | (j < p))


def constraint_count(stems: NDArray) -> int:
    return len(stems) + sum(len(_later_compatible(stems, first)) for first in range(len(stems)))


def constraints_of(stems: NDArray) -> NDArray[np.int64]:
    """Each stem with itself, then each two compatible stems."""
    memory = usable_memory()
    most = int((2 * memory / BYTES_PER_DISTANCE) ** 0.5)
    rows, count = [np.arange(len(stems)).repeat(2).reshape(-1, 2)], len(stems)
    for first in range(len(stems)):
        seconds = _later_compatible(stems, first)
        rows.append(np.column_stack([np.full_like(seconds, first), seconds]))
        if (count := count + len(seconds)) > most:
            raise IrisError(
                f"{len(stems):,} stems give more than {most:,} constraints, too many to cluster "
                f"in the {memory / 2**30:.1f} GB of memory available. Raise -F, or leave the "
                "shortest stems out of --krange."
            )
    return np.concatenate(rows)
