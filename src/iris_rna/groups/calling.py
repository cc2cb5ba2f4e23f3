"""From an RNA's reads to its duplex groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc

from iris_rna.groups.background import Background
from iris_rna.groups.clusters import assign, find_modes
from iris_rna.groups.contact_map import centres_of, contact_map
from iris_rna.groups.significance import q_values, tests_per_place
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.read_model import ReadModel

# Beside the significant groups, the largest others are listed.
LISTED_OTHERS, BASES_PER_LISTED_OTHER = 100, 25
DECIMALS = 2  # of stored centres and radii, from which a group's reads can be found again


@dataclass(frozen=True)
class Groups:
    """A value per group, densest first, and `group_of` each row of `duplexes` or -1."""

    duplexes: Duplexes
    background: Background
    radius: float
    modes: NDArray[np.float64]
    group_of: NDArray[np.intp]
    reads: NDArray[np.float64]
    expected: NDArray[np.float64]
    q_values: NDArray[np.float64]
    critical_reads: NDArray[np.float64]  # the fewest that would be significant

    def __len__(self) -> int:
        return len(self.modes)

    @property
    def significant(self) -> NDArray[np.bool_]:
        return self.q_values < self.background.model.false_discovery_rate

    @property
    def stability(self) -> NDArray[np.float64]:
        """The chance that a Poisson resampling of the reads leaves each group significant."""
        return gammainc(self.critical_reads, self.reads)


def _tested(duplexes: Duplexes, background: Background, modes: NDArray) -> Groups:
    points, radius = background.reads, round(background.reads.radius, DECIMALS)
    group_of = assign(centres_of(duplexes.whole_arms(points.length)), modes, radius)
    reads = np.bincount(group_of + 1, duplexes.counts, len(modes) + 1)[1:].astype(float)
    expected, tests = background.at(modes), tests_per_place(points, modes)
    q, rate = q_values(expected.p_values(reads), tests), background.model.false_discovery_rate
    critical = expected.critical_counts(rate * np.minimum(max((q < rate).sum(), 1) / tests, 1))
    return Groups(duplexes, background, radius, modes, group_of, reads, expected.mean, q, critical)


def find_groups(
    duplexes: Duplexes, length: int, model: ReadModel, control: Duplexes | None = None
) -> Groups | None:
    """None without reads."""
    if not duplexes.total:
        return None
    theirs = None
    if control is not None and control.total:
        theirs = Background(contact_map(control, length, model.radius), model)
    background = Background(contact_map(duplexes, length, model.radius), model, theirs)
    modes = find_modes(background.reads, model.fewest_group_reads).round(DECIMALS)
    every = _tested(duplexes, background, modes)
    others = np.flatnonzero(~every.significant & (every.reads >= model.fewest_group_reads))
    most = max(LISTED_OTHERS, length // BASES_PER_LISTED_OTHER)
    listed = every.significant
    listed[others[np.argsort(-every.reads[others], kind="stable")[:most]]] = True
    return _tested(duplexes, background, modes[listed])
