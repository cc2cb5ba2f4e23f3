"""The fit in two rounds, each of which tries many pairs and then fits on the likely ones."""

from iris_rna.folding.distant_stems import strong_distant_pairs
from iris_rna.folding.pair_set import PairSet, all_pairs
from iris_rna.folding.partition import LOCAL_SPAN, Partition
from iris_rna.methods.maxent.candidate_pairs import likely, pairs_beside, pairs_under_reads, union
from iris_rna.methods.maxent.fit import Fit
from iris_rna.runtime.progress import Progress, part_of, silent

FAR_SPAN = 2400  # A longer pair is tried against few others, as its block sweeps all of them.
POSSIBLE = 1e-6  # without reads, for a pair that is under none
# The least probability of a pair in the first fit, and in the second. Rarer ones hardly move the
# bonuses, and return for the last pass.
ROUGH, FINE = 1e-3, 3e-4


class UnmetConstraintError(Exception):
    """Its argument has the pairs that cannot form."""


def _split(pairs: PairSet) -> tuple[PairSet, PairSet]:
    far = pairs.right - pairs.left > FAR_SPAN
    return pairs.subset(~far), pairs.subset(far)


def _widened(sequence: str, fit: Fit, ensemble: Partition, far: PairSet) -> Partition:
    """`far` pairs join the likely ones, and long pairs that form bring their neighbours."""
    kept = likely(ensemble)
    if far.size:
        ensemble = fit.ensemble(union(likely(ensemble, ROUGH), far))
        kept = union(kept, likely(ensemble))
    beside = pairs_beside(sequence, ensemble)
    return fit.ensemble(union(kept, beside)) if far.size or beside.size else ensemble


def fold_without_reads(sequence: str, fit: Fit) -> tuple[Partition, PairSet]:
    """The ensemble of a `fit` with no evidence, and the pairs that reads elsewhere could raise."""
    distant = (
        fit.crew.aside(lambda: strong_distant_pairs(sequence))
        if len(sequence) > LOCAL_SPAN
        else None
    )
    ensemble = fit.ensemble(all_pairs(sequence, LOCAL_SPAN))
    possible = ensemble.pairs.subset(ensemble.probabilities > POSSIBLE)
    if distant:
        near, far = _split(distant())
        ensemble = fit.ensemble(union(likely(ensemble), near))
        possible = union(possible, ensemble.pairs.subset(ensemble.probabilities > POSSIBLE), far)
        ensemble = _widened(sequence, fit, ensemble, far)
    forced = fit.constraints.pairs
    if (unmet := ensemble.probabilities[ensemble.pairs.rows_of(forced)] < 0.99).any():
        raise UnmetConstraintError(forced[unmet])
    return ensemble, possible


def fit_ensemble(
    sequence: str, fit: Fit, ensemble: Partition, possible: PairSet, progress: Progress = silent
) -> Partition:
    """From what `fold_without_reads` gives."""
    if not len(fit.bins):
        return ensemble
    progress("Choosing pairs", 0)
    read = [pairs_under_reads(sequence, fit.bins, fit.mu, distant=d) for d in (False, True)]
    # Pairs that are likely without reads stay, as the first bonuses may overshoot.
    kept, (near, far) = likely(ensemble, 0.01), _split(union(likely(ensemble), *read))
    ensemble = _widened(sequence, fit, fit.ensemble(near), far)
    first = fit.solve(union(kept, likely(ensemble, ROUGH)), part_of(progress, 0.15, 0.35))

    progress("Choosing pairs again", 0.35)
    near, far = _split(union(possible, near, far, likely(ensemble)))
    ensemble = _widened(sequence, fit, fit.ensemble(near), far)
    fit.solve(union(kept, likely(first, FINE), likely(ensemble, FINE)), part_of(progress, 0.65, 1))
    return fit.ensemble(union(kept, likely(first), likely(ensemble)))
