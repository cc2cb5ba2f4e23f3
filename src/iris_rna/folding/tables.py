"""The arrays that the recursions fill.

A long RNA's weights overflow a float, so each is stored as a mantissa with a *level*:
the weight is mantissa * 2**level. Energies all stay at level 0.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import Energies
from iris_rna.folding.pair_set import PairSet
from iris_rna.folding.semiring import WIDTH


class Inside(NamedTuple):
    """Per pair: all structures that it closes. Per position: all structures before it."""

    weight: NDArray  # the pair's own factor: a bonus, a penalty or a constraint
    closed: NDArray
    as_multi_branch: NDArray  # `closed` times the pair's term in a multiloop
    as_exterior_branch: NDArray
    level: NDArray[np.int32]
    prefix: NDArray
    prefix_level: NDArray[np.int32]


class Outside(NamedTuple):
    """What surrounds each entry of `Inside`; their product covers whole structures."""

    closed: NDArray
    as_multi_branch: NDArray
    prefix: NDArray


class Segments(NamedTuple):
    """Multiloop interiors for one block of 5' bases, by how many branches they hold.

    Entry [end, lane] covers the bases strictly between `first + lane` and `end`.
    """

    one_or_more: NDArray
    two_or_more: NDArray  # a single row, for the latest end
    empty: NDArray  # per end: a segment with no branch, which weighs one, at that end's level
    level: NDArray[np.int32]


class Nearby(NamedTuple):
    """The pairs of the last WIDTH columns that an interior loop can reach, held densely."""

    # Each is indexed [slot, offset], and includes the pair's face term for its kind of loop.
    plain: NDArray
    generic: NDArray
    by_column: NDArray  # for bulges, then for 1 x n loops
    by_offset: NDArray  # the same two, transposed
    face: NDArray[np.uint8]
    offsets: NDArray[np.uint8]  # [slot, :used]: the entries in use
    used: NDArray[np.int64]


def _aligned(rows: int, columns: int, model: Energies) -> NDArray:
    """Zeros on a cache-line boundary, so that no SIMD load straddles two lines."""
    raw = np.full(rows * columns + 16, model.zero)
    skip = -raw.__array_interface__["data"][0] % 64 // raw.itemsize
    return raw[skip : skip + rows * columns].reshape(rows, columns)


def new_inside(pairs: PairSet, weight: NDArray) -> Inside:
    closed, multi, exterior = np.empty((3, pairs.size), weight.dtype)
    level, prefix_level = np.zeros(pairs.size, np.int32), np.zeros(pairs.length + 1, np.int32)
    prefix = np.empty(pairs.length + 1, weight.dtype)
    return Inside(weight, closed, multi, exterior, level, prefix, prefix_level)


def new_outside(model: Energies, pairs: PairSet) -> Outside:
    return Outside(
        *(np.full(size, model.zero) for size in (pairs.size, pairs.size, pairs.length + 1))
    )


def new_segments(model: Energies) -> Segments:
    ends = len(model.bases)
    one, two = _aligned(ends, WIDTH, model), _aligned(1, WIDTH, model)
    return Segments(one, two, np.full(ends, model.one), np.zeros(ends, np.int32))


def new_nearby(model: Energies) -> Nearby:
    shapes = ((WIDTH, 2 * WIDTH), (WIDTH, 2 * WIDTH), (2 * WIDTH, 2 * WIDTH), (4 * WIDTH, WIDTH))
    plain, generic, by_column, by_offset = (_aligned(*shape, model) for shape in shapes)
    face, offsets = np.zeros((2, WIDTH, 2 * WIDTH), np.uint8)
    return Nearby(plain, generic, by_column, by_offset, face, offsets, np.zeros(WIDTH, np.int64))
