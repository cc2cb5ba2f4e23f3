"""Applying the rules on piles and PCR copies to a library's duplexes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import listing
from iris_rna.formats.pieces import Ligation
from iris_rna.model.duplexes import Extent, Pile
from iris_rna.model.rna import Span
from iris_rna.reads.fates import Fate
from iris_rna.reads.piles import PILE_MARGIN, Copies, Variants, thin
from iris_rna.reads.shortlist import Shortlist
from iris_rna.reads.transcripts import places

MOST_PILES_LISTED = 50


def sort_duplexes(shortlist: Shortlist, sample_of_file: NDArray[np.int16]) -> None:
    """Order by RNA, breakpoint, outer ends, sample and file: the input's order leaves no trace."""
    arms, owners = shortlist.arms, shortlist.owners
    records = shortlist.records
    columns = [shortlist.rnas, *(arms[:, end] for end in (1, 2, 0, 3))]
    files = records["file"][owners]
    columns += [records["kind"][owners], sample_of_file[files], files]
    # Sorting a few packed words is several times faster than sorting by each column.
    words, free_bits = [np.zeros(len(arms), np.int64)], 63
    for column in columns:
        bits = int(column.max(initial=0)).bit_length()
        if bits > free_bits:
            words, free_bits = [*words, np.zeros(len(arms), np.int64)], 63
        words[-1] <<= bits
        words[-1] |= column
        free_bits -= bits
    shortlist.keep(np.lexsort(words[::-1]) if len(words) > 1 else np.argsort(words[0]))


def set_piles_aside(
    shortlist: Shortlist, sample_of_file: NDArray[np.int16]
) -> dict[int, tuple[Pile, ...]]:
    """Drop surplus reads from sorted duplexes. Returns each RNA's piles, largest first."""
    kinds = shortlist.records["kind"][shortlist.owners]
    samples = sample_of_file[shortlist.records["file"]][shortlist.owners]
    fates = np.full(len(kinds), Fate.USED, np.uint8)
    for extent in Extent:
        rows = kinds == extent
        if rows.any():
            # A slice spares a copy of every column.
            fates[rows] = _fates(shortlist, samples, slice(None) if rows.all() else rows, extent)
    surplus = fates != Fate.USED
    piles = _list_piles(shortlist.rnas[surplus], shortlist.arms[surplus])
    shortlist.drop(fates == Fate.PILE, Fate.PILE)
    shortlist.drop(fates[fates != Fate.PILE] == Fate.PCR_COPY, Fate.PCR_COPY)
    return piles


def _run_starts(*columns: NDArray) -> NDArray[np.intp]:
    """Where each run of equal rows starts."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(changed)


def _fates(
    shortlist: Shortlist,
    samples: NDArray[np.int16],
    rows: NDArray[np.bool_] | slice,
    extent: Extent,
) -> NDArray[np.uint8]:
    rnas, arms, samples = shortlist.rnas[rows], shortlist.arms[rows], samples[rows]
    distinct = _run_starts(rnas, *arms.T)
    variants = Variants(
        places(rnas[distinct], arms[distinct, 1]), arms[distinct, 2], arms[distinct, ::3]
    )
    # A run is the copies of one variant in one sample.
    first = _run_starts(rnas, *arms.T, samples) if samples.any() else distinct
    counts = np.diff(first, append=len(rnas)).astype(np.int32)
    # The inner ends of a backward ligation are its read's own ends, not a breakpoint.
    no_deletion = (shortlist.ligations[rows] == Ligation.BACKWARD) | shortlist.screened[rows]
    kept, piled = thin(
        variants,
        Copies(np.isin(first, distinct, kind="table").cumsum() - 1, samples[first], counts),
        np.logical_or.reduceat(no_deletion, distinct),
        extent,
    )
    fates = np.full(len(rnas), Fate.USED, np.uint8)
    # Which copies stay matters to reads with further duplexes, so names decide it, not order.
    reduced = np.flatnonzero(kept < counts)
    run = np.repeat(reduced, counts[reduced])
    copies = np.flatnonzero(np.repeat(kept < counts, counts))
    names = shortlist.records["name"][shortlist.owners[rows][copies]]
    surplus = copies - first[run] >= kept[run]
    fates[copies[np.lexsort((names, run))][surplus]] = np.where(
        piled[run[surplus]], Fate.PILE, Fate.PCR_COPY
    )
    return fates


def _list_piles(rnas: NDArray, arms: NDArray) -> dict[int, tuple[Pile, ...]]:
    first = _run_starts(rnas, arms[:, 1], arms[:, 2])
    reads = np.diff(first, append=len(rnas))
    large = np.flatnonzero(reads >= PILE_MARGIN - 1)
    piles: dict[int, tuple[Pile, ...]] = {}
    for pile in large[np.argsort(-reads[large], kind="stable")]:
        rna = int(rnas[first[pile]])
        if len(listed := piles.get(rna, ())) < MOST_PILES_LISTED:
            piles[rna] = (*listed, Pile(Span(*arms[first[pile], 1:3]), int(reads[pile])))
    return piles


def describe_piles(piles: dict[int, tuple[Pile, ...]], names: Sequence[str]) -> list[str]:
    found = [(pile, names[rna]) for rna, listed in piles.items() for pile in listed]
    found.sort(key=lambda entry: -entry[0].reads)
    entries = [
        f"{pile.gap} ({pile.reads:,} reads)" + (f" of {name}" if len(piles) > 1 else "")
        for pile, name in found
    ]
    where = f"gaps of {found[0][1]}" if len(piles) == 1 else "gaps"
    note = (
        "Set aside piles on one exact breakpoint (deletions, unannotated splicing or PCR copies), "
        f"with {where} at {listing(entries)}. --keep-piles keeps them."
    )
    return [note] if entries else []
