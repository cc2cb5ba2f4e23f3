"""Which groups need the same bases."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from iris_rna.groups.calling import Groups
from iris_rna.model.structure import Pairs, contested_bases

FEWEST_CONTESTED = 3
# In radii. Nearer groups may be parts of one broad cluster.
APART, SAME_ARM, OVERLAPPING_ARMS = 2.0, 0.5, 3.0


def are_apart(groups: Groups, one: NDArray | int, other: NDArray | int) -> NDArray[np.bool_]:
    distance = np.linalg.norm(groups.modes[one] - groups.modes[other], axis=-1)
    return distance >= APART * groups.radius


def find_conflicts(
    groups: Groups, hybrids: Sequence[Pairs], is_duplex: NDArray[np.bool_]
) -> set[tuple[int, int]]:
    """Significant groups whose hybrids pair some bases differently.

    A contact's hybrid means little, so there it is enough that the two share one arm.
    """
    called = np.flatnonzero(groups.significant)
    arms = groups.modes[called].reshape(-1, 1)
    near = KDTree(arms).query_pairs(OVERLAPPING_ARMS * groups.radius, output_type="ndarray")
    same_arm = np.abs(np.diff(arms[near, 0]))[:, 0] <= SAME_ARM * groups.radius
    pairs = called[near // 2]
    same_arm &= ~is_duplex[pairs].all(axis=1)
    apart = are_apart(groups, *pairs.T)
    return {
        (one, other)
        for (one, other), same in zip(pairs[apart].tolist(), same_arm[apart], strict=True)
        if same or contested_bases(hybrids[one], hybrids[other]) >= FEWEST_CONTESTED
    }
