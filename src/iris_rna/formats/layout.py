"""Which format a table has, where its rows start, and which field holds which column."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from iris_rna.formats.columns import Header, is_numbered
from iris_rna.formats.text import (
    ANY_SPACE,
    COMMENT,
    MISSING_WORDS,
    SEPARATORS,
    FilePath,
    is_heading,
    split_at,
    split_fields,
    starts_with_a_name,
    text_chunks,
    whole_number,
)
from iris_rna.runtime.errors import FormatError

LINES_SEARCHED, COMMENTS_SEARCHED = 50, 5
LONGEST_ROW, MOST_FIELDS = 1 << 20, 1000
PAIRS_HEADER = "#columns:"
FEWEST_TELLING_NAMES = 3

Fields = list[str]
Places = tuple[int | None, ...]


def is_number(field: str) -> bool:
    return whole_number(field) is not None


def is_anything(field: str) -> bool:
    return True


class Column(NamedTuple):
    """`names` are those that a header may give it, and `fits` tells its values from others."""

    names: str
    fits: Callable[[str], bool] = is_anything
    required: bool = True


@dataclass(frozen=True, kw_only=True)
class TableFormat:
    """`columns` are in the format's order. `named_columns` follow, and count only if named.

    Without a header, a row must also pass `looks_right`, which tells similar formats apart.
    """

    kind: str
    columns: tuple[Column, ...]
    named_columns: tuple[str, ...] = ()
    looks_right: Callable[[Fields], bool] = bool

    def is_row(self, fields: Fields, places: Places) -> bool:
        return all(
            place is not None and place < len(fields) and column.fits(fields[place])
            for column, place in zip(self.columns, places, strict=False)
            if column.required
        )

    def named_places(self, header: Header) -> Places:
        names = (*(column.names for column in self.columns), *self.named_columns)
        return tuple(header.find(*each.split()) for each in names)

    def lacks(self, places: Places) -> list[str]:
        pairs = zip(self.columns, places, strict=False)
        return [column.names.split()[0] for column, at in pairs if column.required and at is None]


Format = TypeVar("Format", bound=TableFormat)


@dataclass(frozen=True)
class Layout:
    """`places` has each column's field, or None. `headings` are the lines above `first_line`."""

    first_line: int
    separator: str
    places: Places
    headings: tuple[str, ...]
    has_header: bool


class _Reading(NamedTuple):
    """One way to read the top of a file. The greatest `merit` wins."""

    merit: tuple[int, ...]
    places: Places
    rows: list[int]
    header_line: int = 0


def find_layout(
    path: FilePath, formats: Sequence[Format], names: Collection[str] = ()
) -> tuple[Format, Layout] | None:
    """The format that a header names or, failing that, most lines near the top are rows of.

    A line that starts with one of `names` is no comment, even if the name starts with #.
    """
    comments, lines = _top(path, names)
    readings: list[tuple[_Reading, Format, str]] = []
    misfits: list[tuple[int, str, int]] = []
    for separator in SEPARATORS:
        table = {at: split_at(line, separator)[:MOST_FIELDS] for at, line in lines.items()}
        headings = {at: _names_in_comment(line, separator) for at, line in comments.items()}
        headings |= {at: row for at, row in table.items() if is_heading(row) or is_numbered(row)}
        table = {at: row for at, row in table.items() if not is_numbered(row)}
        headers = {at: _headers(row, at, table) for at, row in headings.items() if len(row) > 2}
        for form in formats:
            found = _readings(form, headers, table, misfits)
            readings += [(reading, form, separator) for reading in found]
    readings = [each for each in readings if each[0].rows or each[0].merit[0]]
    if not readings:
        if misfits:
            _, cause, number = max(misfits)
            raise FormatError(path, cause, number)
        return None
    best, form, separator = max(readings, key=lambda each: each[0].merit)
    first_row = best.rows[0] if best.rows else best.header_line + 1
    width = len(split_at(lines.get(first_row, ""), separator))
    above = {
        at: line
        for at, line in lines.items()
        if at <= best.header_line
        or (at < first_row and _is_title(line, separator, form, best.places, width))
    }
    first_line = next((at for at in lines if at not in above), max(lines, default=0) + 1)
    has_header = bool(best.merit[0])
    return form, Layout(first_line, separator, best.places, tuple(above.values()), has_header)


