"""IGV's .bp tracks of arcs, on a transcript or on its genome."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iris_rna.formats.structure_exports import one_word
from iris_rna.model.rna import Locus
from iris_rna.model.structure import Pairs, split_into_stems


class ArcClass(NamedTuple):
    label: str
    colour: str  # "#rrggbb"
    pairs: Pairs


def base_pair_track(name: str, classes: Sequence[ArcClass]) -> str | None:
    """None without an arc: IGV fails on a file that ends with its colours, or is empty."""
    header, arcs = [], []
    for index, (label, colour, pairs) in enumerate(classes):
        header.append("\t".join(["color:", *map(str, bytes.fromhex(colour[1:])), label]))
        for rows in split_into_stems(pairs):
            (i, j), inward = (pairs[rows[0]] + 1).tolist(), len(rows) - 1
            arcs.append((i, i + inward, j - inward, j, index))
    lines = ("\t".join([one_word(name), *map(str, arc)]) for arc in sorted(arcs))
    return "\n".join([*header, *lines]) + "\n" if arcs else None


def genome_track(locus: Locus, classes: Sequence[ArcClass]) -> str | None:
    """A helix with a strand across an intron becomes two arcs."""
    places = locus.positions()
    moved = [each._replace(pairs=np.sort(places[each.pairs], axis=1)) for each in classes]
    return base_pair_track(locus.contig, moved)
