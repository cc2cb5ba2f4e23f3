"""What a user knows of a structure: pairs that form, and bases that stay unpaired."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.rna import Span
from iris_rna.model.structure import (
    Pairs,
    as_pairs,
    crosses,
    pairs_from_dot_bracket,
    stems_of,
    strands_of,
    within,
)
from iris_rna.runtime.errors import IrisError

CAN_PAIR = frozenset({"AU", "UA", "GC", "CG", "GU", "UG"})
SMALLEST_LOOP = 3


def _named(pair: Sequence[int] | NDArray) -> str:
    return f"bases {pair[0] + 1} and {pair[1] + 1}"


@dataclass(frozen=True)
class Constraints:
    pairs: Pairs = field(default_factory=lambda: as_pairs(()))  # nested, by 5' base
    unpaired: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))

    def __bool__(self) -> bool:
        return bool(len(self.pairs) or len(self.unpaired))

    @classmethod
    def of(cls, sequence: str, lines: Sequence[str]) -> "Constraints":
        """All of `lines` hold at once. In each, () must pair, x must not, and . is free."""
        partners = np.full(len(sequence), -1)
        unpaired = np.zeros(len(sequence), bool)
        for line in lines:
            if len(line) != len(sequence):
                raise IrisError(
                    f"a constraint has {len(line):,} symbols for {len(sequence):,} bases."
                )
            for at, symbol in enumerate(line):
                if symbol not in ".()xX":
                    raise IrisError(f"the {symbol!r} at base {at + 1} is none of ( ) x and a dot.")
            unpaired |= np.array([symbol in "xX" for symbol in line])
            earlier = cls._pairs_of(partners)
            for i, j in pairs_from_dot_bracket(line.lower().replace("x", ".")).tolist():
                cls._check(sequence, i, j, partners, earlier)
                partners[i], partners[j] = j, i
        for base in np.flatnonzero(unpaired & (partners >= 0)):
            raise IrisError(
                f"base {base + 1} must both pair, with {partners[base] + 1}, and not pair."
            )
        return cls(cls._pairs_of(partners), np.flatnonzero(unpaired))

    @staticmethod
    def _pairs_of(partners: NDArray) -> Pairs:
        opening = np.flatnonzero(partners > np.arange(len(partners)))
        return np.column_stack([opening, partners[opening]])

    @staticmethod
    def _check(sequence: str, i: int, j: int, partners: NDArray, earlier: Pairs) -> None:
        if sequence[i] + sequence[j] not in CAN_PAIR:
            raise IrisError(
                f"{_named((i, j))} are {sequence[i]} and {sequence[j]}, and cannot pair."
            )
        if j - i <= SMALLEST_LOOP:
            raise IrisError(
                f"{_named((i, j))} are too close to pair: a loop needs {SMALLEST_LOOP}."
            )
        for base, other in ((i, j), (j, i)):
            if partners[base] not in (-1, other):
                both = f"{partners[base] + 1} and {other + 1}"
                raise IrisError(f"base {base + 1} must pair with both {both}.")
        for pair in earlier[crosses(earlier, i, j)]:
            raise IrisError(f"the pairs of {_named((i, j))} and of {_named(pair)} cross.")

    def within(self, span: Span) -> "Constraints":
        """Counted from `span`. A base whose partner lies outside it pairs with none inside."""
        inside = within(self.pairs, span)
        bases = np.sort(np.concatenate([self.unpaired, self.pairs[~inside].ravel()]))
        bases = bases[(bases >= span.start) & (bases < span.end)]
        return Constraints(self.pairs[inside] - span.start, bases - span.start)

    def loops(self, length: int) -> NDArray[np.int64]:
        """A number per base, such that two bases may pair only if their numbers are equal."""
        loops = np.zeros(length, np.int64)
        for number, (i, j) in enumerate(self.pairs.tolist(), 1):
            loops[i:j] = number
        loops[self.pairs] = -1 - self.pairs[:, :1]
        loops[self.unpaired] = -1 - self.unpaired
        return loops

    def __str__(self) -> str:
        paired = ["{}/{}".format(*strands_of(stem)) for stem in stems_of(self.pairs)]
        runs = np.split(self.unpaired, np.flatnonzero(np.diff(self.unpaired) > 1) + 1)
        unpaired = [str(Span(run[0], run[-1] + 1)) for run in runs if len(run)]
        parts = (("paired", paired), ("unpaired", unpaired))
        return "; ".join(f"{name} {', '.join(own)}" for name, own in parts if own)
