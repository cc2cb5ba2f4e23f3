"""The loop features that the trained prior may correct, and Turner's values of each loop.

Every table here holds log weights, in kT. A corrected table is Turner's plus a sum of terms,
each a trained number times a fixed value. Broad terms (any helix end) lie under narrow ones
(this pair and mismatch in a hairpin), so a rare loop falls back on what its kind has taught.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iris_rna.folding.energies import (
    BULGE,
    FACES,
    FAMILIES,
    GENERIC,
    MAX_LOOP,
    MIN_HAIRPIN,
    NO_NEIGHBOUR,
    ONE_BY_N,
    PAIR_TYPES,
    SMALL_LOOPS,
    boltzmann_weights,
)
from iris_rna.folding.semiring import WIDTH
from iris_rna.model.settings import BODY_TEMPERATURE

Tables = dict[str, NDArray[np.float64]]

LONGEST_MOTIF = 8  # hairpin loops up to this size have terms for their inner bases
SIZE_KNOTS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 20, MAX_LOOP)
ASYMMETRY_KNOTS = (0, 1, 2, 3, 5, 10, MAX_LOOP)
PAIR, FIRST, LAST = np.array(FACES).T
MISMATCH = FIRST * 5 + LAST
FLIPPED = np.array([PAIR_TYPES.index(pair[::-1]) for pair in PAIR_TYPES])


class Term(NamedTuple):
    """Adds `corrections[group][member] * value` to `table[part]`, with broadcasting."""

    group: str
    member: NDArray[np.int64]
    value: NDArray[np.float64]
    table: str
    part: int | slice


class _Part(NamedTuple):
    """Makes the terms of one table, or of one row of it."""

    turner: Tables
    table: str
    part: int | slice = slice(None)

    def term(self, group: str, member: ArrayLike = 0, value: ArrayLike = 1.0) -> Term:
        return Term(group, np.asarray(member), np.asarray(value, float), self.table, self.part)

    def scale(self, name: str) -> Term:
        turner = self.turner[self.table][self.part]
        return self.term(f"scale of {name}", 0, np.nan_to_num(turner, neginf=0))

    def curve(self, group: str, x: NDArray, knots: tuple[int, ...]) -> Iterator[Term]:
        """A piecewise linear function of `x`."""
        place = np.interp(x, knots, range(len(knots)))
        below = np.minimum(place.astype(int), len(knots) - 2)
        yield self.term(group, below, below + 1 - place)
        yield self.term(group, below + 1, place - below)


@lru_cache(maxsize=4)
def turner_tables(temperature: float = BODY_TEMPERATURE) -> Tables:
    """As in `Energies`, but for two that `prior` turns into a sequence's special hairpins."""
    turner = boltzmann_weights("N" * MAX_LOOP, temperature)
    weights = {
        "hairpin_size": turner.hairpin_size[: MAX_LOOP + 1],
        "hairpin_face": turner.hairpin_face,
        "small_loop": turner.small_loop,
        "loop_size": turner.loop_size,
        "loop_face": turner.loop_face,
        "multi_face": turner.multi_face,
        "multi_closing": np.array([turner.multi_closing]),
        "exterior": turner.exterior,
        # [size, first base, second, last but one, last]
        "hairpin_motif": np.ones((LONGEST_MOTIF + 1, 5, 5, 5, 5)),
    }
    with np.errstate(divide="ignore"):
        tables = {name: np.log(table) for name, table in weights.items()}
    # The factor on Turner's bonuses for listed loops, such as UUCG.
    return tables | {"listed_hairpin": np.ones(1)}


