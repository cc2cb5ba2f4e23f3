"""Each sample's reads in the groups between RNAs, beside the abundance of the two RNAs in it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.comparison import Counted, Counts, Place
from iris_rna.model.interactions import Interactions
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.sample import Condition, sample_columns


def count_interactions(
    found: Interactions, reads: JoinedReads, within: NDArray, conditions: Sequence[Condition]
) -> Counted:
    """`within` has the reads within each RNA, by sample.

    Reads between two RNAs grow with the product of their abundances, which their other reads show.
    """
    number_of = {name: at for at, name in enumerate(reads.names)}
    arms = 2 * within + sum(reads.tally(side, len(within)) for side in reads.rnas.T)
    whole, columns = arms.sum(axis=0), sample_columns(conditions, found.samples)
    groups = []
    for group in found.groups:
        own, rnas = np.array(group.reads_by_sample), [number_of[rna] for rna in group.rnas]
        copies = 1 + (rnas[0] == rnas[1])
        others = arms[rnas] - copies * own + 0.5
        exposure = others.prod(axis=0) / (whole - 2 * own + 1)
        variances = [copies * (1 / others[:, samples].sum(axis=1)).sum() for samples in columns]
        against_first, split = (
            variances[0] + np.array(variances[1:]),
            2 * copies * (1 / others).sum(axis=0).max(),
        )
        counts = Counts.of(own, exposure / exposure.sum(), against_first, split)
        a, b = group.arms
        place = Place(group.number, a.rna, a.span, b.rna, b.span, group.kind, between=True)
        groups.append((place, counts))
    return Counted(tuple(groups))
