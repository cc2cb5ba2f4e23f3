"""Loop energies, read from ViennaRNA's default model (Turner 2004) at run time.

Its large tables are opaque in Python, so ours are filled by calling its loop functions.
A loop sees each of its pairs as a *face*: the pair's type, and the two bases next to it
inside the loop.
"""

from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import RNA
from numpy.typing import NDArray

from iris_rna.folding.semiring import IMPOSSIBLE, WIDTH
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.jit import inner

MAX_LOOP = 30
MIN_HAIRPIN = 3
NO_NEIGHBOUR = 5
BASE_CODES = "NACGU"
PAIR_TYPES = ("CG", "GC", "GU", "UG", "AU", "UA")  # ViennaRNA's order; it counts them from 1
PAIR_TYPE = np.array(
    [
        [PAIR_TYPES.index(a + b) if a + b in PAIR_TYPES else -1 for b in BASE_CODES]
        for a in BASE_CODES
    ]
)
FACES = tuple(product(range(6), range(5), range(5)))

# Interior loops whose energy depends on both faces at once, as (5' side, 3' side).
SMALL_LOOPS = ((0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 2))
# Every other one is a size term times a term per face, by family.
SMALL, BULGE, ONE_BY_N, GENERIC = range(4)
FAMILIES = 4


def thermal_energy(temperature: float) -> float:
    """kT in kcal/mol, with ViennaRNA's constants."""
    return (temperature + 273.15) * 1.98717e-3


class Energies(NamedTuple):
    """The model in one semiring, for one sequence."""

    zero: Any
    one: Any
    bases: NDArray[np.int64]  # with an N appended, which index -1 finds too
    hairpin_size: NDArray
    hairpin_face: NDArray  # [is a triloop, face]
    special_hairpin: NDArray  # [5' base, size]: replaces the whole loop where not zero
    small_loop: NDArray  # [5' side * 4 + 3' side, outer face, inner face]
    loop_size: NDArray  # [family * WIDTH + 3' side, 5' side]; zero outside the family
    size_by_slot: NDArray  # see `_size_by_slot`
    loop_face: NDArray  # [family, face]
    multi_face: NDArray
    multi_closing: Any
    multi_span: NDArray  # [j - i]: for the pair that closes a multiloop; Turner has no such term
    exterior: NDArray  # [pair type, base before, base after]
    lanes_before: NDArray  # a row of WIDTH ones and WIDTH zeros, from which masks are loaded


@inner
def loop_family(side5: int, side3: int) -> int:
    short, long = min(side5, side3), max(side5, side3)
    if long <= short + 1 and short <= 2:
        return SMALL
    return min(short + 1, GENERIC)


@inner
def face(model: Energies, i: int, j: int) -> int:
    """The face of pair (i, j) toward i + 1 and j - 1; with i > j, its outer one."""
    bases = model.bases
    return PAIR_TYPE[bases[i], bases[j]] * 25 + bases[i + 1] * 5 + bases[j - 1]


def encode(sequence: str) -> NDArray[np.int64]:
    codes = np.zeros(256, np.int64)
    codes[list(BASE_CODES.encode())] = range(5)
    return codes[np.frombuffer(f"{sequence}N".encode(), np.uint8)]


def _size_by_slot(loop_size: NDArray) -> NDArray:
    """Loops with a 5' side of 0 or 1, by how far their other pair's column is from this one.

    Rows: bulges looking inward and outward, then 1 x n loops likewise. Each repeats after
    WIDTH, so that one load rotates it onto a window whose columns wrap around.
    """
    steps = np.arange(2 * WIDTH)
    return np.stack(
        [
            loop_size[(BULGE + side) * WIDTH + (direction * steps - 1) % WIDTH, side]
            for side in range(2)
            for direction in (-1, 1)
        ]
    )


