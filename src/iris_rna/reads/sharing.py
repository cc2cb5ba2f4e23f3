"""Reads that fit several RNAs equally well, such as isoforms or copies of a gene."""

from collections.abc import Sequence

import numpy as np

from iris_rna.formats.names import listing
from iris_rna.reads.fates import Fate
from iris_rna.reads.shortlist import Shortlist


def join_places(shortlist: Shortlist) -> None:
    """Give one record of a read the duplexes of all its places, once for each RNA.

    So the read counts once in the library, and once on each of those RNAs.
    """
    records, owners = shortlist.records, shortlist.owners
    if not len(shared := np.flatnonzero(records["shared"])):
        return
    table = records[shared]
    order = np.lexsort((table["fate"], table["name"], table["file"]))
    shared, table = shared[order], table[order]
    starts = np.r_[True, (np.diff(table["name"]) != 0) | (np.diff(table["file"]) != 0)]
    leaders = np.arange(len(records), dtype=owners.dtype)
    leaders[shared] = shared[starts][np.cumsum(starts) - 1]
    records["fate"][shared[~starts]] = Fate.SECONDARY
    shortlist.joins.keep(np.flatnonzero(shortlist.of_joins("fate") != Fate.SECONDARY))

    # Mates, and places on nested genes, give one RNA several records. The longest arms count.
    rows = np.flatnonzero(records["shared"][owners])
    arms = shortlist.arms[rows]
    bases = np.bincount(owners[rows], (arms[:, 1::2] - arms[:, ::2]).sum(axis=1))[owners[rows]]
    keys = leaders[owners[rows]].astype(np.int64) << 32 | shortlist.rnas[rows]
    order = np.lexsort((-bases, keys))
    rows, keys = rows[order], keys[order]
    kept = np.ones(len(owners), bool)
    kept[rows] = owners[rows] == owners[rows[np.searchsorted(keys, keys)]]
    shortlist.owners = leaders[owners]
    rows = np.flatnonzero(kept)
    shortlist.keep(rows[np.argsort(shortlist.owners[rows], kind="stable")])


class Sharing:
    """Which RNAs have usable reads in common."""

    def __init__(self, shortlist: Shortlist, names: Sequence[str]) -> None:
        rows = shortlist.records["shared"][shortlist.owners]
        pairs = np.unique(shortlist.rnas[rows].astype(np.int64) << 32 | shortlist.owners[rows])
        pairs = pairs[np.bincount(pairs & 0xFFFFFFFF)[pairs & 0xFFFFFFFF] > 1]
        self._rnas, self._reads, self._names = pairs >> 32, pairs & 0xFFFFFFFF, names
        order = np.argsort(self._reads, kind="stable")
        self._sorted_reads, self._their_rnas = self._reads[order], self._rnas[order]

    def describe(self) -> list[str]:
        if not len(self._reads):
            return []
        return [
            f"{len(np.unique(self._reads)):,} reads fit several RNAs equally well, and are shared: "
            f"they count in full for each. They lie on {self._listing(self._rnas)}."
        ]

    def describe_rna(self, rna: int) -> list[str]:
        reads = self._reads[slice(*np.searchsorted(self._rnas, [rna, rna + 1]))]
        if not len(reads):
            return []
        first, last = (np.searchsorted(self._sorted_reads, reads, s) for s in ("left", "right"))
        sizes = last - first
        others = self._their_rnas[np.repeat(last - sizes.cumsum(), sizes) + np.arange(sizes.sum())]
        return [
            f"{self._names[rna]} shares {len(reads):,} of its reads with "
            f"{self._listing(others[others != rna])}. They may come from any of these."
        ]

    def _listing(self, rnas: np.ndarray) -> str:
        """The commonest first."""
        numbers, counts = np.unique(rnas, return_counts=True)
        return listing([self._names[rna] for rna in numbers[np.argsort(-counts, kind="stable")]])