def _top(path: FilePath, names: Collection[str]) -> tuple[dict[int, str], dict[int, str]]:
    """The comments that may be a header, and the first lines with content, by their numbers."""
    comments: dict[int, str] = {}
    lines: dict[int, str] = {}
    for first, chunk, _ in text_chunks(path, 1 << 16, LONGEST_ROW):
        for number, line in enumerate(chunk.split("\n"), first):
            line = line.strip()
            if COMMENT.match(line) and not starts_with_a_name(split_fields(line), names):
                if not lines:
                    comments[number] = line
            elif line.strip(',;"\t ') and len(lines) < LINES_SEARCHED:
                lines[number] = line
        if len(lines) == LINES_SEARCHED:
            break
    last = list(comments)[-COMMENTS_SEARCHED:]
    return {n: c for n, c in comments.items() if n in last or c.startswith(PAIRS_HEADER)}, lines


def _names_in_comment(line: str, separator: str) -> Fields:
    if line.startswith(PAIRS_HEADER):
        return line.removeprefix(PAIRS_HEADER).split() or [""]
    return split_at(line.lstrip("# "), separator) or [""]


def _headers(heading: Fields, number: int, table: dict[int, Fields]) -> tuple[Header, Header]:
    """Rows with one more field than their header start with a label, or end in an unnamed one."""
    return Header(heading, [row for at, row in table.items() if at > number]), Header(heading)


def _readings(
    form: TableFormat,
    headers: dict[int, tuple[Header, Header]],
    table: dict[int, Fields],
    misfits: list[tuple[int, str, int]],
) -> Iterator[_Reading]:
    """By each heading that names columns of `form`, or else by position."""
    named = labelled = False
    for number, choices in headers.items():
        below = {at: row for at, row in table.items() if at > number}
        samples = list(below.values())
        labelled |= choices[0].has_index
        for header in choices:
            found = form.named_places(header)
            count = sum(place is not None for place in found)
            if count < FEWEST_TELLING_NAMES:
                continue
            places = _completed(form, found, int(header.has_index), samples)
            if lacking := form.lacks(places):
                named = True
                cause = f"as {form.kind}, its header lacks the column {', '.join(lacking)}."
                misfits.append((count, cause, number))
                continue
            rows = [at for at, row in below.items() if form.is_row(row, places)]
            complete = not form.lacks(found)
            named |= complete or bool(rows)
            yield _Reading((complete * count, len(rows), count), places, rows, number)
    if named:
        return
    unnamed = (None,) * len(form.named_columns)
    for shift in 0, 1:
        places = (*range(shift, shift + len(form.columns)), *unnamed)
        rows = [
            at
            for at, row in table.items()
            if form.is_row(row, places) and form.looks_right(row[shift:])
        ]
        labels = {table[at][0] for at in rows}
        if not shift or (len(labels) == len(rows) and (labelled or all(map(is_number, labels)))):
            yield _Reading((0, len(rows), -(shift != labelled)), places, rows)


def _completed(form: TableFormat, found: Places, shift: int, rows: list[Fields]) -> Places:
    """If the named columns are in the format's order, the others are taken to be so too."""
    usual = range(shift, shift + len(form.columns))
    triples = list(zip(form.columns, found, usual, strict=False))
    if any(column.required and place not in (None, own) for column, place, own in triples):
        return found
    required = {own for column, _, own in triples if column.required}
    places = [None if at in required else at for at in found]
    for number, (column, _, own) in enumerate(triples):
        fits = all(column.fits(row[own]) for row in rows if own < len(row))
        if column.required or (places[number] is None and own not in found and fits):
            places[number] = own
    return tuple(places)


def _is_title(line: str, separator: str, form: TableFormat, places: Places, width: int) -> bool:
    """Whether a line above the rows is a title or a header, rather than a faulty row."""
    fields = split_at(line, separator)
    if line.startswith(("track ", "browser ")) or is_numbered(fields):
        return True
    placed = [(c, at) for c, at in zip(form.columns, places, strict=False) if at is not None]
    wide_enough = all(at < len(fields) for column, at in placed if column.required)
    partly_fits = any(
        column.fits(fields[at]) or fields[at].lower() in MISSING_WORDS
        for column, at in placed
        if at < len(fields) and fields[at] and not column.fits("word")
    )
    # Between spaces, a title's words pass for fields.
    if wide_enough and partly_fits and (separator != ANY_SPACE or len(fields) == width):
        return False
    return is_heading(split_fields(line))
