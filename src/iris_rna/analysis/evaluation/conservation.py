"""Agreement with covariation in an alignment (the paper's Eq. 1)."""

from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import entr

from iris_rna.folding.energies import encode
from iris_rna.formats.conservation_files import read_alignment
from iris_rna.formats.text import FilePath
from iris_rna.methods.paper.score import EPSILON
from iris_rna.model.rna import Rna
from iris_rna.model.structure import PairProbabilities
from iris_rna.runtime.errors import FormatError

MOST_GAPS = 0.75
PSEUDOCOUNT = 1e-5
LEAST_ENTROPY = 0.01
LEAST_IDENTITY = 0.8
LONGEST_RNA, MOST_ROWS = 6_000, 10_000
COLUMNS_AT_ONCE = 128


def sequence_weights(one_hot: NDArray) -> NDArray[np.float64]:
    """Gerstein-Sonnhammer-Chothia weights with mean 1, on a UPGMA tree of identities."""
    count = len(one_hot)
    flat = one_hot.reshape(count, -1)
    sizes = np.maximum(flat.sum(axis=1), 1)
    distances = 1 - (flat @ flat.T) / np.minimum.outer(sizes, sizes)
    merges = linkage(squareform(distances, checks=False), "average")
    children = merges[:, :2].astype(int)
    height, leaves = np.r_[np.zeros(count), merges[:, 2] / 2], np.r_[np.ones(count), merges[:, 3]]
    branch, below = np.zeros((2, 2 * count - 1))
    for node, pair in enumerate(children, count):
        branch[pair] = height[node] - height[pair]
        below[node] = (below + branch)[pair].sum()
    weight = np.zeros(2 * count - 1)
    for node, pair in reversed(list(enumerate(children, count))):
        claims = below[pair] + branch[pair] if below[node] > 0 else leaves[pair]
        weight[pair] = weight[node] * claims / claims.sum() + branch[pair]
    return weight[:count] / weight[:count].mean() if weight.any() else np.ones(count)


def mutual_information(rows: list[str], columns: NDArray) -> NDArray[np.float64]:
    """R-scape's MIr, mutual information over joint entropy, among `columns` of an alignment."""
    one_hot = (np.array([encode(row)[:-1] for row in rows])[..., None] == (1, 2, 3, 4)).astype(
        float
    )
    weights, one_hot = sequence_weights(one_hot), one_hot[:, columns]
    usable = weights @ one_hot.sum(axis=2) >= (1 - MOST_GAPS) * len(rows)
    flat, size = one_hot[:, usable].reshape(len(rows), -1), int(usable.sum())
    joint_entropy, marginals = np.zeros((size, size)), np.zeros((size, 4))

    def joints(start: int) -> NDArray:
        counts = (flat[:, 4 * start : 4 * (start + COLUMNS_AT_ONCE)].T * weights) @ flat
        cells = counts.reshape(-1, 4, size, 4) + PSEUDOCOUNT
        return cells / cells.sum(axis=(1, 3), keepdims=True)

    starts = range(0, size, COLUMNS_AT_ONCE)
    for start in starts:
        joint, block = joints(start), slice(start, start + COLUMNS_AT_ONCE)
        joint_entropy[block] = entr(joint).sum(axis=(1, 3))
        own = np.arange(len(joint))
        joint[own, :, own + start] = 0
        marginals[block] = joint.sum(axis=(2, 3)) / max(size - 1, 1)
    logs, information = np.log(marginals + 1e-300), -joint_entropy
    for start in starts:
        joint, block = joints(start), slice(start, start + COLUMNS_AT_ONCE)
        information[block] -= np.einsum("iajb,ia->ij", joint, logs[block])
        information[block] -= np.einsum("iajb,jb->ij", joint, logs)
    scores = np.where(joint_entropy > LEAST_ENTROPY, information / joint_entropy, 0)
    result = np.zeros((len(columns), len(columns)))
    result[np.ix_(usable, usable)] = scores
    np.fill_diagonal(result, 0)
    return result


def _columns_of(rna: Rna, rows: list[str]) -> dict[int, int]:
    """The column of each base that the row most like the RNA has too."""

    def words(sequence: str) -> set[str]:
        return {sequence[start : start + 8] for start in range(len(sequence) - 7)}

    ours, plain = words(rna.sequence), [row.replace("-", "") for row in rows]
    best = max(
        range(len(rows)), key=lambda r: (plain[r] == rna.sequence, len(ours & words(plain[r])))
    )
    columns = [column for column, base in enumerate(rows[best]) if base != "-"]
    matcher = SequenceMatcher(None, rna.sequence, plain[best], autojunk=False)
    return {
        base + step: columns[other + step]
        for _, base, end, other, other_end in matcher.get_opcodes()
        if end - base == other_end - other
        for step in range(end - base)
    }


def mutual_information_from(path: FilePath, rna: Rna) -> NDArray[np.float64]:
    """The n x n matrix of an RNA that is, or closely matches, a row of a Stockholm file."""
    rows = read_alignment(path)
    if len(rna) > LONGEST_RNA or len(rows) > MOST_ROWS:
        raise FormatError(path, f"the limits are {LONGEST_RNA:,} nt and {MOST_ROWS:,} sequences.")
    columns = _columns_of(rna, rows)
    matching = max(sum(row[c] == rna.sequence[base] for base, c in columns.items()) for row in rows)
    if matching < LEAST_IDENTITY * len(rna):
        raise FormatError(path, f"no row is close to {rna.name}. Add the RNA to the alignment.")
    matrix = np.zeros((len(rna), len(rna)))
    matrix[np.ix_(list(columns), list(columns))] = mutual_information(
        rows, np.array(list(columns.values()))
    )
    return matrix


def conservation_kl(probabilities: PairProbabilities, information: NDArray) -> float:
    """Eq. 1 over the predicted pairs alone, as in the published table. Lower is better."""
    predicted = probabilities.where(probabilities.values > 0)
    b, m = predicted.values, information[tuple(predicted.pairs.T)]
    m = np.where(m > 0, m, EPSILON)
    return float((b * np.log(b / m) - b + m).sum())
