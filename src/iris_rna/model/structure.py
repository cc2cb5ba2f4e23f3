"""Base pairs as (n, 2) arrays, their dot-bracket form, and their probabilities."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import product
from string import ascii_lowercase, ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iris_rna.model.rna import Span
from iris_rna.runtime.errors import IrisError

Pairs = NDArray[np.int64]
OPENING = "([{<" + ascii_uppercase
CLOSING = ")]}>" + ascii_lowercase

WIDEST_BULGE = 4  # bases on either strand; too few to hold a hairpin
BULGES = sorted(product(range(WIDEST_BULGE + 1), repeat=2), key=sum)


def as_pairs(pairs: ArrayLike) -> Pairs:
    return np.asarray(pairs, dtype=np.int64).reshape(-1, 2)


def pair_keys(pairs: NDArray[np.integer]) -> NDArray[np.int64]:
    """One integer per pair, in the pairs' own order, for set operations."""
    return pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]


def pairs_from_keys(keys: NDArray[np.int64]) -> Pairs:
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def pairs_from_dot_bracket(dot_bracket: str, *, nested_only: bool = False) -> Pairs:
    """Pairs sorted by 5' base. With `nested_only`, round brackets alone count."""
    kinds = 1 if nested_only else len(OPENING)
    waiting: dict[int, list[int]] = {}
    pairs = []
    for position, symbol in enumerate(dot_bracket):
        if symbol == ".":
            continue
        if (kind := OPENING.find(symbol, 0, kinds)) >= 0:
            waiting.setdefault(kind, []).append(position)
        elif (kind := CLOSING.find(symbol, 0, kinds)) >= 0:
            if not waiting.get(kind):
                raise IrisError(f"The {symbol!r} at base {position + 1} closes no bracket.")
            pairs.append((waiting[kind].pop(), position))
    if unclosed := [position for stack in waiting.values() for position in stack]:
        raise IrisError(f"The bracket at base {min(unclosed) + 1} is never closed.")
    return as_pairs(sorted(pairs))


def within(pairs: NDArray, span: Span) -> NDArray[np.bool_]:
    return (pairs[:, 0] >= span.start) & (pairs[:, 1] < span.end)


def pairs_from_partners(partners: NDArray) -> Pairs:
    """From the base that each base opens a pair with, or -1."""
    return np.column_stack([np.flatnonzero(partners >= 0), partners[partners >= 0]])


def crosses(pairs: Pairs, i: int, j: int) -> NDArray[np.bool_]:
    """Which of `pairs` form a pseudoknot with (i, j)."""
    left, right = pairs.T
    return ((left < i) & (i < right) & (right < j)) | ((i < left) & (left < j) & (j < right))


def contested_bases(one: Pairs, other: Pairs) -> int:
    """How many bases both sets of pairs use, with different partners."""
    return int(np.isin(one, other).sum() - 2 * np.isin(pair_keys(one), pair_keys(other)).sum())


def dot_bracket_from_pairs(length: int, nested: Pairs, knots: Iterable[Pairs] = ()) -> str:
    """`nested` in round brackets, and each helix of `knots` in the first kind that it fits."""
    levels = [nested]
    for helix in knots:
        for level in range(1, len(levels)):
            if not crosses(levels[level], *helix[0]).any():
                levels[level] = np.concatenate([levels[level], helix])
                break
        else:
            levels.append(helix)
    symbols = np.full(length, ord("."), np.uint8)
    for level, pairs in enumerate(levels):
        symbols[pairs[:, 0]], symbols[pairs[:, 1]] = ord(OPENING[level]), ord(CLOSING[level])
    return symbols.tobytes().decode()


def dot_bracket_with_knots(length: int, pairs: Pairs) -> str:
    """Any pairs. Helices that cross a longer one get other brackets."""
    nested, knots = pairs[:0], []
    for rows in sorted(split_into_stems(pairs), key=len, reverse=True):
        if crosses(nested, *pairs[rows[0]]).any():
            knots.append(pairs[rows])
        else:
            nested = np.concatenate([nested, pairs[rows]])
    return dot_bracket_from_pairs(length, nested, knots)


def stem_pairs(i: int, j: int, length: int) -> Pairs:
    """`length` stacked pairs, from (i, j) inward."""
    steps = np.arange(length)
    return np.column_stack([i + steps, j - steps])


