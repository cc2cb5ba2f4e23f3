"""Simulated reads from a known ensemble."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from iris_rna.analysis.scores import pair_f1
from iris_rna.folding.energies import PAIR_TYPE, encode
from iris_rna.folding.vienna import minimum_energy_fold
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.rna import Rna
from iris_rna.model.structure import (
    PairProbabilities,
    Pairs,
    dot_bracket_from_pairs,
    pairs_from_dot_bracket,
    split_into_stems,
    stem_pairs,
)
from iris_rna.runtime.errors import IrisError

SHORTEST_CROSSLINKED_HELIX = 4
SHORTEST_ARM, SHORTEST_GAP = 16, 3
REACH_SHAPE = 5
MOST_READS = 20_000_000

FORCED_STEM = 6
ENERGY_WINDOW = 7.0  # kcal/mol above the minimum
MOST_SHARED = 0.45  # F1 between two states
LONGEST_TILE = 300
ATTEMPTS = 300


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """`reads` usable reads, of which the share `background` falls anywhere.

    Arms average `arm_length` before short ones are lost. Each helix is crosslinked with a
    log-normal efficiency of standard deviation `efficiency_sd`.
    """

    reads: int = 1500
    background: float = 0.15
    arm_length: float = 25.0
    efficiency_sd: float = 0.7

    def __post_init__(self) -> None:
        if not 0 < self.reads <= MOST_READS:
            raise IrisError(f"The depth must lie between 1 and {MOST_READS:,} reads.")
        for holds, rule in (
            (0 <= self.background <= 1, "--background must lie between 0 and 1."),
            (10 <= self.arm_length <= 1000, "--arm-length must lie between 10 and 1,000."),
            (0 <= self.efficiency_sd <= 10, "--efficiency-sd must lie between 0 and 10."),
        ):
            if not holds:
                raise IrisError(rule)


def _reads_around(
    sites: Pairs, length: int, arm_length: float, random: np.random.Generator
) -> NDArray[np.int64]:
    """The reads that survive, of one per crosslinked pair in `sites`."""
    reach = random.gamma(REACH_SHAPE, (arm_length - 1) / 2 / REACH_SHAPE, (len(sites), 4))
    arms = sites.repeat(2, axis=1) + np.rint(reach).astype(int) * (-1, 1, -1, 1) + (0, 1, 0, 1)
    arms = np.clip(arms, 0, length)
    return arms[(np.diff(arms) >= (SHORTEST_ARM, SHORTEST_GAP, SHORTEST_ARM)).all(axis=1)]


def reads_from_sites(
    sites: Pairs,
    rates: NDArray | None,
    count: int,
    length: int,
    arm_length: float,
    random: np.random.Generator,
) -> NDArray[np.int64]:
    """`count` usable reads, crosslinked at `sites` in proportion to `rates`."""
    found, tried = np.empty((0, 4), np.int64), 0
    while len(found) < count:
        if not len(sites) or tried > 10_000 * (len(found) + 10):
            raise IrisError(
                "These structures give no usable read: they need a helix of at least "
                f"{SHORTEST_CROSSLINKED_HELIX} pairs whose strands lie an arm's length apart."
            )
        batch = min(2 * count + 1000, 2_000_000)
        chosen = random.choice(len(sites), batch, p=None if rates is None else rates / rates.sum())
        found = np.concatenate([found, _reads_around(sites[chosen], length, arm_length, random)])
        tried += batch
    return found[:count]


def crosslinking_rates(
    structures: Sequence[str],
    proportions: Sequence[float],
    efficiency_sd: float,
    random: np.random.Generator,
) -> tuple[Pairs, NDArray[np.float64]]:
    """The pairs that can be crosslinked, and how often each is."""
    crosslinkable = []
    for pairs in map(pairs_from_dot_bracket, structures):
        stems = [s for s in split_into_stems(pairs) if len(s) >= SHORTEST_CROSSLINKED_HELIX]
        crosslinkable.append(pairs[np.concatenate(stems)] if stems else pairs[:0])
    mixture = PairProbabilities.of_mixture(crosslinkable, proportions)
    rates = mixture.values.copy()
    for rows in split_into_stems(mixture.pairs):
        rates[rows] *= random.lognormal(0, efficiency_sd)
    return mixture.pairs, rates


def simulate(
    structures: Sequence[str],
    proportions: Sequence[float] | None = None,
    experiment: Experiment | None = None,
    *,
    seed: int = 0,
) -> Duplexes:
    """Reads from dot-brackets of one RNA, in equal proportions unless these are given."""
    experiment, random = experiment or Experiment(), np.random.default_rng(seed)
    proportions = [1.0] * len(structures) if proportions is None else proportions
    if len({len(structure) for structure in structures}) != 1:
        raise IrisError("Give one or more structures, all of the same length.")
    if len(proportions) != len(structures) or not all(0 < p < np.inf for p in proportions):
        raise IrisError(f"Give {len(structures)} positive proportions, one per structure.")
    length, arm_length = len(structures[0]), experiment.arm_length
    stray = round(experiment.reads * experiment.background)
    sites, rates = crosslinking_rates(structures, proportions, experiment.efficiency_sd, random)
    anywhere = np.sort(random.integers(length, size=(20 * stray + 1000, 2)), axis=1)
    arms = [
        reads_from_sites(sites, rates, experiment.reads - stray, length, arm_length, random),
        reads_from_sites(anywhere, None, stray, length, arm_length, random),
    ]
    return Duplexes(random.permutation(np.concatenate(arms)), files=("simulated",))


def _distinct_folds(sequence: str, count: int, random: np.random.Generator) -> list[str]:
    """Up to `count` stable, mutually distant folds, each forced through a random stem."""
    bases, length = encode(sequence)[:-1], len(sequence)
    can_pair = PAIR_TYPE[bases[:, None], bases] >= 0
    starts = np.triu(can_pair, 2 * FORCED_STEM + 2)
    for step in range(1, FORCED_STEM):
        starts[: length - step, step:] &= can_pair[step:, : length - step]
    best, lowest = minimum_energy_fold(sequence)
    stable: list[str] = []
    largest = [best]
    for i, j in random.permutation(np.argwhere(starts))[:ATTEMPTS]:
        forced = dot_bracket_from_pairs(length, stem_pairs(i, j, FORCED_STEM))
        fold, energy = minimum_energy_fold(sequence, forced)
        if energy > lowest + ENERGY_WINDOW:
            continue
        chosen = [fold]
        for other in stable:
            pairs = pairs_from_dot_bracket(other)
            if all(pair_f1(pairs, pairs_from_dot_bracket(c)) < MOST_SHARED for c in chosen):
                chosen.append(other)
        if len(chosen) >= count:
            return [chosen[row] for row in random.permutation(count)]
        largest = max(largest, chosen, key=len)
        stable.append(fold)
    return largest


def random_structures(rna: Rna, count: int = 2, *, seed: int = 0) -> list[str]:
    """`count` different stable folds. A long RNA is folded in tiles, so its pairs are local."""
    random = np.random.default_rng(seed)
    edges = np.linspace(0, len(rna), -(-len(rna) // LONGEST_TILE) + 1).astype(int)
    tiles = [_distinct_folds(rna.sequence[a:b], count, random) for a, b in pairwise(edges)]
    if max(map(len, tiles)) < count:
        raise IrisError(
            f"{rna.name} has no {count} distant folds within {ENERGY_WINDOW:g} kcal/mol of its "
            "best. Ask for fewer, or give the structures."
        )
    return ["".join(folds[state % len(folds)] for folds in tiles) for state in range(count)]
