"""What every read format is turned into: each record as its aligned pieces, in read order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.text import FilePath
from iris_rna.model.duplexes import Extent
from iris_rna.runtime.jit import inlined, jitted

if TYPE_CHECKING:
    import polars as pl

# Columns of a piece. STRAND is 1, -1, or 0 where the file does not say.
CONTIG, START, END, STRAND = range(4)
LARGEST_POSITION = 2**31 - 1

# A record's flags are SAM's, and ours above them.
PAIRED, UNMAPPED, REVERSE, FIRST_MATE, SECOND_MATE = 0x1, 0x4, 0x10, 0x40, 0x80
PROPER_PAIR, MATE_UNMAPPED = 0x2, 0x8
SECONDARY, FAILED_QC, DUPLICATE, SUPPLEMENTARY = 0x100, 0x200, 0x400, 0x800
BRIDGED = 1 << 16  # A piece runs across a gap too short to split it.
CHIMERIC = 1 << 17  # Other records may describe the same read.
ABSORBED = 1 << 18  # Its pieces were joined to another record of the read.
GROUP = 1 << 19  # It stands for reads that another program grouped.
UNORDERED = 1 << 20  # The order of its pieces in the read is unknown.
SCREENED = 1 << 21  # IRIS wrote it, having looked for piles while that order was known.
SHARED = 1 << 22  # `iris align` found its read to fit several places equally well.
MULTIPLE = 1 << 23  # The read has other alignments, which may be primary too.
MAY_OVERLAP = 1 << 24  # Its pieces can overlap in one molecule, as two mates do.
EXTENT_SHIFT = 25

# The kind of file that holds some of the reads of a BAM from the same run.
JUNCTIONS = "a STAR junction file"
KARR_TABLE = "a KARR-seq table"
# In the header of a BAM of simulated reads.
SIMULATED = "simulated by IRIS"

# Marks the header of a BAM that IRIS mapped, with either aligner.
OWN_MAPPING = "iris-align"

NO_NAME = 0
NAME_SEED, NAME_FACTOR = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


class Ligation(IntEnum):
    """Forward if the RNA's 5' arm comes first in the ligated molecule."""

    UNKNOWN = 0
    FORWARD = 1
    BACKWARD = 2


class Splitting(NamedTuple):
    """The shortest N and D that split an alignment, and whether chimeric records are joined.

    `pairs` is what the points of a .pairs file are: "leftmost", "inner" or "auto".
    """

    shortest_skip: int
    shortest_deletion: int
    join_chimeras: bool
    pairs: str = "auto"


@dataclass(frozen=True)
class Records:
    """Record `i` owns `pieces[first[i]:first[i + 1]]`, and stands for `counts[i]` reads.

    `names` are hashes. `labels` spell them out, if that was asked for.
    """

    pieces: NDArray[np.int32]
    first: NDArray[np.int64]
    names: NDArray[np.uint64]
    flags: NDArray[np.int32]
    counts: NDArray[np.int32]
    labels: "pl.Series | None" = None

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: NDArray[np.intp]) -> "Records":
        sizes = np.diff(self.first)[rows]
        first = offsets(sizes)
        pieces = np.repeat(self.first[rows] - first[:-1], sizes) + np.arange(first[-1])
        return Records(
            self.pieces.take(pieces, axis=0),
            first,
            self.names[rows],
            self.flags[rows],
            self.counts[rows],
            self._labels_of(rows),
        )

    def joined(self, leaders: NDArray[np.intp]) -> "Records":
        """Each of `leaders` with the pieces of the records up to the next one."""
        first = np.append(self.first[leaders], self.first[-1])
        return Records(
            self.pieces,
            first,
            self.names[leaders],
            self.flags[leaders],
            self.counts[leaders],
            self._labels_of(leaders),
        )

    def _labels_of(self, rows: NDArray[np.intp]) -> "pl.Series | None":
        return None if self.labels is None else self.labels.gather(rows)

    @staticmethod
    def concatenate(parts: Sequence["Records"]) -> "Records":
        return Records(
            np.concatenate([part.pieces for part in parts]),
            offsets(np.concatenate([np.diff(part.first) for part in parts])),
            np.concatenate([part.names for part in parts]),
            np.concatenate([part.flags for part in parts]),
            np.concatenate([part.counts for part in parts]),
            join_labels([part.labels for part in parts]),
        )


class AlignedBases(NamedTuple):
    """Bases that a read has at a place, to check the reference with."""

    contig: int
    start: int
    bases: str


@dataclass
class ReadFile:
    """An opened file of reads. `contigs` has their lengths, or 0 where it gives none.

    `batches` yields records with the share of the file done, and fills `spot_checks` too. With
    `inner_points`, its points are the ends of arms that run outward from them. `header` is
    that of SAM. Once it is read, `only_chimeras` says if it is STAR's separate chimeric output.
    """

    path: FilePath
    kind: str
    contigs: dict[str, int]
    batches: Iterable[tuple[Records, float]]
    names_identify_reads: bool = True
    spot_checks: list[AlignedBases] = field(default_factory=list)
    inner_points: bool = False
    notes: list[str] = field(default_factory=list)
    header: str = ""
    only_chimeras: bool = False


def join_labels(parts: Sequence["pl.Series | None"]) -> "pl.Series | None":
    if not (present := [part for part in parts if part is not None]):
        return None
    import polars as pl

    return pl.concat(present)


def compacted(labels: "pl.Series") -> "pl.Series":
    """A copy: strings picked from a column would keep all of its text in memory."""
    return labels + ""


def as_lines(texts: "pl.Series") -> bytes:
    """The texts end to end, each followed by a newline."""
    import polars as pl

    return (texts + "\n").str.join().cast(pl.Binary).item()


def hash_labels(labels: "pl.Series") -> NDArray[np.uint64]:
    """Equal to the hashes of the same read names in a BAM."""
    return _hash_lines(np.frombuffer(as_lines(labels), np.uint8), labels.str.len_bytes().to_numpy())


def extent_flag(extent: Extent) -> int:
    return int(extent) << EXTENT_SHIFT


def offsets(sizes: NDArray) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def sampled_rows(count: int, batch_number: int) -> list[int]:
    """Evenly spread rows: many from a file's first batch, and a few from each later one."""
    wanted = min(count, max(2, 200 // (batch_number + 1)))
    return np.linspace(0, count - 1, wanted).astype(int).tolist()


@inlined
def hash_name(text: NDArray[np.uint8], start: int, end: int) -> np.uint64:
    """FNV-1a of a read's name. Names that stand for none give NO_NAME."""
    if end == start or (end == start + 1 and text[start] in (ord("."), ord("*"))):
        return np.uint64(NO_NAME)
    value = NAME_SEED
    for at in range(start, end):
        value = (value ^ np.uint64(text[at])) * NAME_FACTOR
    return value


@jitted
def _hash_lines(lines: NDArray[np.uint8], sizes: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """The hashes of names of these sizes, each followed by a newline."""
    hashes, at = np.empty(len(sizes), np.uint64), 0
    for row, size in enumerate(sizes):
        hashes[row] = hash_name(lines, at, at + size)
        at += size + 1
    return hashes
