"""Writing duplexes as BEDPE: no header, a row per duplex, the 5' arm first."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from iris_rna.formats.fields import TAB, ZERO
from iris_rna.formats.text import FilePath, text_chunks
from iris_rna.model.duplexes import Duplexes, Extent
from iris_rna.runtime.atomic import replacing
from iris_rna.runtime.errors import FormatError
from iris_rna.runtime.jit import inlined, jitted

# The name column says who wrote the row and what it holds, so that it reads back the same.
ROW_NAMES = {
    Extent.WHOLE_ARMS: "iris",
    Extent.LEFTMOST_BASES: "iris:leftmost-bases",
    Extent.JUNCTION_SIDES: "iris:junction-sides",
}
GROUP_SUFFIX = ":group"
ENDINGS = tuple(f"{ROW_NAMES[kind]}{end}\t1\t+\t+" for end in ("", GROUP_SUFFIX) for kind in Extent)
ROWS_AT_ONCE = 50_000
WIDEST_NUMBER = 11


def write_bedpe(path: FilePath, duplexes: Mapping[str, Duplexes]) -> None:
    """A duplex that stands for several reads is written once for each. `.gz` compresses."""
    padded = np.array([f"{ending}\n".encode() for ending in ENDINGS])
    endings = padded.view(np.uint8).reshape(len(ENDINGS), -1)
    with replacing(path) as partial, xopen(partial, "wb", threads=0) as output:
        for name, table in duplexes.items():
            letters = np.frombuffer(f"{name}\t".encode(), np.uint8)
            kinds = table.extent + len(Extent) * (table.counts > 1)
            for start in range(0, len(table), ROWS_AT_ONCE):
                rows = slice(start, start + ROWS_AT_ONCE)
                text = _rows(letters, table.arms[rows], table.counts[rows], kinds[rows], endings)
                output.write(text.tobytes())


@jitted
def _rows(
    name: NDArray, arms: NDArray, counts: NDArray, kinds: NDArray, endings: NDArray
) -> NDArray:
    text = np.empty(counts.sum() * (2 * len(name) + 4 * WIDEST_NUMBER + endings.shape[1]), np.uint8)
    at = 0
    for row in np.repeat(np.arange(len(arms)), counts):
        for column in range(4):
            for letter in range(0 if column % 2 else len(name)):
                text[at] = name[letter]
                at += 1
            at = _put_number(text, at, arms[row, column])
        for letter in range(endings.shape[1]):
            text[at] = endings[kinds[row], letter]
            at += text[at] != 0  # Shorter endings are padded with zeros.
    return text[:at]


@inlined
def _put_number(text: NDArray, at: int, number: int) -> int:
    """Write a number and a tab at `at`, and return where they end."""
    end, limit = at + 1, 10
    while number >= limit:
        end, limit = end + 1, limit * 10
    for place in range(end - 1, at - 1, -1):
        text[place] = ZERO + number % 10
        number //= 10
    text[end] = TAB
    return end + 1


def is_ours(path: FilePath) -> bool:
    """Whether a file holds nothing but rows that `write_bedpe` wrote."""
    if not Path(path).is_file():
        return False
    if not Path(path).stat().st_size:
        return True
    endings = tuple(f"\t{ending}" for ending in ENDINGS)
    try:
        lines = (line for _, chunk, _ in text_chunks(path) for line in chunk.split("\n"))
        return all(line.endswith(endings) for line in lines)
    except FormatError:
        return False
