"""Constraints as dot-brackets, with or without names and sequences, and perhaps wrapped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from iris_rna.formats.names import listing, plain_name
from iris_rna.formats.structures import SEQUENCE
from iris_rna.formats.text import FilePath, content_lines, excerpt
from iris_rna.model.constraints import Constraints
from iris_rna.model.rna import Rna
from iris_rna.runtime.errors import FormatError, IrisError

# Symbols that we refuse are matched too, so that the error can name their base.
CONSTRAINT = re.compile(r"([.()xX\[\]{}<>|,+_-]+)(\s+[(\[{]?\s*[-+\d].*)?")


@dataclass
class _Record:
    line: int
    name: str = ""
    sequence: str = ""
    lines: list[str] = field(default_factory=list)


def _records(path: FilePath) -> list[_Record]:
    records: list[_Record] = []
    for number, line in content_lines(path):
        marks = CONSTRAINT.fullmatch(line)
        if line[0] == ">" and not marks:
            records.append(_Record(number, next(iter(line[1:].split()), "")))
        elif marks or SEQUENCE.fullmatch(line):
            if not records or (records[-1].lines and not marks):
                records.append(_Record(number))
            if marks:
                records[-1].lines.append(marks[1])
            else:
                records[-1].sequence += line
        elif records or {*"()"} <= {*line} or ".." in line:  # and otherwise a title
            raise FormatError(path, f"{excerpt(line)} is no sequence and no constraint.", number)
    if not (records := [record for record in records if record.lines]):
        raise FormatError(path, "holds no constraint. Give a line of ( ) x and dots.")
    return records


class ConstraintFile:
    """A record is for the one of `names` that it has or, if it has none, for a run's only RNA."""

    def __init__(self, path: FilePath, names: Sequence[str]) -> None:
        self.path, self._names = path, names
        known = {plain_name(name): name for name in names} | {name: name for name in names}
        self._records: dict[str | None, list[_Record]] = {}
        for record in _records(path):
            name = known.get(record.name) or known.get(plain_name(record.name))
            self._records.setdefault(name, []).append(record)

    def of(self, rna: Rna, *, alone: bool) -> Constraints:
        lines, records = [], self._records.get(rna.name, [])
        if unnamed := self._records.get(None):
            if not alone or len(self._records) > 1:
                cause = (
                    f"put > and the name of its RNA above this constraint: {listing(self._names)}."
                )
                raise FormatError(self.path, cause, unnamed[0].line)
            records = unnamed
        for record in records:
            if record.sequence and Rna(rna.name, record.sequence).sequence != rna.sequence:
                cause = f"this sequence is not that of {rna.name} ({len(rna):,} nt)."
                raise FormatError(self.path, cause, record.line)
            text = "".join(record.lines)
            size = len(text) if len(text) % len(rna) else len(rna)
            lines += [text[start : start + size] for start in range(0, len(text), size)]
        try:
            return Constraints.of(rna.sequence, lines)
        except IrisError as error:
            raise FormatError(self.path, f"for {rna.name}, {error}") from None
