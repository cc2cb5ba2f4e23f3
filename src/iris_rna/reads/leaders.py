"""Leader-body junctions of subgenomic RNAs, which need not be common enough to pile up.

A nidovirus's polymerase jumps from a short motif before each gene to its copy in the 5' leader.
So these junctions share one site near the 5' end, and most have the motif on both sides.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import Ligation
from iris_rna.reads.junctions import INNER_ENDS, Junctions, repeats, run_starts, runs
from iris_rna.reads.piles import PILE_MARGIN, PILE_RADIUS, PILE_RATIO

LONGEST_LEADER, SHORTEST_JUMP = 300, 300
# How far from the leader's site a junction may be placed, and how far from it the motif may end.
SITE_RADIUS, MOTIF_SLACK = 12, 2
FEWEST_VARIANTS = 3
# A point is good to about this many bases, and it takes more of them to show a leader.
POINT_SLACK, FEWEST_POINTS = 4, 10


@dataclass(frozen=True)
class _Jumps:
    """One RNA's distinct long gaps from its 5' end, each with its `rows` of duplexes."""

    rows: list[NDArray[np.intp]]
    starts: NDArray
    lengths: NDArray
    reads: NDArray

    def towers(self, jump: int) -> bool:
        """Whether it has none of the ragged neighbours that a ligation has."""
        shift, stretch = self.starts - self.starts[jump], self.lengths - self.lengths[jump]
        ragged = (np.maximum(np.abs(shift), np.abs(shift + stretch)) <= PILE_RADIUS) & (
            stretch != 0
        )
        return bool(self.reads[jump] > PILE_RATIO * self.reads[ragged].sum())


def leader_junctions(junctions: Junctions, counts: NDArray, points: bool) -> NDArray[np.bool_]:
    """Which duplexes join a leader to a body."""
    arms, found = junctions.arms, np.zeros(len(counts), bool)
    rows = np.flatnonzero(arms[:, 1] <= LONGEST_LEADER)
    rows = rows[arms[rows, 2] - arms[rows, 1] >= SHORTEST_JUMP]
    rows = rows[(junctions.ligations[rows] != Ligation.BACKWARD) & ~junctions.screened[rows]]
    first = run_starts(junctions.gap_starts[rows], arms[rows, 2])
    common = (
        counts[rows] >= FEWEST_POINTS
        if points
        else np.diff(first, append=len(rows)) >= FEWEST_VARIANTS
    )
    for rna in np.unique(junctions.rnas[rows[first[common]]]).tolist():
        own = rows[slice(*np.searchsorted(junctions.rnas[rows], [rna, rna + 1]))]
        first = run_starts(arms[own, 1], arms[own, 2])
        starts, ends = arms[own[first], 1:3].T
        jumps = _Jumps(
            runs(own, arms[:, 1], arms[:, 2]),
            starts,
            ends - starts,
            np.add.reduceat(counts[own], first),
        )
        bases = junctions.sequence(rna)
        for site in _leader_sites(junctions, jumps, counts, bases, points):
            for jump in _jumps_from(site, jumps, bases, points):
                found[jumps.rows[jump]] = True
    return found


def _leader_sites(
    junctions: Junctions, jumps: _Jumps, counts: NDArray, bases: str, points: bool
) -> set[int]:
    """Where a jump with a motif starts, or a pile, or two jumps that are no ligations."""
    if points:
        common = np.flatnonzero(jumps.reads >= FEWEST_POINTS)
        return {jumps.starts[jump] for jump in common.tolist() if _has_motif(bases, jumps, jump, 0)}
    sites: set[int] = set()
    lone: dict[int, int] = {}
    for jump, rows in enumerate(jumps.rows):
        if len(rows) < FEWEST_VARIANTS or not jumps.towers(jump):
            continue
        start, reads = jumps.starts[jump], jumps.reads[jump]
        if _has_motif(bases, jumps, jump, 0):
            sites.add(start)
        elif 2 * counts[junctions.companions(rows, counts, INNER_ENDS)].sum() < reads:
            if junctions.is_duplex(rows, reads, counts):
                continue
            lone[start] = lone.get(start, 0) + 1
            if lone[start] > 1 or reads >= PILE_MARGIN:
                sites.add(start)
    return sites


def _jumps_from(site: int, jumps: _Jumps, bases: str, points: bool) -> NDArray[np.intp]:
    """The jumps from a leader's site, however far their aligner slid them."""
    distances = np.abs(jumps.starts - site)
    near = np.flatnonzero(distances <= SITE_RADIUS)
    lengths = [
        jumps.lengths[jump]
        for jump in near.tolist()
        if _has_motif(bases, jumps, jump, MOTIF_SLACK)
        or (not points and distances[jump] <= MOTIF_SLACK and jumps.towers(jump))
    ]
    errors = np.abs(jumps.lengths[near, None] - np.array(lengths))
    return near[(errors <= POINT_SLACK * points).any(axis=1)]


def _has_motif(bases: str, jumps: _Jumps, jump: int, slack: int) -> bool:
    # A run of one or two letters repeats by chance.
    found = repeats(bases, int(jumps.starts[jump]), int(jumps.lengths[jump]), slack)
    return any(len(set(motif)) > 2 for motif in found)
