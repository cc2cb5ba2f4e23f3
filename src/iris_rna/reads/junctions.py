"""What speaks for and against a junction being a ligation, beyond its count of reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from iris_rna.reads.hybrids import pairing_z_score
from iris_rna.reads.reference import Reference
from iris_rna.reads.transcripts import places

# Shorter gaps leave no room for a loop between the arms, and are the reverse transcriptase's.
SHORTEST_LIGATION_GAP = 10
# An aligner may slide a junction this far, and an arm is no longer than this.
SLIDE, LONGEST_ARM = 5, 300
# Standard deviations by which a hybrid beats its shuffled arms: 1% and 5% of chance pairs do.
CONVINCING_HYBRID, FAIR_HYBRID = -3, -2
SHORTEST_REPEAT = 6
SITE_RADIUS, SITE_P_VALUE = 10, 0.01
INNER_ENDS, OUTER_ENDS = slice(1, 3), slice(0, 4, 3)


@dataclass(frozen=True)
class Junctions:
    """Distinct duplexes of one extent, sorted by RNA and then by the two ends of their gap.

    `ligations` is backward if any of a duplex's reads is. `screened` ones were judged before.
    """

    rnas: NDArray[np.int32]
    arms: NDArray[np.int32]
    ligations: NDArray[np.int8]
    screened: NDArray[np.bool_]
    reference: Reference

    @cached_property
    def gap_starts(self) -> NDArray[np.int64]:
        return places(self.rnas, self.arms[:, 1])

    @cached_property
    def sequence(self) -> Callable[[int], str]:
        """An RNA's bases, or none if there is no FASTA."""
        reference = self.reference
        return cache(lambda rna: reference.rna(rna).sequence if reference.sequences else "")

    def typical_arms(self, rows: NDArray[np.intp]) -> list[int]:
        return np.quantile(self.arms[rows], 0.5, axis=0, method="lower").tolist()

    def companions(self, rows: NDArray[np.intp], counts: NDArray, ends: slice) -> NDArray[np.intp]:
        """The duplexes that join the same two stretches as `rows`, by another junction.

        `ends` picks the two columns of the arms that are the junction.
        """
        a, b, c, d = arms = self.typical_arms(rows)
        window = places(self.rnas[rows[:1]], np.array([a, b + LONGEST_ARM]))
        near = np.arange(*np.searchsorted(self.gap_starts, window, "right"))
        other = self.arms[near]
        shifts = other[:, ends] - arms[ends]
        slid = (shifts[:, 0] == shifts[:, 1]) & (np.abs(shifts[:, 0]) <= SLIDE)
        overlap = (other[:, 0] < b) & (other[:, 2] < d) & (other[:, 3] > c)
        return near[overlap & ~slid & (counts[near] > 0)]

    def hybrid_z_score(self, rows: NDArray[np.intp]) -> float:
        a, b, c, d = self.typical_arms(rows)
        bases = self.sequence(int(self.rnas[rows[0]]))
        return pairing_z_score(bases[a:b], bases[c:d]) if bases else 0.0

    def is_duplex(self, rows: NDArray[np.intp], reads: int, unpiled: NDArray) -> bool:
        """Whether a pile on one gap is a duplex, cut at favoured sites.

        It is if its arms pair convincingly. It also is if other ligations join the same stretches,
        and these are often cut at the same sites, or the arms pair fairly well.
        """
        _, start, end, _ = self.arms[rows[0]].tolist()
        bases = self.sequence(int(self.rnas[rows[0]]))
        if end - start < SHORTEST_LIGATION_GAP or any(repeats(bases, start, end - start, 0)):
            return False
        others = self.companions(rows, unpiled, INNER_ENDS)
        if 2 * unpiled[others].sum() < reads:
            return self.hybrid_z_score(rows) <= CONVINCING_HYBRID
        offsets = self.arms[others, INNER_ENDS] - (start, end)
        return _favour_zero(offsets) or self.hybrid_z_score(rows) <= FAIR_HYBRID


def repeats(bases: str, start: int, gap: int, slack: int) -> Iterator[str]:
    """Words that stand at both ends of a gap, or within `slack`. Polymerases jump between them."""
    for at in range(max(0, start - SHORTEST_REPEAT - slack), start + slack + 1):
        word = bases[at : at + SHORTEST_REPEAT]
        if word and bases.startswith(word, at + gap):
            yield word


def _favour_zero(offsets: NDArray) -> bool:
    """Whether more ends fall on a site than on those around it."""
    from scipy.special import bdtrc

    on_site, around = np.sum(offsets == 0), np.sum(np.abs(offsets) <= SITE_RADIUS)
    return bool(on_site and bdtrc(on_site - 1, around, 1 / (2 * SITE_RADIUS + 1)) < SITE_P_VALUE)


def run_starts(*columns: NDArray) -> NDArray[np.intp]:
    """Where each run of equal rows starts."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(changed)


def runs(rows: NDArray[np.intp], *columns: NDArray) -> list[NDArray[np.intp]]:
    """`rows`, split wherever one of the `columns` changes along them."""
    return np.split(rows, run_starts(*(column[rows] for column in columns)))[1:]
