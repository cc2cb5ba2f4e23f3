"""How two arms could pair with each other, and whether better than by chance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.duplex import BestDuplexes
from iris_rna.folding.energies import MIN_HAIRPIN
from iris_rna.model.rna import Span
from iris_rna.model.structure import Pairs
from iris_rna.runtime.crew import ALONE, Crew

LONGEST_ARM = 120  # of a longer one, the middle is folded
SHUFFLES = 39  # to beat them all has a chance of 2.5%
FIRST_SHUFFLES = 4
ARMS_PER_PART = 64


def middle_of(arm: Span) -> Span:
    cut = max(len(arm) - LONGEST_ARM, 0) // 2
    return Span(arm.start + cut, arm.end - cut)


def best_hybrids(
    sequence: str, arms: Sequence[tuple[Span, Span]], crew: Crew = ALONE
) -> list[Pairs]:
    """For each two arms, the pairs of lowest free energy; none unless it is negative."""

    def of_part(part: slice) -> list[Pairs]:
        best = BestDuplexes([(sequence[a.slice], sequence[b.slice]) for a, b in arms[part]])
        return [
            best.pairs(at) + np.array([a.start, b.start]) for at, (a, b) in enumerate(arms[part])
        ]

    parts = crew.in_parts(of_part, len(arms), ARMS_PER_PART)
    # Arms may overlap.
    return [pairs[np.diff(pairs)[:, 0] > MIN_HAIRPIN] for part in parts for pairs in part]


def shuffled_energies(first: str, second: str, count: int) -> NDArray[np.float64]:
    """Of the best hybrid of two arms, and then of `count` shuffles. The seed is fixed."""
    random = np.random.default_rng(0)
    letters = [np.frombuffer(arm.encode(), np.uint8) for arm in (first, second)]
    shuffles = ([random.permutation(a).tobytes().decode() for a in letters] for _ in range(count))
    return BestDuplexes([(first, second), *((a, b) for a, b in shuffles)]).energies


def beats_shuffled_arms(sequence: str, left: Span, right: Span) -> bool:
    """A Monte Carlo test. Most arms fail it within the first few shuffles."""
    arms = sequence[left.slice], sequence[right.slice]
    tries = (shuffled_energies(*arms, count) for count in (FIRST_SHUFFLES, SHUFFLES))
    return all(energies[0] < energies[1:].min() for energies in tries)


def hybrid_text(pairs: Pairs, left: Span, right: Span) -> str:
    strands = []
    for span, bases, bracket in ((left, pairs[:, 0], "("), (right, pairs[:, 1], ")")):
        paired = set(bases.tolist())
        strands.append("".join(bracket if base in paired else "." for base in range(*span)))
    return "&".join(strands)
