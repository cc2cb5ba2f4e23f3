"""How much each group of reads counts, once chance and a control library have had their say."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from iris_rna.folding.pair_set import PairSet
from iris_rna.jit import compiled
from iris_rna.maxent.arms import ReadGroups

CLUSTER_WIDTH = 0.55  # the sd of a cluster, in reaches: 7 nt for PARIS
DAMPING_WIDTH = 0.95  # the sd of the neighbourhood whose reads share one weight
CLUSTER_WEIGHT = 4.0
PROXIMITY_WEIGHT = 0.25
FULL_CONTRAST = 0.1
CHANCE_SDS = 3.0
CHANCE_FLOOR = 0.5
UNEVEN_BACKGROUND = 0.6  # however deep the library, a cluster must rise this much above chance
# Ligation joins near bases more readily, so a read counts for more the further it spans.
UNIT_SPAN, SHORTEST_SPAN = 27, 20
SILENCE_PENALTY = 0.1  # kT more for a fully visible one
PAIR_COST = 0.2  # kT per pair: offsets the bonus that wide arms spread onto chance pairs
COVERAGE_WINDOW = 301
HALF_COVERAGE = 0.3  # arms per base
PROBES_PER_BAND = 400


@compiled
def _density(centres: NDArray, counts: NDArray, queries: NDArray, width: float) -> NDArray:
    """Reads around each query under a Gaussian with peak 1. `centres` ascend in column 0."""
    result, lefts = np.zeros(len(queries)), centres[:, 0].copy()
    for query in range(len(queries)):
        x, y = queries[query, 0], queries[query, 1]
        for row in range(
            np.searchsorted(lefts, x - 3 * width), np.searchsorted(lefts, x + 3 * width)
        ):
            if abs(centres[row, 1] - y) < 3 * width:
                squared = (lefts[row] - x) ** 2 + (centres[row, 1] - y) ** 2
                result[query] += counts[row] * np.exp(-0.5 * squared / width**2)
    return result


def reads_around(groups: ReadGroups, places: NDArray, width: float) -> NDArray[np.float64]:
    order = np.argsort(groups.centres[:, 0], kind="stable")
    return _density(groups.centres[order], groups.counts[order], places, width)


def _chance_level(groups: ReadGroups, places: NDArray, width: float) -> NDArray[np.float64]:
    """The typical density at each place's span. It is a median, so clusters hardly raise it."""
    shortest, longest = (
        4 * groups.reach,
        max(groups.length - 2 * groups.reach, 4 * groups.reach + 1),
    )
    edges = np.geomspace(shortest, longest, 2 + int(np.log(longest / shortest) / np.log(4)))
    # A golden-ratio lattice covers each band evenly and needs no seed.
    across = (np.arange(PROBES_PER_BAND) + 0.5) / PROBES_PER_BAND
    along = np.arange(PROBES_PER_BAND) * 0.6180339887 % 1
    levels = []
    for low, high in pairwise(edges):
        spans = low + (high - low) * across * np.where(high == edges[-1], across, 1)
        starts = along * np.maximum(groups.length - spans, 0)
        probes = reads_around(groups, np.column_stack([starts, starts + spans]), width)
        levels.append(min(probes.mean(), np.median(probes) + 0.2))
    return np.interp(np.diff(places)[:, 0], np.sqrt(edges[:-1] * edges[1:]), levels)


def _noise(level: NDArray) -> NDArray:
    """The sd of a density: under a Gaussian window, its variance is half its mean."""
    return np.sqrt(level / 2)


def _beyond_chance(groups: ReadGroups, width: float) -> tuple[NDArray, NDArray, NDArray]:
    """The density around each group, its chance level, and what chance cannot explain."""
    density = reads_around(groups, groups.centres, width)
    chance = _chance_level(groups, groups.centres, width)
    allowance = np.maximum(CHANCE_SDS * _noise(chance), UNEVEN_BACKGROUND * chance)
    return density, chance, np.maximum(density - 1 - CHANCE_FLOOR - chance - allowance, 0)


def _kept_against(control: ReadGroups, groups: ReadGroups, width: float) -> NDArray[np.float64]:
    """The share of each group that the control's clusters, scaled by depth, leave standing."""
    own = reads_around(groups, groups.centres, width)
    seen = reads_around(control, groups.centres, width)
    chance = _chance_level(control, groups.centres, width)
    clustered = np.clip((seen - chance - 1) / (2 * _noise(chance) + 1) - 0.5, 0, 1)
    expected = clustered * (seen + 2 * _noise(seen)) * groups.counts.sum() / control.counts.sum()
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
        density, chance, beyond = _beyond_chance(groups, width)
        clustered = groups.counts * beyond / density
        # A lone read is believed as far as the library's other reads cluster.
        signal = clustered.sum() / groups.counts.sum()
        credit = np.maximum(beyond, signal * np.exp(-3 * chance)) / density
        wide = DAMPING_WIDTH * (groups.reach + 1)
        around, _, standing_out = _beyond_chance(groups, wide)
        depth = max(groups.counts.sum() / groups.length, 0.5) * (wide / 7) ** 2
        rarity = np.maximum(np.diff(groups.centres)[:, 0], SHORTEST_SPAN) / UNIT_SPAN
        # On a very short RNA the reads crowd into one place whatever its structure, and
        # then nothing stands out on the wider scale.
        contrast = np.average(standing_out / around, weights=groups.counts)
        belief = min(1, contrast / FULL_CONTRAST)
        strength = belief * (PROXIMITY_WEIGHT if proximity else 1.0)
        weights = np.log1p(credit * around * rarity / depth) * groups.counts / around
        weights *= strength * CLUSTER_WEIGHT
        arms = np.bincount(groups.centres.astype(int).ravel(), clustered.repeat(2), groups.length)
        coverage = np.maximum(uniform_filter1d(arms, COVERAGE_WINDOW), 0)
        attention = strength * min(1, 2 * signal) * coverage / (coverage + HALF_COVERAGE)
        return cls(groups, weights, belief * clustered, attention)

    def silence(self, pairs: PairSet) -> NDArray[np.float64]:
        """What each pair costs for the reads that it should give. Reads pay it back."""
        attention = np.sqrt(self.attention[pairs.left] * self.attention[pairs.right])
        return attention * (PAIR_COST + SILENCE_PENALTY * self.groups.visibility(pairs))
