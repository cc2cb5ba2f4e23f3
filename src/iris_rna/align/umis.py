"""Recognising further copies of a molecule by its UMI, in memory that does not grow."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from operator import ne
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
        self._execute = database.execute

    def is_copy(self, place: str, umi: str) -> bool:
        """Whether an earlier read had this place and, but for one error, this UMI."""
        # One error leaves a half intact, so each UMI is filed under both of its halves.
        half = len(umi) // 2 if len(umi) >= SHORTEST_CORRECTED else 0
        keys = [_key(f"{place}<{umi[: half or None]}"), _key(f"{place}>{umi[half:]}")]
        seen = [row[0] for row in self._execute("SELECT umi FROM seen WHERE key IN (?, ?)", keys)]
        if umi not in seen:
            self._execute("INSERT INTO seen VALUES (?1, ?3), (?2, ?3)", [*keys, umi])
        return any(len(other) == len(umi) and sum(map(ne, other, umi)) <= 1 for other in seen)


def _key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


@contextmanager
def molecules_in(folder: Path) -> Iterator[Molecules]:
    try:
        with closing(sqlite3.connect(folder / "molecules.sqlite")) as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000;"
                "CREATE TABLE seen (key INTEGER, umi TEXT, PRIMARY KEY (key, umi)) WITHOUT ROWID;"
            )
            yield Molecules(database)
    except sqlite3.OperationalError as error:
        raise IrisError(f"Could not keep the UMIs in {folder.parent}: {error}.") from error
