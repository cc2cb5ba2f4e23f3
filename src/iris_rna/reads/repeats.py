"""Counting each read once, however many records and files describe it."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.duplexes import Extent
from iris_rna.io.pieces import JUNCTIONS, NO_NAME, ReadFile
from iris_rna.reads.candidates import Candidates
from iris_rna.reads.fates import Fate


def count_reads_once(candidates: Candidates, files: Sequence[ReadFile]) -> list[str]:
    """Keep each read's best record: the one with most duplexes, then the longest arms."""
    records = candidates.records
    notes: list[str] = []
    if len(files) == 1 and not files[0].names_identify_reads:
        return notes
    names = records["name"].copy()
    for number, file in enumerate(files):
        if not file.names_identify_reads:
            own = np.flatnonzero(records["file"] == number)
            names[own[_is_repeated(names[own])]] = NO_NAME
    repeated = np.flatnonzero(_is_repeated(names) & (names != NO_NAME))
    if not len(repeated):
        return notes
    # Duplexes are in the order of their records.
    first, last = (np.searchsorted(candidates.owners, repeated, side) for side in ("left", "right"))
    has_duplex = last > first
    arms = np.zeros((len(repeated), 4), np.int32)
    arms[has_duplex] = candidates.arms[first[has_duplex]]
    table = records[repeated]

    libraries = np.arange(len(files))
    for one, other in combinations(range(len(files)), 2):
        if _share_reads(table[has_duplex], arms[has_duplex], one, other, files):
            libraries[libraries == libraries[other]] = libraries[one]
            notes.append(
                f"{Path(files[one].path).name} and {Path(files[other].path).name} describe the "
                "same reads, which count once."
            )
    library = libraries[table["file"]]
    bases = (arms[:, 1::2] - arms[:, ::2]).sum(axis=1)
    merit = (table["file"], *arms.T[::-1], table["rna"], -bases, first - last, table["fate"])
    order = np.lexsort((*merit, library, table["name"]))
    name, library = table["name"][order], library[order]
    further = repeated[order[1:][(name[1:] == name[:-1]) & (library[1:] == library[:-1])]]
    records["fate"][further] = Fate.SAME_READ
    candidates.keep(np.flatnonzero(records["fate"][candidates.owners] == Fate.USED))
    return notes


def _is_repeated(names: NDArray[np.uint64]) -> NDArray[np.bool_]:
    ordered = np.sort(names)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(twice):
        return np.zeros(len(names), bool)
    return twice[np.minimum(np.searchsorted(twice, names), len(twice) - 1)] == names


def _share_reads(
    records: NDArray, arms: NDArray, one: int, other: int, files: Sequence[ReadFile]
) -> bool:
    """Whether equal names in two files are equal reads, or only numbered alike (read1, ...)."""
    ones, others = (np.flatnonzero(records["file"] == number) for number in (one, other))
    ones, others = (
        rows[np.lexsort((*arms[rows].T, records["rna"][rows]))] for rows in (ones, others)
    )
    _, left, right = np.intersect1d(records["name"][ones], records["name"][others], False, True)
    left, right = ones[left], others[right]
    starts, ends = arms[:, ::2], arms[:, 1::2]
    if (files[one].kind == JUNCTIONS) != (files[other].kind == JUNCTIONS):
        # STAR may align a read one way in its BAM, and another in its junction file.
        agree = (
            (starts[left, :, None] < ends[right, None])
            & (starts[right, None] < ends[left, :, None])
        ).any(axis=(1, 2))
    else:
        points = np.maximum(records["kind"][left], records["kind"][right]) != Extent.WHOLE_ARMS
        near = np.abs(arms[left] - arms[right]) <= 1
        agree = near[:, ::2].all(axis=1) & (points | near[:, 1::2].all(axis=1))
    agree &= records["rna"][left] == records["rna"][right]
    return bool(2 * agree.sum() > len(agree))
