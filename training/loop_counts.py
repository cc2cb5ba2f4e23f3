"""How often structures use each table entry: the gradient of their log weight."""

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
from iris_rna.folding.features import LONGEST_MOTIF, Tables
from iris_rna.folding.prior import ShortHairpins
from iris_rna.folding.semiring import WIDTH
from iris_rna.runtime.jit import compiled


@compiled
def _count(
    model,
    partners,
    weight,
    short_hairpin,
    hairpin_size,
    hairpin_face,
    small_loop,
    loop_size,
    loop_face,
    multi_face,
    multi_closing,
    exterior,
):
    bases = model.bases
    for partner in partners:
        exterior_from = 0
        for i, j in enumerate(partner):
            if j < 0:
                continue
            if i >= exterior_from:
                before = bases[i - 1] if i > 0 else NO_NEIGHBOUR
                after = bases[j + 1] if j + 1 < len(partner) else NO_NEIGHBOUR
                exterior[PAIR_TYPE[bases[i], bases[j]], before, after] += weight
                exterior_from = j
            outer, branches, p, k = face(model, i, j), 0, 0, i + 1
            while k < j:
                if partner[k] >= 0:
                    if branches:
                        multi_face[face(model, partner[p], p)] += weight
                    branches, p, k = branches + 1, k, partner[k]
                k += 1
            if not branches:
                size = j - i - 1
                hairpin_size[min(size, MAX_LOOP)] += weight
                hairpin_face[int(size == MIN_HAIRPIN), outer] += weight
                if size <= LONGEST_MOTIF:
                    short_hairpin[i, size] += weight
                continue
            inner, side5, side3 = face(model, partner[p], p), p - i - 1, j - partner[p] - 1
            family = loop_family(side5, side3)
            if branches > 1:
                multi_closing[0] += weight
                multi_face[outer] += weight
                multi_face[inner] += weight
            elif family == SMALL:
                small_loop[side5 * 4 + side3, outer, inner] += weight
            else:
                loop_size[family * WIDTH + side3, side5] += weight
                loop_face[family, outer] += weight
                loop_face[family, inner] += weight


def add_loop_counts(
    counts: Tables, model: Energies, hairpins: ShortHairpins, partners: NDArray, weight: float
) -> None:
    """`partners[s, i]` is the base that i opens a pair with in structure s, or -1."""
    short = np.zeros((partners.shape[1], LONGEST_MOTIF + 1))
    in_kernel = {name: table for name, table in counts.items() if name in Energies._fields}
    _count(model, partners, weight, short, **in_kernel)
    used = short[hairpins.start, hairpins.size]
    np.add.at(counts["hairpin_motif"].reshape(-1), hairpins.motif, used)
    counts["listed_hairpin"] += used @ hairpins.listed
