"""The rules on piles and PCR copies, applied to joins.

Two RNAs laid end to end, the donor first, are like one RNA with forward duplexes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import listing
from iris_rna.formats.pieces import Ligation
from iris_rna.model.duplexes import Extent, swap_arms
from iris_rna.reads.fates import Fate
from iris_rna.reads.junctions import SHORTEST_LIGATION_GAP, Junctions
from iris_rna.reads.piles import Copies
from iris_rna.reads.reference import Reference
from iris_rna.reads.shortlist import DUPLEX_COLUMNS, Shortlist
from iris_rna.reads.thinning import Kept, duplex_order, list_piles, surplus_fates, without_piles

# Fewer joins may not show how amplified their library is, so they are judged among its duplexes.
TELLING_SAMPLE, MOST_BORROWED = 2000, 20_000


@dataclass(frozen=True)
class _PairJunctions(Junctions):
    """Its RNAs are rows of `pairs`. An acceptor starts at its donor's entry in `shifts`."""

    pairs: NDArray[np.int32]
    shifts: NDArray[np.int32]

    @cached_property
    def sequence(self) -> Callable[[int], str]:
        @lru_cache(maxsize=1)
        def end_to_end(pair: int) -> str:
            if self.reference.sequences is None or pair >= len(self.pairs):
                return ""
            donor, acceptor = (self.reference.rna(rna).sequence for rna in self.pairs[pair])
            return donor.ljust(self.shifts[self.pairs[pair, 0]], "N") + acceptor

        return end_to_end


def set_joined_piles_aside(
    shortlist: Shortlist, sample_of_file: NDArray[np.int16], reference: Reference
) -> list[str]:
    """Drop surplus joins. The shortlist's duplexes must be sorted, and not thinned yet."""
    joins, piles = shortlist.joins, []
    for swapped in False, True:
        # Without the ligation order, either pair of ends may be the junction.
        unknown = ~joins.ordered & (shortlist.of_joins("kind") == Extent.WHOLE_ARMS)
        rows = np.flatnonzero(unknown) if swapped else np.arange(len(joins))
        if len(rows):
            fates = np.full(len(joins), Fate.USED, np.uint8)
            piles += _judge(shortlist, rows, swapped, sample_of_file, reference, fates)
            shortlist.drop_joins(fates != Fate.USED, fates)
    piles.sort(key=lambda pile: -pile[0])
    entries = [f"{junction} ({reads:,} reads)" for reads, junction in piles]
    note = (
        "Set aside piles on one exact junction between two molecules (fusions, splicing or PCR "
        f"copies), from {listing(entries)}. --keep-piles keeps them."
    )
    return [note] if entries else []


def _judge(
    shortlist: Shortlist,
    rows: NDArray[np.intp],
    swapped: bool,
    sample_of_file: NDArray[np.int16],
    reference: Reference,
    fates: NDArray[np.uint8],
) -> list[tuple[int, str]]:
    """Fill in the `fates` of these joins. Returns each pile's reads and place."""
    laid, pairs, shifts = _end_to_end(shortlist, rows, swapped, reference)
    if not swapped and len(rows) < TELLING_SAMPLE:
        _add_duplexes(laid, shortlist, len(pairs))
    order = duplex_order(laid, sample_of_file)
    laid.keep(order)

    def rule(found: Junctions, copies: Copies, extent: Extent) -> Kept:
        columns = found.rnas, found.arms, found.ligations, found.screened
        return without_piles(_PairJunctions(*columns, reference, pairs, shifts), copies, extent)

    own = order < len(rows)
    verdicts = surplus_fates(laid, sample_of_file, reference, rule)
    fates[rows[order[own]]] = verdicts[own]
    surplus = own & (verdicts != Fate.USED)
    names, asked, piles = reference.transcripts.names, reference.is_asked_for, []
    for pair, found in list_piles(laid.rnas[surplus], laid.arms[surplus]).items():
        donor, acceptor = pairs[pair]
        for pile in found if asked[donor] or asked[acceptor] else ():
            end, start = pile.gap.start, pile.gap.end - shifts[donor] + 1
            piles.append((pile.reads, f"{names[donor]}:{end} to {names[acceptor]}:{start}"))
    return piles


def _end_to_end(
    shortlist: Shortlist, rows: NDArray[np.intp], swapped: bool, reference: Reference
) -> tuple[Shortlist, NDArray[np.int32], NDArray[np.int32]]:
    """These joins as duplexes, with the `pairs` and `shifts` of `_PairJunctions`."""
    joins = shortlist.joins
    rnas, arms = joins.rnas[rows], joins.arms[rows]
    for table in (rnas, arms) if swapped else ():
        swap_arms(table, slice(None))
    lengths = reference.transcripts.lengths_reaching(joins.rnas, joins.arms)
    shifts = (lengths + SHORTEST_LIGATION_GAP).astype(np.int32)
    arms[:, 2:] += shifts[rnas[:, :1]]
    keys, numbers = np.unique(rnas[:, 0].astype(np.int64) << 32 | rnas[:, 1], return_inverse=True)
    pairs = np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)
    forward = np.full(len(rows), Ligation.FORWARD, np.int8)
    laid = Shortlist(
        shortlist.records,
        joins.owners[rows],
        numbers.astype(np.int32),
        arms,
        np.ones_like(forward),
        forward,
        np.zeros(len(rows), bool),
        joins.screened[rows],
    )
    return laid, pairs, shifts


def _add_duplexes(laid: Shortlist, shortlist: Shortlist, first_rna: int) -> None:
    """Append the library's first duplexes, on RNAs of their own and exempt from piles."""
    own = len(laid.owners)
    for name in DUPLEX_COLUMNS:
        borrowed = getattr(shortlist, name)[:MOST_BORROWED]
        setattr(laid, name, np.concatenate([getattr(laid, name), borrowed]))
    laid.rnas[own:] += first_rna
    laid.screened[own:] = True
