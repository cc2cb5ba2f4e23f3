"""PCR copies, and piles on one breakpoint.

True duplexes have ragged ends, so however deep the library, an exact duplex or breakpoint has
about as many reads as those a base or two away. One that towers over them is no ligation,
unless other evidence shows a duplex that was cut at favoured sites.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Extent
from iris_rna.runtime.bisect import first_at_least
from iris_rna.runtime.jit import inlined, jitted, subroutine

# A pile has PILE_MARGIN more reads than PILE_RATIO times all breakpoints within PILE_RADIUS.
PILE_RADIUS, PILE_RATIO, PILE_MARGIN = 5, 2, 20
FEWEST_PILE_VARIANTS = 5
# In a hot spot, SPIKE_RATIO times the busiest of those breakpoints is enough, if arms are whole.
SPIKE_RATIO = 10
# PCR copies have COPY_MARGIN more reads than COPY_RATIO times the median nearest duplex.
COPY_RADIUS, COPY_NEIGHBOURS, COPY_RATIO, COPY_MARGIN = 8, 8, 20, 10
# Favoured cleavage sites make such counts too, so where neighbours have more than QUIET reads it
# takes HOT_SPOT_RATIO, unless FEWEST_JACKPOTS in quiet places show that the library has copies.
QUIET, HOT_SPOT_RATIO, FEWEST_JACKPOTS = 2, 100, 5
# A library was amplified as a whole if a duplex in a sparse place typically has this many reads.
LEAST_AMPLIFICATION = 5
MOST_HOLES = 0.6
# Less variety than this does not show what is normal for the library.
FEWEST_VARIANTS, FEWEST_SINGLES = 20, 5
LONE_VARIANTS_SOUGHT = 2000


class Variants(NamedTuple):
    """Distinct duplexes of one extent, sorted: rna << 32 | 5' end, 3' start, and the outer ends."""

    gap_starts: NDArray[np.int64]
    gap_ends: NDArray[np.int32]
    outer_ends: NDArray[np.int32]


class Copies(NamedTuple):
    """Variant `variants[i]` has `counts[i]` reads in `samples[i]`. Sorted by variant."""

    variants: NDArray[np.intp]
    samples: NDArray[np.int16]
    counts: NDArray[np.int32]


def thin(
    variants: Variants,
    copies: Copies,
    no_deletion: NDArray[np.bool_],
    extent: Extent,
    are_duplexes: Callable[[NDArray[np.bool_], NDArray[np.int32]], NDArray[np.bool_]],
) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """How many reads of each row of `copies` count, and whether it is part of a pile.

    Each sample had a PCR of its own, but a deletion is in all, so piles are judged on the pool.
    The rules are repeated until nothing changes, so what they keep passes them again.
    Given the variants in piles and all counts, `are_duplexes` says which of them to keep.
    """
    counts, piled = copies.counts.copy(), np.zeros(len(copies.counts), bool)
    whole_arms = extent == Extent.WHOLE_ARMS
    samples = list(_by_sample(variants, copies))
    reads_before, jackpots = -1, [0] * len(samples)
    while counts.sum() != reads_before:
        reads_before = counts.sum()
        for rows, own in samples:
            if (factor := _amplification(own, counts[rows])) > 1:
                counts[rows] = np.maximum((counts[rows] + factor // 2) // factor, counts[rows] > 0)
        if counts.sum() != reads_before:
            continue
        for number, (rows, own) in enumerate(samples):
            if whole_arms and _comparable(levelled := counts[rows]):
                jackpots[number] = _level_copies(own, levelled, jackpots[number])
                counts[rows] = levelled
        pooled = np.bincount(copies.variants, counts).astype(np.int32)
        if whole_arms or _comparable(pooled):
            pile = _piles(variants.gap_starts, variants.gap_ends, pooled, no_deletion, whole_arms)
            if whole_arms and pile.any():
                no_deletion = no_deletion | are_duplexes(pile, pooled)
                pile &= ~no_deletion
            pile = pile[copies.variants]
            # Points cannot tell a deletion from the copies of a true duplex, so one read stays.
            counts[pile], piled[pile] = 0 if whole_arms else 1, True
    return counts, piled


def _by_sample(
    variants: Variants, copies: Copies
) -> Iterator[tuple[NDArray[np.intp] | slice, Variants]]:
    """Each sample's rows of `copies`, and their variants."""
    present = np.flatnonzero(np.bincount(copies.samples))
    if len(present) == 1:  # A slice spares a copy of every column.
        yield slice(None), variants
        return
    for sample in present:
        rows = np.flatnonzero(copies.samples == sample)
        yield rows, Variants._make(column[copies.variants[rows]] for column in variants)


