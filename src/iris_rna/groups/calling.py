"""From an RNA's reads to its duplex groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc

from iris_rna.groups.background import Background
from iris_rna.groups.clusters import assign, find_modes
from iris_rna.groups.contact_map import ContactMap, centres_of, contact_map
from iris_rna.groups.significance import q_values, tests_per_place
from iris_rna.model.control import Control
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
    control_reads: NDArray[np.float64] | None = None

    def __len__(self) -> int:
        return len(self.modes)

    @property
    def significant(self) -> NDArray[np.bool_]:
        return self.q_values < self.background.model.false_discovery_rate

    @property
    def stability(self) -> NDArray[np.float64]:
        """The chance that a Poisson resampling of the reads leaves each group significant."""
        return gammainc(self.critical_reads, self.reads)


def _counted(
    duplexes: Duplexes, length: int, modes: NDArray, radius: float
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    group_of = assign(centres_of(duplexes.whole_arms(length)), modes, radius)
    return group_of, np.bincount(group_of + 1, duplexes.counts, len(modes) + 1)[1:].astype(float)


def _tested(
    duplexes: Duplexes, background: Background, modes: NDArray, control: Control | None
) -> Groups:
    points, radius = background.reads, round(background.reads.radius, DECIMALS)
    group_of, reads = _counted(duplexes, points.length, modes, radius)
    expected, tests = background.at(modes), tests_per_place(points, modes)
    q, rate = q_values(expected.p_values(reads), tests), background.model.false_discovery_rate
    critical = expected.critical_counts(rate * np.minimum(max((q < rate).sum(), 1) / tests, 1))
    theirs = _counted(control.duplexes, points.length, modes, radius)[1] if control else None
    return Groups(
        duplexes, background, radius, modes, group_of, reads, expected.mean, q, critical, theirs
    )


def _background(reads: ContactMap, model: ReadModel, control: Control | None) -> Background:
    if control is None:
        return Background(reads, model)
    theirs = None
    if control.duplexes.total:
        theirs = Background(contact_map(control.duplexes, reads.length, model.radius), model)
    return Background(reads, model, theirs, control.depths.scale)


def count_on_groups(groups: Groups, duplexes: Duplexes, control: Control | None) -> Groups:
    """The same groups, with these reads and their own background."""
    pooled, model = groups.background.reads, groups.background.model
    reads = contact_map(duplexes, pooled.length, model.radius, pooled.arm)
    return _tested(duplexes, _background(reads, model, control), groups.modes, control)


def find_groups(
    duplexes: Duplexes, length: int, model: ReadModel, control: Control | None = None
) -> Groups | None:
    """None without reads."""
    if not duplexes.total:
        return None
    background = _background(contact_map(duplexes, length, model.radius), model, control)
    modes = find_modes(background.reads, model.fewest_group_reads).round(DECIMALS)
    every = _tested(duplexes, background, modes, None)
    others = np.flatnonzero(~every.significant & (every.reads >= model.fewest_group_reads))
    most = max(LISTED_OTHERS, length // BASES_PER_LISTED_OTHER)
    listed = every.significant
    listed[others[np.argsort(-every.reads[others], kind="stable")[:most]]] = True
    return _tested(duplexes, background, modes[listed], control)
