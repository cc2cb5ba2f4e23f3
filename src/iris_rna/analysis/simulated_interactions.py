"""Simulated reads between RNAs: random ligation, and duplexes at known sites."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.analysis.simulation import SHORTEST_ARM, Experiment, arms_around
from iris_rna.folding.duplex import BestDuplexes
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.rna import Rna
from iris_rna.model.structure import Pairs
from iris_rna.runtime.errors import IrisError

ABUNDANCE_SD = 2.0  # of its logarithm
BASES_PER_HOT_SPOT, HOT_SHARE = 300, 0.5
WINDOW, CORE = 40, 12  # nt in which a duplex is sought; its middle pairs, which are crosslinked
TRIES = 40


class Site(NamedTuple):
    """A duplex between the RNAs of two indices. `pairs` has a base of each."""

    rnas: tuple[int, int]
    pairs: Pairs


def random_sites(rnas: Sequence[Rna], count: int, *, seed: int = 0) -> list[Site]:
    """Each is the best hybrid among some random stretches of two random RNAs."""
    random, sites = np.random.default_rng(seed), []
    if count and len(rnas) < 2:
        raise IrisError("Reads between RNAs need a FASTA with two or more.")
    for _ in range(count):
        a, b = sorted(random.choice(len(rnas), 2, replace=False).tolist())
        starts = random.integers([max(len(rnas[n]) - WINDOW, 1) for n in (a, b)], size=(TRIES, 2))
        one, other = rnas[a].sequence, rnas[b].sequence
        best = BestDuplexes([(one[x : x + WINDOW], other[y : y + WINDOW]) for x, y in starts])
        hybrids = (best.pairs(at) + start for at, start in enumerate(starts))
        options = [(e / (len(h) + CORE), h) for e, h in zip(best.energies, hybrids, strict=True)]
        if not len(pairs := min(options, key=lambda option: option[0])[1]):
            raise IrisError(f"{rnas[a].name} and {rnas[b].name} cannot pair.")
        sites.append(Site((a, b), pairs))
    return sites


def _randomly_ligated(
    lengths: NDArray, count: int, random: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """The RNAs and the bases that are joined. Half of an RNA's arms come from its hot spots."""
    weights = random.lognormal(0, ABUNDANCE_SD, len(lengths))
    # In proportion to the product of the weights, and never twice the same RNA.
    chance = weights * (weights.sum() - weights)
    first, ends = random.choice(len(lengths), count, p=chance / chance.sum()), np.cumsum(weights)
    along = random.random(count) * (ends[-1] - weights[first])
    along += weights[first] * (along >= ends[first] - weights[first])
    rnas = np.column_stack([first, np.minimum(np.searchsorted(ends, along), len(lengths) - 1)])
    spots = 1 + lengths // BASES_PER_HOT_SPOT
    spot = (np.cumsum(spots) - spots)[rnas] + random.integers(spots[rnas])
    hot = random.random(rnas.shape) < HOT_SHARE
    shares = np.where(hot, random.random(spots.sum())[spot], random.random(rnas.shape))
    return rnas, (shares * lengths[rnas]).astype(int)


def simulate_between(
    rnas: Sequence[Rna],
    sites: Sequence[Site],
    experiment: Experiment | None = None,
    *,
    seed: int = 0,
) -> JoinedReads:
    """The share `background` of the reads is random ligation. The `sites` share the rest."""
    experiment, random = experiment or Experiment(), np.random.default_rng(seed)
    lengths = np.array([len(rna) for rna in rnas])
    stray = round(experiment.reads * experiment.background) if sites else experiment.reads
    if lengths.min() < SHORTEST_ARM or (stray and len(rnas) < 2):
        raise IrisError(f"Reads between RNAs need two or more, of at least {SHORTEST_ARM} nt each.")
    parts = [_randomly_ligated(lengths, stray, random)] if stray else []
    rates = random.lognormal(0, experiment.efficiency_sd, len(sites))
    bounds = np.rint(np.cumsum(rates) / (rates.sum() or 1) * (experiment.reads - stray))
    for site, count in zip(sites, np.diff(bounds, prepend=0).astype(int), strict=True):
        core = site.pairs[max((len(site.pairs) - CORE) // 2, 0) :][:CORE]
        parts.append((np.tile(site.rnas, (count, 1)), random.choice(core, count)))
    joined, bases = (np.concatenate(each) for each in zip(*parts, strict=True))
    arms = arms_around(bases, experiment.like or experiment.arm_length, random).astype(np.int32)
    for side in range(2):
        start, end, limit = arms[:, 2 * side], arms[:, 2 * side + 1], lengths[joined[:, side]]
        end[:] = np.minimum(np.maximum(end, np.maximum(start, 0) + SHORTEST_ARM), limit)
        start[:] = np.clip(start, 0, end - SHORTEST_ARM)
    return JoinedReads([rna.name for rna in rnas], lengths, joined, arms, files=("simulated",))
