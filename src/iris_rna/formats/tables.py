"""Large text tables, a run of rows at a time, with faults named by line."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iris_rna.formats import fields
from iris_rna.formats.pieces import LARGEST_POSITION, hash_word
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
    data: NDArray[np.uint8]
    bounds: NDArray[np.int32]
    lines: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, kept: NDArray[np.bool_]) -> "Rows":
        return (
            self if kept.all() else replace(self, bounds=self.bounds[kept], lines=self.lines[kept])
        )

    def field(self, row: int, column: int) -> str:
        return self.data[slice(*self.bounds[row, column])].tobytes().decode(errors="replace")

    def sizes(self, column: int) -> NDArray[np.int32]:
        return self.bounds[:, column, 1] - self.bounds[:, column, 0]

    def hashes(self, column: int) -> NDArray[np.uint64]:
        return fields.as_hashes(self.data, self.bounds, column)

    def joined(self, column: int) -> bytes:
        """The fields end to end, each followed by a newline."""
        return fields.as_lines(self.data, self.bounds, column).tobytes()

    def strings(self, column: int) -> list[str]:
        return self.joined(column).decode(errors="replace").split("\n")[:-1]

    def looked_up(
        self, column: int, codes: Mapping[str, int], default: int = 0
    ) -> NDArray[np.int32]:
        """The code of each field. Empty fields, `.` and `*` are all the same."""
        hashes, values = self.hashes(column), np.full(len(self), default, np.int32)
        for word, code in codes.items():
            values[hashes == hash_word(word)] = code
        return values

    def coded(self, column: int, meaning: str, codes: Mapping[str, int]) -> NDArray[np.int32]:
        unknown = min(codes.values()) - 1
        values = self.looked_up(column, codes, unknown)
        self.expect(values != unknown, column, meaning)
        return values

    def integers(self, column: int, meaning: str, lowest: int = 0) -> NDArray[np.int64]:
        values = fields.as_integers(self.data, self.bounds, column)
        for row in np.flatnonzero(values == fields.NOT_DIGITS).tolist():
            if (value := whole_number(self.field(row, column))) is None:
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
            raise FormatError(self.path, cause, int(self.lines[row]))


def read_rows(
    path: FilePath, kind: str, layout: Layout, width: int
) -> Iterator[tuple[Rows, float]]:
    """The first `width` columns, with the share of the file read."""
    first_line = 1
    with opened(path) as stream:
        while chunk := stream.read(CHUNK_SIZE, finish_line=True):
            if first_line == 1:
                chunk = chunk.removeprefix(BOM_UTF8)
            data = np.frombuffer(chunk if chunk.endswith(b"\n") else chunk + b"\n", np.uint8)
            bounds, lines, line_count = fields.find_fields(data, ord(layout.separator), width)
            rows = Rows(path, kind, data, bounds, lines + first_line)
            first_line += line_count
            skipped = rows.lines < layout.first_line
            # Files joined with `cat` repeat their headings.
            for heading in layout.headings:
                words = [*split_at(heading, layout.separator), ""]
                skipped |= (rows.looked_up(0, {words[0]: 1}) & rows.looked_up(1, {words[1]: 1})) > 0
            if not skipped.all():
                yield rows.where(~skipped), stream.share_read
