"""Reads across a circle's origin or a back-splice, which look like backward ligations."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import Ligation
from iris_rna.model.rna import Span
from iris_rna.reads.junctions import (
    CONVINCING_HYBRID,
    FAIR_HYBRID,
    OUTER_ENDS,
    SLIDE,
    Junctions,
    run_starts,
    runs,
)
from iris_rna.reads.piles import FEWEST_PILE_VARIANTS, PILE_MARGIN, PILE_RATIO

# A circle inside an RNA needs splice sites at its ends, or else this many reads.
READS_WITHOUT_SITES = 200
SPLICE_SITE_SLACK = 2
HASH_BITS = 20
STANDARD_ERRORS = 3


class Circle(NamedTuple):
    """`rows` are the duplexes that join the end of `span` to its start."""

    rna: int
    span: Span
    whole: bool
    rows: NDArray[np.intp]


def find_circles(junctions: Junctions, counts: NDArray) -> Iterator[Circle]:
    present = (counts > 0) & ~junctions.screened
    yield from (origins := list(_origins(junctions, counts, present)))
    for origin in origins:
        present[origin.rows] = False
    backward = np.flatnonzero(present & (junctions.ligations == Ligation.BACKWARD))
    for rows in _same_outer_ends(junctions, backward, counts):
        rna, reads = int(junctions.rnas[rows[0]]), counts[rows].sum()
        span = Span(*junctions.arms[rows[0], OUTER_ENDS])
        if (
            (reads >= READS_WITHOUT_SITES or _has_splice_sites(junctions, rna, span))
            and _stands_alone(junctions, rows, counts)
            and junctions.hybrid_z_score(rows) > CONVINCING_HYBRID
        ):
            yield Circle(rna, span, False, rows)


def _origins(junctions: Junctions, counts: NDArray, present: NDArray) -> Iterator[Circle]:
    arms, rnas = junctions.arms, junctions.rnas
    rows = np.flatnonzero(
        present & (arms[:, 0] <= SLIDE) & (junctions.ligations != Ligation.FORWARD)
    )
    lengths = junctions.reference.transcripts.lengths_reaching(rnas[:, None], arms)
    rows = rows[arms[rows, 3] >= lengths[rnas[rows]] - SLIDE]
    for own in runs(rows, rnas):
        rna = int(rnas[own[0]])
        exact = own[(arms[own, 0] == 0) & (arms[own, 3] == lengths[rna])]
        if len(exact) < FEWEST_PILE_VARIANTS or not _stands_alone(junctions, exact, counts):
            continue
        if (junctions.ligations[exact] == Ligation.BACKWARD).any() or _is_one_stretch(
            junctions, exact
        ):
            yield Circle(rna, Span(0, lengths[rna]), True, own)


def _is_one_stretch(junctions: Junctions, rows: NDArray[np.intp]) -> bool:
    """Without the ligation order, a duplex of the RNA's two ends has these outer ends too.

    But its arms pair, while those of a read that is cut anywhere only trade length.
    """
    one, other = (junctions.arms[rows, 1::2] - junctions.arms[rows, ::2]).T
    covariance = np.mean((one - one.mean()) * (other - other.mean()))
    trade = covariance * np.sqrt(len(rows)) < -STANDARD_ERRORS * one.std() * other.std()
    return bool(trade) and junctions.hybrid_z_score(rows) > FAIR_HYBRID


def _stands_alone(junctions: Junctions, rows: NDArray[np.intp], counts: NDArray) -> bool:
    """Whether it has over twice the reads of all other ligations between its two stretches."""
    return bool(
        counts[rows].sum() > 2 * counts[junctions.companions(rows, counts, OUTER_ENDS)].sum()
    )


def _same_outer_ends(
    junctions: Junctions, rows: NDArray[np.intp], counts: NDArray
) -> Iterator[NDArray[np.intp]]:
    """Piles among `rows`. Counting by hash first spares sorting them all."""
    rnas, (starts, ends) = junctions.rnas[rows], junctions.arms[rows, OUTER_ENDS].T
    cells = (rnas * np.int64(1_000_003) + starts * np.int64(2053) + ends) % (1 << HASH_BITS)
    busy = np.flatnonzero(np.bincount(cells, counts[rows])[cells] >= PILE_MARGIN)
    busy = busy[np.lexsort((ends[busy], starts[busy], rnas[busy]))]
    first = run_starts(rnas[busy], starts[busy], ends[busy])
    reads = np.add.reduceat(counts[rows[busy]], first)
    # A ligation's next junction along has about as many reads, and that is quick to see.
    beside = (
        np.diff(rnas[busy[first]]) | np.diff(starts[busy[first]]) | np.diff(ends[busy[first]]) - 1
    )
    after, before = np.r_[reads[1:] * (beside == 0), 0], np.r_[0, reads[:-1] * (beside == 0)]
    last = np.r_[first[1:], len(busy)]
    towers = reads >= PILE_MARGIN + PILE_RATIO * (before + after)
    for pile in np.flatnonzero(towers & (last - first >= FEWEST_PILE_VARIANTS)):
        yield rows[busy[first[pile] : last[pile]]]


def _has_splice_sites(junctions: Junctions, rna: int, span: Span) -> bool:
    """Whether a span starts and ends with an exon, or lies between AG and GU."""
    transcripts, bases = junctions.reference.transcripts, junctions.sequence(rna)
    exons = transcripts.exons[transcripts.first[rna] : transcripts.first[rna + 1]]
    borders = np.r_[0, np.cumsum(np.diff(exons)[:: transcripts.strands[rna]])]
    for shift in range(-SPLICE_SITE_SLACK, SPLICE_SITE_SLACK + 1):
        start, end = span.shifted(shift)
        flanks = bases[max(0, start - 2) : max(0, start)] + bases[end : end + 2]
        if flanks == "AGGU" or (start in borders and end in borders):
            return True
    return False
