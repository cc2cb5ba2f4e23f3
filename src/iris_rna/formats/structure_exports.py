"""Dot-bracket, CT and .dp files, as IGV, RNAvigate, RNAstructure and ViennaRNA read them."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.tsv import table_text
from iris_rna.model.ensemble import State
from iris_rna.model.structure import PairProbabilities


def one_word(name: str) -> str:
    """These formats split their lines at white space."""
    return "_".join(name.split()) or "RNA"


def _title(name: str, letter: str, state: State) -> str:
    return f"{one_word(name)} state={letter} proportion={state.proportion:.3f}"


def dot_bracket_text(name: str, sequence: str, letter: str, state: State) -> str:
    # RNAvigate skips a structure line that ends in an energy.
    header = f">{_title(name, letter, state)} energy={state.free_energy:.2f}"
    return f"{header}\n{sequence}\n{state.dot_bracket}\n"


def ct_text(name: str, sequence: str, letter: str, state: State) -> str:
    length, pairs = len(sequence), state.pairs
    partners = np.zeros(length, int)
    partners[pairs] = pairs[:, ::-1] + 1
    lines = [f"{length:5}  ENERGY = {state.free_energy:.2f}  {_title(name, letter, state)}"]
    for n, (base, partner) in enumerate(zip(sequence, partners.tolist(), strict=True), 1):
        lines.append(f"{n:5} {base} {n - 1:5} {(n + 1) % (length + 1):5} {partner:5} {n:5}")
    return "\n".join(lines) + "\n"


def dot_plot_text(length: int, probabilities: PairProbabilities) -> str:
    listed = probabilities.where(probabilities.values > 0)
    scores = np.abs(np.log10(listed.values)).tolist()
    rows = zip((listed.pairs + 1).tolist(), scores, strict=True)
    lines = (f"{i}\t{j}\t{score:.6f}\n" for (i, j), score in rows)
    return f"{length}\ni\tj\t-log10(Probability)\n" + "".join(lines)


def value_lines(values: NDArray) -> str:
    """A value per base and line, as VARNA loads a colour map."""
    return "".join(f"{value:.3f}\n" for value in values.tolist())


def matrix_text(matrix: NDArray, start: int, cell: int) -> str:
    """Rows and columns are headed by the first base of their cell."""
    bases = [str(start + 1 + cell * at) for at in range(len(matrix))]
    rows = zip(bases, np.rint(matrix).astype(int).tolist(), strict=True)
    return table_text(["base", *bases], ((base, *row) for base, row in rows))
