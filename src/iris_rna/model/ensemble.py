"""The result for one RNA."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

from iris_rna.model.describe import describe
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.rna import Locus, Span
from iris_rna.model.structure import PairProbabilities, Pairs, pairs_from_dot_bracket, stem_pairs
from iris_rna.runtime.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
class Switch:
    """Two helices that compete for the same bases, and the states that hold each."""

    helices: tuple[Helix, Helix]
    states: tuple[str, str]  # letters, A for the domain's first state: ("A", "BC")
    proportions: tuple[float, float]
    shared_reads: int = 0  # those that fit both helices, and are counted for both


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
    long_range_helices: tuple[Helix, ...] = ()
    pseudoknots: tuple[Helix, ...] = ()
    explained_share: float | None = None
    unexplained_clusters: tuple[Cluster, ...] = ()
    region: Span | None = None
    locus: Locus | None = None
    reactivity: tuple[float | None, ...] | None = None
    duplexes: Duplexes = field(default_factory=Duplexes)  # for figures; thinned when deep

    @property
    def switches(self) -> tuple[Switch, ...]:
        return tuple(switch for domain in self.domains for switch in domain.switches)

    def __repr__(self) -> str:
        return describe(self)

    def plot(self, kind: str = "arcs", **options: Any) -> "Figure":
        """One of the figures of `iris_rna.report`, by name."""
        from iris_rna.report import plot

        return plot(self, kind, **options)

    def save(self, path: str | PathLike[str]) -> None:
        from iris_rna.formats.ensemble_json import write_ensemble

        write_ensemble(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Ensemble":
        from iris_rna.formats.ensemble_json import read_ensemble

        return read_ensemble(path)
