"""The fit in two rounds, each of which tries many pairs and then fits on the likely ones."""

from collections.abc import Callable

from iris_rna.folding.distant_stems import strong_distant_pairs
from iris_rna.folding.pair_set import PairSet, all_pairs
from iris_rna.folding.partition import LOCAL_SPAN, Partition
from iris_rna.methods.maxent.candidate_pairs import likely, pairs_beside, pairs_under_reads, union
from iris_rna.methods.maxent.fit import Fit
from iris_rna.model.structure import PairProbabilities
from iris_rna.runtime.progress import Progress, part_of, silent

FAR_SPAN = 2400  # A longer pair is tried against few others, as its block sweeps all of them.
POSSIBLE = 1e-6  # without reads, for a pair that is under none
# The least probability of a pair in the first fit, and in the second. Rarer ones hardly move the
# bonuses, and return for the last pass.
ROUGH, FINE = 1e-3, 3e-4

Folding = Callable[[PairSet], Partition]


class UnmetConstraintError(Exception):
    """Its argument has the pairs that cannot form."""


def _split(pairs: PairSet) -> tuple[PairSet, PairSet]:
    far = pairs.right - pairs.left > FAR_SPAN
    return pairs.subset(~far), pairs.subset(far)


def _widened(sequence: str, fold: Folding, ensemble: Partition, far: PairSet) -> Partition:
    """`far` pairs join the likely ones, and long pairs that form bring their neighbours."""
    kept = likely(ensemble)
    if far.size:
        ensemble = fold(union(likely(ensemble, ROUGH), far))
        kept = union(kept, likely(ensemble))
    beside = pairs_beside(sequence, ensemble)
    return fold(union(kept, beside)) if far.size or beside.size else ensemble


def _without_reads(sequence: str, fold: Folding) -> tuple[Partition, PairSet]:
    """The ensemble, and the pairs that reads could make likely from afar."""
    ensemble = fold(all_pairs(sequence, LOCAL_SPAN))
    possible = ensemble.pairs.subset(ensemble.probabilities > POSSIBLE)
    if len(sequence) <= LOCAL_SPAN:
        return ensemble, possible
    near, far = _split(strong_distant_pairs(sequence))
    ensemble = fold(union(likely(ensemble), near))
    possible = union(possible, ensemble.pairs.subset(ensemble.probabilities > POSSIBLE), far)
    return _widened(sequence, fold, ensemble, far), possible


def fit_ensemble(
    sequence: str, fit: Fit, progress: Progress = silent
) -> tuple[Partition, PairProbabilities]:
    """The fitted ensemble, and the read-free one."""
    progress("Folding without reads", 0)
    ensemble, possible = _without_reads(sequence, fit.read_free)
    read_free = ensemble.notable()
    if (unmet := read_free.at(fit.constraints.pairs) < 0.99).any():
        raise UnmetConstraintError(fit.constraints.pairs[unmet])
    if not len(fit.bins):
        return ensemble, read_free

    progress("Choosing pairs", 0.3)
    read = [pairs_under_reads(sequence, fit.bins, fit.mu, distant=d) for d in (False, True)]
    # Pairs that are likely without reads stay, as the first bonuses may overshoot.
    kept, (near, far) = likely(ensemble, 0.01), _split(union(likely(ensemble), *read))
    ensemble = _widened(sequence, fit.ensemble, fit.ensemble(near), far)
    first = fit.solve(union(kept, likely(ensemble, ROUGH)), part_of(progress, 0.4, 0.55))

    progress("Choosing pairs again", 0.55)
    near, far = _split(union(possible, near, far, likely(ensemble)))
    ensemble = _widened(sequence, fit.ensemble, fit.ensemble(near), far)
    fit.solve(union(kept, likely(first, FINE), likely(ensemble, FINE)), part_of(progress, 0.75, 1))
    return fit.ensemble(union(kept, likely(first), likely(ensemble))), read_free
