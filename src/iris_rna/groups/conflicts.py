"""Which groups need the same bases."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.groups.between.calling import JoinedGroups
from iris_rna.groups.calling import Groups
from iris_rna.model.structure import Pairs, contested_bases

FEWEST_CONTESTED = 3
# In radii. Nearer groups may be parts of one broad cluster.
APART, SAME_ARM, OVERLAPPING_ARMS = 2.0, 0.5, 3.0


def are_apart(
    groups: Groups | JoinedGroups, one: NDArray | int, other: NDArray | int
) -> NDArray[np.bool_]:
    distance = np.linalg.norm(groups.modes[one] - groups.modes[other], axis=-1)
    return distance >= APART * groups.radius


def _contest(one: Pairs, other: Pairs) -> bool:
    return bool(len(one) and len(other)) and contested_bases(one, other) >= FEWEST_CONTESTED


def find_conflicts(
    groups: Groups | JoinedGroups,
    hybrids: Sequence[Pairs],
    is_duplex: NDArray[np.bool_],
    most_rivals: int | None = None,
) -> set[tuple[int, int]]:
    """Significant groups whose hybrids pair some bases differently.

    A contact's hybrid means little, so there it is enough that the two share one arm.
    With `most_rivals`, an arm is set against only so many of those that follow it.
    """
    called = np.flatnonzero(groups.significant)
    arms = groups.modes[called].reshape(-1, 1)
    order = np.argsort(arms[:, 0], kind="stable")
    reach = np.searchsorted(
        arms[order, 0], arms[order, 0] + OVERLAPPING_ARMS * groups.radius, "right"
    )
    counts = np.minimum(reach - np.arange(len(arms)) - 1, most_rivals or len(arms))
    first = np.arange(len(arms)).repeat(counts)
    steps = np.arange(len(first)) - (np.cumsum(counts) - counts).repeat(counts) + 1
    near = np.sort(order[np.column_stack([first, first + steps])], axis=1)
    same_arm = np.abs(np.diff(arms[near, 0]))[:, 0] <= SAME_ARM * groups.radius
    pairs = called[near // 2]
    same_arm &= ~is_duplex[pairs].all(axis=1)
    apart = are_apart(groups, *pairs.T)
    return {
        (one, other)
        for (one, other), same in zip(pairs[apart].tolist(), same_arm[apart], strict=True)
        if same or _contest(hybrids[one], hybrids[other])
    }
