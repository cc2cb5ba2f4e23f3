"""The result for one RNA."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from iris_rna.model.describe import describe
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.interactions import Interaction
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Locus, Span
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.model.structure import PairProbabilities, Pairs, pairs_from_dot_bracket, stem_pairs
from iris_rna.runtime.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import NDArray
    from polars import DataFrame


@dataclass(frozen=True)
class State:
    """A representative structure. `free_energy` (kcal/mol) is that of its round brackets."""

    dot_bracket: str
    proportion: float
    free_energy: float
    interval: tuple[float, float] | None = None  # 90%; None where there is no estimate

    @property
    def pairs(self) -> Pairs:
        return pairs_from_dot_bracket(self.dot_bracket)


@dataclass(frozen=True)
class Helix:
    """Stacked pairs, the first base of `left` with the last of `right`.

    `reads_by_file` counts the reads that have an arm on each strand.
    """

    left: Span
    right: Span
    probability: float
    read_free_probability: float | None
    reads: int
    reads_by_file: tuple[int, ...]

    @property
    def pairs(self) -> Pairs:
        return stem_pairs(self.left.start, self.right.end - 1, len(self.left))


@dataclass(frozen=True)
class BulgedHelix(Helix):
    """Stems, the outermost first, that continue each other across small bulges or loops.

    Its strands include the bulges. A read behind several of its stems counts once.
    """

    stems: tuple[Helix, ...]

    @property
    def pairs(self) -> Pairs:
        return np.concatenate([stem.pairs for stem in self.stems])


@dataclass(frozen=True)
class Switch:
    """Two helices that compete for the same bases, and the states that hold each.

    `stability` is the share of resamplings of the reads in which it is found again, and `groups`
    are the numbers of its two duplex groups. The paper's method gives neither.
    """

    helices: tuple[Helix, Helix]
    states: tuple[str, str]  # letters, A for the domain's first state: ("A", "BC")
    proportions: tuple[float, float]
    shared_reads: int = 0  # those that fit both helices, and are counted for both
    stability: float | None = None
    groups: tuple[int, int] | None = None


@dataclass(frozen=True)
class Domain:
    """A stretch with states of its own. Its dot-brackets cover `span` alone."""

    span: Span
    structures: tuple[State, ...]
    switches: tuple[Switch, ...] = ()
    reads: int = 0
    candidates: tuple[str, ...] = ()  # the paper's candidates, or samples of the fitted ensemble


@dataclass(frozen=True)
class Cluster:
    """Reads with nearly the same arms."""

    left: Span
    right: Span
    reads: int


@dataclass(frozen=True)
class Group:
    """The reads whose arms are centred near `centre`, and that no earlier group holds.

    `expected` reads would lie there by chance. `hybrid` is a dot-bracket over `left`, "&" and
    `right`. `stability` is the chance that the group is significant when the reads are resampled.
    """

    number: int
    left: Span
    right: Span
    centre: tuple[float, float]  # counted from 1
    reads: int
    reads_by_sample: tuple[int, ...]
    expected: float
    q_value: float
    stability: float
    kind: Literal["duplex", "contact"]
    hybrid: str
    probability: float  # of the likeliest helix between its arms
    control_reads: int | None = None
    enrichment: float | None = None  # over the control, at equal depth

    @property
    def is_explained(self) -> bool:
        return self.probability > 0

    @property
    def is_significant(self) -> bool:
        return self.q_value < ReadModel.false_discovery_rate


@dataclass(frozen=True)
class Conflict:
    """Two groups, by number, that need the same bases: another fold, or a tertiary contact."""

    groups: tuple[int, int]
    stability: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Ensemble:
    """Structures with proportions, and the evidence behind them.

    `structures` span the whole sequence. With several `domains` they are one plausible
    combination of the domains' states, since reads cannot tell which occur together.
    """

    rna: str
    sequence: str
    method: str
    structures: tuple[State, ...]
    pair_probabilities: PairProbabilities
    reads: ReadFates = field(default_factory=ReadFates)
    parameters: dict[str, Any] = field(default_factory=dict)
    version: str = __version__
    notes: tuple[str, ...] = ()
    domains: tuple[Domain, ...] = ()
    helices: tuple[Helix, ...] = ()
    bulged_helices: tuple[BulgedHelix, ...] = ()  # each joins some of `helices`
    long_range_helices: tuple[Helix, ...] = ()
    long_range_switches: tuple[Switch, ...] = ()  # between whole-molecule structures
    pseudoknots: tuple[Helix, ...] = ()
    groups: tuple[Group, ...] = ()
    group_radius: float | None = None  # None where no groups were sought
    conflicts: tuple[Conflict, ...] = ()
    partners: tuple[Interaction, ...] = ()  # its significant groups with other molecules
    explained_share: float | None = None
    unexplained_clusters: tuple[Cluster, ...] = ()
    region: Span | None = None
    locus: Locus | None = None
    reactivity: tuple[float | None, ...] | None = None
    duplexes: Duplexes = field(default_factory=Duplexes)  # for figures; thinned when deep

    @property
    def switches(self) -> tuple[Switch, ...]:
        """Those of the domains, then the long-range ones."""
        local = (switch for domain in self.domains for switch in domain.switches)
        return (*local, *self.long_range_switches)

    @property
    def span(self) -> Span:
        """What was folded."""
        return self.region or Span(0, len(self.sequence))

    @property
    def temperature(self) -> float:
        return self.parameters.get("temperature", BODY_TEMPERATURE)

    def conflicts_of(self) -> dict[int, list[int]]:
        """For each group's number, those of the groups that it conflicts with."""
        rivals: dict[int, list[int]] = {group.number: [] for group in self.groups}
        for a, b in (conflict.groups for conflict in self.conflicts):
            rivals[a].append(b)
            rivals[b].append(a)
        return {number: sorted(others) for number, others in rivals.items()}

    def __repr__(self) -> str:
        return describe(self)

    def plot(self, kind: str = "arcs", **options: Any) -> "Figure":
        """One of the figures of `iris_rna.report`, by name."""
        from iris_rna.report import plot

        return plot(self, kind, **options)

    def frame(self, kind: str = "helices") -> "DataFrame":
        """The table of "helices", "groups" or "domains"."""
        from iris_rna.report.frames import frame

        return frame(self, kind)

    def contact_matrix(self, cell: int = 1) -> "NDArray":
        """The reads with an arm in each of two cells of `cell` bases, over the folded stretch."""
        from iris_rna.report.base_values import contact_matrix

        return contact_matrix(self, cell)

    def _repr_html_(self) -> str:
        from iris_rna.report.notebook import cell_html

        return cell_html(self)

    def save(self, path: str | PathLike[str]) -> None:
        from iris_rna.formats.ensemble_json import write_ensemble

        write_ensemble(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Ensemble":
        from iris_rna.formats.ensemble_json import read_ensemble

        return read_ensemble(path)
