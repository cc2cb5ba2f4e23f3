"""Known structures: dot-bracket, CT, BPSEQ and lists of pairs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from pathlib import Path

from iris_rna.formats.columns import Header, is_numbered
from iris_rna.formats.names import listing_with_lengths, plain_name
from iris_rna.formats.text import (
    FilePath,
    content_lines,
    excerpt,
    is_heading,
    split_fields,
    whole_number,
)
from iris_rna.model.rna import Rna
from iris_rna.model.structure import Pairs, as_pairs, pairs_from_dot_bracket
from iris_rna.runtime.errors import FormatError, IrisError

Lines = list[tuple[int, str]]
LEAST_IDENTITY = 0.8
# Brackets, with the letters that stand for further pseudoknots, and then perhaps an energy.
DOT_BRACKET = re.compile(
    r"([A-Za-z]*[.()\[\]{}<>][.()\[\]{}<>A-Za-z,:_~-]*)(\s+[(\[{]?\s*[-+\d].*)?"
)
SEQUENCE = re.compile(r"[ACGTUNRYKMSWBDHVX ]+", re.IGNORECASE)
LINES_SEARCHED = 20
# The names of BPSEQ's columns, and of a pair list's.
COLUMN_NAMES = (
    ("position pos i index", "base nucleotide nt", "partner pair paired j"),
    ("i pos1 position1 left base1 nt1 start", "j pos2 position2 right base2 nt2 end"),
)
BPSEQ_COLUMNS = 3


@dataclass(frozen=True, eq=False)
class KnownStructure:
    """`sequence` and `dot_bracket` are None where the file does not give them."""

    name: str
    sequence: str | None
    pairs: Pairs
    dot_bracket: str | None = None

    @property
    def length(self) -> int:
        """0 for a list of pairs, which states none."""
        return len(self.sequence or self.dot_bracket or "")


def read_structures(path: FilePath) -> list[KnownStructure]:
    """Every structure of a file. Those without a name take the file's."""
    lines = _in_usual_order(list(content_lines(path)))
    for _, line in lines:
        if line[0] == ">" and not _is_dot_bracket(line):
            continue
        fields = split_fields(line)
        if _is_base_row(fields):
            return list(_base_tables(path, lines))
        if len(fields) >= 2 and None not in map(whole_number, fields[:2]):
            return [_pair_list(path, lines)]
        if _is_dot_bracket(line):
            return list(_dot_brackets(path, lines))
    raise FormatError(path, "holds no structure. Give dot-bracket, CT, BPSEQ or a list of pairs.")


def _in_usual_order(lines: Lines) -> Lines:
    """A table of pairs or bases without its header and index, and with named columns in order."""
    table = [split_fields(line) for _, line in lines[:LINES_SEARCHED]]
    above = list(
        takewhile(lambda row: is_heading(row) or is_numbered(row) or row == ["", "0", "1"], table)
    )
    if not above or len(above) == len(table) or len(above[-1]) < 2 or lines[0][1][0] == ">":
        return lines
    header = Header(above[-1], table[len(above) :])
    for columns in COLUMN_NAMES:
        places = [header.find(*names.split()) for names in columns]
        if None not in places:
            break
    else:
        # A title of few words must not pass for a header that lacks the index's name.
        if not Header(above[-1]).has_index and above[-1][:2] != ["V1", "V2"]:
            return lines
        if not header.has_index:
            return lines
        places = list(range(1, len(header.names)))
    rows = ((number, dict(enumerate(split_fields(line)))) for number, line in lines[len(above) :])
    return [(number, "\t".join(row.get(at or 0, "?") for at in places)) for number, row in rows]


def read_structure(path: FilePath, rna: Rna) -> Pairs:
    """The pairs of the RNA's first structure in the file."""
    return structures_of(path, read_structures(path), rna)[0].pairs


def structures_of(path: FilePath, records: list[KnownStructure], rna: Rna) -> list[KnownStructure]:
    """Those with the RNA's name or sequence, or all if they are of one RNA."""
    chosen = (
        [each for each in records if rna.name == each.name]
        + [each for each in records if rna.name != each.name and rna.sequence == each.sequence]
        or [record for record in records if plain_name(record.name) == plain_name(rna.name)]
        or (records if len({(r.sequence, r.length) for r in records}) == 1 else [])
    )
    if not chosen:
        lengths = listing_with_lengths({record.name: record.length for record in records})
        raise FormatError(
            path, f"has no structure of {rna.name} ({len(rna):,} nt), only {lengths}."
        )
    for record in chosen:
        _require_fit(path, record, rna)
    return chosen


def _require_fit(path: FilePath, record: KnownStructure, rna: Rna) -> None:
    if record.length and record.length != len(rna):
        found = f"it has {record.length:,} nt"
    elif (last := record.pairs.max(initial=-1) + 1) > len(rna):
        found = f"it pairs base {last:,}"
    elif record.sequence and sum(map(eq, record.sequence, rna.sequence)) < LEAST_IDENTITY * len(
        rna
    ):
        found = "its bases differ"
    else:
        return
    raise FormatError(
        path,
        f"the structure does not fit {rna.name} ({len(rna):,} nt): {found}. "
        "Give a structure of the same sequence.",
    )


