"""Switches planted in real reads, whose noise and efficiency stay real while the truth is exact.

The stretch under a helix's 3' arms is copied to the end of the RNA, and a share of those arms
moves to the copy. The helix's 5' strand then has two partners, in known proportions.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.rna import Rna
from iris_rna.model.structure import Pairs, stems_of
from iris_rna.runtime.errors import IrisError

SPACER = "A" * 12
SHORTEST_HELIX, FEWEST_READS = 4, 100
MOST_SHARED_READS = 0.2


@dataclass(frozen=True)
class Planted:
    """`moved` is `helix` with its 3' strand on the copy, and has the share `share` of its reads."""

    rna: Rna
    duplexes: Duplexes
    helix: Pairs
    moved: Pairs
    share: float


def _on(helix: Pairs, arms: NDArray) -> NDArray[np.bool_]:
    """The reads with SHORTEST_HELIX of the helix's pairs between their arms."""
    inside = (arms[:, None, ::2] <= helix) & (helix < arms[:, None, 1::2])
    return inside.all(axis=2).sum(axis=1) >= SHORTEST_HELIX


def plantable_helices(known: Pairs, duplexes: Duplexes) -> list[Pairs]:
    """The helices of a structure with enough reads, which are mostly their own; best read first."""
    stems = stems_of(known, SHORTEST_HELIX)
    reads = [_on(stem, duplexes.arms) * duplexes.counts for stem in stems]
    taken, chosen = np.zeros(len(duplexes), bool), []
    for stem, own in sorted(zip(stems, reads, strict=True), key=lambda each: -each[1].sum()):
        if own.sum() >= FEWEST_READS and own[taken].sum() <= MOST_SHARED_READS * own.sum():
            chosen.append(stem)
            taken |= own > 0
    return chosen


def plant_switch(
    rna: Rna, duplexes: Duplexes, helix: Pairs, share: float, *, seed: int = 0
) -> Planted:
    """Move `share` of the reads of `helix` to a copy of its 3' side. With 0, there is no switch."""
    if not 0 <= share <= 1:
        raise IrisError(f"The share of reads to move must lie between 0 and 1, not {share}.")
    reads = duplexes[np.arange(len(duplexes)).repeat(duplexes.counts)]
    if not len(rows := np.flatnonzero(_on(helix, reads.arms))):
        raise IrisError("No read lies on the helix in which a switch is to be planted.")
    start, end = reads.arms[rows, 2].min(), reads.arms[rows, 3].max()
    shift, arms = len(rna) + len(SPACER) - start, reads.arms.copy()
    moving = np.random.default_rng(seed).permutation(rows)[: round(share * len(rows))]
    arms[moving, 2:] += shift
    sequence = f"{rna.sequence}{SPACER}{rna.sequence[start:end]}{SPACER}"
    return Planted(
        Rna(f"{rna.name}_planted", sequence),
        reads.replace(arms=arms, counts=1),
        helix,
        helix + np.array([0, shift]),
        len(moving) / len(rows),
    )
