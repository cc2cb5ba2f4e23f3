"""What the reads say of structures that the user brings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from iris_rna.model.describe import counted
from iris_rna.model.ensemble import Group
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span

if TYPE_CHECKING:
    from polars import DataFrame

MOST_PRINTED = 3


@dataclass(frozen=True)
class HelixSupport:
    """`enrichment` is `reads` over those `expected` by chance, or over 1 if that is more."""

    left: Span
    right: Span
    pairs: int
    reads: int
    expected: float
    enrichment: float
    q_value: float


@dataclass(frozen=True)
class MissedGroup:
    """A significant group with no helix in the structure, which may pair its bases otherwise."""

    group: Group
    how: Literal["contradicted", "left out"]


@dataclass(frozen=True)
class Verdict:
    """`score` is the share of the significant groups' weight that the structure explains."""

    name: str
    score: float | None
    free_energy: float
    explained_groups: int
    helices: tuple[HelixSupport, ...]
    missed: tuple[MissedGroup, ...]

    def lines(self) -> Iterator[str]:
        backed = sum(each.q_value < ReadModel.false_discovery_rate for each in self.helices)
        groups = counted(self.explained_groups + len(self.missed), "significant group")
        score = "" if self.score is None else f", {self.score:.0%} of the evidence"
        yield (
            f"{self.name}: explains {self.explained_groups:,} of {groups}{score}; {backed:,} of "
            f"its {len(self.helices):,} helices stand out from the background"
        )
        for each in self.missed[:MOST_PRINTED]:
            group = each.group
            arms, reads = f"{group.left}/{group.right}", counted(group.reads, "read")
            yield f"  {each.how}: group {group.number}, {arms}, {reads}"


@dataclass(frozen=True, repr=False)
class Verdicts:
    """The best structure first."""

    rna: str
    structures: tuple[Verdict, ...]

    def __repr__(self) -> str:
        ranked = len(self.structures) > 1
        texts = ("\n".join(each.lines()) for each in self.structures)
        return "\n".join(f"{n}. {text}" if ranked else text for n, text in enumerate(texts, 1))

    def frame(self, kind: str = "helices") -> "DataFrame":
        """The table of "helices" or of "groups"."""
        from iris_rna.report.frames import frame

        return frame(self, kind)
