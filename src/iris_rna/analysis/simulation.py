"""Simulated reads from a known ensemble."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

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
    Between replicates, a helix's rate varies with the squared relative sd `dispersion`.
    """

    reads: int = 1500
    background: float = 0.15
    arm_length: float = 25.0
    efficiency_sd: float = 0.7
    contacts: float = 0.0
    stripes: float = 0.0
    silent: float = 0.0
    like: Duplexes | None = None
    dispersion: float = 0.0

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
            (0 <= self.dispersion <= 1, "--dispersion must lie between 0 and 1."),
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


def arms_around(
    sites: Pairs, shape: float | Duplexes, random: np.random.Generator
) -> NDArray[np.int64]:
    """A read for each crosslinked pair in `sites`."""
    reach = _reaches(len(sites), shape, random)
    return sites.repeat(2, axis=1) + np.rint(reach).astype(int) * (-1, 1, -1, 1) + (0, 1, 0, 1)


def _reads_around(
    sites: Pairs, length: int, shape: float | Duplexes, random: np.random.Generator
) -> NDArray[np.int64]:
    """Those that survive."""
    arms = np.clip(arms_around(sites, shape, random), 0, length)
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


class Helices:
    """The pairs of some structures that can be crosslinked, and the efficiency of each."""

    def __init__(
        self, structures: Sequence[str], experiment: Experiment, random: np.random.Generator
    ) -> None:
        self.by_structure = []
        for pairs in map(pairs_from_dot_bracket, structures):
            stems = [s for s in split_into_stems(pairs) if len(s) >= SHORTEST_CROSSLINKED_HELIX]
            self.by_structure.append(pairs[np.concatenate(stems)] if stems else pairs[:0])
        self.pairs = PairProbabilities.certain(*self.by_structure).pairs
        stems, self.helix_of = split_into_stems(self.pairs), np.empty(len(self.pairs), int)
        for helix, rows in enumerate(stems):
            self.helix_of[rows] = helix
        self.efficiency = random.lognormal(0, experiment.efficiency_sd, len(stems))
        if experiment.silent:
            self.efficiency[
                random.permutation(len(stems))[: int(experiment.silent * len(stems))]
            ] = 0

    def rates(
        self, proportions: Sequence[float], dispersion: float, random: np.random.Generator
    ) -> NDArray[np.float64]:
        """How often each pair is crosslinked in one library."""
        efficiency = self.efficiency
        if dispersion:
            efficiency = efficiency * random.gamma(1 / dispersion, dispersion, len(efficiency))
        shares = PairProbabilities.of_mixture(self.by_structure, proportions).at(self.pairs)
        return shares * efficiency[self.helix_of]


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


def _libraries(
    structures: Sequence[str],
    mixtures: Sequence[Sequence[float]],
    experiment: Experiment,
    seed: int,
) -> Iterator[Duplexes]:
    """One for each list of proportions. They share efficiencies, contacts and stripes."""
    random = np.random.default_rng(seed)
    if len({len(structure) for structure in structures}) != 1:
        raise IrisError("Give one or more structures, all of the same length.")
    length, shape = len(structures[0]), experiment.like or experiment.arm_length
    stray, helices = (
        round(experiment.reads * experiment.background),
        Helices(structures, experiment, random),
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
    on_helices = max(experiment.reads - sum(count for *_, count in others), 0)
    for proportions in mixtures:
        rates = helices.rates(proportions, experiment.dispersion, random)
        arms = [
            reads_from_sites(*source, length, shape, random)
            for source in ((helices.pairs, rates, on_helices), *others)
        ]
        yield Duplexes(random.permutation(np.concatenate(arms)), files=("simulated",))


def simulate(
    structures: Sequence[str],
    proportions: Sequence[float] | None = None,
    experiment: Experiment | None = None,
    *,
    seed: int = 0,
) -> Duplexes:
    """Reads from dot-brackets of one RNA, in equal proportions unless these are given."""
    proportions = [1.0] * len(structures) if proportions is None else proportions
    if len(proportions) != len(structures) or not all(0 < p < np.inf for p in proportions):
        raise IrisError(f"Give {len(structures)} positive proportions, one per structure.")
    return next(_libraries(structures, [proportions], experiment or Experiment(), seed))


def simulate_conditions(
    structures: Sequence[str],
    conditions: Mapping[str, Sequence[float]],
    experiment: Experiment | None = None,
    *,
    replicates: int = 2,
    seed: int = 0,
) -> dict[str, list[Duplexes]]:
    """The replicates of each condition, which has its own proportions of the structures."""
    for name, shares in conditions.items():
        if len(shares) != len(structures) or not (min(shares) >= 0 < sum(shares) < np.inf):
            raise IrisError(f"Give {name} {len(structures)} proportions, one per structure.")
    experiment = experiment or Experiment()
    if not 0 < replicates * len(conditions) * experiment.reads <= MOST_READS:
        raise IrisError(f"All samples together must have between 1 and {MOST_READS:,} reads.")
    mixtures = [shares for shares in conditions.values() for _ in range(replicates)]
    libraries = _libraries(structures, mixtures, experiment, seed)
    return {name: list(islice(libraries, replicates)) for name in conditions}
