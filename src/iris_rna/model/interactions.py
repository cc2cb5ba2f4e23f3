"""What the reads between two RNAs, or two copies of one, show."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Literal

from iris_rna.model.describe import counted
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.runtime.version import __version__

if TYPE_CHECKING:
    from polars import DataFrame

MOST_PRINTED = 5


@dataclass(frozen=True)
class Arm:
    """`competes_with` has the two strands of each of the RNA's own helices that the hybrid opens.

    `on_reference` is the contig, stretch and strand of the FASTA that the RNA was read from.
    """

    rna: str
    span: Span
    sequence: str
    on_reference: tuple[str, Span, str]
    competes_with: tuple[tuple[Span, Span], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Interaction:
    """A duplex group between two molecules. A contact's `hybrid` has no pairs.

    `expected` reads would lie there by random ligation.
    """

    number: int
    arms: tuple[Arm, Arm]
    reads: int
    reads_by_sample: tuple[int, ...]
    expected: float
    q_value: float
    kind: Literal["duplex", "contact"]
    hybrid: str
    conflicts: tuple[int, ...] = ()
    control_reads: int | None = None
    enrichment: float | None = None

    @property
    def is_significant(self) -> bool:
        return self.q_value < ReadModel.false_discovery_rate

    @property
    def rnas(self) -> tuple[str, str]:
        return self.arms[0].rna, self.arms[1].rna

    def __str__(self) -> str:
        first, second = (f"{arm.rna} {arm.span}" for arm in self.arms)
        kind = f"a {self.kind}" + (" of two copies" if len(set(self.rnas)) == 1 else "")
        return (
            f"{first} with {second}: {kind}, {counted(self.reads, 'read')}, q = {self.q_value:.1g}"
        )


@dataclass(frozen=True)
class RnaPair:
    """The reads between two RNAs. `cells` has a cell along each, of `cell_sizes`, and its reads."""

    rnas: tuple[str, str]
    lengths: tuple[int, int]
    reads: int
    expected: float | None  # by the abundance of the two; None for two copies
    cell_sizes: tuple[int, int]
    cells: tuple[tuple[int, int, int], ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Interactions:
    """`groups` has the significant ones first. `pairs` has their RNAs, and the best-read others."""

    reads: int = 0
    samples: tuple[str, ...] = ()
    groups: tuple[Interaction, ...] = ()
    pairs: tuple[RnaPair, ...] = ()
    parameters: dict[str, float] = field(default_factory=dict)
    version: str = __version__

    @property
    def significant(self) -> list[Interaction]:
        return [group for group in self.groups if group.is_significant]

    @property
    def headline(self) -> str:
        called, reads = self.significant, counted(self.reads, "ligation")
        if not called:
            return f"No group of the {reads} between molecules stands out from random ligation"
        duplexes = sum(group.kind == "duplex" for group in called)
        kinds = f"{counted(duplexes, 'duplex')} and {counted(len(called) - duplexes, 'contact')}"
        return f"The {reads} between molecules show {kinds}"

    def __repr__(self) -> str:
        return "\n".join(
            [self.headline, *(f"  {each}" for each in self.significant[:MOST_PRINTED])]
        )

    def frame(self, kind: str = "groups") -> "DataFrame":
        """The table of "groups" or of "pairs"."""
        from iris_rna.report.frames import frame

        return frame(self, kind)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Interactions":
        from iris_rna.formats.interaction_files import read_interactions

        return read_interactions(path)
