"""The distant pairs that are worth considering on the sequence alone.

All pairs cost the cube of the length. Beyond a local span, a pair is kept if its stem is strong
enough, and the bar rises smoothly with the span, as chance stems grow more numerous.
"""

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import MIN_HAIRPIN, PAIR_TYPE, encode
from iris_rna.folding.pair_set import PairSet, pair_set_of
from iris_rna.folding.partition import LOCAL_SPAN
from iris_rna.runtime.jit import compiled

STRENGTH = np.array([3, 3, 1, 1, 2, 2])  # by pair type
BAR_PER_OCTAVE, HIGHEST_BAR = 18.0, 54.0
MOST_PAIRS_PER_BASE = 100  # Only a simple repeat has more.


@compiled
def _strong_stems(bases: NDArray, most: int) -> NDArray:
    """Rows of (i, j, size), from the outermost pair."""
    length, count = len(bases) - 1, 0
    found = np.empty((most, 3), np.int64)
    bars = BAR_PER_OCTAVE * np.log2(np.maximum(np.arange(length), LOCAL_SPAN) / LOCAL_SPAN)
    bars = np.minimum(bars, HIGHEST_BAR)
    fewest = np.maximum(bars // STRENGTH.max(), 1).astype(np.int64)
    for diagonal in range(2 * length):
        first, i = max(diagonal - length + 1, 0), (diagonal - LOCAL_SPAN) // 2
        while i >= first and count < most:
            if PAIR_TYPE[bases[i], bases[diagonal - i]] >= 0:
                inner, strength = i, 0
                while (
                    diagonal - 2 * inner > MIN_HAIRPIN + 2
                    and PAIR_TYPE[bases[inner + 1], bases[diagonal - inner - 1]] >= 0
                ):
                    inner += 1
                i = inner
                while i >= first and PAIR_TYPE[bases[i], bases[diagonal - i]] >= 0:
                    strength += STRENGTH[PAIR_TYPE[bases[i], bases[diagonal - i]]]
                    i -= 1
                if strength >= bars[diagonal - 2 * inner]:
                    found[count, 0], found[count, 1] = i + 1, diagonal - i - 1
                    found[count, 2] = inner - i
                    count += 1
            # No stem that is long enough fits between two probes.
            i -= fewest[min(diagonal - 2 * i, length - 1)]
    return found[:count]


def strong_distant_pairs(sequence: str) -> PairSet:
    most = MOST_PAIRS_PER_BASE * len(sequence)
    stems = _strong_stems(encode(sequence), most)
    stems = stems[np.argsort(-stems[:, 2], kind="stable")]
    i, j, size = stems[np.cumsum(stems[:, 2]) <= most].T
    depth = np.arange(size.sum()) - (np.cumsum(size) - size).repeat(size)
    return pair_set_of(
        len(sequence), np.column_stack([i.repeat(size) + depth, j.repeat(size) - depth])
    )
