"""Single folds and energies, which ViennaRNA gives as they are."""

import numpy as np
import RNA

from iris_rna.folding.energies import MAX_LOOP, boltzmann_weights, thermal_energy
from iris_rna.folding.loops import log_weight
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.model.structure import CLOSING, OPENING, Pairs, pairs_from_dot_bracket

LONGEST_EVALUATED = 32_000  # ViennaRNA's pair tables hold 16-bit positions
ONLY_ROUND = str.maketrans(dict.fromkeys(OPENING[1:] + CLOSING[1:], "."))


def minimum_energy_fold(
    sequence: str, forced: str | None = None, *, span: int | None = None
) -> tuple[str, float]:
    """The best structure with all pairs of the dot-bracket `forced`, and its energy."""
    compound = RNA.fold_compound(sequence, RNA.md(max_bp_span=span or -1), RNA.OPTION_MFE)
    if forced:
        compound.hc_add_from_db(forced, RNA.CONSTRAINT_DB_DEFAULT | RNA.CONSTRAINT_DB_ENFORCE_BP)
    dot_bracket, energy = compound.mfe()
    return dot_bracket, round(energy, 2)


def _of_oversize_loops(sequence: str, pairs: Pairs, temperature: float) -> float:
    """A structure that is pieced together from likely pairs can have them."""
    paired = np.sort(pairs.ravel())
    (i, j), (p, q) = pairs[:-1].T, pairs[1:].T
    is_interior = np.searchsorted(paired, j) == np.searchsorted(paired, q) + 1
    details, energy = RNA.md(temperature=temperature), 0.0
    for at in np.flatnonzero(is_interior & (p - i + j - q - 2 > MAX_LOOP)):
        # The loop alone: what its inner pair encloses is cut down to its two neighbours.
        left, right = sequence[i[at] : p[at] + 2], sequence[q[at] - 1 : j[at] + 1]
        loop = RNA.fold_compound(left + right, details, RNA.OPTION_EVAL_ONLY)
        size = len(left + right)
        energy += loop.eval_int_loop(1, size, len(left) - 1, len(left) + 2) / 100
    return energy


def free_energy(sequence: str, dot_bracket: str, temperature: float = BODY_TEMPERATURE) -> float:
    """Of the round brackets, in kcal/mol."""
    if len(sequence) > LONGEST_EVALUATED:
        pairs = pairs_from_dot_bracket(dot_bracket, nested_only=True)
        partners = np.full(len(sequence), -1)
        partners[pairs[:, 0]] = pairs[:, 1]
        weight = log_weight(boltzmann_weights(sequence, temperature), partners, 0, 1.0)
        oversize = _of_oversize_loops(sequence, pairs, temperature)
        return round(oversize - thermal_energy(temperature) * weight, 2)
    compound = RNA.fold_compound(sequence, RNA.md(temperature=temperature), RNA.OPTION_EVAL_ONLY)
    return round(compound.eval_structure(dot_bracket.translate(ONLY_ROUND)), 2)
