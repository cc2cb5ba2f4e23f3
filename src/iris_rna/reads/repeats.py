"""Counting each read once, however many records and files describe it."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import JUNCTIONS, NO_NAME, ReadFile
from iris_rna.model.duplexes import Extent
from iris_rna.reads.exon_lookup import NOWHERE
from iris_rna.reads.fates import JOINED, Fate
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
            # Rows of one name are a read's several gaps. Its joins do not hide its one duplex.
            joined = np.isin(records["fate"][own], JOINED)
            unnamed = _is_repeated(names[own]) & joined
            unnamed[~joined] = _is_repeated(names[own[~joined]])
            names[own[unnamed]] = NO_NAME
    repeated = np.flatnonzero(_is_repeated(names) & (names != NO_NAME))
    if not len(repeated):
        return np.arange(len(files))
    table, joins = records[repeated], shortlist.joins
    first, duplexes = _rows_of(repeated, shortlist.owners)
    first_join, join_count = _rows_of(repeated, joins.owners)
    has_duplex, only_joined = duplexes > 0, (join_count > 0) & (duplexes == 0)
    arms, partners = np.zeros((len(repeated), 4), np.int32), np.full(len(repeated), NOWHERE)
    arms[has_duplex] = shortlist.arms[first[has_duplex]]
    rnas, joined_arms, _ = joins.in_reference_order(first_join[only_joined])
    arms[only_joined] = joined_arms
    table["rna"][only_joined], partners[only_joined] = rnas.T

    witnesses = has_duplex, only_joined
    read_sets = _read_sets(table, arms, partners, witnesses, files, sample_names, notes)
    read_set = read_sets[table["file"]]
    bases = (arms[:, 1::2] - arms[:, ::2]).sum(axis=1)
    gaps = np.where(has_duplex, duplexes, join_count)
    merit = (table["file"], *arms.T[::-1], partners, table["rna"], -bases, -gaps, table["fate"])
    order = np.lexsort((*merit, read_set, table["name"]))
    table, read_set, arms = table[order], read_set[order], arms[order]
    same_name = (np.diff(table["name"]) == 0) & (np.diff(read_set) == 0)
    # A read has one primary record, so two that differ are reads of merged files, named alike.
    namesakes = table["whole"][1:] & table["whole"][:-1] & (np.diff(table["file"]) == 0)
    namesakes &= (
        np.diff(arms, axis=0).any(axis=1)
        | (np.diff(table["rna"]) != 0)
        | (np.diff(partners[order]) != 0)
    )
    further = np.r_[False, same_name & ~namesakes]
    if join_count.any():
        _join_once(shortlist, repeated[order], further, join_count[order] > 0)
    records["fate"][repeated[order[further]]] = Fate.SAME_READ
    shortlist.keep(np.flatnonzero(records["fate"][shortlist.owners] == Fate.USED))
    return read_sets


def _rows_of(records: NDArray[np.intp], owners: NDArray[np.int32]) -> tuple[NDArray, NDArray]:
    """Each record's first row, and how many it has. Rows are in the order of their records."""
    first, last = (np.searchsorted(owners, records, side) for side in ("left", "right"))
    return first, last - first


def _join_once(
    shortlist: Shortlist, ranked: NDArray[np.intp], further: NDArray, has_joins: NDArray
) -> None:
    """Leave each read the joins of one record. `ranked` has its best, then its `further` ones."""
    fates, joins = shortlist.records["fate"], shortlist.joins
    reads, best = np.cumsum(~further) - 1, ranked[~further]
    # A record with a duplex too is the same alignment with more arms, and no rival of the best.
    givers = np.flatnonzero(has_joins & (~further | (fates[ranked] == Fate.USED)))
    givers = givers[np.unique(reads[givers], return_index=True)[1]]
    heirs = np.arange(len(fates), dtype=np.int32)
    heirs[ranked] = NOWHERE
    heirs[ranked[givers]] = best[reads[givers]]
    joins.owners = heirs[joins.owners]
    joins.keep(np.flatnonzero(joins.owners != NOWHERE))
    # The aligner also put these reads on one RNA, where they give no duplex.
    on_one = np.isin(fates[ranked], (Fate.SHORT_GAP, Fate.OVERLAPPING_ARMS, Fate.HOMODIMER))
    doubted = np.zeros(len(fates), bool)
    doubted[best[reads[on_one & further]]] = True
    doubted &= fates == Fate.BETWEEN_RNAS
    shortlist.drop_joins(doubted[joins.owners], Fate.FITS_ONE_RNA)


def _is_repeated(names: NDArray[np.uint64]) -> NDArray[np.bool_]:
    ordered = np.sort(names)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(twice):
        return np.zeros(len(names), bool)
    return twice[np.minimum(np.searchsorted(twice, names), len(twice) - 1)] == names


def _read_sets(
    records: NDArray,
    arms: NDArray,
    partners: NDArray,
    witnesses: Sequence[NDArray[np.bool_]],
    files: Sequence[ReadFile],
    sample_names: Sequence[str | None],
    notes: list[str],
) -> NDArray[np.intp]:
    """A number per file, equal where equal names are equal reads, not just read1, read2, ...

    Two files are compared by the first of `witnesses`, sets of records, that has names of both.
    """
    read_sets = np.arange(len(files))
    if len(files) == 1:
        return read_sets
    order = np.lexsort((*arms.T, records["rna"], records["name"], records["file"]))
    named = [_by_name(records, order[rows[order]], len(files)) for rows in witnesses]
    for one, other in combinations(range(len(files)), 2):
        for by_file in named:
            (names, rows), (other_names, other_rows) = by_file[one], by_file[other]
            _, left, right = np.intersect1d(names, other_names, True, True)
            left, right = rows[left], other_rows[right]
            if len(left):
                break
        loosely = (files[one].kind == JUNCTIONS) != (files[other].kind == JUNCTIONS)
        if read_sets[one] == read_sets[other]:
            continue
        if not _mostly_agree(records, arms, partners, left, right, loosely):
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


def _by_name(records: NDArray, rows: NDArray[np.intp], files: int) -> list[tuple[NDArray, NDArray]]:
    """Each file's distinct names among `rows`, which are sorted by file, and their first rows."""
    found = []
    for own in np.split(rows, np.searchsorted(records["file"][rows], np.arange(1, files))):
        names, first = np.unique(records["name"][own], return_index=True)
        found.append((names, own[first]))
    return found


def _mostly_agree(
    records: NDArray, arms: NDArray, partners: NDArray, left: NDArray, right: NDArray, loosely: bool
) -> bool:
    starts, ends = arms[:, ::2], arms[:, 1::2]
    if loosely:
        # STAR may align a read one way in its BAM, and another in its junction file.
        overlap = (starts[left, :, None] < ends[right, None]) & (
            starts[right, None] < ends[left, :, None]
        )
        # The arms of a short RNA overlap by chance, so both of a join's must.
        both = overlap[:, 0, 0] & overlap[:, 1, 1]
        agree = np.where(partners[left] == NOWHERE, overlap.any(axis=(1, 2)), both)
    else:
        points = np.maximum(records["kind"][left], records["kind"][right]) != Extent.WHOLE_ARMS
        near = np.abs(arms[left] - arms[right]) <= 1
        agree = near[:, ::2].all(axis=1) & (points | near[:, 1::2].all(axis=1))
    agree &= (records["rna"][left] == records["rna"][right]) & (partners[left] == partners[right])
    return bool(2 * agree.sum() > len(agree))
