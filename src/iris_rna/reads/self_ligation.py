"""Overlapping arms from one fragment that was ligated into a circle, and copied past its start.

Such a read runs to the fragment's end and goes on from its start, so neither end of the second
arm lies beyond the first arm's. Two copies of an RNA are as often ligated the other way round.
"""

import numpy as np

from iris_rna.reads.fates import Fate
from iris_rna.reads.shortlist import Shortlist
from iris_rna.reads.transcripts import places

JUNCTION_SLACK = 3
# Overlaps whose middles are this close belong to one homodimer.
SAME_SITE = 20
MOST_PER_OTHER_READ = 3


def drop_self_ligations(shortlist: Shortlist) -> None:
    """Drop the reads that a circle can give, unless others show a homodimer at their site."""
    joins = shortlist.joins
    rows = np.flatnonzero((joins.rnas[:, 0] == joins.rnas[:, 1]) & joins.ordered & ~joins.screened)
    a, b, c, d = joins.arms[rows].T
    round_ = (c <= a + JUNCTION_SLACK) & (d <= b + JUNCTION_SLACK)
    start, end = np.maximum(a, c), np.minimum(b, d)
    sites = places(joins.rnas[rows, 0], start + (end - start) // 2)
    alike, others = (
        np.searchsorted(near, sites + SAME_SITE, "right") - np.searchsorted(near, sites - SAME_SITE)
        for near in (np.sort(sites[round_]), np.sort(sites[~round_]))
    )
    dropped = np.zeros(len(joins), bool)
    dropped[rows] = round_ & (alike > MOST_PER_OTHER_READ * others)
    shortlist.drop_joins(dropped, Fate.ACROSS_CIRCLE)
