"""Values per base, and per two bases, for other viewers."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.ensemble import Ensemble
from iris_rna.runtime.errors import IrisError

MOST_EXPORTED_CELLS, MOST_CELLS = 500, 20_000  # along a side


def exported_cell(ensemble: Ensemble) -> int:
    return -(-len(ensemble.span) // MOST_EXPORTED_CELLS)


def contact_matrix(ensemble: Ensemble, cell: int) -> NDArray[np.float32]:
    """Entry [a, b] has the reads with an arm in each of two cells of the folded stretch."""
    span, reads = ensemble.span, ensemble.duplexes
    if cell < 1 or (size := -(-len(span) // cell)) > MOST_CELLS:
        raise IrisError(f"A cell needs at least {-(-len(span) // MOST_CELLS)} bases, not {cell}.")
    arms = np.clip(reads.whole_arms(len(ensemble.sequence)) - span.start, 0, len(span))
    starts, ends = arms[:, ::2] // cell, -(-arms[:, 1::2] // cell)
    steps = np.zeros((size + 1, size + 1), np.float32)
    # Both orders of the arms, less the square that they share, as differences to be summed.
    shared = starts.max(axis=1), np.maximum(ends.min(axis=1), starts.max(axis=1))
    first, second = zip(starts.T, ends.T, strict=True)
    for (top, bottom), (left, right), sign in (
        (first, second, 1),
        (second, first, 1),
        (shared, shared, -1),
    ):
        for row, column, corner in (
            (top, left, 1),
            (top, right, -1),
            (bottom, left, -1),
            (bottom, right, 1),
        ):
            np.add.at(steps, (row, column), sign * corner * reads.counts)
    matrix = steps.cumsum(axis=0, out=steps).cumsum(axis=1, out=steps)[:-1, :-1]
    matrix *= max(ensemble.reads.used / max(reads.total, 1), 1)
    return matrix


def confidence(ensemble: Ensemble, state: int) -> NDArray[np.float64]:
    """For each base, the probability that it is as in the state: with that partner, or unpaired."""
    probabilities, pairs = ensemble.pair_probabilities, ensemble.structures[state].pairs
    values = 1 - probabilities.paired(len(ensemble.sequence))
    values[pairs] = probabilities.at(pairs)[:, None]
    return values.clip(0, 1)
