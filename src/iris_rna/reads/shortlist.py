"""The records that may yet count, and the tally of those that cannot."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import join_labels
from iris_rna.reads.fates import Fate

if TYPE_CHECKING:
    import polars as pl

RECORD = np.dtype(
    [
        ("name", "u8"),
        ("count", "i4"),
        ("rna", "i4"),
        ("file", "i2"),
        ("fate", "u1"),
        ("kind", "u1"),
        ("whole", "?"),
        ("shared", "?"),
    ]
)
# A record's kind is its `Extent`, plus this if it is a group of reads. It is `whole` if it
# is a read's one primary record, with no mate and no further part. It is `shared` if it is one of
# several places that fit its read equally well.
GROUPED = 4


@dataclass
class Shortlist:
    """Records with usable duplexes, and chimeric records, which may repeat a read.

    Duplex `i` has `arms[i]` on `rnas[i]`, and comes from `records[owners[i]]`. It is `screened`
    if piles were sought before its file was written. `labels` has the records' read names.
    """

    records: NDArray[np.void]
    owners: NDArray[np.int32]
    rnas: NDArray[np.int32]
    arms: NDArray[np.int32]
    senses: NDArray[np.int8]
    ligations: NDArray[np.int8]
    trimmed: NDArray[np.bool_]
    screened: NDArray[np.bool_]
    labels: "pl.Series | None" = None

    @staticmethod
    def empty() -> "Shortlist":
        numbers, flags = np.zeros(0, np.int32), np.zeros(0, bool)
        arms, codes = np.zeros((0, 4), np.int32), np.zeros(0, np.int8)
        return Shortlist(np.zeros(0, RECORD), numbers, numbers, arms, codes, codes, flags, flags)

    @staticmethod
    def concatenate(parts: Iterable["Shortlist"]) -> "Shortlist":
        """Join at least one part. Buffers grow in place, so the parts are never held twice."""
        buffers = {name: bytearray() for name in ("records", *DUPLEX_COLUMNS)}
        labels = []
        for part in parts:
            part.owners += len(buffers["records"]) // RECORD.itemsize
            labels.append(part.labels)
            for name, buffer in buffers.items():
                buffer += getattr(part, name).tobytes()
        columns = {}
        for name, buffer in buffers.items():
            last = getattr(part, name)
            columns[name] = np.frombuffer(buffer, last.dtype).reshape(-1, *last.shape[1:])
        return Shortlist(**columns, labels=join_labels(labels))

    def drop(self, duplexes: NDArray[np.bool_], fate: Fate) -> None:
        """Remove duplexes. Records that are left with none take `fate`."""
        if duplexes.any():
            self.records["fate"][self.owners[duplexes]] = fate
            self.keep(np.flatnonzero(~duplexes))
            self.records["fate"][self.owners] = Fate.USED

    def keep(self, duplexes: NDArray[np.intp]) -> None:
        for name in DUPLEX_COLUMNS:
            setattr(self, name, getattr(self, name).take(duplexes, axis=0))


DUPLEX_COLUMNS = tuple(column.name for column in fields(Shortlist)[1:-1])


class Tally:
    """Reads by fate: per RNA, with a last row for reads on none, and per file."""

    def __init__(self, rnas: int, files: int) -> None:
        self.by_rna = np.zeros((rnas + 1, len(Fate)), np.int64)
        self.by_file = np.zeros((files, len(Fate)), np.int64)

    def add(self, rnas: NDArray, files: NDArray | int, fates: NDArray, counts: NDArray) -> None:
        counts = counts.astype(np.int64)
        for table, rows in ((self.by_rna, rnas), (self.by_file, files)):
            cells = np.asarray(rows, np.int64) % max(len(table), 1) * len(Fate) + fates
            np.add.at(table.reshape(-1), cells, counts)