def split_into_stems(pairs: Pairs) -> list[NDArray[np.intp]]:
    """Row numbers of each run of stacked pairs, outermost first, in order of the 5' base."""
    if not len(pairs):
        return []
    order = np.lexsort((pairs[:, 0], pairs.sum(axis=1)))
    stacked = (np.diff(pairs[order], axis=0) == (1, -1)).all(axis=1)
    return sorted(np.split(order, np.flatnonzero(~stacked) + 1), key=lambda rows: pairs[rows[0], 0])


def stems_of(pairs: Pairs, shortest: int = 1) -> list[Pairs]:
    return [pairs[rows] for rows in split_into_stems(pairs) if len(rows) >= shortest]


def strands_of(helix: Pairs) -> tuple[Span, Span]:
    """Its pairs come outermost first."""
    return Span(helix[0, 0], helix[-1, 0] + 1), Span(helix[-1, 1], helix[0, 1] + 1)


class PairProbabilities:
    """A sparse matrix of pair probabilities, sorted by pair. Repeated pairs are summed."""

    def __init__(self, pairs: ArrayLike = (), probabilities: ArrayLike = ()) -> None:
        self.keys, rows = np.unique(pair_keys(as_pairs(pairs)), return_inverse=True)
        self.pairs = pairs_from_keys(self.keys)
        self.values = np.bincount(rows, np.asarray(probabilities, float)).astype(float)

    @classmethod
    def of_mixture(
        cls, structures: Sequence[Pairs], proportions: Iterable[float]
    ) -> "PairProbabilities":
        weights = np.repeat(list(proportions), [len(pairs) for pairs in structures])
        return cls(np.concatenate(structures), weights)

    @classmethod
    def certain(cls, *structures: Pairs) -> "PairProbabilities":
        """Every pair of `structures` with a weight of 1."""
        return cls.of_mixture(structures, [1.0] * len(structures))

    @classmethod
    def summed(
        cls, parts: Sequence["PairProbabilities"], weights: Iterable[float] | None = None
    ) -> "PairProbabilities":
        factors = [1.0] * len(parts) if weights is None else weights
        values = [part.values * factor for part, factor in zip(parts, factors, strict=True)]
        return cls(np.concatenate([part.pairs for part in parts]), np.concatenate(values))

    def __len__(self) -> int:
        return len(self.keys)

    def __repr__(self) -> str:
        return f"<PairProbabilities: {len(self):,} pairs>"

    def at(self, pairs: ArrayLike) -> NDArray[np.float64]:
        """The probability of each of `pairs`; 0 for those not listed."""
        keys = pair_keys(as_pairs(pairs))
        if not len(self):
            return np.zeros(len(keys))
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self) - 1)
        return np.where(self.keys[rows] == keys, self.values[rows], 0.0)

    def where(self, kept: NDArray[np.bool_]) -> "PairProbabilities":
        return PairProbabilities(self.pairs[kept], self.values[kept])

    def at_least(self, floor: float) -> "PairProbabilities":
        return self.where(self.values >= floor)

    def shifted(self, offset: int) -> "PairProbabilities":
        return PairProbabilities(self.pairs + offset, self.values)

    def paired(self, length: int) -> NDArray[np.float64]:
        """The probability that each base is paired."""
        return np.bincount(self.pairs.ravel(), np.repeat(self.values, 2), length).astype(float)

    def capped(self, length: int) -> "PairProbabilities":
        """Scaled down wherever a base would pair more than fully."""
        excess = np.maximum(self.paired(length), 1)[self.pairs].max(axis=1)
        return PairProbabilities(self.pairs, self.values / excess)

    def matrix(self, length: int) -> NDArray[np.float64]:
        """The dense, symmetric form."""
        upper = np.zeros((length, length))
        upper[self.pairs[:, 0], self.pairs[:, 1]] = self.values
        return upper + upper.T


def chain_stems(stems: Sequence[Pairs], labels: Sequence[Hashable] = ()) -> list[list[int]]:
    """The stems of each whole helix, outermost first: they follow each other across small bulges.

    Only stems with equal `labels` are joined.
    """
    chains: list[list[int]] = []
    open_ends: dict[tuple, list[int]] = {}
    for at in sorted(range(len(stems)), key=lambda at: stems[at][0, 0]):
        (i, j), (p, q) = stems[at][[0, -1]].tolist()
        label = labels[at] if labels else None
        ends = ((i - 1 - a, j + 1 + b, label) for a, b in BULGES)
        if not (chain := next((open_ends.pop(end) for end in ends if end in open_ends), [])):
            chains.append(chain)
        chain.append(at)
        open_ends[p, q, label] = chain
    return chains
