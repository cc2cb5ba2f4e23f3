"""Applying the rules on piles and PCR copies to a library's duplexes."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import listing
from iris_rna.formats.pieces import Ligation
from iris_rna.model.duplexes import Extent, Pile
from iris_rna.model.rna import Span
from iris_rna.reads.circles import Circle, find_circles
from iris_rna.reads.fates import Fate
from iris_rna.reads.junctions import Junctions, run_starts, runs
from iris_rna.reads.leaders import leader_junctions
from iris_rna.reads.piles import PILE_MARGIN, Copies, Variants, thin
from iris_rna.reads.reference import Reference
from iris_rna.reads.shortlist import Shortlist

MOST_PILES_LISTED = 50

# How many reads of each row of `Copies` count, and the fate of the others.
Kept = tuple[NDArray[np.int32], NDArray[np.uint8]]
Rule = Callable[[Junctions, Copies, Extent], Kept]


def sort_duplexes(shortlist: Shortlist, sample_of_file: NDArray[np.int16]) -> None:
    """Order by RNA, breakpoint, outer ends, sample and file: the input's order leaves no trace."""
    shortlist.keep(duplex_order(shortlist, sample_of_file))


def duplex_order(shortlist: Shortlist, sample_of_file: NDArray[np.int16]) -> NDArray[np.intp]:
    arms, owners = shortlist.arms, shortlist.owners
    records = shortlist.records
    columns = [shortlist.rnas, *(arms[:, end] for end in (1, 2, 0, 3))]
    files = records["file"][owners]
    return order_by(*columns, records["kind"][owners], sample_of_file[files], files)


def order_by(*columns: NDArray) -> NDArray[np.intp]:
    """The order of rows of numbers from 0 up, the first column deciding first."""
    # Sorting a few packed words is several times faster than sorting by each column.
    words, free_bits = [np.zeros(len(columns[0]), np.int64)], 63
    for column in columns:
        bits = int(column.max(initial=0)).bit_length()
        if bits > free_bits:
            words, free_bits = [*words, np.zeros(len(column), np.int64)], 63
        words[-1] <<= bits
        words[-1] |= column
        free_bits -= bits
    return np.lexsort(words[::-1]) if len(words) > 1 else np.argsort(words[0])


def set_piles_aside(
    shortlist: Shortlist, sample_of_file: NDArray[np.int16], reference: Reference, notes: list[str]
) -> dict[int, tuple[Pile, ...]]:
    """Drop surplus reads from sorted duplexes. Returns each RNA's piles, largest first."""
    fates = surplus_fates(shortlist, sample_of_file, reference, partial(_reads_kept, notes=notes))
    surplus = (fates != Fate.USED) & (fates != Fate.ACROSS_CIRCLE)
    piles = list_piles(shortlist.rnas[surplus], shortlist.arms[surplus])
    for fate in Fate.ACROSS_CIRCLE, Fate.PILE, Fate.PCR_COPY:
        shortlist.drop(fates == fate, fate)
        fates = fates[fates != fate]
    return piles


def surplus_fates(
    shortlist: Shortlist, sample_of_file: NDArray[np.int16], reference: Reference, rule: Rule
) -> NDArray[np.uint8]:
    """The fate that `rule` gives each of the sorted duplexes: USED, unless it is surplus."""
    kinds = shortlist.records["kind"][shortlist.owners]
    samples = sample_of_file[shortlist.records["file"]][shortlist.owners]
    fates = np.full(len(kinds), Fate.USED, np.uint8)
    for extent in Extent:
        rows = kinds == extent
        if rows.any():
            # A slice spares a copy of every column.
            own = slice(None) if rows.all() else rows
            fates[rows] = _fates(shortlist, samples, own, extent, reference, rule)
    return fates


def _fates(
    shortlist: Shortlist,
    samples: NDArray[np.int16],
    rows: NDArray[np.bool_] | slice,
    extent: Extent,
    reference: Reference,
    rule: Rule,
) -> NDArray[np.uint8]:
    rnas, arms, samples = shortlist.rnas[rows], shortlist.arms[rows], samples[rows]
    distinct = run_starts(rnas, *arms.T)
    junctions = Junctions(
        rnas[distinct],
        arms.take(distinct, axis=0),
        np.maximum.reduceat(shortlist.ligations[rows], distinct),
        np.logical_or.reduceat(shortlist.screened[rows], distinct),
        reference,
    )
    # A run is the copies of one variant in one sample.
    first = run_starts(rnas, *arms.T, samples) if samples.any() else distinct
    counts = np.diff(first, append=len(rnas)).astype(np.int32)
    copies = Copies(np.isin(first, distinct, kind="table").cumsum() - 1, samples[first], counts)
    kept, reasons = rule(junctions, copies, extent)
    fates = np.full(len(rnas), Fate.USED, np.uint8)
    # Which copies stay matters to reads with further duplexes, so names decide it, not order.
    reduced = np.flatnonzero(kept < counts)
    run = np.repeat(reduced, counts[reduced])
    members = np.flatnonzero(np.repeat(kept < counts, counts))
    names = shortlist.records["name"][shortlist.owners[rows][members]]
    surplus = members - first[run] >= kept[run]
    fates[members[np.lexsort((names, run))][surplus]] = reasons[run[surplus]]
    return fates


