"""How much each group of reads counts, once chance and a control library have had their say."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from iris_rna.folding.pair_set import PairSet
from iris_rna.methods.maxent.arms import ReadGroups
from iris_rna.methods.maxent.chance import beyond_chance, chance_level, noise, reads_around

CLUSTER_WIDTH = 0.55  # the sd of a cluster, in reaches: 7 nt for PARIS
DAMPING_WIDTH = 0.95  # the sd of the neighbourhood whose reads share one weight
CLUSTER_WEIGHT = 4.0
PROXIMITY_WEIGHT = 0.5
FULL_CONTRAST = 0.1  # the share of reads that must stand out for all to count fully
# Ligation joins near bases more readily, so a read counts for more the further it spans.
UNIT_SPAN, SHORTEST_SPAN = 27, 20
PAIR_COST = 0.2  # kT per pair: offsets the bonus that wide arms spread onto chance pairs
SILENCE_PENALTY = 0.1  # kT more for a fully visible one
COVERAGE_WINDOW = 301
HALF_COVERAGE = 0.3  # arms per base


def _kept_against(control: ReadGroups, groups: ReadGroups, width: float) -> NDArray[np.float64]:
    """The share of each group that the control's clusters, scaled by depth, leave standing."""
    own = reads_around(groups, groups.centres, width)
    seen = reads_around(control, groups.centres, width)
    chance = chance_level(control, groups.centres, width)
    clustered = np.clip((seen - chance - 1) / (2 * noise(chance) + 1) - 0.5, 0, 1)
    expected = clustered * (seen + 2 * noise(seen)) * groups.counts.sum() / control.counts.sum()
    return np.clip(1 - expected / own, 0, 1) ** 2


@dataclass(frozen=True)
class Evidence:
    groups: ReadGroups  # counts are what the control leaves
    weights: NDArray[np.float64]  # damped, so that neither depth nor a hot spot decides
    clustered: NDArray[np.float64]  # the reads of each group that are beyond chance
    attention: NDArray[np.float64]  # per base, 0 to 1: how telling a lack of reads is

    @classmethod
    def of(cls, groups: ReadGroups, control: ReadGroups | None, proximity: bool) -> "Evidence":
        width = CLUSTER_WIDTH * (groups.reach + 1)
        if control is not None and len(control) and len(groups):
            counts = groups.counts * _kept_against(control, groups, width)
            groups = groups.subset(counts > 1e-3, counts)
        if not len(groups):
            return cls(groups, np.empty(0), np.empty(0), np.zeros(groups.length))
        density, chance, beyond = beyond_chance(groups, width)
        clustered = groups.counts * beyond / density
        # A lone read is believed as far as the library's other reads cluster.
        signal = clustered.sum() / groups.counts.sum()
        credit = np.maximum(beyond, signal * np.exp(-3 * chance)) / density
        wide = DAMPING_WIDTH * (groups.reach + 1)
        around, _, standing_out = beyond_chance(groups, wide)
        depth = max(groups.counts.sum() / groups.length, 0.5) * (wide / 7) ** 2
        rarity = np.maximum(np.diff(groups.centres)[:, 0], SHORTEST_SPAN) / UNIT_SPAN
        # On a very short RNA the reads crowd into one place whatever its structure, and
        # then nothing stands out on the wider scale.
        contrast = np.average(standing_out / around, weights=groups.counts)
        strength = min(1, contrast / FULL_CONTRAST) * (PROXIMITY_WEIGHT if proximity else 1.0)
        weights = np.log1p(credit * around * rarity / depth) * groups.counts / around
        weights *= strength * CLUSTER_WEIGHT
        arms = np.bincount(groups.centres.astype(int).ravel(), clustered.repeat(2), groups.length)
        coverage = np.maximum(uniform_filter1d(arms, COVERAGE_WINDOW), 0)
        attention = strength * min(1, 2 * signal) * coverage / (coverage + HALF_COVERAGE)
        return cls(groups, weights, clustered, attention)

    def silence(self, pairs: PairSet) -> NDArray[np.float64]:
        """What each pair costs for the reads that it should give. Reads pay it back."""
        attention = np.sqrt(self.attention[pairs.left] * self.attention[pairs.right])
        return attention * (PAIR_COST + SILENCE_PENALTY * self.groups.visibility(pairs))
