"""Opening users' files, plain or compressed, and splitting their lines into fields."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from iris_rna.runtime.errors import FormatError

FilePath = str | PathLike[str]
CHUNK_SIZE = 1 << 22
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

    def read(self, size: int, *, finish_line: bool = False) -> Any:
        try:
            chunk = self._content.read(size)
            return chunk + self._content.readline() if finish_line else chunk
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


def text_chunks(path: FilePath, size: int = CHUNK_SIZE) -> Iterator[tuple[int, str, float]]:
    """Runs of whole lines: the first one's number, the text, and the share of the file read."""
    number = 1
    with opened(path, text=True) as stream:
        while chunk := stream.read(size, finish_line=True):
            if "\0" in chunk:
                raise FormatError(
                    path, "is not plain text. Check that it is the right file, saved as UTF-8."
                )
            yield number, chunk.removesuffix("\n"), stream.share_read
            number += chunk.count("\n")


def content_lines(path: FilePath, size: int = CHUNK_SIZE) -> Iterator[tuple[int, str]]:
    """Numbered lines, without outer spaces, blank lines, empty table rows and # comments."""
    for first, chunk, _ in text_chunks(path, size):
        for number, line in enumerate(chunk.split("\n"), first):
            line = line.strip()
            if line.strip(',;"\t ') and not COMMENT.match(line):
                yield number, line


def split_at(line: str, separator: str) -> list[str]:
    if separator in ",;" and '"' in line:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        fields = line.split(None if separator == ANY_SPACE else separator)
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


def excerpt(text: str, width: int = 60) -> str:
    return repr(text if len(text) <= width else text[: width - 3] + "...")