def _comparable(counts: NDArray[np.int32]) -> bool:
    return bool(
        np.count_nonzero(counts) >= FEWEST_VARIANTS
        or np.count_nonzero(counts == 1) >= FEWEST_SINGLES
    )


def _level_copies(variants: Variants, counts: NDArray[np.int32], jackpots: int) -> int:
    """Lower PCR copies to their neighbours' count, and add those in quiet places to `jackpots`."""
    suspects = np.flatnonzero(counts > COPY_MARGIN + COPY_RATIO)
    usual = np.maximum(_neighbours_median(*variants, counts, suspects), 1)
    copied = counts[suspects] > COPY_MARGIN + COPY_RATIO * usual
    jackpots += int(np.count_nonzero(copied & (usual <= QUIET)))
    if jackpots < FEWEST_JACKPOTS:
        copied &= (usual <= QUIET) | (counts[suspects] > HOT_SPOT_RATIO * usual)
    counts[suspects[copied]] = usual[copied]
    return jackpots


def _amplification(variants: Variants, counts: NDArray[np.int32]) -> int:
    """The typical reads of a duplex where duplexes are too sparse for chance to make copies."""
    if np.count_nonzero(counts) < FEWEST_VARIANTS or _typical(counts) < LEAST_AMPLIFICATION:
        return 1
    present = np.flatnonzero(counts)
    sought = present[:: len(present) // LONE_VARIANTS_SOUGHT + 1].copy()
    lone = counts[sought[_neighbours_median(*variants, counts, sought) == 0]]
    # Chance copies come only once a breakpoint's outer ends are filled in, without holes.
    starts, ends, outer_ends = (column[present] for column in variants)
    same_breakpoint = (np.diff(starts) == 0) & (np.diff(ends) == 0)
    before_hole = same_breakpoint & (np.abs(np.diff(outer_ends, axis=0)) > 1).any(axis=1)
    if before_hole.sum() > MOST_HOLES * same_breakpoint.sum():
        lone = np.concatenate([lone, counts[present[:-1][before_hole]]])
    typical = _typical(lone) if len(lone) >= FEWEST_SINGLES else 1
    return typical if typical >= LEAST_AMPLIFICATION else 1


def _typical(counts: NDArray[np.int32]) -> int:
    # Above the median, so that a library is amplified also when just half of its reads are.
    return int(np.quantile(counts[counts > 0], 0.6, method="lower"))


@jitted
def _piles(
    starts: NDArray, ends: NDArray, counts: NDArray, no_deletion: NDArray, whole_arms: bool
) -> NDArray:
    """Which variants lie on a breakpoint that towers over its neighbours."""
    piled = np.zeros(len(counts), np.bool_)
    first = reads = variants = 0
    for row in range(len(counts)):
        if counts[row] and not no_deletion[row]:
            reads, variants = reads + counts[row], variants + 1
        if row + 1 < len(counts) and starts[row + 1] == starts[row] and ends[row + 1] == ends[row]:
            continue
        if reads >= PILE_MARGIN and (variants >= FEWEST_PILE_VARIANTS or not whole_arms):
            ragged, busiest = _ragged_reads(starts, ends, counts, row)
            usual = PILE_RATIO * ragged
            if reads >= PILE_MARGIN + (min(usual, SPIKE_RATIO * busiest) if whole_arms else usual):
                for member in range(first, row + 1):
                    piled[member] = counts[member] > 0 and not no_deletion[member]
        first, reads, variants = row + 1, 0, 0
    return piled


@jitted
def towering(starts: NDArray, ends: NDArray, counts: NDArray, rows: NDArray) -> NDArray:
    """Which of `rows`, of distinct breakpoints, outnumber their neighbours as a pile does."""
    towers = np.zeros(len(rows), np.bool_)
    for index, row in enumerate(rows):
        towers[index] = counts[row] > PILE_RATIO * _ragged_reads(starts, ends, counts, row)[0]
    return towers


@subroutine
def _rows_near(
    starts: NDArray, ends: NDArray, start: int, end: int, radius: int
) -> tuple[int, int]:
    """The range of rows with this gap start, and a gap end within `radius` of `end`."""
    low = first_at_least(starts, start, 0, len(starts))
    high = first_at_least(starts, start + 1, low, len(starts))
    low = first_at_least(ends, end - radius, low, high)
    return low, first_at_least(ends, end + radius + 1, low, high)


@subroutine
def _ragged_reads(starts: NDArray, ends: NDArray, counts: NDArray, row: int) -> tuple[int, int]:
    """Reads on nearby breakpoints, in all and on the busiest.

    Gaps of equal length are one junction, slid by the aligner, and do not count.
    """
    total = busiest = 0
    for shift in range(-PILE_RADIUS, PILE_RADIUS + 1):
        low, high = _rows_near(starts, ends, starts[row] + shift, ends[row], PILE_RADIUS)
        same_gap = 0
        for near in range(low, high):
            reads = counts[near] * (ends[near] - ends[row] != shift)
            same_gap = reads + same_gap * (near > low and ends[near] == ends[near - 1])
            total, busiest = total + reads, max(busiest, same_gap)
    return total, busiest


@jitted
def _neighbours_median(
    starts: NDArray, ends: NDArray, outer_ends: NDArray, counts: NDArray, rows: NDArray
) -> NDArray:
    """The median reads of the variants nearest to each of `rows`, or 0 if it has none near.

    Distance is summed over the four ends.
    """
    medians = np.zeros(len(rows), np.int64)
    distances, reads = np.empty(COPY_NEIGHBOURS, np.int64), np.empty(COPY_NEIGHBOURS, np.int64)
    for index, row in enumerate(rows):
        distances[:], reads[:] = COPY_RADIUS + 1, 0
        worst = 0
        for step in range(2 * COPY_RADIUS + 1):
            shift = (step + 1) // 2 * (1 if step % 2 else -1)
            radius = distances[worst] - 1 - abs(shift)
            if radius < 0:
                break
            low, high = _rows_near(starts, ends, starts[row] + shift, ends[row], radius)
            for near in range(low, high):
                distance = abs(shift) + abs(ends[near] - ends[row])
                distance += abs(outer_ends[near, 0] - outer_ends[row, 0])
                distance += abs(outer_ends[near, 1] - outer_ends[row, 1])
                if counts[near] and 0 < distance < distances[worst]:
                    distances[worst], reads[worst] = distance, counts[near]
                    worst = 0
                    for slot in range(COPY_NEIGHBOURS):
                        worst = slot if distances[slot] > distances[worst] else worst
        medians[index] = _lower_median_with_a_single(reads)
    return medians


@inlined
def _lower_median_with_a_single(reads: NDArray) -> int:
    """Zeros are empty slots. A lone read joins in, so two jackpots cannot vouch for each other."""
    found = 0
    for value in reads:
        found += value > 0
    median = min(found, 1)
    for value in reads:
        smaller = 0
        for other in reads:
            smaller += 0 < other < value
        if smaller < found // 2:
            median = max(median, value)
    return median
