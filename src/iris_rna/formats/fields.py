"""Finding and converting the fields of a text table in place, without a string per field."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import hash_name
from iris_rna.runtime.jit import inlined, jitted

TAB, NEWLINE, RETURN, SPACE, QUOTE, COMMENT, ZERO = b'\t\n\r "#0'
NOT_DIGITS = -1
MOST_DIGITS = 18


@jitted
def find_fields(
    text: NDArray[np.uint8], separator: int, width: int
) -> tuple[NDArray, NDArray, int]:
    """Each row's (start, end) of `width` fields, its line counted from 0, and the line count.

    `text` ends in a newline. Comments and lines without content are no rows. A space as
    `separator` stands for any run of spaces and tabs.
    """
    most = 0
    for letter in text:
        most += (letter == NEWLINE) | (letter == RETURN)
    bounds, lines = np.empty((most, width, 2), np.int32), np.empty(most, np.int64)
    at = row = line = 0
    while at < len(text):
        while text[at] == SPACE or text[at] == TAB:
            at += 1
        end, count, content = _split_line(text, at, separator, bounds, row)
        if count == 1 and separator == TAB:  # A line typed with spaces among lines with tabs.
            end, count, content = _split_line(text, at, SPACE, bounds, row)
        if content and text[bounds[row, 0, 0]] != COMMENT:
            lines[row] = line
            row += 1
        at, line = end + 1 + (text[end] == RETURN and text[end + 1] == NEWLINE), line + 1
    return bounds[:row], lines[:row], line


@inlined
def _split_line(
    text: NDArray[np.uint8], at: int, separator: int, bounds: NDArray, row: int
) -> tuple[int, int, bool]:
    """Where the line ends, how many fields it has, and whether any of them is filled."""
    line_or_field_ends = (NEWLINE, RETURN, TAB if separator == SPACE else NEWLINE)
    count, content, more = 0, False, True
    while more:
        while text[at] == SPACE or (text[at] == TAB and separator != TAB):
            at += 1
        start = at
        if text[at] == QUOTE:
            at += 1
            while text[at] not in (QUOTE, TAB, NEWLINE, RETURN):
                at += 1
        letter = text[at]
        while letter != separator and (letter > RETURN or letter not in line_or_field_ends):
            at += 1
            letter = text[at]
        end = at
        while end > start and text[end - 1] == SPACE:
            end -= 1
        if end - start > 1 and text[start] == QUOTE and text[end - 1] == QUOTE:
            start, end = start + 1, end - 1
        if count < bounds.shape[1]:
            bounds[row, count, 0], bounds[row, count, 1] = start, end
        count, content = count + 1, content or end > start
        more = letter != NEWLINE and letter != RETURN
        at += more
    for missing in range(count, bounds.shape[1]):
        bounds[row, missing, 0] = bounds[row, missing, 1] = at
    return at, count, content


@jitted
def as_integers(text: NDArray[np.uint8], bounds: NDArray, column: int) -> NDArray[np.int64]:
    """The value of each field that is plain digits, and NOT_DIGITS for the others."""
    values = np.empty(len(bounds), np.int64)
    for row in range(len(bounds)):
        start, end = bounds[row, column, 0], bounds[row, column, 1]
        value, digits = 0, 0 < end - start <= MOST_DIGITS
        for at in range(start, end):
            value = 10 * value + text[at] - ZERO
            digits &= ZERO <= text[at] <= ZERO + 9
        values[row] = value if digits else NOT_DIGITS
    return values


@jitted
def as_hashes(text: NDArray[np.uint8], bounds: NDArray, column: int) -> NDArray[np.uint64]:
    hashes = np.empty(len(bounds), np.uint64)
    for row in range(len(bounds)):
        hashes[row] = hash_name(text, bounds[row, column, 0], bounds[row, column, 1])
    return hashes


@jitted
def as_lines(text: NDArray[np.uint8], bounds: NDArray, column: int) -> NDArray[np.uint8]:
    """The fields end to end, each followed by a newline."""
    lines = np.empty(len(text) + len(bounds), np.uint8)
    filled = 0
    for row in range(len(bounds)):
        for at in range(bounds[row, column, 0], bounds[row, column, 1]):
            lines[filled] = text[at]
            filled += 1
        lines[filled] = NEWLINE
        filled += 1
    return lines[:filled]
