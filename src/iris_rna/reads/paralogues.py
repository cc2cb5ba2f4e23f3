"""Joins that the sequences explain otherwise, and arms that fit several partners."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import listing
from iris_rna.model.duplexes import Extent
from iris_rna.reads.fates import Fate
from iris_rna.reads.junctions import SHORTEST_REPEAT
from iris_rna.reads.precursors import LONGEST_SPACER
from iris_rna.reads.reference import Reference
from iris_rna.reads.shortlist import GROUPED, Shortlist
from iris_rna.reads.word_index import (
    FOUND_BY,
    MISMATCHES,
    NO_FIT,
    PLACE,
    UNKNOWN_BASE,
    WordIndex,
    find_fits,
    index_words,
    is_common,
    mismatches_of_fit,
)
from iris_rna.runtime.jit import inlined, jitted, subroutine

# Of a larger reference only the RNAs with joins are searched, and no sequence that is longer.
SEARCHED_WHOLE = 10_000_000
AROUND_A_POINT = 30
# Two different RNAs share a word at their junction by chance in 1 of 100,000 joins.
SHORTEST_REPEAT_BETWEEN = 10
# A precursor is this many times as long as an RNA, and has both of its ends in place.
PRECURSOR_RATIO, RNA_END = 2, 20
NONE = -1


def settle_paralogues(shortlist: Shortlist, reference: Reference) -> list[str]:
    """Drop the joins that one molecule can give, and move equal arms to one of their RNAs.

    That is an RNA that was asked for, or else the one that most arms fit, or else the first.
    """
    joins, transcripts = shortlist.joins, reference.transcripts
    if reference.sequences is None or not len(joins):
        return []
    searched = transcripts.lengths <= SEARCHED_WHOLE
    if transcripts.lengths.sum() > SEARCHED_WHOLE:
        searched &= np.bincount(joins.rnas.ravel(), minlength=len(searched)) > 0
    index = index_words(reference, searched)
    rows = joins.rnas, joins.arms, shortlist.of_joins("kind") % GROUPED
    support = _count_fits(index, *rows)
    ranks = np.argsort(np.lexsort((-support, ~reference.is_asked_for)))
    winners = np.full(len(ranks), NONE)
    fates, ambiguous = _settle(
        index, *rows, joins.ordered, joins.screened, ranks, transcripts.spans, winners
    )
    reads = shortlist.records["count"][np.unique(joins.owners[ambiguous])].sum()
    shortlist.drop_joins(fates != Fate.USED, fates)
    if not reads:
        return []
    losers = np.flatnonzero(winners != NONE)
    losers = losers[np.argsort(ranks[winners[losers]], kind="stable")]
    names = transcripts.names
    choices = [f"{names[winners[rna]]} for {names[rna]}" for rna in losers.tolist()]
    return [
        f"{reads:,} reads between RNAs have an arm that fits several RNAs equally well. Each such "
        f"arm counts for one of them, which stands for the others: {listing(choices)}."
    ]


@inlined
def _stretch(index: WordIndex, rna: int, start: int, end: int, extent: int) -> tuple[int, int]:
    """The start in the text and the size of the bases that stand for an arm."""
    if extent != Extent.WHOLE_ARMS.value:
        start -= AROUND_A_POINT // 2 * (extent == Extent.JUNCTION_SIDES.value)
        end = start + AROUND_A_POINT
    start, end = max(start, 0), min(end, _length(index, rna))
    return index.starts[rna] + start, max(end - start, 0)


@inlined
def _length(index: WordIndex, rna: int) -> int:
    return index.starts[rna + 1] - index.starts[rna] - 1


@jitted
def _count_fits(index: WordIndex, rnas: NDArray, arms: NDArray, extents: NDArray) -> NDArray:
    """How many arms fit each RNA exactly."""
    support = np.zeros(len(index.starts) - 1, np.int64)
    fits, found = np.full((len(support), 3), NONE, np.int64), np.empty(len(support), np.int64)
    for row in range(len(rnas)):
        for side in range(2):
            own = rnas[row, side]
            at, size = _stretch(
                index, own, arms[row, 2 * side], arms[row, 2 * side + 1], extents[row]
            )
            support[own] += 1
            for hit in range(find_fits(index, at, size, True, 2 * row + side, fits, found)):
                support[found[hit]] += found[hit] != own
    return support


@jitted
def _settle(
    index: WordIndex,
    rnas: NDArray,
    arms: NDArray,
    extents: NDArray,
    ordered: NDArray,
    screened: NDArray,
    ranks: NDArray,
    spans: NDArray,
    winners: NDArray,
) -> tuple[NDArray, NDArray]:
    """Each join's fate, and whether an arm had a choice. Arms are moved in place.

    `winners` gets, for each RNA that lost arms, the best one that took any.
    """
    fates, ambiguous = np.zeros(len(rnas), np.uint8), np.zeros(len(rnas), np.bool_)
    fits, found = np.full((2, len(ranks), 3), NONE, np.int64), np.empty((2, len(ranks)), np.int64)
    places, counts = np.empty(2, np.int64), np.empty(2, np.int64)
    for row in range(len(rnas)):
        for side in range(2):
            start, end = arms[row, 2 * side], arms[row, 2 * side + 1]
            at, size = _stretch(index, rnas[row, side], start, end, extents[row])
            places[side] = at
            counts[side] = find_fits(index, at, size, False, row, fits[side], found[side])
            if is_common(index.links, at, size - index.word + 1):
                fates[row] = Fate.IN_REPEAT.value
        if extents[row] == Extent.WHOLE_ARMS.value and _switches_template(
            index, rnas[row], arms[row], ordered[row]
        ):
            fates[row] = Fate.TEMPLATE_SWITCH.value
        if not counts[0] + counts[1]:
            continue
        shared = found[0, : counts[0]]
        fate = _fate_on_one_rna(
            index, row, rnas[row], arms[row], ordered[row], places, fits, shared
        )
        fates[row] = fate or fates[row]
        if fates[row] or screened[row]:
            continue
        homodimer = rnas[row, 0] == rnas[row, 1]
        for side in range(2):
            own = best = rnas[row, side]
            equals = 0
            for hit in range(counts[side]):
                rna = found[side, hit]
                if rna != own and _may_take(row, side, own, rna, homodimer, fits, spans):
                    found[side, equals] = rna
                    equals += 1
                    best = rna if ranks[rna] < ranks[best] else best
            if not equals:
                continue
            ambiguous[row] = True
            for hit in range(equals):
                loser = own if found[side, hit] == best else found[side, hit]
                if winners[loser] == NONE or ranks[best] < ranks[winners[loser]]:
                    winners[loser] = best
            if best != own:
                shift = fits[side, best, PLACE] - index.starts[best]
                arms[row, 2 * side : 2 * side + 2] += shift - (places[side] - index.starts[own])
                rnas[row, side] = best
    return fates, ambiguous


@subroutine
def _fate_on_one_rna(
    index: WordIndex,
    row: int,
    rnas: NDArray,
    arms: NDArray,
    ordered: bool,
    places: NDArray,
    fits: NDArray,
    candidates: NDArray,
) -> int:
    """USED, unless one molecule of some RNA can give both arms.

    A homodimer's can if an arm fits another place on its RNA.
    """
    if fits[0, rnas[1], FOUND_BY] == row or fits[1, rnas[0], FOUND_BY] == row:
        return Fate.FITS_ONE_RNA.value
    for rna in candidates:
        if fits[1, rna, FOUND_BY] != row or rnas[0] == rnas[1]:
            continue
        one, other = fits[0, rna, PLACE], fits[1, rna, PLACE]
        if not (
            _is_precursor(index, rna, rnas[0], one - places[0])
            and _is_precursor(index, rna, rnas[1], other - places[1])
        ):
            return Fate.FITS_ONE_RNA.value
        gap = max(other - one - (arms[1] - arms[0]), one - other - (arms[3] - arms[2]))
        if gap <= LONGEST_SPACER and (one < other or not ordered):
            return Fate.ONE_PRECURSOR.value
    return Fate.USED.value


@subroutine
def _may_take(
    row: int, side: int, own: int, rna: int, homodimer: bool, fits: NDArray, spans: NDArray
) -> bool:
    """Whether an arm may move from its `own` RNA to another that it fits."""
    also_other_arm = fits[1 - side, rna, FOUND_BY] == row
    if fits[side, rna, MISMATCHES] or also_other_arm != homodimer:
        return False
    if homodimer and fits[1 - side, rna, MISMATCHES]:
        return False
    # Among genes that overlap, the annotation has already chosen the shortest.
    return spans[rna, 1] <= spans[own, 0] or spans[own, 1] <= spans[rna, 0]


@subroutine
def _is_precursor(index: WordIndex, long: int, short: int, shift: int) -> bool:
    """Whether the RNA `short` lies whole in `long`, `shift` bases further along the text."""
    start, length = index.starts[short], _length(index, short)
    size = min(RNA_END, length)
    last = start + length - size
    return (
        _length(index, long) >= PRECURSOR_RATIO * length
        and mismatches_of_fit(index.text, start, start + shift, size) != NO_FIT
        and mismatches_of_fit(index.text, last, last + shift, size) != NO_FIT
    )


@inlined
def _switches_template(index: WordIndex, rnas: NDArray, arms: NDArray, ordered: bool) -> bool:
    """Whether the two sides of the junction share a word, on which a polymerase can jump."""
    text, starts, longest = index.text, index.starts, 0
    if not (_length(index, rnas[0]) and _length(index, rnas[1])):
        return False
    for donor in range(1 if ordered else 2):
        end = starts[rnas[donor]] + arms[2 * donor + 1]
        start = starts[rnas[1 - donor]] + arms[2 - 2 * donor]
        after = before = 0
        while text[end + after] == text[start + after] < UNKNOWN_BASE:
            after += 1
        while text[end - 1 - before] == text[start - 1 - before] < UNKNOWN_BASE:
            before += 1
        longest = max(longest, before + after)
    return longest >= (SHORTEST_REPEAT if rnas[0] == rnas[1] else SHORTEST_REPEAT_BETWEEN)
