"""The duplex groups that a result's states do not account for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iris_rna.model.structure import PairProbabilities

if TYPE_CHECKING:
    from iris_rna.model.ensemble import Ensemble, Group

FEWEST_PAIRS = 3


def unexplained_groups(ensemble: Ensemble) -> list[Group]:
    """The significant groups whose arms no state pairs, the largest first."""
    local = (s.pairs + domain.span.start for domain in ensemble.domains for s in domain.structures)
    held = PairProbabilities.certain(*(state.pairs for state in ensemble.structures), *local)
    left, right = np.ascontiguousarray(held.pairs.T)

    def pairs_between(group: Group) -> int:
        partners = right[slice(*np.searchsorted(left, tuple(group.left)))]
        return int(((partners >= group.right.start) & (partners < group.right.end)).sum())

    called = (group for group in ensemble.groups if group.is_significant)
    return sorted((g for g in called if pairs_between(g) < FEWEST_PAIRS), key=lambda g: -g.reads)