class _Vienna:
    """ViennaRNA's loop functions in one semiring, and the tables that they fill."""

    def __init__(self, as_weights: bool, temperature: float) -> None:
        details = RNA.md(temperature=temperature)
        self.parameters = RNA.exp_param(details) if as_weights else RNA.param(details)
        self.prefix = "exp_" if as_weights else ""
        self.dtype = np.float64 if as_weights else np.int32
        self.zero, self.one = map(self.dtype, (0, 1) if as_weights else (IMPOSSIBLE, 0))
        self.times: Any = np.multiply if as_weights else np.add
        self.over: Any = np.divide if as_weights else np.subtract
        if RNA.param().MLbase:
            raise IrisError("IRIS needs ViennaRNA's default energy parameters to be loaded.")
        self.hairpin_size = np.full(MIN_HAIRPIN, self.zero)
        self.tables = self._fixed_tables(as_weights)

    def table(self, loop: str, arguments: Any) -> NDArray:
        function = getattr(RNA, f"{self.prefix}E_{loop}")
        return np.array([function(*each, self.parameters) for each in arguments], self.dtype)

    def relative(self, by_face: NDArray) -> NDArray:
        return self.over(by_face, by_face[0])

    def interior(self, sides: tuple[int, int], face_pairs: Any) -> NDArray:
        return self.table(
            "IntLoop",
            ((*sides, t + 1, u + 1, a, b, d, c) for (t, a, b), (u, c, d) in face_pairs),
        )

    def face_terms(self, sides: tuple[int, int]) -> NDArray:
        return self.relative(self.interior(sides, product(FACES, FACES[:1])))

    def size_term(self, sides: tuple[int, int]) -> Any:
        return self.interior(sides, [(FACES[0], FACES[0])])[0]

    def small_loop(self, sides: tuple[int, int]) -> NDArray:
        if max(sides) == 3:
            terms = self.face_terms(sides)
            return self.times(self.times.outer(terms, terms), self.size_term(sides))
        # Stacks and one-base bulges see no neighbours, and 1 x 1 loops only the outer face's.
        outer = FACES[::25] if min(sides) == 0 else FACES
        inner = FACES[::25] if sum(sides) <= 2 else FACES
        table = self.interior(sides, product(outer, inner)).reshape(len(outer), -1)
        return table.repeat(150 // len(outer), axis=0).repeat(150 // len(inner), axis=1)

    def hairpin_sizes(self, longest: int) -> NDArray:
        missing = ((size, 1, 0, 0, "N" * 8) for size in range(len(self.hairpin_size), longest + 1))
        self.hairpin_size = np.concatenate([self.hairpin_size, self.table("Hairpin", missing)])
        return self.hairpin_size

    def special_hairpins(self, sequence: str) -> NDArray:
        found = np.full((len(sequence), 7), self.zero)
        p = self.parameters
        for loop in f"{p.Triloops} {p.Tetraloops} {p.Hexaloops}".split():
            size, kind = len(loop) - 2, PAIR_TYPES.index(loop[0] + loop[-1]) + 1
            first, last = BASE_CODES.index(loop[1]), BASE_CODES.index(loop[-2])
            start = -1
            while (start := sequence.find(loop, start + 1)) >= 0:
                found[start, size] = self.table("Hairpin", [(size, kind, first, last, loop)])[0]
        return found

    def _fixed_tables(self, as_weights: bool) -> dict[str, Any]:
        small_loop = np.full((16, 150, 150), self.zero)
        for sides in SMALL_LOOPS:
            small_loop[sides[0] * 4 + sides[1]] = self.small_loop(sides)
        loop_size = np.full((FAMILIES * WIDTH, WIDTH), self.zero)
        for side5, side3 in product(range(MAX_LOOP + 1), repeat=2):
            family = loop_family.py_func(side5, side3)  # type: ignore[attr-defined]
            if side5 + side3 <= MAX_LOOP and family != SMALL:
                loop_size[family * WIDTH + side3, side5] = self.size_term((side5, side3))
        hairpins = (((n, t + 1, a, b, "N" * 8) for t, a, b in FACES) for n in (5, 3))
        flipped = [PAIR_TYPES.index(pair[::-1]) + 1 for pair in PAIR_TYPES]
        neighbours = (*range(5), -1)
        exterior = self.table("ExtLoop", product(range(1, 7), neighbours, neighbours))
        closing = self.parameters.expMLclosing if as_weights else self.parameters.MLclosing
        return {
            "zero": self.zero,
            "one": self.one,
            "hairpin_face": np.stack([self.relative(self.table("Hairpin", h)) for h in hairpins]),
            "small_loop": small_loop,
            "loop_size": loop_size,
            "size_by_slot": _size_by_slot(loop_size),
            "loop_face": np.stack(
                [np.full(150, self.one), *map(self.face_terms, [(0, 5), (1, 5), (5, 5)])]
            ),
            "multi_face": self.table("MLstem", ((flipped[t], b, a) for t, a, b in FACES)),
            "multi_closing": self.dtype(closing),
            "exterior": exterior.reshape(6, 6, 6),
            "lanes_before": np.repeat([[self.one, self.zero]], WIDTH, axis=1),
        }


_vienna = lru_cache(maxsize=8)(_Vienna)


def _model(sequence: str, as_weights: bool, temperature: float) -> Energies:
    vienna = _vienna(as_weights, temperature)
    return Energies(
        bases=encode(sequence),
        hairpin_size=vienna.hairpin_sizes(len(sequence)),
        multi_span=np.full(len(sequence), vienna.one),
        special_hairpin=vienna.special_hairpins(sequence),
        **vienna.tables,
    )


def free_energies(sequence: str, temperature: float = BODY_TEMPERATURE) -> Energies:
    """The model for min-plus folding."""
    return _model(sequence, False, temperature)


def boltzmann_weights(sequence: str, temperature: float = BODY_TEMPERATURE) -> Energies:
    """The model for partition functions."""
    return _model(sequence, True, temperature)
