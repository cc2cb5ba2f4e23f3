"""Per-base reactivities: icSHAPE .out, .shape, .map, bedGraph, or one value per line."""

import math
from array import array
from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import by_plain_name, listing_with_lengths, plain_name
from iris_rna.formats.text import (
    MISSING_WORDS,
    NUMBER,
    FilePath,
    content_lines,
    excerpt,
    is_heading,
    split_fields,
    whole_number,
)
from iris_rna.model.rna import Rna, Span
from iris_rna.runtime.errors import FormatError

Values = NDArray[np.float64]
Lines = Iterable[tuple[int, str]]
# RNAstructure takes any value below this as missing; -999 is the usual one.
MISSING_BELOW = -500
MISSING_IN_BEDGRAPH = -1
LEAST_IDENTITY = 0.8


def read_reactivity(path: FilePath, rna: Rna) -> Values:
    """A value for each base of `rna`, NaN where there is none."""
    return ReactivityFile(path).require(rna)


class ReactivityFile:
    """A file read once, for any number of RNAs."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self._profiles: dict[str, tuple[int, str]] = {}
        self._tracks: dict[str, NDArray[np.float64]] = {}
        self._by_position: dict[int, tuple[float, str]] = {}
        self._lengths: dict[str, int] = {}
        lines = content_lines(path)
        for number, line in lines:
            fields = split_fields(line)
            if not line.startswith(("track ", "browser ")) and not is_heading(fields):
                self._parse(fields, chain([(number, line)], lines))
                break
        else:
            raise FormatError(path, "holds no reactivities.")
        self._alike = by_plain_name(self._lengths)

    @property
    def names(self) -> list[str]:
        """Of the file's RNAs; none for a format that has only positions."""
        return list(self._lengths)

    def stand_in_for(self, rna: Rna) -> str | None:
        """The name of the record that `require` takes although it is not the RNA's."""
        return self.names[0] if len(self.names) == 1 and self.for_rna(rna) is None else None

    def for_rna(self, rna: Rna) -> Values | None:
        """None if the file names its RNAs, and not this one. A misfit is an error."""
        if self._by_position:
            return self._positioned(rna)
        if name := self._find(rna.name):
            return self._whole(name, rna)
        if rna.locus and (name := self._find(rna.locus.contig)):
            values = np.concatenate([self._stretch(name, exon) for exon in rna.locus.exons])
            return values[::-1] if rna.locus.strand == "-" else values
        return None

    def require(self, rna: Rna) -> Values:
        """As `for_rna`, but the only RNA of a file is taken whatever its name."""
        values = self.for_rna(rna)
        if values is not None:
            return values
        if len(self._lengths) == 1 and not (rna.locus and self._tracks):
            return self._whole(next(iter(self._lengths)), rna)
        raise FormatError(
            self.path,
            f"has no values for {rna.name} ({len(rna):,} nt), only for "
            f"{listing_with_lengths(self._lengths)}. Give reactivities of the same sequence, "
            "under the same name.",
        )

    def _parse(self, first: list[str], lines: Lines) -> None:
        numbers = [whole_number(field) is not None for field in first[:3]]
        if len(first) == 4 and not _is_base(first[3]) and (not numbers[0] or all(numbers)):
            self._parse_bedgraph(lines)
        elif len(first) > 4 and numbers[1] and (not numbers[0] or len(first) > 8):
            self._parse_profiles(lines)
        else:
            self._parse_positions(lines)

    def _parse_profiles(self, lines: Lines) -> None:
        # A transcriptome has millions of values, so a row is converted only when it is asked for.
        for number, line in lines:
            name, length, *_ = [*split_fields(line[:2000]), ""]
            if name in self._profiles:
                raise FormatError(self.path, f"{name} is listed twice. Keep one row.", number)
            self._profiles[name] = number, line
            self._lengths[name] = self._position(length, "the RNA's length", number)

    def _parse_bedgraph(self, lines: Lines) -> None:
        tracks: dict[str, array] = {}
        for number, line in lines:
            if line.startswith("track "):
                continue
            fields = split_fields(line)
            if len(fields) != 4:
                raise FormatError(self.path, "a bedGraph row is name, start, end, value.", number)
            start = self._position(fields[1], "a start", number, lowest=0)
            end = self._position(fields[2], "an end beyond the start", number, lowest=start + 1)
            value = self._value(fields[3], number)
            run = (start, end, math.nan if value == MISSING_IN_BEDGRAPH else value, number)
            tracks.setdefault(fields[0], array("d")).extend(run)
        for name, flat in tracks.items():
            runs = np.reshape(flat, (-1, 4))
            self._lengths[name] = int(runs[:, 1].max())
            # An empty run stands first, so that every position has a run at or before it.
            runs = np.vstack([np.zeros(4), runs[~np.isnan(runs[:, 2])]])
            runs = runs[np.argsort(runs[:, 0], kind="stable")]
            if len(overlaps := runs[1:][runs[1:, 0] < runs[:-1, 1]]):
                cause = "this row overlaps another. Give one track, of one strand."
                raise FormatError(self.path, cause, int(overlaps[0, 3]))
            self._tracks[name] = runs

    def _parse_positions(self, lines: Lines) -> None:
        rows = [(number, split_fields(line)) for number, line in lines]
        if all(len(fields) == 1 for _, fields in rows):
            if all(whole_number(row[1][0]) == count for count, row in enumerate(rows, 1)):
                raise FormatError(self.path, "has positions, but no column of reactivities.")
            rows = [(row[0], [str(count), *row[1]]) for count, row in enumerate(rows, 1)]
        for number, (first, *fields) in rows:
            position = self._position(first, "a position counted from 1", number)
            if position in self._by_position:
                raise FormatError(self.path, f"position {position} is listed twice.", number)
            base = ""
            if len(fields) >= 3 and _is_base(fields[2]):
                base, fields = fields[2], fields[:1]
            elif fields and _is_base(fields[0]):
                base = fields.pop(0)
            if any(map(NUMBER.fullmatch, fields[1:])):
                cause = "expected 'position value' (.shape) or 'position value error base' (.map)."
                raise FormatError(self.path, cause, number)
            self._by_position[position] = self._value(fields[0] if fields else "", number), base

    def _position(self, field: str, meaning: str, line: int, lowest: int = 1) -> int:
        value = whole_number(field)
        if value is None or value < lowest:
            raise FormatError(self.path, f"expected {meaning}, but found {excerpt(field)}.", line)
        return value

    def _value(self, field: str, line: int) -> float:
        if field.lower() in MISSING_WORDS:
            return math.nan
        try:
            value = float(field.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.inf
        if math.isinf(value):
            cause = f"{excerpt(field)} is not a reactivity. Write a number, or -999 for none."
            raise FormatError(self.path, cause, line)
        return math.nan if value < MISSING_BELOW else value

    def _find(self, name: str) -> str | None:
        alike = [name] if name in self._lengths else self._alike.get(plain_name(name), [])
        return alike[0] if len(alike) == 1 else None

    def _whole(self, name: str, rna: Rna) -> Values:
        length = self._lengths[name]
        if length > len(rna) or (name in self._profiles and length < len(rna)):
            raise self._misfit(f"{name} has {length:,} positions", rna)
        return self._stretch(name, Span(0, len(rna)))

    def _stretch(self, name: str, span: Span) -> Values:
        if name in self._profiles:
            number, line = self._profiles[name]
            fields, length = split_fields(line)[3:], self._lengths[name]
            if len(fields) != length or length < span.end:
                cause = f"{name} needs {max(length, span.end):,} values, but has {len(fields):,}."
                raise FormatError(self.path, cause, number)
            return np.array([self._value(field, number) for field in fields[span.slice]])
        starts, ends, values, _ = self._tracks[name].T
        positions = np.arange(span.start, span.end)
        runs = np.searchsorted(starts, positions, "right") - 1
        return np.where(positions < ends[runs], values[runs], np.nan)

    def _positioned(self, rna: Rna) -> Values:
        last = max(self._by_position)
        # A file that lists every position states its RNA's length. One with holes does not.
        if last > len(rna) or last == len(self._by_position) < len(rna):
            raise self._misfit(f"it has {last:,} positions", rna)
        values = np.full(len(rna), np.nan)
        agreements = []
        for position, (value, base) in self._by_position.items():
            values[position - 1] = value
            if base.upper() not in ("", "N"):
                agreements.append(base.upper().replace("T", "U") == rna.sequence[position - 1])
        if agreements and np.mean(agreements) < LEAST_IDENTITY:
            raise self._misfit(f"only {np.mean(agreements):.0%} of its bases agree", rna)
        return values

    def _misfit(self, found: str, rna: Rna) -> FormatError:
        return FormatError(
            self.path,
            f"does not fit {rna.name} ({len(rna):,} nt): {found}. "
            "Give reactivities of the same sequence.",
        )


def _is_base(field: str) -> bool:
    return len(field) == 1 and field.isalpha()
