"""Opening users' files, plain or compressed, and splitting their lines into fields."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from iris_rna.runtime.errors import FormatError

FilePath = str | PathLike[str]
CHUNK_SIZE = 1 << 22
# Enough for a value per base of any RNA. Without a limit, a small gzip could fill the memory.
LONGEST_LINE = 1 << 23
LONGEST_EXCERPT = 60
ANY_SPACE = " "
MISSING_WORDS = frozenset({"", "null", "na", "n/a", "#n/a", "nan", "none", "*", ".", "-"})
# A spreadsheet's error cell, such as #N/A or #DIV/0!, starts no comment.
COMMENT = re.compile(r'"?#(?!N/A|[A-Z/0]+[!?])')
NUMBER = re.compile(r"[-+]?(\d[\d,]*(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
WHOLE_AS_REAL = re.compile(r"\d{1,15}\.00?|\d(\.\d+)?[eE]\+?0?\d", re.ASCII)
SEPARATORS = ("\t", ";", ",", ANY_SPACE)


class Stream:
    """A file's decompressed content. Damage of any kind is a `FormatError`."""

    def __init__(self, path: FilePath, raw: IO[bytes], content: IO[Any]) -> None:
        self.path, self._raw, self._content = path, raw, content
        self._size = Path(path).stat().st_size

    def read(self, size: int, *, to_line_end: bool = False) -> Any:
        try:
            return self._content.readline(size) if to_line_end else self._content.read(size)
        except MemoryError:
            raise
        except Exception as error:  # Each decompressor has exceptions of its own.
            raise damaged(self.path, str(error)) from error

    @property
    def share_read(self) -> float:
        return self._raw.tell() / self._size


def damaged(path: FilePath, sign: str) -> FormatError:
    return FormatError(path, f"the file is truncated or damaged ({sign}). Copy or make it again.")


def require_content(path: FilePath) -> None:
    file = Path(path)
    if not file.exists():
        raise FormatError(path, "no such file. Check the path.")
    if not file.is_file():
        raise FormatError(path, f"is a {'folder' if file.is_dir() else 'pipe'}. Give a file.")
    if not file.stat().st_size:
        raise FormatError(path, "the file is empty.")


@contextmanager
def opened(path: FilePath, *, text: bool = False) -> Iterator[Stream]:
    require_content(path)
    with Path(path).open("rb") as raw, xopen(raw, "rb", threads=0) as content:
        if text:
            with TextIOWrapper(content, encoding="utf-8-sig", errors="replace") as decoded:
                yield Stream(path, raw, decoded)
        else:
            yield Stream(path, raw, content)


def text_chunks(
    path: FilePath, size: int = CHUNK_SIZE, longest_line: int = LONGEST_LINE
) -> Iterator[tuple[int, str, float]]:
    """Runs of whole lines: the first one's number, the text, and the share of the file read."""
    number = 1
    with opened(path, text=True) as stream:
        while chunk := stream.read(size):
            rest = "" if "\0" in chunk else stream.read(longest_line, to_line_end=True)
            chunk += rest
            if "\0" in chunk:
                raise FormatError(
                    path, "is not plain text. Check that it is the right file, saved as UTF-8."
                )
            if len(rest) == longest_line:
                cause = f"this line has over {longest_line:,} characters. Is it the right file?"
                raise FormatError(path, cause, number + chunk.count("\n", 0, -1))
            # Files joined with `cat` keep their byte-order marks.
            yield number, chunk.removesuffix("\n").replace("\ufeff", ""), stream.share_read
            number += chunk.count("\n")


def content_lines(
    path: FilePath,
    size: int = CHUNK_SIZE,
    longest_line: int = LONGEST_LINE,
    margins: str | None = None,
) -> Iterator[tuple[int, str]]:
    """Numbered lines, without outer spaces or `margins`, empty lines and rows, and # comments."""
    for first, chunk, _ in text_chunks(path, size, longest_line):
        for number, line in enumerate(chunk.split("\n"), first):
            line = line.strip(margins)
            if line.strip(',;"\t ') and not COMMENT.match(line):
                yield number, line


def split_at(line: str, separator: str) -> list[str]:
    if separator == "\t" or '"' not in line:
        fields = line.split(None if separator == ANY_SPACE else separator)
    elif separator == ANY_SPACE:
        fields = re.findall(r'"[^"\t]*"\S*|\S+', line)
    else:
        fields = re.findall(rf'\s*+((?:"[^"]*")*+[^{separator}]*){separator}', line + separator)
    return [field.strip().strip('"') for field in fields]


def split_fields(line: str) -> list[str]:
    """The fields of a line of numbers and one-word names, whatever separates them."""
    for separator in ("\t",) if "\t" in line else (";", ","):
        fields = split_at(line, separator)
        if len(fields) > 1 and not any(" " in field for field in fields):
            while not fields[-1] and len(fields) > 2:
                fields.pop()
            return fields
    return split_at(line, ANY_SPACE)


def whole_number(field: str) -> int | None:
    """Also 12.0 as spreadsheets write it, and 1e+05 as R does; not 1.000, which is ambiguous."""
    if field.isascii() and field.isdigit() and len(field) < 16:
        return int(field)
    if WHOLE_AS_REAL.fullmatch(field) and float(field).is_integer():
        return int(float(field))
    return None


def is_heading(fields: list[str]) -> bool:
    """Whether a line above a table is a title or column names, rather than a faulty row."""
    numbers = sum(NUMBER.fullmatch(field) is not None for field in fields)
    if fields[0].lower() in MISSING_WORDS | {"inf"}:
        return not numbers and len(fields) > 1
    return numbers == 0 or (numbers == 1 and fields[0][0].isalpha())


def starts_with_a_name(fields: list[str], names: Collection[str]) -> bool:
    """Whether a line that starts with # is a row: of one of `names`, or with both arms on it."""
    return fields[0] in names or (bool(fields[0].strip("#")) and fields[0] in fields[3:])


def excerpt(text: str) -> str:
    return repr(text if len(text) <= LONGEST_EXCERPT else text[: LONGEST_EXCERPT - 3] + "...")
