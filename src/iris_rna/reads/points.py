"""Points that mark where an arm ends, moved to where it probably starts."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import POINT_ARM, Extent
from iris_rna.reads.fates import Fate
from iris_rna.reads.rules import ReadRules
from iris_rna.reads.shortlist import Shortlist
from iris_rna.reads.transcripts import Transcripts


def move_points_to_arm_starts(
    shortlist: Shortlist, transcripts: Transcripts, inner_points: bool, rules: ReadRules
) -> None:
    """An inner end closes the 5' arm, and on a minus-strand gene a leftmost base closes either."""
    kinds = shortlist.records["kind"]
    if not (kinds == (Extent.JUNCTION_SIDES if inner_points else Extent.LEFTMOST_BASES)).any():
        return
    _move_joined_points(shortlist, transcripts, inner_points)
    arms, rnas, owners = shortlist.arms, shortlist.rnas, shortlist.owners
    if inner_points:
        rows = np.arange(len(arms))
        kinds[:] = Extent.LEFTMOST_BASES
        shift = np.array([POINT_ARM - 1, POINT_ARM - 1, 0, 0])
    else:
        rows = np.flatnonzero(
            (kinds[owners] == Extent.LEFTMOST_BASES) & (transcripts.strands[rnas] < 0)
        )
        shift = np.full(4, POINT_ARM)
    points = arms[rows]
    arms[rows] -= shift
    # A point cannot stand before the RNA's start, so there the arms are spelled out.
    at_start = arms[rows, 0] < 0
    rows, points = rows[at_start], points[at_start]
    arms[rows] = _whole_arms(points, transcripts.lengths[rnas[rows]], inner_points, rules.min_gap)
    kinds[owners[rows]] = Extent.WHOLE_ARMS
    short = np.zeros(len(arms), bool)
    short[rows] = (arms[rows, 1::2] - arms[rows, ::2]).min(axis=1) < rules.min_arm
    if not rules.every_record:
        shortlist.drop(short, Fate.SHORT_ARM)


def _move_joined_points(shortlist: Shortlist, transcripts: Transcripts, inner_points: bool) -> None:
    """Each arm has a gene of its own. One that would start before its RNA starts with it."""
    joins = shortlist.joins
    closing = transcripts.strands[joins.rnas] < 0
    if inner_points:
        closing[:, 0] ^= True
    else:
        closing &= shortlist.of_joins("kind")[:, None] == Extent.LEFTMOST_BASES
    shifts = np.minimum(joins.arms[:, ::2], POINT_ARM - inner_points) * closing
    joins.arms -= shifts.repeat(2, axis=1)


def _whole_arms(points: NDArray, lengths: NDArray, inner_points: bool, min_gap: int) -> NDArray:
    arms = points.copy()
    arms[:, 0] = 0
    if inner_points:
        arms[:, 3] = np.minimum(points[:, 2] + POINT_ARM, lengths)
    else:
        arms[:, 2] = np.maximum(points[:, 2] - POINT_ARM, points[:, 1] + min_gap)
    return arms
