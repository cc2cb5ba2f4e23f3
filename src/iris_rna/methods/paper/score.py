"""Scoring: reads become a support for every pair of bases (Eq. 3)."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Duplexes

EPSILON = 2.0**-23


def support_matrix(duplexes: Duplexes, length: int) -> NDArray[np.float64]:
    """The symmetric matrix Y."""
    arms = duplexes.arms
    sigma = np.average((arms[:, 1::2] - arms[:, ::2]).mean(axis=1), weights=duplexes.counts) / 6
    # The published figures put a centre at (start + end) / 2, half a base right of the middle.
    centres = np.arange(2 * length + 1) / 2
    profiles = np.exp(-0.5 * ((np.arange(length) - centres[:, None]) / sigma) ** 2)
    profiles /= profiles.max(axis=1, keepdims=True)
    reads_at = np.zeros((len(centres), len(centres)))
    np.add.at(reads_at, tuple((arms[:, ::2] + arms[:, 1::2]).T), duplexes.counts)
    one_sided = profiles.T @ reads_at @ profiles
    summed = one_sided + one_sided.T
    return np.log1p(np.where(summed < EPSILON, 0, summed))
