"""The records that may yet count, and the tally of those that cannot."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import join_labels
from iris_rna.reads.fates import JOINED, Fate
from iris_rna.reads.joins import JOIN_COLUMNS, Joins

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
    """Records with usable duplexes or `joins`, and chimeric records, which may repeat a read.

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
    joins: Joins = field(default_factory=Joins.empty)

    @staticmethod
    def empty() -> "Shortlist":
        numbers, flags = np.zeros(0, np.int32), np.zeros(0, bool)
        arms, codes = np.zeros((0, 4), np.int32), np.zeros(0, np.int8)
        return Shortlist(np.zeros(0, RECORD), numbers, numbers, arms, codes, codes, flags, flags)

    @staticmethod
    def concatenate(parts: Iterable["Shortlist"]) -> "Shortlist":
        """Join at least one part. Buffers grow in place, so the parts are never held twice."""
        own, joined = _Columns("records", *DUPLEX_COLUMNS), _Columns(*JOIN_COLUMNS)
        labels, records = [], 0
        for part in parts:
            part.owners += records
            part.joins.owners += records
            records += len(part.records)
            labels.append(part.labels)
            own.append(part)
            joined.append(part.joins)
        joins = Joins(**joined.shaped_as(part.joins))
        return Shortlist(**own.shaped_as(part), labels=join_labels(labels), joins=joins)

    def drop(self, duplexes: NDArray[np.bool_], fate: Fate) -> None:
        """Remove duplexes. Records that are left with none take `fate`."""
        if duplexes.any():
            self.records["fate"][self.owners[duplexes]] = fate
            self.keep(np.flatnonzero(~duplexes))
            self.records["fate"][self.owners] = Fate.USED
            self.joins.mark(self.records["fate"])

    def drop_joins(self, joins: NDArray[np.bool_], fate: Fate | NDArray[np.uint8]) -> None:
        """Remove joins. Records that are left with nothing take `fate`, or their row's."""
        if joins.any():
            fates, owners = self.records["fate"], self.joins.owners[joins]
            only_joined = np.isin(fates[owners], JOINED)
            fates[owners[only_joined]] = np.broadcast_to(fate, len(joins))[joins][only_joined]
            self.joins.keep(np.flatnonzero(~joins))
            self.joins.mark(fates)

    def of_joins(self, column: str) -> NDArray:
        """A column of `records`, for each join."""
        return self.records[column][self.joins.owners]

    def keep(self, duplexes: NDArray[np.intp]) -> None:
        for name in DUPLEX_COLUMNS:
            setattr(self, name, getattr(self, name).take(duplexes, axis=0))


DUPLEX_COLUMNS = tuple(column.name for column in fields(Shortlist)[1:-2])


class _Columns:
    """Arrays that grow by the attributes of these names."""

    def __init__(self, *names: str) -> None:
        self._buffers = {name: bytearray() for name in names}

    def append(self, part: Shortlist | Joins) -> None:
        for name, buffer in self._buffers.items():
            buffer += getattr(part, name).tobytes()

    def shaped_as(self, part: Shortlist | Joins) -> dict[str, NDArray]:
        columns = {}
        for name, buffer in self._buffers.items():
            like = getattr(part, name)
            columns[name] = np.frombuffer(buffer, like.dtype).reshape(-1, *like.shape[1:])
        return columns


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
