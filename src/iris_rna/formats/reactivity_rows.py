"""Reactivities whose columns are known by their order: .out, .shape, .map, bedGraph, a column."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import partial

from iris_rna.formats.reactivity_records import (
    STRANDS,
    Collector,
    Record,
    Values,
    is_base,
    number_in,
    read_position,
    read_value,
    runs_of,
)
from iris_rna.formats.text import NUMBER, FilePath, split_fields, whole_number
from iris_rna.runtime.errors import FormatError

Lines = Iterable[tuple[int, str]]
MISSING_IN_BEDGRAPH = -1
TRACK_LINE = ("track ", "track\t", "browser ")
DECIMAL_COMMA = re.compile(r'"?(-?\d+),\d+([eE][-+]?\d+)?"?')


def records_by_order(path: FilePath, first: list[str], lines: Lines) -> Iterable[Record]:
    numbers = [whole_number(field) is not None for field in first[:3]]
    if len(first) == 4 and not is_base(first[3]) and (not numbers[0] or all(numbers)):
        return _bedgraph(path, lines)
    if 4 < len(first) <= 7 and all(numbers[1:]) and any(map(_is_label, first[3:])):
        return _bedgraph(path, lines)
    if len(first) > 4 and numbers[1] and (not numbers[0] or len(first) > 8):
        return _profiles(path, lines)
    return _positions(path, list(lines))


def _is_label(field: str) -> bool:
    return field in STRANDS or number_in(field) is None


def _profiles(path: FilePath, lines: Lines) -> Iterator[Record]:
    # A transcriptome has millions of values, so a row is converted only when it is asked for.
    def load(name: str, length: int, number: int, line: str) -> Values:
        if len(fields := split_fields(line)[3:]) != length:
            cause = f"{name} needs {length:,} values, but has {len(fields):,}."
            raise FormatError(path, cause, number)
        return runs_of([read_value(path, field, number) for field in fields])

    seen = set()
    for number, line in lines:
        name, stated, *_ = [*split_fields(line[:2000]), ""]
        if name in seen:
            raise FormatError(path, f"{name} is listed twice. Keep one row.", number)
        seen.add(name)
        length = read_position(path, stated, "the RNA's length", number)
        runs = partial(load, name, length, number, line)
        yield Record(name=name, length=length, load=runs, whole=True)


def track_span(path: FilePath, start: str, end: str, line: int) -> tuple[int, int]:
    first = read_position(path, start, "a start", line, lowest=0)
    return first, read_position(path, end, "an end beyond the start", line, lowest=first + 1)


def track_value(path: FilePath, field: str, line: int) -> float:
    value = read_value(path, field, line)
    return math.nan if value == MISSING_IN_BEDGRAPH else value


def _bedgraph(path: FilePath, lines: Lines) -> Iterator[Record]:
    """icSHAPE adds the transcript and its base. BED has a name, the value and the strand."""
    collector = Collector(path)
    for number, line in lines:
        if line.startswith(TRACK_LINE):
            continue
        if len(fields := split_fields(line)) < 4:
            raise FormatError(path, "a bedGraph row is name, start, end, value.", number)
        name, start, end, value, *more = fields
        strand = base = transcript = ""
        if len(more) > 1 and more[1] in (*STRANDS, ".") and NUMBER.fullmatch(more[0]):
            if value != "." and number_in(value) is not None:
                cause = "either column 4 or column 5 may be the reactivity. Add a header."
                raise FormatError(path, cause, number)
            value, more = more[0], more[1:]
        for field in more:
            if field in STRANDS:
                strand = field
            elif is_base(field):
                base = field
            elif number_in(field) is None:
                transcript = field
        span, found = track_span(path, start, end, number), track_value(path, value, number)
        collector.add(number, *span, found, base, name, transcript, strand)
    return collector.records()


def _has_decimal_commas(lines: list[tuple[int, str]]) -> bool:
    """0,25 is one value and not a position with its value, if what precedes the comma repeats."""
    found = [DECIMAL_COMMA.fullmatch(line) for _, line in lines if len(split_fields(line)) > 1]
    wholes = [match[1] for match in found if match]
    return all(found) and (2 * len(set(wholes)) <= len(wholes) or len(found) < len(lines) / 2)


def _positions(path: FilePath, lines: list[tuple[int, str]]) -> Iterator[Record]:
    collector = Collector(path)
    if _has_decimal_commas(lines):  # or no second field at all
        column = [(number, line.strip('"')) for number, line in lines]
        if all(whole_number(field) == count for count, (_, field) in enumerate(column, 1)):
            raise FormatError(path, "has positions, but no column of reactivities.")
        for start, (number, field) in enumerate(column):
            collector.add(number, start, start + 1, read_value(path, field, number))
        return collector.records(whole=True)
    for number, line in lines:
        first, *fields = split_fields(line)
        position, base = read_position(path, first, "a position counted from 1", number), ""
        if len(fields) >= 3 and is_base(fields[2]):
            base, fields = fields[2], fields[:1]
        elif fields and is_base(fields[0]):
            base = fields.pop(0)
        elif len(fields) == 2 and is_base(fields[1]):
            base = fields.pop()
        if any(map(NUMBER.fullmatch, fields[1:])):
            cause = "expected 'position value' (.shape) or 'position value error base' (.map)."
            raise FormatError(path, cause, number)
        value = read_value(path, fields[0] if fields else "", number)
        collector.add(number, position - 1, position, value, base)
    return collector.records()
