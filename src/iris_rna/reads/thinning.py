"""Applying the rules on piles and PCR copies to a library's duplexes."""

from collections.abc import Sequence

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
    shortlist: Shortlist, sample_of_file: NDArray[np.int16], reference: Reference, notes: list[str]
) -> dict[int, tuple[Pile, ...]]:
    """Drop surplus reads from sorted duplexes. Returns each RNA's piles, largest first."""
    kinds = shortlist.records["kind"][shortlist.owners]
    samples = sample_of_file[shortlist.records["file"]][shortlist.owners]
    fates = np.full(len(kinds), Fate.USED, np.uint8)
    for extent in Extent:
        rows = kinds == extent
        if rows.any():
            # A slice spares a copy of every column.
            own = slice(None) if rows.all() else rows
            fates[rows] = _fates(shortlist, samples, own, extent, reference, notes)
    surplus = (fates != Fate.USED) & (fates != Fate.ACROSS_CIRCLE)
    piles = _list_piles(shortlist.rnas[surplus], shortlist.arms[surplus])
    for fate in Fate.ACROSS_CIRCLE, Fate.PILE, Fate.PCR_COPY:
        shortlist.drop(fates == fate, fate)
        fates = fates[fates != fate]
    return piles


def _fates(
    shortlist: Shortlist,
    samples: NDArray[np.int16],
    rows: NDArray[np.bool_] | slice,
    extent: Extent,
    reference: Reference,
    notes: list[str],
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
    kept, reasons = _reads_kept(junctions, copies, extent, notes)
    fates = np.full(len(rnas), Fate.USED, np.uint8)
    # Which copies stay matters to reads with further duplexes, so names decide it, not order.
    reduced = np.flatnonzero(kept < counts)
    run = np.repeat(reduced, counts[reduced])
    members = np.flatnonzero(np.repeat(kept < counts, counts))
    names = shortlist.records["name"][shortlist.owners[rows][members]]
    surplus = members - first[run] >= kept[run]
    fates[members[np.lexsort((names, run))][surplus]] = reasons[run[surplus]]
    return fates


def _reads_kept(
    junctions: Junctions, copies: Copies, extent: Extent, notes: list[str]
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """How many reads of each row of `copies` count, and the fate of the others."""
    arms = junctions.arms

    def pooled(counts: NDArray[np.int32]) -> NDArray[np.int32]:
        if len(counts) == len(arms):  # One sample, which needs no copy.
            return counts
        return np.bincount(copies.variants, counts).astype(np.int32)

    def are_duplexes(piled: NDArray[np.bool_], counts: NDArray[np.int32]) -> NDArray[np.bool_]:
        spared, unpiled = np.zeros(len(piled), bool), counts * ~piled
        for rows in runs(np.flatnonzero(piled), junctions.gap_starts, arms[:, 2]):
            spared[rows] = junctions.is_duplex(rows, counts[rows].sum(), unpiled)
        return spared

    leaders = np.zeros(len(arms), bool)
    if extent != Extent.LEFTMOST_BASES:  # These say nothing of the junction.
        reads = pooled(copies.counts)
        leaders = leader_junctions(junctions, reads, points=extent != Extent.WHOLE_ARMS)
        notes += _describe_leaders(junctions, reads, leaders)
    jumping = leaders[copies.variants]
    kept, piled = thin(
        Variants(junctions.gap_starts, arms[:, 2].copy(), arms[:, ::3]),
        copies._replace(counts=copies.counts * ~jumping) if jumping.any() else copies,
        # The inner ends of a backward ligation are its read's own ends, not a breakpoint.
        (junctions.ligations == Ligation.BACKWARD) | junctions.screened,
        extent,
        are_duplexes,
    )
    reasons = np.full(len(kept), Fate.PCR_COPY, np.uint8)
    reasons[piled | jumping] = Fate.PILE
    if extent == Extent.WHOLE_ARMS and (circles := list(find_circles(junctions, pooled(kept)))):
        across = np.isin(copies.variants, np.concatenate([circle.rows for circle in circles]))
        kept[across], reasons[across] = 0, Fate.ACROSS_CIRCLE
        notes += _describe_circles(circles, pooled(copies.counts), junctions.reference)
    return kept, reasons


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


def _list_piles(rnas: NDArray, arms: NDArray) -> dict[int, tuple[Pile, ...]]:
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
