"""States, as the ensemble refitted with one side of every switch, and their mixture.

The n-th *rank* takes the n-th state of every set of switches, so a genome needs as few fits as
a short RNA. Each pair then mixes the ranks in the proportions of the set that is nearest to it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from scipy.spatial import KDTree

from iris_rna.folding.decode import nested_subset
from iris_rna.folding.pair_set import PairSet, pair_set_of
from iris_rna.methods.maxent.fit import Fit
from iris_rna.methods.maxent.linkage import Variant, clash, same_helix
from iris_rna.methods.maxent.switches import Rivalry
from iris_rna.model.constraints import Constraints
from iris_rna.model.structure import PairProbabilities, Pairs, as_pairs, pair_keys

REACH, LIKELY = 400, 0.01  # nt from a switch; the least probability of a pair beyond them
MOST_KNOT_PROBABILITY = 0.8  # Two-arm reads cannot prove that both helices form at once.


def knots_with_room(knots: list[Rivalry], sets: list[list[Variant]]) -> list[Rivalry]:
    """Those that leave the switches, and better pseudoknots, their bases."""
    frames = [stem for variants in sets for variant in variants for stem in variant.stems]
    taken = list(frames)
    kept: list[Rivalry] = []
    for knot in knots:
        frame, crossing = knot.stems
        fits = not any(clash(frame, other) for other in frames)
        fits &= not any(np.isin(frame, other.stems[1]).any() for other in kept)
        if fits and not any(np.isin(crossing, stem).any() for stem in taken):
            frames.append(frame)
            taken += knot.stems
            kept.append(knot)
    return kept


def _refitted(
    fit: Fit, pairs: PairSet, forced: Pairs, barred: NDArray[np.bool_], dropped: NDArray[np.bool_]
) -> PairProbabilities:
    known = fit.constraints
    both = nested_subset(np.concatenate([known.pairs, forced]))
    constraints = Constraints(both[np.argsort(both[:, 0])], known.unpaired)
    refit = Fit(fit.prior, fit.evidence.subset(~dropped), fit.base_bonus, constraints, fit.crew)
    refit.mu = fit.mu[~dropped]
    return refit.solve(pairs.subset(~barred)).notable()


def rank_probabilities(
    fit: Fit, fitted: PairProbabilities, sets: list[list[Variant]], knots: list[Rivalry], rank: int
) -> PairProbabilities:
    """Nested pairs only: the bases of pseudoknots are left free.

    Far from every switch the `fitted` ensemble stands, and only its likely pairs join the refit.
    """
    length = fit.bins.length
    near = np.zeros(length, bool)
    near[
        np.concatenate([s for own in sets for v in own for s in v.stems] + [k.pairs for k in knots])
    ] = True
    near = maximum_filter1d(near, 2 * REACH + 1)
    is_near = near[fitted.pairs].any(axis=1)
    pairs = pair_set_of(length, fitted.pairs[is_near | (fitted.values >= LIKELY)])
    forced = [as_pairs(()), *(knot.stems[0] for knot in knots)]
    rivals, dropped = [as_pairs(())], np.zeros(len(fit.bins), bool)
    for variants in sets:
        own = variants[rank if rank < len(variants) else 0]
        forced += own.stems
        for other in variants:
            rivals += [s for s in other.stems if not any(same_helix(s, o) for o in own.stems)]
            dropped |= other.own_bins & ~own.own_bins
    barred = np.isin(pair_keys(pairs.pairs), pair_keys(np.concatenate(rivals)))
    for knot in knots:
        barred |= np.isin(pairs.pairs, knot.stems[1]).any(axis=1)
        dropped |= knot.own_bins[1]
    refitted = _refitted(fit, pairs, np.concatenate(forced), barred, dropped)
    parts = [refitted.where(near[refitted.pairs].any(axis=1)), fitted.where(~is_near)]
    return PairProbabilities.summed(parts).capped(length)


def mixture(
    ranks: list[PairProbabilities], sets: list[list[Variant]], length: int
) -> PairProbabilities:
    if not sets:
        return ranks[0]
    shares = np.zeros((len(sets), len(ranks)))
    bases = []
    for own, variants in zip(shares, sets, strict=True):
        own[: len(variants)] = [variant.proportion for variant in variants]
        bases.append(np.concatenate([stem.ravel() for v in variants for stem in v.stems]))
    distance, nearest = KDTree(np.concatenate(bases)[:, None]).query(np.arange(length)[:, None])
    set_of = np.arange(len(sets)).repeat([len(each) for each in bases])[nearest]
    parts = []
    for rank, part in enumerate(ranks):
        i, j = part.pairs.T
        owner = set_of[np.where(distance[i] <= distance[j], i, j)]
        parts.append(PairProbabilities(part.pairs, part.values * shares[owner, rank]))
    return PairProbabilities.summed(parts).capped(length)  # needed only where two sets meet


def knot_probabilities(knot: Rivalry, pairs: Pairs) -> PairProbabilities:
    stem = knot.stems[1]
    among_its_own = PairProbabilities(pairs, knot.frequencies[1])
    return PairProbabilities(stem, MOST_KNOT_PROBABILITY * among_its_own.at(stem))
