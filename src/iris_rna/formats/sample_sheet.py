"""The table of an experiment's samples, their conditions and their files."""

from collections.abc import Iterator
from itertools import islice, product
from os.path import expanduser
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from iris_rna.formats.columns import Header
from iris_rna.formats.text import (
    MISSING_WORDS,
    SEPARATORS,
    FilePath,
    content_lines,
    require_content,
    split_at,
)
from iris_rna.model.sample import Condition, Design, Sample
from iris_rna.runtime.errors import FormatError

COLUMNS = ("sample", "condition", "reads")
MOST_ROWS = 2_000
TITLE_LINES = 20


class _Row(NamedTuple):
    line: int
    sample: str
    condition: str
    reads: str
    control: str


def _table(path: FilePath) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, below any title, and the numbered rows."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise FormatError(path, "is a workbook. Save the sheet as CSV or as tab-separated text.")
    lines = list(islice(content_lines(path, margins=" "), MOST_ROWS + TITLE_LINES + 1))
    for (at, (_, line)), separator in product(enumerate(lines[:TITLE_LINES]), SEPARATORS):
        if None not in map(Header(heading := split_at(line, separator)).find, COLUMNS):
            return heading, [(n, split_at(row, separator)) for n, row in lines[at + 1 :]]
    cause = "needs a header with the columns sample, condition and reads, and may have control."
    raise FormatError(path, cause)


def _rows(path: FilePath) -> Iterator[_Row]:
    heading, rows = _table(path)
    if not 0 < len(rows) <= MOST_ROWS:
        raise FormatError(path, f"needs from 1 to {MOST_ROWS:,} rows below its header.")
    # R leaves the column of row numbers out of its header.
    numbered = all(fields[0].isdigit() for _, fields in rows)
    header = Header(heading, [fields for _, fields in rows] if numbered else ())
    places = [header.find(name) for name in (*COLUMNS, "control")]
    for number, fields in rows:
        if any(fields[len(header.names) :]):
            cause = "this row has more cells than the header. Give each file a row of its own."
            raise FormatError(path, cause, number)
        cells = ["" if at is None or at >= len(fields) else fields[at] for at in places]
        for name, cell in zip(COLUMNS, cells, strict=False):
            if not cell:
                raise FormatError(path, f"the column {name} is empty.", number)
        yield _Row(number, *cells)


def _file(path: FilePath, row: _Row, name: str) -> Path:
    # Path.expanduser raises if what follows the ~ is no user's name.
    file = Path(path).parent / expanduser(name)  # noqa: PTH111
    try:
        require_content(file)
    except FormatError as error:
        cause = f"sample {row.sample}: {error} Paths are relative to the sheet."
        raise FormatError(path, cause, row.line) from None
    return file


def read_sample_sheet(path: FilePath) -> Design:
    """Rows with one sample name are its files. Several samples may share a control."""
    first_row: dict[str, _Row] = {}
    files: dict[str, list[Path]] = {}
    controls: dict[str, set[Path]] = {}
    uses: dict[Path, tuple[str, _Row]] = {}
    spellings: dict[str, _Row] = {}
    for row in _rows(path):
        if (first := first_row.setdefault(row.sample, row)).condition != row.condition:
            cause = (
                f"sample {row.sample} is in condition {first.condition} on line {first.line}. "
                "Give each sample a name of its own."
            )
            raise FormatError(path, cause, row.line)
        like = spellings.setdefault(normalize("NFKC", row.condition).casefold().rstrip("."), row)
        if like.condition != row.condition:
            cause = f"{row.condition} is spelled {like.condition} on line {like.line}. Use one."
            raise FormatError(path, cause, row.line)
        given = {"reads": row.reads}
        if row.control.lower() not in MISSING_WORDS:
            given["control"] = row.control
        for role, name in given.items():
            file = _file(path, row, name)
            earlier_role, earlier = uses.setdefault(file.resolve(), (role, row))
            if earlier_role != role or (role == "reads" and earlier is not row):
                cause = f"{name} is used twice: it is the {earlier_role} on line {earlier.line}."
                raise FormatError(path, cause, row.line)
            if role == "reads":
                files.setdefault(row.sample, []).append(file)
            else:
                controls.setdefault(row.sample, set()).add(file)
    control_of = {name: Sample(str(min(own)), sorted(own)) for name, own in controls.items()}
    conditions = []
    for condition in (row.condition for row in spellings.values()):
        names = tuple(name for name, row in first_row.items() if row.condition == condition)
        own = dict.fromkeys(control_of[name].name for name in names if name in control_of)
        conditions.append(Condition(condition, names, tuple(own)))
    samples = tuple(Sample(name, own) for name, own in files.items())
    return Design(samples, tuple(conditions), tuple(dict.fromkeys(control_of.values())))
