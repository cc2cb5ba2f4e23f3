"""How two arms could pair with each other, and whether better than by chance."""

import numpy as np
import RNA
from numpy.typing import NDArray

from iris_rna.folding.duplex import duplex_energies
from iris_rna.folding.energies import MIN_HAIRPIN
from iris_rna.model.rna import Span
from iris_rna.model.structure import Pairs, as_pairs, pairs_from_dot_bracket

LONGEST_ARM = 120  # of a longer one, the middle is folded
SHUFFLES = 39  # to beat them all has a chance of 2.5%
FIRST_SHUFFLES = 4


def middle_of(arm: Span) -> Span:
    cut = max(len(arm) - LONGEST_ARM, 0) // 2
    return Span(arm.start + cut, arm.end - cut)


def hybrid_of_strands(first: str, second: str) -> tuple[Pairs, float]:
    """The pairs of lowest free energy, as a base of each strand; none unless it is negative."""
    duplex = RNA.duplexfold(first, second)
    if duplex.energy >= 0:
        return as_pairs(()), 0.0
    one, other = duplex.structure.split("&")
    bases = np.r_[duplex.i - len(one) : duplex.i, duplex.j - 1 : duplex.j - 1 + len(other)]
    return bases[pairs_from_dot_bracket(one + other)], duplex.energy


def best_hybrid(sequence: str, left: Span, right: Span) -> Pairs:
    pairs = hybrid_of_strands(sequence[left.slice], sequence[right.slice])[0]
    pairs = pairs + np.array([left.start, right.start])
    return pairs[pairs[:, 1] - pairs[:, 0] > MIN_HAIRPIN]  # Arms may overlap.


def shuffled_energies(first: str, second: str, count: int) -> NDArray[np.float64]:
    """Of the best hybrid of two arms, and then of `count` shuffles. The seed is fixed."""
    random = np.random.default_rng(0)
    letters = [np.frombuffer(arm.encode(), np.uint8) for arm in (first, second)]
    shuffles = ([random.permutation(a).tobytes().decode() for a in letters] for _ in range(count))
    return duplex_energies([(first, second), *((one, other) for one, other in shuffles)])


def beats_shuffled_arms(sequence: str, left: Span, right: Span) -> bool:
    """A Monte Carlo test. Most arms fail it within the first few shuffles."""
    arms = sequence[left.slice], sequence[right.slice]
    tries = (shuffled_energies(*arms, count) for count in (FIRST_SHUFFLES, SHUFFLES))
    return all(energies[0] < energies[1:].min(initial=0) for energies in tries)


def hybrid_text(pairs: Pairs, left: Span, right: Span) -> str:
    strands = []
    for span, bases, bracket in ((left, pairs[:, 0], "("), (right, pairs[:, 1], ")")):
        paired = set(bases.tolist())
        strands.append("".join(bracket if base in paired else "." for base in range(*span)))
    return "&".join(strands)