def _pair(where: _Part, pair: NDArray) -> Term:
    return where.term("pair", pair // 2)


def _helix_end(where: _Part, kind: str, pair: NDArray) -> Iterator[Term]:
    yield _pair(where, pair)
    yield where.term("helix end", pair)
    yield where.term(f"{kind} end", pair)


def _face(
    where: _Part, kind: str, pair: NDArray = PAIR, first: NDArray = FIRST, last: NDArray = LAST
) -> Iterator[Term]:
    """A helix end and the two unpaired bases that stack on it."""
    yield from _helix_end(where, kind, pair)
    for prefix in ("any", kind):
        yield where.term(f"{prefix} 3' neighbour", pair * 5 + first)
        yield where.term(f"{prefix} 5' neighbour", pair * 5 + last)
        yield where.term(f"{prefix} mismatch", first * 5 + last)
        yield where.term(f"{prefix} face", pair * 25 + first * 5 + last)


def _unordered(a: NDArray, b: NDArray) -> NDArray:
    high = np.maximum(a, b)
    return high * (high + 1) // 2 + np.minimum(a, b)


def _hairpins(turner: Tables) -> Iterator[Term]:
    sizes = _Part(turner, "hairpin_size")
    yield sizes.scale("hairpin sizes")
    yield sizes.term("hairpin")
    yield from sizes.curve("hairpin size", np.arange(MAX_LOOP + 1), SIZE_KNOTS[2:])
    yield _Part(turner, "hairpin_face").scale("hairpin faces")
    yield from _face(_Part(turner, "hairpin_face", 0), "hairpin")
    yield from _helix_end(_Part(turner, "hairpin_face", 1), "triloop", PAIR)
    yield _Part(turner, "listed_hairpin").scale("listed hairpins")
    first, second, penultimate, last = np.indices((5, 5, 5, 5))
    for size in range(MIN_HAIRPIN, LONGEST_MOTIF + 1):
        motif = _Part(turner, "hairpin_motif", size)
        yield motif.term(f"hairpin of {size}, mismatch", first * 5 + last)
        yield motif.term(f"hairpin of {size}, second base", second)
        if size > MIN_HAIRPIN:
            yield motif.term(f"hairpin of {size}, last base but one", penultimate)
            yield motif.term("hairpin's first two bases", first * 5 + second)
            yield motif.term("hairpin's last two bases", penultimate * 5 + last)
    yield _Part(turner, "hairpin_motif", 4).term("tetraloop", first * 25 + penultimate * 5 + last)


def _small_loops(turner: Tables) -> Iterator[Term]:
    """A loop is the same from either of its pairs, so the two faces share every term."""
    outer, inner = np.arange(len(FACES))[:, None], np.arange(len(FACES))[None, :]
    both_pairs = _unordered(PAIR[outer], PAIR[inner])
    for side5, side3 in SMALL_LOOPS:
        where = _Part(turner, "small_loop", side5 * 4 + side3)
        short, long = sorted((side5, side3))
        kind = f"{short}x{long}"
        yield where.scale(f"{kind} loops")
        yield where.term(kind)
        if long == 0:
            yield where.term("stack", both_pairs)
            yield from (_pair(where, PAIR[face]) for face in (outer, inner))
        elif short == 0:
            yield where.term("bulged base", FIRST[outer] if side5 else LAST[outer])
            yield where.term("stack across a bulge", both_pairs)
            for face in (outer, inner):
                yield from _helix_end(where, kind, PAIR[face])
        else:
            yield where.term("interior")
            for face in (outer, inner):
                yield from _face(where, "interior", PAIR[face], FIRST[face], LAST[face])
                yield where.term(f"{kind} mismatch", MISMATCH[face])
                yield where.term(f"{kind} end", PAIR[face])
            if short == long == 2:
                yield where.term("tandem mismatch", _unordered(MISMATCH[outer], MISMATCH[inner]))


def _large_loops(turner: Tables) -> Iterator[Term]:
    family, side3, side5 = np.indices((FAMILIES, WIDTH, WIDTH)).reshape(3, -1, WIDTH)
    sizes, bulge = _Part(turner, "loop_size"), family == BULGE
    unscaled = sizes.scale("").value
    for kind, chosen in (("bulge", bulge), ("interior", ~bulge)):
        yield sizes.term(f"scale of {kind} sizes", 0, unscaled * chosen)
        yield sizes.term(kind, 0, chosen)
        for term in sizes.curve(f"{kind} size", side5 + side3, SIZE_KNOTS[1:]):
            yield term._replace(value=term.value * chosen)
    for term in sizes.curve("asymmetry", abs(side5 - side3), ASYMMETRY_KNOTS):
        yield term._replace(value=term.value * ~bulge)
    yield sizes.term("1xn", 0, family == ONE_BY_N)
    yield _Part(turner, "loop_face").scale("interior faces")
    yield from _helix_end(_Part(turner, "loop_face", BULGE), "bulge", PAIR)
    yield _Part(turner, "loop_face", BULGE).term("bulge mismatch", MISMATCH)
    yield from _helix_end(_Part(turner, "loop_face", ONE_BY_N), "1xn", PAIR)
    yield _Part(turner, "loop_face", ONE_BY_N).term("1xn mismatch", MISMATCH)
    yield from _face(_Part(turner, "loop_face", GENERIC), "interior")
    yield _Part(turner, "loop_face", GENERIC).term("generic mismatch", MISMATCH)


def _branches(turner: Tables) -> Iterator[Term]:
    """The exterior loop and multiloops share their terms."""
    multi, exterior, closing = (
        _Part(turner, "multi_face"),
        _Part(turner, "exterior"),
        _Part(turner, "multi_closing"),
    )
    as_exterior = turner["exterior"][FLIPPED[PAIR], LAST, FIRST]
    yield multi.term("scale of enclosure", 0, turner["multi_face"] - as_exterior)
    yield multi.term("scale of branches", 0, as_exterior)
    yield exterior.scale("branches")
    pair, before, after = np.indices((len(PAIR_TYPES), NO_NEIGHBOUR + 1, NO_NEIGHBOUR + 1))
    # Past either end of the RNA, the corrections are those of an N.
    yield from _face(exterior, "branch", FLIPPED[pair], after % NO_NEIGHBOUR, before % NO_NEIGHBOUR)
    yield from _face(multi, "branch")
    yield from (multi.term("branch"), exterior.term("branch"))
    yield from (closing.scale("multiloops"), closing.term("multiloop"))


@lru_cache(maxsize=4)
def terms(temperature: float = BODY_TEMPERATURE) -> tuple[Term, ...]:
    kinds, turner = (_hairpins, _small_loops, _large_loops, _branches), turner_tables(temperature)
    return tuple(term for kind in kinds for term in kind(turner))


def no_corrections() -> Tables:
    """A zero for every trained number, by group."""
    sizes: dict[str, int] = {}
    for term in terms():
        sizes[term.group] = max(sizes.get(term.group, 0), int(term.member.max()) + 1)
    return {group: np.zeros(size) for group, size in sizes.items()}


def corrected_tables(corrections: Tables, temperature: float = BODY_TEMPERATURE) -> Tables:
    tables = {name: table.copy() for name, table in turner_tables(temperature).items()}
    for term in terms(temperature):
        tables[term.table][term.part] += corrections[term.group][term.member] * term.value
    return tables
