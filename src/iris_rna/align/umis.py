"""Recognising further copies of a molecule by its UMI, in memory that does not grow."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from operator import itemgetter, ne
from pathlib import Path

from iris_rna.formats.fastq import Read, umi
from iris_rna.runtime.errors import IrisError

# Among shorter UMIs, those of different molecules are too often one base apart.
SHORTEST_CORRECTED = 8


def have_umis(reads: Sequence[Read]) -> bool:
    """A sample's barcode looks like a UMI, but most reads have the same one."""
    counts = Counter(umi(name) for name, _, _ in reads)
    return "" not in counts and 2 * max(counts.values()) <= len(reads)


class Molecules:
    """The molecules seen so far."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def copies(self, sample: str, reads: Sequence[tuple[Hashable, str]]) -> list[bool]:
        """For each place and UMI, whether an earlier read had both, but for one error."""
        keys = [_keys(sample, place, umi) for place, umi in reads]
        listed = ",".join([str(key) for own in keys for key in own])
        seen = defaultdict(list)
        for key, tag in self._database.execute(f"SELECT * FROM seen WHERE key IN ({listed})"):
            seen[key].append(tag)
        found, new = [], []
        for (_, tag), own in zip(reads, keys, strict=True):
            earlier = [other for key in own for other in seen.get(key, ())]
            if tag in earlier:
                found.append(True)
                continue
            found.append(bool(earlier) and any(sum(map(ne, each, tag)) <= 1 for each in earlier))
            for key in own:
                seen[key].append(tag)
                new.append((key, tag))
        new.sort(key=itemgetter(0))
        self._database.executemany("INSERT INTO seen VALUES (?, ?)", new)
        return found


def _keys(sample: str, place: Hashable, umi: str) -> tuple[int, ...]:
    """One error leaves a half of a UMI intact, so it is filed under both."""
    # The keys of one place differ in their low bits only, and so share a page of the table.
    key = hash((sample, place, len(umi)))
    if len(umi) < SHORTEST_CORRECTED:
        return (hash((key, umi)),)
    half = len(umi) // 2
    return key ^ hash(umi[:half]) & 0xFFFFFE, key ^ (hash(umi[half:]) & 0xFFFFFE | 1)


@contextmanager
def molecules_in(folder: Path) -> Iterator[Molecules]:
    try:
        # Each batch's query is new, and large.
        with closing(sqlite3.connect(folder / "umis.sqlite", cached_statements=0)) as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000;"
                "CREATE TABLE seen (key INTEGER, umi TEXT, PRIMARY KEY (key, umi)) WITHOUT ROWID;"
            )
            yield Molecules(database)
    except sqlite3.OperationalError as error:
        raise IrisError(f"Could not keep the UMIs in {folder.parent}: {error}.") from error
