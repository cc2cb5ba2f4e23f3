"""Influenza's segments, which databases hold as the plus strand although the genome is minus.

A few hundred reads are too few for G-U pairs to tell such a genome from an antisense library.
"""

import re
from collections.abc import Sequence

import numpy as np

from iris_rna.formats.names import listing
from iris_rna.formats.pieces import KARR_TABLE, ReadFile
from iris_rna.reads.reference import Reference
from iris_rna.reads.shortlist import Shortlist
from iris_rna.reads.strand import FEWEST_READS, PLAIN_MAJORITY, turn_rnas
from iris_rna.runtime.errors import IrisError

# The promoter: the two ends of the plus strand of every segment of influenza A and B.
ENDS, END_LENGTH = re.compile("AGC[AG][AG]AAGC.[TU]G[TU][TU][ATU]C[TU]AC[TU]"), 10


def turn_influenza(
    shortlists: Sequence[Shortlist], files: Sequence[ReadFile], reference: Reference
) -> list[str]:
    """Take the segments as their minus strand, if that is what the reads lie on."""
    names = reference.transcripts.names
    if reference.sequences is None or reference.transcripts.annotated:
        return []
    along, against = np.zeros((2, len(names)))
    for shortlist, file in zip(shortlists, files, strict=True):
        joins = shortlist.joins
        for rnas, senses in (shortlist.rnas, shortlist.senses), (joins.rnas, joins.senses):
            if file.kind != KARR_TABLE:  # That protocol is antisense.
                along += np.bincount(rnas[senses > 0], minlength=len(names))
                against += np.bincount(rnas[senses < 0], minlength=len(names))

    def are_antisense(rnas: np.ndarray) -> bool:
        reads = against[rnas].sum()
        return bool(reads >= max(FEWEST_READS, PLAIN_MAJORITY * (reads + along[rnas].sum())))

    if against.sum() < FEWEST_READS:
        return []
    segments = np.array([_is_plus_segment(name, reference) for name in names])
    if not are_antisense(segments):
        return []
    found = (
        f"{listing([names[rna] for rna in np.flatnonzero(segments).tolist()])}: the FASTA has the "
        "plus strand of influenza, and the reads lie on minus"
    )
    if are_antisense(~segments):
        raise IrisError(
            f"{found}, as they do on its other sequences. If all are segments and the RNA is the "
            "viral genome, add --strand minus. If the library is antisense, add --strand antisense."
        )
    turn_rnas(shortlists, reference, segments)
    return [
        f"{found}, which is the viral genome. So each segment is taken as its reverse complement, "
        "and positions count from the genome's 5' end. For an antisense library of the plus "
        "strand, add --strand antisense."
    ]


def _is_plus_segment(name: str, reference: Reference) -> bool:
    assert reference.sequences is not None
    starts = 0, max(0, reference.contigs[name] - END_LENGTH)
    ends = "".join(reference.sequences.fetch(name, at, at + END_LENGTH) for at in starts)
    return ENDS.fullmatch(ends.upper()) is not None
