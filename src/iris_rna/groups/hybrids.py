"""How two arms could pair with each other, and whether better than by chance."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import RNA

from iris_rna.folding.energies import MIN_HAIRPIN
from iris_rna.model.rna import Span
from iris_rna.model.structure import Pairs, as_pairs, pairs_from_dot_bracket

LONGEST_ARM = 120  # of a longer one, the middle is folded
SHUFFLES = 39  # to beat them all has a chance of 2.5%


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


def shuffled_energies(*arms: str) -> Iterator[float]:
    """Of the best hybrids of the two arms, shuffled again and again. The seed is fixed."""
    random, letters = np.random.default_rng(0), [np.frombuffer(a.encode(), np.uint8) for a in arms]
    while True:
        yield RNA.duplexfold(*(random.permutation(a).tobytes().decode() for a in letters)).energy


def beats_shuffled_arms(sequence: str, left: Span, right: Span) -> bool:
    """A Monte Carlo test that stops at the first shuffle that does as well."""
    arms = sequence[left.slice], sequence[right.slice]
    energy = RNA.duplexfold(*arms).energy
    return energy < 0 and all(each > energy for each in islice(shuffled_energies(*arms), SHUFFLES))


def hybrid_text(pairs: Pairs, left: Span, right: Span) -> str:
    strands = []
    for span, bases, bracket in ((left, pairs[:, 0], "("), (right, pairs[:, 1], ")")):
        paired = set(bases.tolist())
        strands.append("".join(bracket if base in paired else "." for base in range(*span)))
    return "&".join(strands)
