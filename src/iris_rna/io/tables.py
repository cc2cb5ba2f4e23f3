"""Large text tables, a run of rows at a time, with faults named by line."""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

import polars as pl

from iris_rna.errors import FormatError
from iris_rna.io.pieces import LARGEST_POSITION
from iris_rna.io.text import (
    ANY_SPACE,
    SEPARATORS,
    FilePath,
    content_lines,
    excerpt,
    is_heading,
    split_at,
    split_fields,
    text_chunks,
)

LINES_SEARCHED = 50
LINE = "line"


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
    """The first format that a line near the top is a row of. Only headings above it are skipped."""
    above: list[tuple[int, str]] = []
    for number, line in islice(content_lines(path, 1 << 16), LINES_SEARCHED):
        for separator in SEPARATORS:
            fields = split_at(line, separator)
            for candidate in formats:
                if candidate.recognises(fields):
                    faulty = (at for at, text in above if not _is_heading_line(text))
                    headings = tuple(text for _, text in above if _is_heading_line(text))
                    return candidate, Layout(next(faulty, number), separator, headings)
        above.append((number, line))
    return None


def _is_heading_line(line: str) -> bool:
    return line.startswith(("track ", "browser ")) or is_heading(split_fields(line))


class Rows:
    """Rows as text columns. Each accessor checks its column, and names the first faulty line."""

    def __init__(self, path: FilePath, kind: str, frame: pl.DataFrame) -> None:
        self.path, self.kind, self.frame = path, kind, frame

    def __len__(self) -> int:
        return len(self.frame)

    def where(self, kept: pl.Series) -> "Rows":
        return Rows(self.path, self.kind, self.frame.filter(kept))

    def optional(self, column: int) -> pl.Series:
        return self.frame[f"field_{column}"].fill_null("").str.strip_chars(" ")

    def text(self, column: int, meaning: str) -> pl.Series:
        values = self.optional(column)
        self.expect(values != "", column, meaning)
        return values

    def integers(self, column: int, meaning: str, lowest: int = 0) -> pl.Series:
        values = self.frame[f"field_{column}"].cast(pl.Int64, strict=False)
        if values.has_nulls():
            # R writes 100000 as 1e+05, and spreadsheets write 12 as 12.0.
            text = self.optional(column)
            reals = text.cast(pl.Float64, strict=False)
            whole = (reals == reals.round()) & ~text.str.contains(r"^\d+\.\d{3}$")
            self.expect(whole, column, f"{meaning}, a whole number")
            values = reals.cast(pl.Int64, strict=False)
        in_range = values.is_between(lowest, LARGEST_POSITION)
        self.expect(in_range, column, f"{meaning}, from {lowest} to {LARGEST_POSITION:,}")
        return values

    def coded(self, column: int, meaning: str, codes: Mapping[str, int]) -> pl.Series:
        values = self.optional(column).replace_strict(codes, default=None, return_dtype=pl.Int32)
        self.expect(values.is_not_null(), column, meaning)
        return values

    def expect(self, holds: pl.Series, column: int, meaning: str) -> None:
        faulty = (~holds.fill_null(False)).arg_true()
        if len(faulty):
            found = self.optional(column)[faulty[0]]
            cause = (
                f"column {column + 1} of {self.kind} should be {meaning}, "
                f"but is {excerpt(found) if found else 'missing'}."
            )
            raise FormatError(self.path, cause, self.frame[LINE][faulty[0]])


def read_rows(
    path: FilePath, kind: str, layout: Layout, width: int
) -> Iterator[tuple[Rows, float]]:
    """The first `width` columns, with the share of the file read."""
    text = pl.col("text")
    for first, chunk, share in text_chunks(path, 1 << 23):
        lines = pl.DataFrame({"text": chunk.split("\n")}).with_row_index(LINE, first)
        lines = lines.with_columns(text.str.strip_chars()).filter(
            pl.col(LINE) >= layout.first_line,
            text.str.strip_chars_start(',;"\t ') != "",
            ~text.str.starts_with("#"),
            # Files joined with `cat` repeat their headings.
            ~text.is_in(layout.headings) if layout.headings else True,
        )
        separator = layout.separator
        if separator == ANY_SPACE:
            if "\t" in chunk or "  " in chunk:
                lines = lines.with_columns(text.str.replace_all(r"\s+", ANY_SPACE))
        elif '"' in chunk and lines["text"].str.contains(f'(^|{separator}) *"').any():
            lines, separator = lines.with_columns(_unquoted(lines["text"], separator)), "\t"
        frame = lines.select(LINE, text.str.split_exact(separator, width - 1)).unnest("text")
        if len(frame):
            yield Rows(path, kind, frame), share


def _unquoted(lines: pl.Series, separator: str) -> pl.Series:
    # A reader per line, so that one stray quote cannot swallow the lines after it.
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
    return pl.Series(lines.name, ["\t".join(row) for row in rows])


def as_lines(values: pl.Series) -> bytes:
    """The values end to end, each followed by a newline."""
    return (values.str.join("\n").item() + "\n").encode()
