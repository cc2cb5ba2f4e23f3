"""All RNAs laid end to end, so that the reads between any two are points on one map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iris_rna.groups.contact_map import centres_of
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.runtime.errors import IrisError

ROWS_AT_ONCE = 1 << 19
LONGEST_LAYOUT = 2**31 - 1


@dataclass(frozen=True)
class Layout:
    """`starts` has each RNA's first position. No group is as wide as the gap between two RNAs."""

    starts: NDArray[np.int64]
    arm: float  # the library's mean arm length

    @classmethod
    def of(cls, reads: JoinedReads) -> "Layout":
        bases = sum(
            np.diff(part.whole_arms())[:, ::2].sum(axis=1) @ part.counts for part in parts_of(reads)
        )
        arm, used = float(bases / 2 / reads.total), np.zeros(len(reads.names), bool)
        used[reads.rnas] = True
        starts = np.r_[0, np.cumsum(used * (reads.lengths + int(4 * arm) + 8))]
        if starts[-1] > LONGEST_LAYOUT:
            raise IrisError(
                f"Reads join sequences of {starts[-1]:,} nt in all, and the limit is "
                f"{LONGEST_LAYOUT:,}. If these are chromosomes, give an --annotation."
            )
        return cls(starts, arm)

    def centres(self, reads: JoinedReads) -> NDArray[np.float64]:
        centres = np.empty((len(reads), 2))
        for at, part in enumerate(parts_of(reads)):
            arms = part.whole_arms() + self.starts[part.rnas].repeat(2, axis=1)
            centres[at * ROWS_AT_ONCE : (at + 1) * ROWS_AT_ONCE] = centres_of(arms)
        return centres

    def rnas_at(self, places: NDArray) -> NDArray[np.intp]:
        # A mean of positions on an RNA may round to just before its start.
        return np.searchsorted(self.starts, places + 0.5, "right") - 1


def parts_of(reads: JoinedReads) -> list[JoinedReads]:
    return [reads[start : start + ROWS_AT_ONCE] for start in range(0, len(reads), ROWS_AT_ONCE)]
