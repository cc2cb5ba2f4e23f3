"""Simulated reads from a known ensemble."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.structure import (
    PairProbabilities,
    Pairs,
    pairs_from_dot_bracket,
    split_into_stems,
)
from iris_rna.runtime.errors import IrisError

SHORTEST_CROSSLINKED_HELIX = 4
SHORTEST_ARM, SHORTEST_GAP = 16, 3
REACH_SHAPE = 5
MOST_READS = 20_000_000

BASES_PER_CONTACT, BASES_PER_STRIPE = 100, 300
CONTACT_SD = 1.0  # of a contact's log rate
OFF_REGISTER = 0.12  # arm lengths: how far real arms are from lying exactly opposite


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """`reads` usable reads, of which the share `background` falls anywhere.

    Arms average `arm_length` before short ones are lost. Each helix is crosslinked with a
    log-normal efficiency of standard deviation `efficiency_sd`.

    Real libraries have more. The share `contacts` of the reads clusters on no helix, and the share
    `stripes` joins a few stretches to anything. The share `silent` of the helices gives no reads.
    With `like`, arms have the lengths of that library's, and are crosslinked anywhere along them.
    """

    reads: int = 1500
    background: float = 0.15
    arm_length: float = 25.0
    efficiency_sd: float = 0.7
    contacts: float = 0.0
    stripes: float = 0.0
    silent: float = 0.0
    like: Duplexes | None = None

    def __post_init__(self) -> None:
        if not 0 < self.reads <= MOST_READS:
            raise IrisError(f"The depth must lie between 1 and {MOST_READS:,} reads.")
        for holds, rule in (
            (0 <= self.background <= 1, "--background must lie between 0 and 1."),
            (
                min(self.contacts, self.stripes) >= 0
                and self.background + self.contacts + self.stripes <= 1,
                "--background, --contacts and --stripes are shares, and may add up to at most 1.",
            ),
            (0 <= self.silent < 1, "--silent must be at least 0 and below 1."),
            (
                self.like is None or (len(self.like) and not self.like.extent.any()),
                "--like needs usable reads with whole arms.",
            ),
            (10 <= self.arm_length <= 1000, "--arm-length must lie between 10 and 1,000."),
            (0 <= self.efficiency_sd <= 10, "--efficiency-sd must lie between 0 and 10."),
        ):
            if not holds:
                raise IrisError(rule)


def _reaches(count: int, arms: float | Duplexes, random: np.random.Generator) -> NDArray:
    """How far each arm runs to either side of its crosslinked base."""
    if not isinstance(arms, Duplexes):
        return random.gamma(REACH_SHAPE, (arms - 1) / 2 / REACH_SHAPE, (count, 4))
    rows = random.choice(len(arms), count, p=arms.counts / arms.total)
    along = random.beta(2, 2, count)
    opposite = np.clip(1 - along + random.normal(0, OFF_REGISTER, count), 0, 1)
    shares = np.column_stack([along, 1 - along, opposite, 1 - opposite])
    return shares * (np.diff(arms.arms[rows])[:, ::2] - 1).repeat(2, axis=1)


def _reads_around(
    sites: Pairs, length: int, shape: float | Duplexes, random: np.random.Generator
) -> NDArray[np.int64]:
    """The reads that survive, of one per crosslinked pair in `sites`."""
    reach = _reaches(len(sites), shape, random)
    arms = sites.repeat(2, axis=1) + np.rint(reach).astype(int) * (-1, 1, -1, 1) + (0, 1, 0, 1)
    arms = np.clip(arms, 0, length)
    return arms[(np.diff(arms) >= (SHORTEST_ARM, SHORTEST_GAP, SHORTEST_ARM)).all(axis=1)]


def reads_from_sites(
    sites: Pairs,
    rates: NDArray | None,
    count: int,
    length: int,
    arms: float | Duplexes,
    random: np.random.Generator,
) -> NDArray[np.int64]:
    """`count` usable reads, crosslinked at `sites` in proportion to `rates`.

    `arms` is their mean length, or a library whose arms they are to resemble.
    """
    found, tried = np.empty((0, 4), np.int64), 0
    while len(found) < count:
        if not len(sites) or tried > 10_000 * (len(found) + 10):
            raise IrisError(
                "These structures give no usable read: they need a helix of at least "
                f"{SHORTEST_CROSSLINKED_HELIX} pairs whose strands lie an arm's length apart."
            )
        batch = min(2 * count + 1000, 2_000_000)
        chosen = random.choice(len(sites), batch, p=None if rates is None else rates / rates.sum())
        found = np.concatenate([found, _reads_around(sites[chosen], length, arms, random)])
        tried += batch
    return found[:count]


def crosslinking_rates(
    structures: Sequence[str],
    proportions: Sequence[float],
    efficiency_sd: float,
    random: np.random.Generator,
    silent: float = 0.0,
) -> tuple[Pairs, NDArray[np.float64]]:
    """The pairs that can be crosslinked, and how often each is."""
    crosslinkable = []
    for pairs in map(pairs_from_dot_bracket, structures):
        stems = [s for s in split_into_stems(pairs) if len(s) >= SHORTEST_CROSSLINKED_HELIX]
        crosslinkable.append(pairs[np.concatenate(stems)] if stems else pairs[:0])
    mixture = PairProbabilities.of_mixture(crosslinkable, proportions)
    rates = mixture.values.copy()
    helices = split_into_stems(mixture.pairs)
    for rows in helices:
        rates[rows] *= random.lognormal(0, efficiency_sd)
    if silent:
        for helix in random.permutation(len(helices))[: int(silent * len(helices))]:
            rates[helices[helix]] = 0
    return mixture.pairs, rates


def _partners(bases: NDArray, length: int, random: np.random.Generator) -> Pairs:
    """Each base with another, at a distance that is log-uniform, as in a folded polymer."""
    distances = np.exp(random.uniform(np.log(2 * SHORTEST_ARM), np.log(length + 50), len(bases)))
    others = bases + (distances * random.choice((-1, 1), len(bases))).astype(int)
    return np.sort(np.column_stack([bases, others])[(others >= 0) & (others < length)], axis=1)


def _contact_sites(length: int, random: np.random.Generator) -> tuple[Pairs, NDArray]:
    count = 1 + length // BASES_PER_CONTACT
    sites = _partners(random.integers(length, size=100 * count), length, random)[:count]
    return sites, random.lognormal(0, CONTACT_SD, len(sites))


def _stripe_sites(length: int, random: np.random.Generator) -> tuple[Pairs, None]:
    hot = random.integers(length, size=1 + length // BASES_PER_STRIPE)
    return _partners(hot.repeat(2000), length, random), None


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
    length, shape = len(structures[0]), experiment.like or experiment.arm_length
    stray = round(experiment.reads * experiment.background)
    sites, rates = crosslinking_rates(
        structures, proportions, experiment.efficiency_sd, random, experiment.silent
    )
    anywhere = np.sort(random.integers(length, size=(20 * stray + 1000, 2)), axis=1)
    others: list[tuple[Pairs, NDArray | None, int]] = [(anywhere, None, stray)]
    for share, sites_of in (
        (experiment.contacts, _contact_sites),
        (experiment.stripes, _stripe_sites),
    ):
        if share:
            places, weights = sites_of(length, random)
            others.append((places, weights, int(experiment.reads * share)))
    on_helices = experiment.reads - sum(count for *_, count in others)
    arms = [
        reads_from_sites(*source, length, shape, random)
        for source in ((sites, rates, max(on_helices, 0)), *others)
    ]
    return Duplexes(random.permutation(np.concatenate(arms)), files=("simulated",))
