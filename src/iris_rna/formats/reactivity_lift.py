"""Which bases of a probed sequence are those of a close relative, such as another strain."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

LEAST_IDENTITY = 0.8
FEWEST_MATCHES = 20
# Alignment takes a byte or two for each pair of bases, so genomes are aligned piece by piece.
ANCHOR, SHORTEST_PIECE, MOST_CELLS = 18, 500, 10**8
WINDOW = 30

Places = NDArray[np.int64]


def _codes(sequence: str) -> NDArray[np.uint8]:
    return np.frombuffer(sequence.encode(), np.uint8)


def agreement(theirs: str, ours: str) -> NDArray[np.bool_]:
    """Base by base, for the places where neither has an N."""
    a, b = (_codes(sequence[: min(len(theirs), len(ours))]) for sequence in (theirs, ours))
    return (a == b)[(a != ord("N")) & (b != ord("N"))]


def _anchors(theirs: str, ours: str) -> list[tuple[int, int]]:
    """Where a word starts that each sequence has once, in the same order."""
    found: list[tuple[int, int]] = []
    for i in range(0, len(theirs) - ANCHOR, ANCHOR // 3):
        last_i, last_j = found[-1] if found else (-SHORTEST_PIECE, -1)
        word = theirs[i : i + ANCHOR]
        unique = i - last_i >= SHORTEST_PIECE and ours.count(word) == 1 == theirs.count(word)
        if unique and (j := ours.find(word)) > last_j:
            found.append((i, j))
    return found


def _aligned(theirs: str, ours: str) -> Places:
    """Rows of their place and ours."""
    from Bio.Align import PairwiseAligner

    aligner = PairwiseAligner(
        mode="local", match_score=2, mismatch_score=-3, open_gap_score=-6, extend_gap_score=-1
    )
    aligner.wildcard = "N"
    anchors = _anchors(theirs, ours) if len(theirs) * len(ours) > SHORTEST_PIECE**2 * 16 else []
    cuts, pieces = [(0, 0), *anchors, (len(theirs), len(ours))], [np.empty((0, 2), np.int64)]
    for (i, j), (next_i, next_j) in pairwise(cuts):
        # With the anchor at either end, a local alignment runs through the whole piece.
        a, b = theirs[i : next_i + ANCHOR], ours[j : next_j + ANCHOR]
        if len(a) * len(b) <= MOST_CELLS and (best := next(iter(aligner.align(a, b)), None)):
            places = best.indices.T
            places = places[(places >= 0).all(axis=1)] + (i, j)
            pieces.append(places[(places < (next_i, next_j)).all(axis=1)])
    return np.concatenate(pieces)


def shared_bases(theirs: str, ours: str) -> Places | None:
    """Rows of their place and ours for each base that is the same; None if unrelated."""
    a, b, places = _codes(theirs), _codes(ours), _aligned(theirs, ours)
    known = a != ord("N")
    matches = np.count_nonzero(a[places[:, 0]] == b[places[:, 1]])
    shorter = min(known.sum(), len(b) * known.mean())
    if matches < max(FEWEST_MATCHES, shorter / 2, LEAST_IDENTITY * known[places[:, 0]].sum()):
        # Too few bases to align may still agree where they stand.
        same = agreement(theirs, ours)
        windows = np.array_split(same, max(1, len(same) // WINDOW))
        if len(a) > len(b) or not len(same) or min(map(np.mean, windows)) < LEAST_IDENTITY:
            return None
        places = np.arange(len(a)).repeat(2).reshape(-1, 2)
    return places[(a[places[:, 0]] == b[places[:, 1]]) | ~known[places[:, 0]]]
