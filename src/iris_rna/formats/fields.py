"""The lines of a table as columns of text.

Polars' `read_csv` takes neither runs of spaces between fields nor a name with a lone quote, so
one compiled pass first rewrites the wanted fields with a single tab after each.
"""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from iris_rna.formats.text import COMMENT, split_at, starts_with_a_name
from iris_rna.runtime.jit import inlined, jitted

TAB, NEWLINE, SPACE, QUOTE, HASH = b'\t\n "#'


def split_table(
    text: str,
    separator: str,
    places: Sequence[int | None],
    first_line: int,
    names: Collection[str] = (),
) -> pl.DataFrame:
    """The fields at `places`, empty where a row has none, and then each row's `line` number.

    Comments and lines without content are no rows. `names` are references, which may start with #.
    """
    present = sorted({place for place in places if place is not None})
    wanted = np.isin(np.arange(present[-1] + 1), present)
    data = f"{text}\n".encode()
    tidy, lines, marked = _tidy(np.frombuffer(data, np.uint8), ord(separator), wanted)
    fields = pl.read_csv(
        tidy.tobytes(),
        has_header=False,
        separator="\t",
        quote_char=None,
        schema=dict.fromkeys(map(str, present), pl.String),
        raise_if_empty=False,
    )
    # Polars takes an empty field for a missing one.
    columns = {int(c.name): c.fill_null("") if c.has_nulls() else c for c in fields.get_columns()}
    empty = pl.repeat("", len(fields), eager=True)
    table = pl.DataFrame(
        {str(n): empty if place is None else columns[place] for n, place in enumerate(places)}
        | {"line": lines + first_line}
    )
    kept = np.ones(len(table), bool)
    for row, start in marked.tolist():
        line = data[start : data.index(NEWLINE, start)].decode()
        kept[row] = not COMMENT.match(line) or starts_with_a_name(split_at(line, separator), names)
    return table if kept.all() else table.filter(kept)


@jitted
def _tidy(text: NDArray[np.uint8], separator: int, wanted: NDArray[np.bool_]) -> tuple:
    """The rows as tidy text, their lines' indices, and the row and start of those marked #."""
    line_count = np.count_nonzero(text == NEWLINE)
    tidy = np.empty(len(text) + line_count * len(wanted), np.uint8)
    lines, marked = np.empty(line_count, np.int64), np.empty((line_count, 2), np.int64)
    at = filled = rows = marks = 0
    for line in range(line_count):
        while text[at] == SPACE or text[at] == TAB:
            at += 1
        line_start, row_start, has_content = at, filled, False
        own = separator
        if separator == TAB:  # Lines typed with spaces may stand among lines with tabs.
            own = TAB if text[_find(text, at, TAB, TAB)] == TAB else SPACE
        column = 0
        while column < len(wanted) or not (has_content or text[at] == NEWLINE):
            start, end, at = _next_field(text, at, own)
            has_content |= end > start
            if column < len(wanted) and wanted[column]:
                for index in range(start, end):
                    letter = text[np.uint64(index)]
                    tidy[np.uint64(filled + index - start)] = SPACE if letter == TAB else letter
                filled += end - start + 1
                tidy[filled - 1] = TAB
            column += 1
        at = _find(text, at, NEWLINE, NEWLINE) + 1
        if not has_content:
            filled = row_start
            continue
        if text[line_start + (text[line_start] == QUOTE)] == HASH:
            marked[marks, 0], marked[marks, 1] = rows, line_start
            marks += 1
        tidy[filled - 1], lines[rows] = NEWLINE, line
        rows += 1
    return tidy[:filled], lines[:rows], marked[:marks]


@inlined
def _next_field(text: NDArray[np.uint8], at: int, separator: int) -> tuple[int, int, int]:
    """A field's start and end without blanks and quotes around it, and where the next may start."""
    while text[at] == SPACE or (text[at] == TAB and separator != TAB):
        at += 1
    start = at
    # After a quote, a separator is part of the field until the next quote or tab.
    if text[at] == QUOTE:
        at = _find(text, at + 1, QUOTE, TAB)
    end = at = _find(text, at, separator, TAB if separator == SPACE else separator)
    while end > start and (text[end - 1] == SPACE or text[end - 1] == TAB):
        end -= 1
    if end - start > 1 and text[start] == QUOTE and text[end - 1] == QUOTE:
        start, end = start + 1, end - 1
    return start, end, at + (text[at] != NEWLINE)


@inlined
def _find(text: NDArray[np.uint8], at: int, one: int, other: int) -> int:
    """The next of two letters, or else the line's end. Unsigned indices spare a check."""
    letter = text[at]
    while letter != one and letter != other and letter != NEWLINE:
        at += 1
        letter = text[np.uint64(at)]
    return at
