"""Leader-body junctions of subgenomic RNAs, which need not be common enough to pile up.

A nidovirus's polymerase jumps from a short motif before each gene to its copy in the 5' leader.
So these junctions share one site near the 5' end, and most have the motif on both sides.
"""

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import Ligation
from iris_rna.reads.junctions import INNER_ENDS, Junctions, repeats, run_starts
from iris_rna.reads.piles import PILE_MARGIN, PILE_RATIO, towering

LONGEST_LEADER, SHORTEST_JUMP = 300, 300
# How far from the leader's site a junction may be placed, and how far from it the motif may end.
SITE_RADIUS, MOTIF_SLACK = 12, 2
FEWEST_VARIANTS = 3
# A point is good to about this many bases, and it takes more of them to show a leader.
POINT_SLACK, FEWEST_POINTS = 4, 10


class _Jumps:
    """The distinct long gaps from the 5' ends of RNAs, sorted."""

    def __init__(self, junctions: Junctions, counts: NDArray) -> None:
        arms = junctions.arms
        rows = np.flatnonzero(arms[:, 1] <= LONGEST_LEADER)
        rows = rows[arms[rows, 2] - arms[rows, 1] >= SHORTEST_JUMP]
        rows = rows[(junctions.ligations[rows] != Ligation.BACKWARD) & ~junctions.screened[rows]]
        first = run_starts(junctions.gap_starts[rows], arms[rows, 2])
        self._junctions, self._rows, self._first = junctions, rows, np.r_[first, len(rows)]
        self.places, self.ends = junctions.gap_starts[rows[first]], arms[rows[first], 2]
        self.lengths = self.ends - arms[rows[first], 1]
        self.variants = np.diff(self._first)
        self.reads = np.add.reduceat(counts[rows], first).astype(np.int32)

    def rows(self, jump: int) -> NDArray[np.intp]:
        """Its duplexes."""
        return self._rows[self._first[jump] : self._first[jump + 1]]

    def towering(self, jumps: NDArray[np.intp]) -> NDArray[np.intp]:
        """Those without the ragged neighbours that a ligation has."""
        return jumps[towering(self.places, self.ends, self.reads, jumps)]

    def has_motif(self, jump: int, slack: int = 0) -> bool:
        row = self.rows(jump)[0]
        bases = self._junctions.sequence(int(self._junctions.rnas[row]))
        found = repeats(bases, int(self._junctions.arms[row, 1]), int(self.lengths[jump]), slack)
        # A run of one or two letters repeats by chance.
        return any(len(set(motif)) > 2 for motif in found)


def leader_junctions(junctions: Junctions, counts: NDArray, points: bool) -> NDArray[np.bool_]:
    """Which duplexes join a leader to a body."""
    jumps, found = _Jumps(junctions, counts), np.zeros(len(counts), bool)
    if points:
        common = np.flatnonzero(jumps.reads >= FEWEST_POINTS).tolist()
        sites = {jumps.places[jump] for jump in common if jumps.has_motif(jump)}
    else:
        sites = _leader_sites(junctions, jumps, counts)
    for site in sites:
        for jump in _jumps_from(site, jumps, points).tolist():
            found[jumps.rows(jump)] = True
    return found


def _leader_sites(junctions: Junctions, jumps: _Jumps, counts: NDArray) -> set[int]:
    """Where a jump with a motif starts, or a pile, or two jumps that are no ligations."""
    sites: set[int] = set()
    seen: set[int] = set()
    for jump in jumps.towering(np.flatnonzero(jumps.variants >= FEWEST_VARIANTS)).tolist():
        rows, site, reads = jumps.rows(jump), jumps.places[jump], jumps.reads[jump]
        if jumps.has_motif(jump):
            sites.add(site)
            continue
        alone = reads > PILE_RATIO * counts[junctions.companions(rows, counts, INNER_ENDS)].sum()
        if alone and not junctions.is_duplex(rows, reads, counts):
            if site in seen or reads >= PILE_MARGIN:
                sites.add(site)
            seen.add(site)
    return sites


def _jumps_from(site: int, jumps: _Jumps, points: bool) -> NDArray[np.intp]:
    """The jumps from a leader's site, however far their aligner slid them."""
    near = np.arange(*np.searchsorted(jumps.places, [site - SITE_RADIUS, site + SITE_RADIUS + 1]))
    telling = [jump for jump in near.tolist() if jumps.has_motif(jump, MOTIF_SLACK)]
    if not points:
        telling += jumps.towering(near[np.abs(jumps.places[near] - site) <= MOTIF_SLACK]).tolist()
    errors = np.abs(jumps.lengths[near, None] - jumps.lengths[telling])
    return near[(errors <= POINT_SLACK * points).any(axis=1)]
