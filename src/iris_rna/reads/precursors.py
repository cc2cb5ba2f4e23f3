"""Joins of two annotated genes that one transcript explains, without a ligation."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Extent
from iris_rna.reads.exon_lookup import JUNCTION_SLIDE
from iris_rna.reads.fates import Fate
from iris_rna.reads.piles import towering
from iris_rna.reads.reference import Reference
from iris_rna.reads.shortlist import GROUPED, Shortlist
from iris_rna.reads.transcripts import EXON_OVERHANG, Transcripts

# A read can run through this many bases between two genes, which then look like its gap.
LONGEST_SPACER = 100
LONGEST_INTRON = 1_000_000
# An intron's first and last two bases along its contig, by strand.
SPLICE_MOTIFS = {1: ("GT", "AG"), -1: ("CT", "AC")}
FEWEST_SPLICED_READS = 3
POSITION = 0xFFFFFFFF


def drop_precursors(shortlist: Shortlist, reference: Reference) -> None:
    """Drop the joins of genes that overlap, are read straight through, or are spliced together."""
    joins, transcripts = shortlist.joins, reference.transcripts
    if not transcripts.annotated:
        return
    one, other = joins.rnas.T
    strands = transcripts.contigs * 2 + (transcripts.strands > 0)
    rows = np.flatnonzero((one != other) & (strands[one] == strands[other]))
    rnas, arms, ordered = joins.rnas[rows], joins.arms[rows], joins.ordered[rows]
    extents = shortlist.of_joins("kind")[rows] % GROUPED
    unligated = np.zeros(len(rows), bool)
    for donor, possible in (0, True), (1, ~ordered):
        last = transcripts.places_of(rnas[:, donor], arms[:, 2 * donor + 1] - 1)
        first = transcripts.places_of(rnas[:, 1 - donor], arms[:, 2 - 2 * donor])
        strand = transcripts.strands[rnas[:, 0]]
        skipped = (first - last) * strand - 1
        onward = possible & (skipped >= -JUNCTION_SLIDE)
        unligated |= onward & (skipped <= LONGEST_SPACER)
        far = onward & ~unligated & (skipped <= LONGEST_INTRON) & (extents != Extent.LEFTMOST_BASES)
        starts = np.minimum(first, last)[far] + 1
        unligated[far] = _are_spliced(starts, skipped[far], strand[far], reference)
    fates = np.full(len(joins), Fate.USED, np.uint8)
    fates[rows[unligated]] = Fate.ONE_PRECURSOR
    spans = transcripts.spans[rnas]
    nested = spans[:, :, 1].min(axis=1) - spans[:, :, 0].max(axis=1) > EXON_OVERHANG
    pairs, which = np.unique(rnas[nested], axis=0, return_inverse=True)
    isoforms = np.array([_share_exons(transcripts, *pair) for pair in pairs.tolist()], bool)
    fates[rows[nested]] = np.where(isoforms[which.ravel()], Fate.FITS_ONE_RNA, Fate.ONE_PRECURSOR)
    shortlist.drop_joins(fates != Fate.USED, fates)


def _share_exons(transcripts: Transcripts, *rnas: int) -> bool:
    one, other = (transcripts.exons[slice(*transcripts.first[rna : rna + 2])] for rna in rnas)
    return bool(((one[:, :1] < other[:, 1]) & (other[:, 0] < one[:, 1:])).any())


def _are_spliced(
    starts: NDArray, sizes: NDArray, strands: NDArray, reference: Reference
) -> NDArray[np.bool_]:
    """Which gaps on the contigs have a splice site at each end, annotated or by its bases.

    Chance gives both motifs to 1 gap in 256, so with neither end annotated a gap must also
    stand out among its neighbours.
    """
    order = np.lexsort((sizes, starts))
    new = np.r_[True, (np.diff(starts[order]) != 0) | (np.diff(sizes[order]) != 0)][: len(order)]
    gap_of = np.empty(len(order), np.intp)
    gap_of[order] = np.cumsum(new) - 1
    starts, sizes, strands = (column[order[new]] for column in (starts, sizes, strands))
    ends, reads = starts + sizes, np.bincount(gap_of).astype(np.int32)
    suspects = np.flatnonzero(reads >= FEWEST_SPLICED_READS)
    piled = np.zeros(len(starts), bool)
    piled[suspects] = towering(starts, (ends & POSITION).astype(np.int32), reads, suspects)
    introns = reference.transcripts.introns
    start_shift, end_shift = _to_nearest(introns[:, 0], starts), _to_nearest(introns[:, 1], ends)
    at_start, at_end = np.abs(start_shift) <= JUNCTION_SLIDE, np.abs(end_shift) <= JUNCTION_SLIDE
    spliced = at_start & at_end
    if (sequences := reference.sequences) is None:
        return spliced[gap_of]

    def bases_at(place: int, size: int) -> str:
        contig, at = reference.contig_names[place >> 32], place & POSITION
        return sequences.fetch(contig, at, at + size).upper().replace("U", "T")

    def has_motif(gap: int, side: int, shift: int) -> bool:
        place = (starts[gap], ends[gap] - 2)[side] + shift
        return bases_at(int(place), 2) == SPLICE_MOTIFS[strands[gap]][side]

    def faces_motif(gap: int, side: int, shift: int) -> bool:
        # An arm that ends with its exon may have been trimmed, which hides how far it slid.
        hidden = range(JUNCTION_SLIDE + 1 if shift == 0 else 1)
        return any(has_motif(gap, side, shift + (-slid if side else slid)) for slid in hidden)

    def slides_onto_motifs(gap: int, shift: int) -> bool:
        one, other = (bases_at(int(at[gap] + min(shift, 0)), abs(shift)) for at in (starts, ends))
        return one == other and has_motif(gap, 0, shift) and has_motif(gap, 1, shift)

    slides = range(-JUNCTION_SLIDE, JUNCTION_SLIDE + 1)
    for gap in np.flatnonzero(~spliced & (at_start | at_end | piled)).tolist():
        spliced[gap] = (
            (at_start[gap] and faces_motif(gap, 1, start_shift[gap]))
            or (at_end[gap] and faces_motif(gap, 0, end_shift[gap]))
            or (piled[gap] and any(slides_onto_motifs(gap, shift) for shift in slides))
        )
    return spliced[gap_of]


def _to_nearest(sites: NDArray, places: NDArray) -> NDArray[np.int64]:
    """The step from each place to the nearest site."""
    sites = np.r_[-(1 << 62), np.sort(sites), 1 << 62]
    after = np.searchsorted(sites, places)
    ahead, behind = sites[after] - places, sites[after - 1] - places
    return np.where(ahead <= -behind, ahead, behind)
