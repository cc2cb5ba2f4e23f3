"""Large text tables, a run of rows at a time, with faults named by line."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from iris_rna.formats.fields import split_table
from iris_rna.formats.layout import LONGEST_ROW, Layout, Places
from iris_rna.formats.pieces import LARGEST_POSITION, hash_labels
from iris_rna.formats.text import CHUNK_SIZE, FilePath, excerpt, text_chunks, whole_number
from iris_rna.runtime.errors import FormatError

PLACEHOLDERS = ("", ".", "*")
NOT_DIGITS = -1


@dataclass(frozen=True)
class Rows:
    """A run of rows. Accessors that take a `meaning` check the column, and name a faulty line."""

    path: FilePath
    kind: str
    table: pl.DataFrame
    places: Places

    def __len__(self) -> int:
        return len(self.table)

    def has(self, column: int) -> bool:
        return self.places[column] is not None

    def where(self, kept: NDArray[np.bool_]) -> "Rows":
        return self if kept.all() else replace(self, table=self.table.filter(kept))

    def text(self, column: int) -> pl.Series:
        return self.table.to_series(column)

    def field(self, row: int, column: int) -> str:
        return self.table.item(row, column)

    def sizes(self, column: int) -> NDArray[np.uint32]:
        return self.text(column).str.len_bytes().to_numpy()

    def hashes(self, column: int) -> NDArray[np.uint64]:
        return hash_labels(self.text(column))

    def equals(self, column: int, word: str) -> NDArray[np.bool_]:
        """Empty fields, `.` and `*` are all the same."""
        text = self.text(column)
        return (text.is_in(PLACEHOLDERS) if word in PLACEHOLDERS else text == word).to_numpy()

    def looked_up(
        self, column: int, codes: Mapping[str, int], default: int = 0
    ) -> NDArray[np.int32]:
        placeholders = {
            word: codes[known] for known in PLACEHOLDERS if known in codes for word in PLACEHOLDERS
        }
        codes, text = {**placeholders, **codes}, self.text(column)
        places = text.cast(pl.Enum(list(codes)), strict=False).to_physical().fill_null(len(codes))
        return np.array([*codes.values(), default], np.int32)[places.to_numpy()]

    def coded(self, column: int, meaning: str, codes: Mapping[str, int]) -> NDArray[np.int32]:
        unknown = min(codes.values()) - 1
        values = self.looked_up(column, codes, unknown)
        self.expect(values != unknown, column, meaning)
        return values

    def integers(
        self, column: int, meaning: str, lowest: int = 0, highest: int = LARGEST_POSITION
    ) -> NDArray[np.int64]:
        text = self.text(column)
        values = text.cast(pl.Int64, strict=False).fill_null(NOT_DIGITS).to_numpy(writable=True)
        # Polars accepts a sign, and both signs sort before the digits.
        values[(text < "0").to_numpy()] = NOT_DIGITS
        for row in np.flatnonzero(values == NOT_DIGITS).tolist():
            if (value := whole_number(text[row])) is None:
                break
            values[row] = value
        in_range = (values >= lowest) & (values <= highest)
        limit = "" if highest == LARGEST_POSITION else f" to {highest:,}"
        self.expect(in_range, column, f"{meaning} (a whole number from {lowest}{limit})")
        return values

    def expect(self, holds: ArrayLike, column: int, meaning: str) -> None:
        passed = np.asarray(holds)
        if not passed.all():
            row = int(passed.argmin())
            found = self.field(row, column)
            number = 1 + (column if (place := self.places[column]) is None else place)
            cause = (
                f"column {number} of {self.kind} should be {meaning}, "
                f"but is {excerpt(found) if found else 'missing'}."
            )
            raise FormatError(self.path, cause, self.table["line"][row])


def read_rows(
    path: FilePath, kind: str, layout: Layout, names: Collection[str] = (), last_line: str = ""
) -> Iterator[tuple[Rows, float]]:
    """The format's columns in its order, with the share of the file read.

    `names` are references, which may start with #. The table ends at `last_line`, if given.
    """
    headings = _headings(layout)
    for first_line, chunk, share in text_chunks(path, CHUNK_SIZE, LONGEST_ROW):
        end = f"\n{chunk}".find(f"\n{last_line}") if last_line else -1
        text = chunk if end < 0 else chunk[:end]
        table = split_table(text, layout.separator, layout.places, first_line, names)
        rows = Rows(path, kind, table, layout.places)
        skipped = table["line"].to_numpy() < layout.first_line
        # Files joined with `cat` repeat their headings.
        for heading in headings:
            skipped |= table.select(pl.all_horizontal(heading)).to_series().to_numpy()
        if not skipped.all():
            yield rows.where(~skipped), share
        if end >= 0:
            return


def _headings(layout: Layout) -> list[list[pl.Expr]]:
    """For each heading, what its fields are when it is split as a row."""
    table = split_table("\n".join(layout.headings), layout.separator, layout.places, 1)
    return [[pl.nth(n) == word for n, word in enumerate(row[:-1])] for row in table.rows()]
