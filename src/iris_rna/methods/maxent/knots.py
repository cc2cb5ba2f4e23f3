"""Pseudoknots: helices under unexplained reads that cross a state."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.methods.maxent.likelihood import KNOT, STATE, STEM
from iris_rna.methods.maxent.mixtures import Mixture, MixtureSearch
from iris_rna.methods.maxent.pool import Pool, Stems
from iris_rna.methods.maxent.search import cross, log_posterior, share_bases
from iris_rna.runtime.jit import compiled

SHORTEST_KNOT = 4
CANDIDATES = 80
LEAST_EXCESS = 1.3
MOST_KNOTS = 2
RECOVERABLE = 8.0  # kT that a state may win back by refolding around a new pseudoknot


def _unexplained_stems(pool: Pool, mixture: Mixture) -> NDArray[np.intp]:
    """The stems that lie under most reads beyond what `mixture` expects there."""
    stems = pool.stems
    seen = (pool.reads.counts / mixture.reads.intensity)[stems.groups] * stems.density
    excess = np.diff(np.r_[0, np.cumsum(seen)][stems.starts]) / (stems.exposure + 0.1)
    eligible = np.flatnonzero((stems.size >= SHORTEST_KNOT) & (excess > LEAST_EXCESS))
    return eligible[np.argsort(-((excess - 1) * stems.size)[eligible], kind="stable")[:CANDIDATES]]


@compiled
def _remainder(stems: Stems, stem: int, knot: int) -> int:
    """The longest listed part of `stem` that leaves `knot` its bases, or -1."""
    best, end = -1, stems.i[stem] + stems.size[stem]
    for part in range(np.searchsorted(stems.i, stems.i[stem]), np.searchsorted(stems.i, end)):
        in_register = stems.i[part] + stems.j[part] == stems.i[stem] + stems.j[stem]
        fits = in_register and stems.i[part] + stems.size[part] <= end
        if (
            fits
            and not share_bases(stems, part, knot)
            and (best < 0 or stems.size[part] > stems.size[best])
        ):
            best = part
    return best


@compiled
def _with_knot(stems: Stems, mixture: NDArray, knot: int, state: int) -> NDArray:
    """`knot` added to one state, whose stems give way. Empty if it would cross none of them."""
    result, crossing = np.empty((len(mixture) + 1, 3), np.int64), False
    result[0, STEM], result[0, STATE], result[0, KNOT] = knot, state, 1
    count = 1
    for row in range(len(mixture)):
        stem, own = mixture[row, STEM], mixture[row, STATE] == state
        if own and share_bases(stems, stem, knot):
            if mixture[row, KNOT]:
                return result[:0]
            stem = _remainder(stems, stem, knot)
        if stem >= 0:
            crossing |= own and not mixture[row, KNOT] and cross(stems, stem, knot)
            result[count, STEM], result[count, STATE] = stem, mixture[row, STATE]
            result[count, KNOT] = mixture[row, KNOT]
            count += 1
    return result[: count * crossing]


def with_knots(search: MixtureSearch, mixture: Mixture) -> Mixture:
    """`mixture` with the pseudoknots that raise its posterior."""
    for _ in range(MOST_KNOTS):
        options = [
            (log_posterior(search.posterior, rows, mixture.states), rows)
            for stem in _unexplained_stems(search.pool, mixture)
            for state in range(mixture.states)
            if len(rows := _with_knot(search.pool.stems, mixture.rows, stem, state))
        ]
        score, rows = max(options, key=lambda option: option[0], default=(-np.inf, mixture.rows))
        if score < mixture.score - RECOVERABLE:
            break
        knotted = search.improved(rows, mixture.states, 2)
        if knotted.score <= mixture.score:
            break
        mixture = knotted
    return mixture
