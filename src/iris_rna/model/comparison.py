"""Conditions, the counts on which they are compared, and what changes between them."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.model.sample import Condition
from iris_rna.runtime.version import __version__

if TYPE_CHECKING:
    from polars import DataFrame

Interval = tuple[float, float]  # 90%


@dataclass(frozen=True)
class Counts:
    """Each sample's reads at a place, and the share of them that its own background implies.

    `exposure_variance` is, for each later condition, that of the log of its share over the first's.
    `split_variance` is the largest such between a replicate and the others of its condition.
    For a side of a switch, `chance_share` is the most of its reads that chance could give.
    """

    reads: tuple[int, ...]
    exposure: tuple[float, ...]
    exposure_variance: tuple[float, ...]
    split_variance: float = 0.0
    chance_share: float = 0.0

    @classmethod
    def of(
        cls,
        reads: ArrayLike,
        exposure: ArrayLike,
        variances: ArrayLike,
        split: float = 0,
        chance: float = 0,
    ) -> "Counts":
        exposures, spreads = (
            tuple(float(f"{x:.5g}") for x in np.ravel(each)) for each in (exposure, variances)
        )
        return cls(
            tuple(np.asarray(reads, int).tolist()),
            exposures,
            spreads,
            round(float(split), 4),
            round(float(chance), 4),
        )


@dataclass(frozen=True)
class Place:
    """A duplex group, by its number in duplexes.tsv or, if `between`, in interactions.tsv."""

    group: int
    rna1: str
    left: Span
    rna2: str
    right: Span
    kind: str
    between: bool = False


@dataclass(frozen=True)
class Side:
    """A helix of a switch, and the proportion of its state in each condition that has reads."""

    left: Span
    right: Span
    group: int
    proportions: tuple[float | None, ...]
    intervals: tuple[Interval | None, ...]


@dataclass(frozen=True)
class CountedSwitch:
    rna: str
    sides: tuple[Side, Side]
    counts: tuple[Counts, Counts]  # the variances are those of the ratio of the two


@dataclass(frozen=True)
class Counted:
    """What one RNA, or the reads between RNAs, bring to the tests."""

    groups: tuple[tuple[Place, Counts], ...] = ()
    switches: tuple[CountedSwitch, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Effect:
    """Of a condition, against the first. There is no q-value without replicates."""

    condition: str
    log2_change: float
    interval: Interval
    q_value: float | None

    @property
    def is_significant(self) -> bool:
        return self.q_value is not None and self.q_value < ReadModel.false_discovery_rate


@dataclass(frozen=True, kw_only=True)
class Change(Effect):
    """In a group's reads, beyond their background. `reads` has those of every sample."""

    place: Place
    reads: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class SwitchChange(Effect):
    """In the odds of the first side's state against the second's."""

    rna: str
    number: int  # among the RNA's switches, from 1
    sides: tuple[Side, Side]


@dataclass(frozen=True)
class Agreement:
    """`spread[a][b]` is the sd of two samples' groups beyond counting noise, as a share."""

    spread: tuple[tuple[float | None, ...], ...]
    outliers: tuple[str, ...]
    remarks: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """Every later condition against the first. Values per sample follow the order of `samples`."""

    conditions: tuple[Condition, ...]
    samples: tuple[str, ...]
    changes: tuple[Change, ...]
    switch_changes: tuple[SwitchChange, ...]
    dispersions: dict[str, float | None]  # by later condition
    agreement: Agreement
    folders: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by RNA, then condition
    notes: tuple[str, ...] = ()
    version: str = __version__

    def __repr__(self) -> str:
        from iris_rna.model.describe_changes import describe_comparison

        return describe_comparison(self)

    def frame(self, kind: str = "changes") -> "DataFrame":
        """The table of "changes" or of "switches"."""
        from iris_rna.report.frames import frame

        return frame(self, kind)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Comparison":
        from iris_rna.formats.comparison_files import read_comparison

        return read_comparison(path)
