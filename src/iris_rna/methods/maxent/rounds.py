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
# The least probability of a pair in the first fit, and in the second. Rarer ones hardly move the
# bonuses, and return for the last pass.
ROUGH, FINE = 1e-3, 3e-4


class UnmetConstraintError(Exception):
    """Its argument has the pairs that cannot form."""


def _on_every_candidate(
    sequence: str, fold: Callable[[PairSet], Partition], local: PairSet, distant: PairSet
) -> Partition:
    """Distant pairs join the likely local ones, and those that form bring their neighbours."""
    ensemble, far = fold(local), distant.right - distant.left > FAR_SPAN
    if not distant.size:
        return ensemble
    ensemble = fold(union(likely(ensemble), distant.subset(~far)))
    kept = likely(ensemble)
    if far.any():
        ensemble = fold(union(likely(ensemble, ROUGH), distant.subset(far)))
        kept = union(kept, likely(ensemble))
    return fold(union(kept, pairs_beside(sequence, ensemble)))


def fit_ensemble(
    sequence: str, fit: Fit, progress: Progress = silent
) -> tuple[Partition, PairProbabilities]:
    """The fitted ensemble, and the read-free one."""
    progress("Folding without reads", 0)
    local, distant = all_pairs(sequence, LOCAL_SPAN), strong_distant_pairs(sequence)
    ensemble = _on_every_candidate(sequence, fit.read_free, local, distant)
    read_free = ensemble.notable()
    if (unmet := read_free.at(fit.constraints.pairs) < 0.99).any():
        raise UnmetConstraintError(fit.constraints.pairs[unmet])
    if not len(fit.bins):
        return ensemble, read_free

    progress("Choosing pairs", 0.25)
    near, far = (pairs_under_reads(sequence, fit.bins, fit.mu, distant=d) for d in (False, True))
    # Pairs that are likely without reads stay, as the first bonuses may overshoot.
    kept, near, distant = likely(ensemble, 0.01), union(likely(ensemble), near), union(distant, far)
    ensemble = _on_every_candidate(sequence, fit.ensemble, near, distant)
    first = fit.solve(union(kept, likely(ensemble, ROUGH)), part_of(progress, 0.4, 0.5))

    progress("Choosing pairs again", 0.5)
    ensemble = _on_every_candidate(sequence, fit.ensemble, local, distant)
    pairs = union(kept, likely(first, FINE), likely(ensemble, FINE))
    fit.solve(pairs, part_of(progress, 0.8, 1))
    return fit.ensemble(union(kept, likely(first), likely(ensemble))), read_free
