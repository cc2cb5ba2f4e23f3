"""The fit in two rounds, each of which tries many pairs and then fits on the likely ones."""

from functools import partial
from typing import NamedTuple

from iris_rna.folding.distant_stems import strong_distant_pairs
from iris_rna.folding.pair_set import PairSet, all_pairs
from iris_rna.folding.partition import LOCAL_SPAN, NOTABLE, Partition
from iris_rna.methods.maxent.candidate_pairs import likely, pairs_beside, pairs_under_reads, union
from iris_rna.methods.maxent.fit import Fit
from iris_rna.runtime.progress import Progress, part_of, silent

FAR_SPAN = 2400  # A longer pair is tried against few others, as its block sweeps all of them.
POSSIBLE = 1e-6  # without reads, for a pair that is under none
ROUGH = 1e-3  # the least probability of a pair where the aim is only to choose others


class UnmetConstraintError(Exception):
    """Its argument has the pairs that cannot form."""


class ReadFree(NamedTuple):
    ensemble: Partition
    local: PairSet  # the likely pairs were there no distant one: a far pair may displace those
    possible: PairSet  # all that reads elsewhere could make likely


def _split(pairs: PairSet) -> tuple[PairSet, PairSet]:
    far = pairs.right - pairs.left > FAR_SPAN
    return pairs.subset(~far), pairs.subset(far)


def _widened(
    sequence: str, fit: Fit, ensemble: Partition, far: PairSet, local: PairSet
) -> Partition:
    """`far` pairs join the likely ones, and long pairs that form bring their neighbours."""
    kept = likely(ensemble)
    if far.size:
        ensemble = fit.ensemble(union(likely(ensemble, ROUGH), local, far))
        kept = union(kept, likely(ensemble))
    beside = pairs_beside(sequence, ensemble)
    return fit.ensemble(union(kept, beside)) if far.size or beside.size else ensemble


def fold_without_reads(sequence: str, fit: Fit) -> ReadFree:
    """`fit` has no evidence."""
    is_long = len(sequence) > LOCAL_SPAN
    distant = fit.crew.aside(partial(strong_distant_pairs, sequence)) if is_long else None
    ensemble = fit.ensemble(all_pairs(sequence, LOCAL_SPAN))
    local, possible = (
        likely(ensemble, ROUGH),
        ensemble.pairs.subset(ensemble.probabilities > POSSIBLE),
    )
    if distant:
        near, far = _split(distant())
        ensemble = fit.ensemble(union(likely(ensemble), near))
        possible = union(possible, ensemble.pairs.subset(ensemble.probabilities > POSSIBLE), far)
        ensemble = _widened(sequence, fit, ensemble, far, local)
    forced = fit.constraints.pairs
    if (unmet := ensemble.probabilities[ensemble.pairs.rows_of(forced)] < 0.99).any():
        raise UnmetConstraintError(forced[unmet])
    return ReadFree(ensemble, local, possible)


def fit_ensemble(
    sequence: str, fit: Fit, start: ReadFree, progress: Progress = silent
) -> Partition:
    if not len(fit.bins):
        return start.ensemble

    def tried(*candidates: PairSet) -> Partition:
        near, far = _split(union(*candidates))
        return _widened(sequence, fit, fit.ensemble(near), far, start.local)

    progress("Choosing pairs", 0)
    read = [pairs_under_reads(sequence, fit.bins, fit.mu, distant=d) for d in (False, True)]
    # Pairs that are likely without reads stay, as the first bonuses may overshoot.
    kept, ensemble = likely(start.ensemble, 0.01), tried(likely(start.ensemble), start.local, *read)
    first = fit.solve(union(kept, likely(ensemble, ROUGH)), part_of(progress, 0.15, 0.35))

    progress("Choosing pairs again", 0.35)
    ensemble = tried(start.possible, likely(start.ensemble), likely(ensemble), *read)
    return fit.solve(
        union(kept, likely(first, NOTABLE), likely(ensemble, NOTABLE)), part_of(progress, 0.6, 1)
    )
