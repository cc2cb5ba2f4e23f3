"""Repeats, whose bases surely pair, in so many registers that no one pair is likely."""

import numpy as np

from iris_rna.folding.constrained import LONGEST_OPTIMUM, minimum_energy_pairs
from iris_rna.folding.decode import decode
from iris_rna.model.rna import Span
from iris_rna.model.structure import PairProbabilities, Pairs

SURE = 0.7
LONGEST_BREAK, FEWEST_BASES = 6, 20


def slipping_spans(sequence: str, probabilities: PairProbabilities) -> list[Span]:
    best = np.zeros(len(sequence))
    np.maximum.at(best, probabilities.pairs, probabilities.values[:, None])
    paired = probabilities.paired(len(sequence))
    bases = np.flatnonzero((paired > SURE) & (best < SURE))
    runs = np.split(bases, np.flatnonzero(np.diff(bases) > LONGEST_BREAK) + 1)
    spans = [Span(run[0], run[-1] + 1) for run in runs if len(run) >= FEWEST_BASES]
    return [span for span in spans if _is_periodic(sequence[span.slice])]


def _is_periodic(sequence: str) -> bool:
    letters = np.frombuffer(sequence.encode(), np.uint8)
    periods = range(1, len(letters) // 3 + 1)
    return any((letters[period:] == letters[:-period]).mean() > 0.8 for period in periods)


def with_one_register(
    sequence: str, probabilities: PairProbabilities, spans: list[Span], temperature: float
) -> Pairs:
    """The decoded structure, with each of `spans` in its register of lowest free energy."""
    pieces = (
        minimum_energy_pairs(sequence[start : min(start + LONGEST_OPTIMUM, span.end)], temperature)
        + start
        for span in spans
        for start in range(span.start, span.end, LONGEST_OPTIMUM)
    )
    return decode(
        PairProbabilities.summed([probabilities, *map(PairProbabilities.certain, pieces)])
    )
