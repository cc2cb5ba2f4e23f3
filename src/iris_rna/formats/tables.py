"""Large text tables, a run of rows at a time, with faults named by line."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol, TypeVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from iris_rna.formats.fields import split_table
from iris_rna.formats.pieces import LARGEST_POSITION, hash_names
from iris_rna.formats.text import (
    CHUNK_SIZE,
    SEPARATORS,
    FilePath,
    content_lines,
    excerpt,
    is_heading,
    opened,
    split_at,
    split_fields,
    whole_number,
)
from iris_rna.runtime.errors import FormatError

LINES_SEARCHED = 50
PLACEHOLDERS = ("", ".", "*")
NOT_DIGITS = -1


class Recognisable(Protocol):
    @property
    def recognises(self) -> Callable[[list[str]], bool]: ...


Format = TypeVar("Format", bound=Recognisable)


@dataclass(frozen=True)
class Layout:
    """Where a table's rows start, what separates their fields, and the lines above them."""

    first_line: int
    separator: str
    headings: tuple[str, ...]


def find_layout(path: FilePath, formats: Sequence[Format]) -> tuple[Format, Layout] | None:
    """The format that most lines near the top are rows of. Only headings above them are skipped."""
    lines = list(islice(content_lines(path, 1 << 16), LINES_SEARCHED))
    readings = [
        ([at for at, line in lines if form.recognises(split_at(line, separator))], form, separator)
        for separator in SEPARATORS
        for form in formats
    ]
    rows, form, separator = max(readings, key=lambda reading: len(reading[0]))
    if not rows:
        return None
    headings = {at: line for at, line in lines if at < rows[0] and _is_heading_line(line)}
    first_line = next(at for at, _ in lines if at not in headings)
    return form, Layout(first_line, separator, tuple(headings.values()))


def _is_heading_line(line: str) -> bool:
    return line.startswith(("track ", "browser ")) or is_heading(split_fields(line))


@dataclass(frozen=True)
class Rows:
    """A run of rows. Accessors that take a `meaning` check the column, and name a faulty line."""

    path: FilePath
    kind: str
    table: pl.DataFrame

    def __len__(self) -> int:
        return len(self.table)

    def where(self, kept: NDArray[np.bool_]) -> "Rows":
        return self if kept.all() else replace(self, table=self.table.filter(kept))

    def text(self, column: int) -> pl.Series:
        return self.table.to_series(column)

    def field(self, row: int, column: int) -> str:
        return self.table.item(row, column)

    def sizes(self, column: int) -> NDArray[np.uint32]:
        return self.text(column).str.len_bytes().to_numpy()

    def hashes(self, column: int) -> NDArray[np.uint64]:
        """Equal to the hashes of the same read names in a BAM."""
        return hash_names(np.frombuffer(self.joined(column), np.uint8), self.sizes(column))

    def joined(self, column: int) -> bytes:
        """The fields end to end, each followed by a newline."""
        return (self.text(column) + "\n").str.join().cast(pl.Binary).item()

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

    def integers(self, column: int, meaning: str, lowest: int = 0) -> NDArray[np.int64]:
        text = self.text(column)
        values = text.cast(pl.Int64, strict=False).fill_null(NOT_DIGITS).to_numpy(writable=True)
        # Polars accepts a sign, and both signs sort before the digits.
        values[(text < "0").to_numpy()] = NOT_DIGITS
        for row in np.flatnonzero(values == NOT_DIGITS).tolist():
            if (value := whole_number(text[row])) is None:
                break
            values[row] = value
        in_range = (values >= lowest) & (values <= LARGEST_POSITION)
        self.expect(in_range, column, f"{meaning} (a whole number from {lowest})")
        return values

    def expect(self, holds: ArrayLike, column: int, meaning: str) -> None:
        passed = np.asarray(holds)
        if not passed.all():
            row = int(passed.argmin())
            found = self.field(row, column)
            cause = (
                f"column {column + 1} of {self.kind} should be {meaning}, "
                f"but is {excerpt(found) if found else 'missing'}."
            )
            raise FormatError(self.path, cause, self.table["line"][row])


def read_rows(
    path: FilePath, kind: str, layout: Layout, width: int
) -> Iterator[tuple[Rows, float]]:
    """The first `width` columns, with the share of the file read."""
    first_line = 1
    with opened(path, text=True) as stream:
        while chunk := stream.read(CHUNK_SIZE, finish_line=True):
            rows = Rows(path, kind, split_table(chunk, layout.separator, width, first_line))
            first_line += chunk.count("\n")
            skipped = rows.table["line"].to_numpy() < layout.first_line
            # Files joined with `cat` repeat their headings.
            for heading in layout.headings:
                words = [*split_at(heading, layout.separator), ""]
                skipped |= rows.equals(0, words[0]) & rows.equals(1, words[1])
            if not skipped.all():
                yield rows.where(~skipped), stream.share_read
