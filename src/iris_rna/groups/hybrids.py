"""How two arms could pair with each other, and whether better than by chance."""

import numpy as np
import RNA

from iris_rna.folding.energies import MIN_HAIRPIN
from iris_rna.model.rna import Span
from iris_rna.model.structure import Pairs, as_pairs, pairs_from_dot_bracket

SHUFFLES = 39  # to beat them all has a chance of 2.5%


def best_hybrid(sequence: str, left: Span, right: Span) -> Pairs:
    """The pairs between two arms of lowest free energy; none unless it is negative."""
    duplex = RNA.duplexfold(sequence[left.slice], sequence[right.slice])
    if duplex.energy >= 0:
        return as_pairs(())
    first, second = duplex.structure.split("&")
    end, start = left.start + duplex.i, right.start + duplex.j - 1
    bases = np.r_[end - len(first) : end, start : start + len(second)]
    pairs = bases[pairs_from_dot_bracket(first + second)]
    return pairs[pairs[:, 1] - pairs[:, 0] > MIN_HAIRPIN]  # Arms may overlap.


def beats_shuffled_arms(sequence: str, left: Span, right: Span) -> bool:
    """A Monte Carlo test that stops at the first shuffle that does as well."""
    arms, random = (sequence[left.slice], sequence[right.slice]), np.random.default_rng(0)
    energy = min(RNA.duplexfold(*arms).energy, 0)
    shuffled = (["".join(random.permutation(list(arm))) for arm in arms] for _ in range(SHUFFLES))
    return energy < 0 and all(RNA.duplexfold(*each).energy > energy for each in shuffled)


def hybrid_text(pairs: Pairs, left: Span, right: Span) -> str:
    strands = []
    for span, bases, bracket in ((left, pairs[:, 0], "("), (right, pairs[:, 1], ")")):
        strands.append("".join(np.where(np.isin(np.arange(*span), bases), bracket, ".")))
    return "&".join(strands)
