"""Counting each read once, however many records and files describe it."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import JUNCTIONS, NO_NAME, ReadFile
from iris_rna.model.duplexes import Extent
from iris_rna.reads.fates import Fate
from iris_rna.reads.shortlist import Shortlist


def count_reads_once(
    shortlist: Shortlist,
    files: Sequence[ReadFile],
    sample_names: Sequence[str | None],
    notes: list[str],
) -> NDArray[np.intp]:
    """Keep each read's best record: the one with most duplexes, then the longest arms.

    Returns a number per file, equal for files that describe the same reads.
    """
    records = shortlist.records
    if len(files) == 1 and not files[0].names_identify_reads:
        return np.arange(1)
    names = records["name"].copy()
    for number, file in enumerate(files):
        if not file.names_identify_reads:
            own = np.flatnonzero(records["file"] == number)
            names[own[_is_repeated(names[own])]] = NO_NAME
    repeated = np.flatnonzero(_is_repeated(names) & (names != NO_NAME))
    if not len(repeated):
        return np.arange(len(files))
    # Duplexes are in the order of their records.
    first, last = (np.searchsorted(shortlist.owners, repeated, side) for side in ("left", "right"))
    has_duplex = last > first
    arms = np.zeros((len(repeated), 4), np.int32)
    arms[has_duplex] = shortlist.arms[first[has_duplex]]
    table = records[repeated]

    read_sets = _read_sets(table[has_duplex], arms[has_duplex], files, sample_names, notes)
    read_set = read_sets[table["file"]]
    bases = (arms[:, 1::2] - arms[:, ::2]).sum(axis=1)
    merit = (table["file"], *arms.T[::-1], table["rna"], -bases, first - last, table["fate"])
    order = np.lexsort((*merit, read_set, table["name"]))
    table, read_set, arms = table[order], read_set[order], arms[order]
    same_name = (np.diff(table["name"]) == 0) & (np.diff(read_set) == 0)
    # A read has one primary record, so two that differ are reads of merged files, named alike.
    namesakes = table["whole"][1:] & table["whole"][:-1] & (np.diff(table["file"]) == 0)
    namesakes &= np.diff(arms, axis=0).any(axis=1) | (np.diff(table["rna"]) != 0)
    further = repeated[order[1:][same_name & ~namesakes]]
    records["fate"][further] = Fate.SAME_READ
    shortlist.keep(np.flatnonzero(records["fate"][shortlist.owners] == Fate.USED))
    return read_sets


def _is_repeated(names: NDArray[np.uint64]) -> NDArray[np.bool_]:
    ordered = np.sort(names)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(twice):
        return np.zeros(len(names), bool)
    return twice[np.minimum(np.searchsorted(twice, names), len(twice) - 1)] == names


def _read_sets(
    records: NDArray,
    arms: NDArray,
    files: Sequence[ReadFile],
    sample_names: Sequence[str | None],
    notes: list[str],
) -> NDArray[np.intp]:
    """A number per file, equal where equal names are equal reads, not just read1, read2, ..."""
    read_sets = np.arange(len(files))
    if len(files) == 1:
        return read_sets
    order = np.lexsort((*arms.T, records["rna"], records["name"], records["file"]))
    own_rows = np.split(order, np.searchsorted(records["file"][order], read_sets[1:]))
    names = [np.unique(records["name"][rows], return_index=True) for rows in own_rows]
    for one, other in combinations(range(len(files)), 2):
        _, left, right = np.intersect1d(names[one][0], names[other][0], True, True)
        left, right = own_rows[one][names[one][1][left]], own_rows[other][names[other][1][right]]
        loosely = (files[one].kind == JUNCTIONS) != (files[other].kind == JUNCTIONS)
        if read_sets[one] == read_sets[other]:
            continue
        if not _mostly_agree(records, arms, left, right, loosely):
            continue
        both = f"{Path(files[one].path).name} and {Path(files[other].path).name}"
        if sample_names[one] == sample_names[other]:
            read_sets[read_sets == read_sets[other]] = read_sets[one]
            notes.append(f"{both} describe the same reads, which count once.")
        else:
            notes.append(
                f"{both} seem to describe the same reads, but are given as different samples, "
                "so both count."
            )
    return read_sets


def _mostly_agree(
    records: NDArray, arms: NDArray, left: NDArray, right: NDArray, loosely: bool
) -> bool:
    starts, ends = arms[:, ::2], arms[:, 1::2]
    if loosely:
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