def _is_dot_bracket(line: str) -> bool:
    found = DOT_BRACKET.fullmatch(line)
    return found is not None and 2 * sum(map(str.isalpha, found[1])) < len(found[1])


def _is_base_row(fields: list[str]) -> bool:
    return (
        len(fields) >= BPSEQ_COLUMNS
        and len(fields[1]) == 1
        and fields[1].isalpha()
        and None not in map(whole_number, [fields[0], *fields[2:5]])
    )


def _as_rna(bases: str) -> str:
    return bases.upper().replace("T", "U").replace(" ", "")


def _dot_brackets(path: FilePath, lines: Lines) -> Iterator[KnownStructure]:
    """Sequences and structures may be wrapped, and a sequence may have several structures."""
    name, sequence, brackets, began = Path(path).stem, "", "", 0
    started = sequence_is_used = False
    for number, line in [*lines, (0, ">")]:
        is_header = line[0] == ">" and (line == ">" or not _is_dot_bracket(line))
        continues = not is_header and DOT_BRACKET.fullmatch(line)
        if brackets and (not continues or (sequence and len(brackets) >= len(sequence))):
            yield _from_dot_bracket(path, began, name, sequence, brackets)
            brackets, sequence_is_used = "", True
        if is_header:
            name, started = next(iter(line[1:].split()), Path(path).stem), True
            sequence = ""
        elif continues and (sequence or started or _is_dot_bracket(line)):
            began = began if brackets else number
            brackets, started = brackets + continues[1], True
        elif SEQUENCE.fullmatch(line):
            sequence = _as_rna(line if sequence_is_used else sequence + line)
            started, sequence_is_used = True, False
        elif started:
            raise FormatError(path, f"{excerpt(line)} is no sequence and no dot-bracket.", number)


def _from_dot_bracket(
    path: FilePath, line: int, name: str, sequence: str, brackets: str
) -> KnownStructure:
    if sequence and len(sequence) != len(brackets):
        cause = f"{name} has {len(sequence):,} bases, but its structure has {len(brackets):,}."
        raise FormatError(path, cause, line)
    try:
        return KnownStructure(name, sequence or None, pairs_from_dot_bracket(brackets), brackets)
    except IrisError as error:
        raise FormatError(path, str(error), line) from error


def _base_tables(path: FilePath, lines: Lines) -> Iterator[KnownStructure]:
    """CT and BPSEQ: a row per base, with its partner or 0."""
    title: list[str] = []
    rows: list[tuple[int, str, int]] = []
    for index, (number, line) in enumerate(lines):
        fields = split_fields(line)
        if not _is_base_row(fields):
            following = split_fields(lines[index + 1][1]) if index + 1 < len(lines) else []
            if rows:
                if not following or (_is_base_row(following) and following[0] != "1"):
                    raise FormatError(path, f"{excerpt(line)} is not a CT or BPSEQ row.", number)
                yield _from_base_rows(path, title, rows)
            title, rows = fields, []
        elif whole_number(fields[0]) != len(rows) + 1 or len(fields) == BPSEQ_COLUMNS + 1:
            raise FormatError(path, f"expected the whole row of base {len(rows) + 1}.", number)
        else:
            partner = whole_number(fields[2 if len(fields) == BPSEQ_COLUMNS else 4]) or 0
            rows.append((number, fields[1], partner))
    if rows:
        yield _from_base_rows(path, title, rows)
    elif whole_number(title[0]) is not None:
        raise FormatError(path, "no bases follow this header. Is the file truncated?", number)


def _from_base_rows(
    path: FilePath, title: list[str], rows: list[tuple[int, str, int]]
) -> KnownStructure:
    stated = whole_number(title[0]) if title else None
    if stated is not None and stated != len(rows):
        cause = f"the header promises {stated:,} bases, but {len(rows):,} follow. Is it truncated?"
        raise FormatError(path, cause, rows[-1][0])
    for base, (number, _, partner) in enumerate(rows, 1):
        if partner and (partner == base or partner > len(rows) or rows[partner - 1][2] != base):
            cause = f"base {base} pairs with {partner}, which does not pair with it."
            raise FormatError(path, cause, number)
    words = re.sub(r"(?i)(energy|dG)\s*=\s*\S+", "", " ".join(title[1:])).split()
    return KnownStructure(
        words[0] if stated is not None and words else Path(path).stem,
        _as_rna("".join(base for _, base, _ in rows)),
        as_pairs([(i, row[2] - 1) for i, row in enumerate(rows) if row[2] > i]),
    )


def _pair_list(path: FilePath, lines: Lines) -> KnownStructure:
    pairs: set[tuple[int, int]] = set()
    for number, line in lines:
        fields = split_fields(line)
        if not pairs and is_heading(fields):
            continue
        i, j = (whole_number(field) or 0 for field in [*fields, ""][:2])
        if min(i, j) < 1 or i == j:
            raise FormatError(path, f"{excerpt(line)} is not two positions counted from 1.", number)
        pairs.add((min(i, j) - 1, max(i, j) - 1))
    return KnownStructure(Path(path).stem, None, as_pairs(sorted(pairs)))
