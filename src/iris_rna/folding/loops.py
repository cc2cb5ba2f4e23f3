"""What one loop contributes, in either semiring."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import (
    MAX_LOOP,
    MIN_HAIRPIN,
    NO_NEIGHBOUR,
    PAIR_TYPE,
    SMALL,
    Energies,
    face,
    loop_family,
)
from iris_rna.folding.semiring import WIDTH, times
from iris_rna.runtime.jit import in_place, inner


@inner
def hairpin(model: Energies, i: int, j: int) -> Any:
    size = j - i - 1
    if size < model.special_hairpin.shape[1] and model.special_hairpin[i, size] != model.zero:
        return model.special_hairpin[i, size]
    by_face = model.hairpin_face[int(size == MIN_HAIRPIN), face(model, i, j)]
    return times(model.hairpin_size[size], by_face)


@inner
def interior(model: Energies, i: int, j: int, p: int, q: int) -> Any:
    """The stack, bulge or interior loop between (i, j) and the enclosed (p, q)."""
    side5, side3 = p - i - 1, j - q - 1
    if side5 + side3 > MAX_LOOP:
        return model.zero
    outer, inner = face(model, i, j), face(model, q, p)
    family = loop_family(side5, side3)
    if family == SMALL:
        return model.small_loop[side5 * 4 + side3, outer, inner]
    faces = times(model.loop_face[family, outer], model.loop_face[family, inner])
    return times(model.loop_size[family * WIDTH + side3, side5], faces)


@inner
def multi_closing(model: Energies, i: int, j: int) -> Any:
    closing = times(model.multi_closing, model.multi_span[j - i])
    return times(closing, model.multi_face[face(model, i, j)])


@inner
def multi_branch(model: Energies, i: int, j: int) -> Any:
    return model.multi_face[face(model, j, i)]


@inner
def exterior_branch(model: Energies, i: int, j: int) -> Any:
    bases = model.bases
    before = bases[i - 1] if i > 0 else NO_NEIGHBOUR
    after = bases[j + 1] if j + 2 < len(bases) else NO_NEIGHBOUR
    return model.exterior[PAIR_TYPE[bases[i], bases[j]], before, after]


@in_place
def log_weight(model: Energies, partner: NDArray, start: int, oversize: float = 0.0) -> float:
    """-E / kT of a structure in which base `start + x` opens a pair with `start + partner[x]`.

    An interior loop over MAX_LOOP, which no fold makes, weighs `oversize`.
    """
    result, weight, exterior_from = 0.0, 1.0, 0
    for x in range(len(partner)):
        if partner[x] < 0:
            continue
        i, j = start + x, start + partner[x]
        if x >= exterior_from:
            weight *= exterior_branch(model, i, j)
            exterior_from = partner[x]
        branches, as_multi, p, q, y = 0, multi_closing(model, i, j), 0, 0, x + 1
        while y < partner[x]:
            if partner[y] >= 0:
                branches, p, q = branches + 1, start + y, start + partner[y]
                as_multi *= multi_branch(model, p, q)
                y = partner[y]
            y += 1
        if branches > 1:
            weight *= as_multi
        elif not branches:
            weight *= hairpin(model, i, j)
        elif p - i + j - q - 2 > MAX_LOOP:
            weight *= oversize
        else:
            weight *= interior(model, i, j, p, q)
        if not 1e-100 < weight < 1e100:
            result, weight = result + np.log(weight), 1.0
    return result + np.log(weight)
