"""The two-arm reads of one RNA."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iris_rna.model.rna import Span
from iris_rna.model.sample import Sample, one_sample_each, sample_numbers
from iris_rna.runtime.errors import IrisError

POINT_ARM = 60  # the arm that stands in for a point
COLUMNS = ("arms", "counts", "source", "extent")  # what is stored for each row
# The fates of records that only repeat a read.
SECONDARY_ALIGNMENT, FURTHER_RECORD = "secondary alignment", "further record of a read"
REPEATS = (SECONDARY_ALIGNMENT, FURTHER_RECORD)


class Extent(IntEnum):
    """What a duplex's coordinates say. Point formats give arms of one base."""

    WHOLE_ARMS = 0
    LEFTMOST_BASES = 1
    JUNCTION_SIDES = 2


def swap_arms(table: NDArray, rows: NDArray[np.bool_] | slice) -> None:
    """Exchange, in place, the halves of these rows of a table that has columns for each arm."""
    table[rows] = np.roll(table[rows], table.shape[1] // 2, axis=1)


class TwoArmRows:
    """Rows of two arms, each a start and an end, 0-based and half-open.

    A row stands for `counts` reads, came from `files[source]`, and has an `Extent`. It belongs
    to `samples[sample]`, the one that lists its file. Left out, each file is a sample.
    """

    # The constructor's arguments that have a value per row, and the others.
    _columns: tuple[str, ...] = COLUMNS
    _constants: tuple[str, ...] = ("files", "samples")

    def __init__(
        self,
        arms: ArrayLike,
        counts: ArrayLike,
        source: ArrayLike,
        extent: ArrayLike,
        files: Sequence[str],
        samples: Sequence[Sample],
    ) -> None:
        rows = np.asarray(arms)
        if rows.size and (rows.ndim != 2 or rows.shape[1] != 4):
            raise IrisError("Duplexes need four columns: start and end of each arm.")
        rows = rows.astype(np.int32).reshape(-1, 4)
        if (rows[:, ::2] >= rows[:, 1::2]).any() or (rows < 0).any():
            raise IrisError("Each arm needs 0 <= start < end.")
        self.arms: NDArray[np.int32] = rows
        self.counts = np.broadcast_to(counts, len(rows)).astype(np.int32)
        self.source = np.broadcast_to(source, len(rows)).astype(np.int16)
        self.extent = np.broadcast_to(extent, len(rows)).astype(np.int8)
        self.files = tuple(files)
        self.samples = tuple(samples) or one_sample_each(self.files)
        if sorted(file for each in self.samples for file in each.files) != sorted(self.files):
            raise IrisError("The samples of duplexes must list each of their files once.")

    def replace(self, **changes: Any) -> Self:
        """These rows with some of the constructor's arguments changed."""
        kept = {name: getattr(self, name) for name in (*self._columns, *self._constants)}
        return type(self)(**kept | changes)

    def __len__(self) -> int:
        return len(self.arms)

    def __getitem__(self, rows: NDArray | slice) -> Self:
        return self.replace(**{name: getattr(self, name)[rows] for name in self._columns})

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.total:,} from {', '.join(self.files)}>"

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def sample(self) -> NDArray[np.int16]:
        """Each row's index into `samples`."""
        return np.array(sample_numbers(self.files, self.samples), np.int16)[self.source]

    def tally(self, class_of: NDArray, classes: int) -> NDArray[np.int64]:
        """The reads of each class and sample. Rows of class -1 are left out."""
        size = len(self.samples)
        cells = (class_of.astype(np.int64) + 1) * size + self.sample
        return (
            np.bincount(cells, self.counts, (classes + 1) * size).astype(int).reshape(-1, size)[1:]
        )

    def of_samples(self, names: Collection[str]) -> Self:
        """The rows of these samples. The others stay listed, without rows."""
        return self[np.array([each.name in names for each in self.samples])[self.sample]]

    @property
    def centres(self) -> NDArray[np.float64]:
        """The middle base of each arm, as an (n, 2) array."""
        return (self.arms[:, ::2] + self.arms[:, 1::2] - 1) / 2

    def _widened(self, limits: ArrayLike) -> NDArray[np.int64]:
        arms = self.arms.astype(np.int64)
        arms[self.extent == Extent.LEFTMOST_BASES] += np.tile((0, POINT_ARM), 2)
        # A junction does not say which way its arms run.
        arms[self.extent == Extent.JUNCTION_SIDES] += np.tile((-POINT_ARM, POINT_ARM), 2) // 2
        return np.clip(arms, 0, limits, out=arms)


class Duplexes(TwoArmRows):
    """Rows of (5' start, 5' end, 3' start, 3' end) on one RNA."""

    def __init__(
        self,
        arms: ArrayLike = (),
        counts: ArrayLike = 1,
        source: ArrayLike = 0,
        extent: ArrayLike = Extent.WHOLE_ARMS,
        files: Sequence[str] = ("reads",),
        samples: Sequence[Sample] = (),
    ) -> None:
        super().__init__(arms, counts, source, extent, files, samples)
        swap_arms(self.arms, self.arms[:, 0] > self.arms[:, 2])

    def whole_arms(self, length: int) -> NDArray[np.int64]:
        """The arms on an RNA of `length`, with points widened to where their arm probably lay."""
        return self._widened(length)

    def shifted(self, offset: int) -> "Duplexes":
        return self.replace(arms=self.arms + offset)

    def centred_in(self, span: Span) -> NDArray[np.bool_]:
        centres = self.centres
        return (centres[:, 0] >= span.start) & (centres[:, 1] <= span.end - 1)

    def within(self, span: Span) -> "Duplexes":
        """The duplexes with both arms centred in `span`, trimmed to it and counted from it."""
        kept = self[self.centred_in(span)]
        return kept.replace(arms=np.clip(kept.arms - span.start, 0, len(span)))

    def merged(self) -> "Duplexes":
        """Equal rows summed, and sorted so that the order of the input leaves no trace."""
        table = np.column_stack([self.arms, self.source, self.extent])
        order = np.lexsort(table.T[::-1])
        table = table[order]
        first = np.flatnonzero(np.r_[True, (table[1:] != table[:-1]).any(axis=1)][: len(table)])
        counts = np.add.reduceat(self.counts[order], first)
        return self[order[first]].replace(counts=counts)


@dataclass(frozen=True)
class Pile:
    """Reads on one exact breakpoint, set aside as no ligation. `gap` is what they skip."""

    gap: Span
    reads: int


@dataclass(frozen=True)
class ReadFates:
    """What became of the reads. `used`, `joined` and `dropped` add up to the input.

    `used` reads lie within one RNA. `joined` ones are kept too, and join two molecules.
    """

    used: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    piles: tuple[Pile, ...] = ()
    joined: dict[str, int] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return self.used + sum(self.joined.values())

    @property
    def total(self) -> int:
        return self.kept + sum(self.dropped.values())

    @property
    def reads(self) -> int:
        """`total` counts records, and this counts each read, or pair of mates, once."""
        return self.total - sum(self.dropped.get(fate, 0) for fate in REPEATS)
