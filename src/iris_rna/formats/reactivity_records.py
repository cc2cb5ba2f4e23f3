"""What every format of reactivities is read into."""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.text import MISSING_WORDS, FilePath, excerpt, whole_number
from iris_rna.runtime.errors import FormatError

Values = NDArray[np.float64]
# RNAstructure takes any value below this as missing; -999 is the usual one.
MISSING_BELOW = -500
UNKNOWN_BASE = ord("N")
STRANDS = ("+", "-")
PROBE_WORDS = {
    "DMS": r"(?i:dms(map(seq)?|seq)?)",
    "icSHAPE": r"(?i:icshape|nai-?n3)",
    # In lower case, "shape" is what many call any reactivity.
    "SHAPE": r"SHAPE|(?i:1m7|1m6|nmia|2a3|5nia|fai|nai(?!-?n3))",
}


@dataclass(frozen=True, kw_only=True)
class Record:
    """Values along one sequence. `name` is empty if the file does not give it.

    `load` gives sorted rows of start, end, value and the base's ASCII code. `length` is the last
    position; `whole` says that the sequence ends there. `transcript` and `strand` tell apart the
    records of one contig.
    """

    name: str
    length: int
    load: Callable[[], Values]
    whole: bool = False
    transcript: str = ""
    strand: str = ""

    @cached_property
    def runs(self) -> Values:
        return self.load()

    @cached_property
    def has_bases(self) -> bool:
        return bool((self.runs[:, 3] != UNKNOWN_BASE).any())

    def at(self, positions: NDArray) -> tuple[Values, str]:
        """The values, NaN where there is none, and the bases, N where they are not given."""
        rows = self.runs[np.searchsorted(self.runs[:, 0], positions, "right") - 1]
        inside = (rows[:, 0] <= positions) & (positions < rows[:, 1])
        bases = np.where(inside, rows[:, 3], UNKNOWN_BASE).astype(np.uint8)
        return np.where(inside, rows[:, 2], np.nan), bases.tobytes().decode().replace("T", "U")


def runs_of(values: list[float], bases: str = "") -> Values:
    """For a value per base, from the first."""
    starts = np.arange(len(values))
    codes = [base_code(base) for base in bases] or [UNKNOWN_BASE] * len(values)
    return np.column_stack([starts, starts + 1, values, codes])


class Collector:
    """Gathers a table's rows, in any order, into records."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self._rows: dict[tuple[str, str, str], array] = {}

    def add(
        self,
        line: int,
        start: int,
        end: int,
        value: float,
        base: str = "",
        name: str = "",
        transcript: str = "",
        strand: str = "",
    ) -> None:
        rows = self._rows.setdefault((name, transcript, strand), array("d"))
        rows.extend((start, end, value, base_code(base), line))

    def records(self, *, whole: bool = False) -> Iterator[Record]:
        for (name, transcript, strand), flat in self._rows.items():
            runs = np.reshape(flat, (-1, 5))
            length = int(runs[:, 1].max())
            # A track may lay values over a stretch that it has marked as missing.
            if name and (telling := ~np.isnan(runs[:, 2]) | (runs[:, 3] != UNKNOWN_BASE)).any():
                runs = runs[telling]
            runs = runs[np.argsort(runs[:, 0], kind="stable")]
            if len(overlaps := runs[1:][runs[1:, 0] < runs[:-1, 1]]):
                _, position, _, _, line = overlaps[0]
                cause = "this row overlaps another. Give one track, of one strand."
                cause = cause if name else f"position {position:.0f} is listed twice."
                raise FormatError(self.path, cause, int(line))
            yield Record(
                name=name,
                length=length,
                load=runs[:, :4].view,
                whole=whole,
                transcript=transcript,
                strand=strand,
            )


def is_base(field: str) -> bool:
    return len(field) == 1 and field.isascii() and field.isalpha()


def base_code(field: str) -> int:
    return ord(field.upper()) if is_base(field) else UNKNOWN_BASE


def number_in(field: str) -> float | None:
    """NaN for a missing value, and None for a field that is no number."""
    if field.lower() in MISSING_WORDS:
        return math.nan
    try:
        value = float(field.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return None if math.isinf(value) else math.nan if value < MISSING_BELOW else value


def read_value(path: FilePath, field: str, line: int | None) -> float:
    if (value := number_in(field)) is None:
        cause = f"{excerpt(field)} is not a reactivity. Write a number, or -999 for none."
        raise FormatError(path, cause, line)
    return value


def read_position(path: FilePath, field: str, meaning: str, line: int, lowest: int = 1) -> int:
    value = whole_number(field)
    if value is None or value < lowest:
        raise FormatError(path, f"expected {meaning}, but found {excerpt(field)}.", line)
    return value


def named_probe(text: str) -> str | None:
    """The probe that a title or a column's name mentions, if it mentions just one."""
    found = [
        probe
        for probe, word in PROBE_WORDS.items()
        if re.search(rf"(?<![A-Za-z0-9])({word})(?![A-Za-z0-9])", text)
    ]
    return found[0] if len(found) == 1 else None