def _reads_kept(junctions: Junctions, copies: Copies, extent: Extent, notes: list[str]) -> Kept:
    """The rule for duplexes within an RNA, which may also jump from a leader or close a circle."""
    leaders = np.zeros(len(junctions.arms), bool)
    if extent != Extent.LEFTMOST_BASES:  # These say nothing of the junction.
        reads = _pooled(copies, copies.counts)
        leaders = leader_junctions(junctions, reads, points=extent != Extent.WHOLE_ARMS)
        notes += _describe_leaders(junctions, reads, leaders)
    jumping = leaders[copies.variants]
    others = copies._replace(counts=copies.counts * ~jumping) if jumping.any() else copies
    kept, reasons = without_piles(junctions, others, extent)
    reasons[jumping] = Fate.PILE
    if extent != Extent.WHOLE_ARMS:
        return kept, reasons
    if circles := list(find_circles(junctions, _pooled(copies, kept))):
        across = np.isin(copies.variants, np.concatenate([circle.rows for circle in circles]))
        kept[across], reasons[across] = 0, Fate.ACROSS_CIRCLE
        notes += _describe_circles(circles, _pooled(copies, copies.counts), junctions.reference)
    return kept, reasons


def without_piles(junctions: Junctions, copies: Copies, extent: Extent) -> Kept:
    """The rule on piles and PCR copies."""
    arms = junctions.arms

    def are_duplexes(piled: NDArray[np.bool_], counts: NDArray[np.int32]) -> NDArray[np.bool_]:
        spared, unpiled = np.zeros(len(piled), bool), counts * ~piled
        for rows in runs(np.flatnonzero(piled), junctions.gap_starts, arms[:, 2]):
            spared[rows] = junctions.is_duplex(rows, counts[rows].sum(), unpiled)
        return spared

    kept, piled = thin(
        Variants(junctions.gap_starts, arms[:, 2].copy(), arms[:, ::3]),
        copies,
        # The inner ends of a backward ligation are its read's own ends, not a breakpoint.
        (junctions.ligations == Ligation.BACKWARD) | junctions.screened,
        extent,
        are_duplexes,
    )
    reasons = np.full(len(kept), Fate.PCR_COPY, np.uint8)
    reasons[piled] = Fate.PILE
    return kept, reasons


def _pooled(copies: Copies, counts: NDArray[np.int32]) -> NDArray[np.int32]:
    if len(counts) == copies.variants[-1] + 1:  # One sample, which needs no copy.
        return counts
    return np.bincount(copies.variants, counts).astype(np.int32)


def _describe_leaders(junctions: Junctions, reads: NDArray, found: NDArray[np.bool_]) -> list[str]:
    reference, entries = junctions.reference, []
    for rows in runs(np.flatnonzero(found), junctions.rnas):
        if (name := reference.transcripts.names[junctions.rnas[rows[0]]]) in reference.numbers:
            site = junctions.arms[rows[reads[rows].argmax()], 1]
            entries.append(f"near base {site:,} of {name} ({reads[rows].sum():,} reads)")
    note = (
        f"Set aside jumps from one site {listing(entries)}, such as the leader-body junctions of "
        "subgenomic RNAs. --keep-piles keeps them."
    )
    return [note] if entries else []


def _describe_circles(circles: Sequence[Circle], reads: NDArray, reference: Reference) -> list[str]:
    origins, inner = [], []
    for circle in circles:
        if (name := reference.transcripts.names[circle.rna]) in reference.numbers:
            count = f"({reads[circle.rows].sum():,} reads)"
            if circle.whole:
                origins.append(f"{name} {count}")
            else:
                inner.append(f"{circle.span} of {name} {count}")
    notes = {
        f"Set aside reads that run from the end of {listing(origins)} into its start. The RNA "
        "looks circular, but is folded as linear.": origins,
        f"Set aside reads across the back-splice of a circular RNA at {listing(inner)}.": inner,
    }
    return [f"{note} --keep-piles keeps them." for note, entries in notes.items() if entries]


def list_piles(rnas: NDArray, arms: NDArray) -> dict[int, tuple[Pile, ...]]:
    first = run_starts(rnas, arms[:, 1], arms[:, 2])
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
