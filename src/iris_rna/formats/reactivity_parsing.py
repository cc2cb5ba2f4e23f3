"""Which format a file of reactivities has, and what its headings say of probe and strand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from xml.etree import ElementTree

from iris_rna.formats.columns import Header, plain
from iris_rna.formats.reactivity_columns import POSITIONS, VALUES, NamedColumns, without_clusters
from iris_rna.formats.reactivity_records import (
    Record,
    Values,
    named_probe,
    number_in,
    read_value,
    runs_of,
)
from iris_rna.formats.reactivity_rows import TRACK_LINE, Lines, records_by_order
from iris_rna.formats.text import (
    SEPARATORS,
    FilePath,
    content_lines,
    is_heading,
    split_at,
    split_fields,
    text_chunks,
)
from iris_rna.runtime.errors import FormatError

ROWS_SAMPLED = 20
STRAND_WORDS = {
    "+": r"(?<![a-z])(plus|fwd|forward|pos|positive|watson)(?![a-z])|[._(]\+[._)]",
    "-": r"(?<![a-z])(minus|rev|reverse|neg|negative|crick)(?![a-z])|[._(]-[.)]",
}


@dataclass(frozen=True)
class Parsed:
    records: list[Record]
    probe: str | None = None
    strand: str = ""  # that the file's name or its title gives


def parse_reactivities(path: FilePath) -> Parsed:
    """A folder is read as RNA Framework writes it, with an XML file per RNA."""
    if Path(path).is_dir():
        if not (parts := [_xml(file) for file in sorted(Path(path).glob("*.xml"))]):
            raise FormatError(path, "is a folder with no XML files of RNA Framework. Give a file.")
        probes = {part.probe for part in parts}
        records = [record for part in parts for record in part.records]
        return Parsed(records, probes.pop() if len(probes) == 1 else None)
    lines = content_lines(path)
    top = list(islice(lines, 1))
    if top and top[0][1].startswith(("<?xml", "<data")):
        return _xml(path)
    if top and top[0][1].startswith("Relationship,"):
        return _table(path, iter(without_clusters(path, top + list(lines))))
    return _table(path, chain(top, lines))


def _xml(path: FilePath) -> Parsed:
    def load(text: str, bases: str) -> Values:
        values = [read_value(path, field, None) for field in re.findall(r"[^,\s]+", text)]
        if len(values) != len(bases):
            raise FormatError(path, f"has {len(values):,} reactivities for {len(bases):,} bases.")
        return runs_of(values, bases)

    try:
        root = ElementTree.fromstring("\n".join(line for _, line in content_lines(path)))
    except ElementTree.ParseError as error:
        raise FormatError(path, f"is not whole XML ({error.msg.partition(':')[0]}).") from None
    records = []
    for transcript in root.iter("transcript"):
        bases = "".join(transcript.findtext("sequence", "").split())
        if bases and (text := transcript.findtext("reactivity")):
            runs, name = partial(load, text, bases), transcript.get("id", "")
            records.append(Record(name=name, length=len(bases), load=runs, whole=True))
    if not records:
        raise FormatError(path, "has no <sequence> with a <reactivity>, as rf-norm writes them.")
    return Parsed(records, "DMS" if set(root.get("reactive", "").upper()) == set("AC") else None)


def _is_unnamed_header(fields: list[str]) -> bool:
    """0, 1, 2 from pandas, or V1, V2 from R."""
    names = fields[1:] if fields[0] == "" else fields
    made_up = ([str(at) for at in range(len(names))], [f"V{at + 1}" for at in range(len(names))])
    return len(fields) > 1 and names in made_up


def _has_known_names(names: list[str]) -> bool:
    return len(names) > 1 and not set(map(plain, names)).isdisjoint(POSITIONS + VALUES)


def _is_row(line: str, above: str) -> bool:
    fields = split_fields(line)
    if line.startswith(TRACK_LINE) or (_is_unnamed_header(fields) and line != "0,1"):  # 0.1
        return False
    # Under column names, words with one number are no title.
    for separator in SEPARATORS:
        names, cells = split_at(above, separator), split_at(line, separator)
        numbers = (cell not in ("", "-") and number_in(cell) is not None for cell in cells)
        if len(names) == len(cells) and _has_known_names(names) and any(numbers):
            return True
    return not is_heading(fields)


def _without_first_field(lines: Lines) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        yield number, re.sub(r"^[^\s,;]+[ ]*[\t,; ]", "", line).strip() or "NA"


def _comments_above(path: FilePath, line: int) -> list[str]:
    _, text, _ = next(text_chunks(path, 1 << 16))
    return [each.lstrip("# ").strip() for each in text.split("\n")[: line - 1] if each[:1] == "#"]


def _named_columns(path: FilePath, heading: str, rows: Lines) -> tuple[NamedColumns, str] | None:
    for separator in SEPARATORS:
        names, sample = split_at(heading, separator), [split_at(r, separator) for _, r in rows]
        width = max(map(len, sample))
        # A row loses its empty last fields with the spaces around it.
        fits = width == len(Header(names, sample).names) or 2 < width < len(names)
        if width > 1 and fits and (columns := NamedColumns(path, names, sample)).fits:
            return columns, separator
    return None


def _table(path: FilePath, lines: Iterator[tuple[int, str]]) -> Parsed:
    headings: list[str] = []
    for number, line in lines:
        fields = split_fields(line)
        if _is_row(line, headings[-1] if headings else ""):
            sample = [(number, line), *islice(lines, ROWS_SAMPLED)]
            break
        headings.append(line)
    else:
        raise FormatError(path, "holds no reactivities.")
    headings = _comments_above(path, sample[0][0]) + headings
    heading, lines = headings[-1] if headings else "", chain(sample, lines)
    said = f"{Path(path).name} {' '.join(h for h in headings if h.startswith('track'))}".lower()
    strands = [strand for strand, words in STRAND_WORDS.items() if re.search(words, said)]
    strand = strands[0] if len(strands) == 1 else ""

    if heading and _is_unnamed_header(names := split_fields(heading)):
        if Header(names, [split_fields(row) for _, row in sample]).has_index:
            lines, fields = _without_first_field(lines), fields[1:]
    else:
        # A row of units may follow the names.
        for each in sorted(headings[:-3:-1], key=lambda h: not _has_known_names(split_fields(h))):
            if found := _named_columns(path, each, sample):
                columns, separator = found
                probe = columns.probe or named_probe(" ".join(headings[: headings.index(each)]))
                return Parsed(list(columns.records(lines, separator)), probe, strand)
    return Parsed(
        list(records_by_order(path, fields, lines)), named_probe(" ".join(headings)), strand
    )
