"""Stockholm alignments, and matrices of mutual information."""

from io import StringIO

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.text import FilePath, content_lines, is_heading, split_fields
from iris_rna.model.rna import Rna
from iris_rna.runtime.errors import FormatError

GAPS = str.maketrans("._~T", "---U")


def read_alignment(path: FilePath) -> list[str]:
    """The rows of the file's first alignment, in upper case, with U for T and - for gaps."""
    from Bio import AlignIO

    text = StringIO("\n".join(_sequence_lines(path)))
    try:
        alignment = AlignIO.read(text, "stockholm")
    except ValueError:
        alignment = []
    if len(alignment) < 2:
        raise FormatError(path, "an alignment needs two or more rows, all of the same length.")
    return [str(row.seq).upper().translate(GAPS) for row in alignment]


def _sequence_lines(path: FilePath) -> list[str]:
    """Biopython names no faulty line, takes a cut file for whole, and refuses faulty markup."""
    lines = ["# STOCKHOLM 1.0"]
    for number, line in content_lines(path):
        if line == "//":
            return lines
        if len(fields := line.split()) != 2:
            raise FormatError(path, "not Stockholm: expected a name and its aligned bases.", number)
        lines.append(" ".join(fields))
    raise FormatError(path, "the closing // is missing. Is the Stockholm file truncated?")


def read_matrix(path: FilePath, rna: Rna) -> NDArray[np.float64]:
    """A row and a column per base. One triangle may be left at 0."""
    rows: list[list[float]] = []
    for number, line in content_lines(path):
        fields = split_fields(line)
        if not rows and is_heading(fields):
            continue
        try:
            rows.append([float(field) for field in fields])
        except ValueError as error:
            raise FormatError(path, f"a matrix holds only numbers ({error}).", number) from None
        if len(fields) != len(rna):
            cause = f"{len(fields):,} values, but {rna.name} has {len(rna):,} bases."
            raise FormatError(path, cause, number)
    if len(rows) != len(rna):
        raise FormatError(path, f"{len(rows):,} rows, but {rna.name} has {len(rna):,} bases.")
    matrix = np.nan_to_num(np.array(rows))
    if not matrix.any():
        raise FormatError(path, "every value is 0.")
    return np.maximum(matrix, matrix.T)
