"""From the reads between RNAs to their groups."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from iris_rna.groups.between.layout import ROWS_AT_ONCE, Layout
from iris_rna.groups.between.random_ligation import BetweenRnas, SampleShares, WithinRna
from iris_rna.groups.calling import LISTED_OTHERS
from iris_rna.groups.clusters import find_modes, first_disc_of_cells
from iris_rna.groups.contact_map import ContactMap, map_of_points, sums_around
from iris_rna.groups.significance import q_values
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.read_model import ReadModel

PROMISING = 1e-3  # the p-value from which a place is worth clustering
CELLS_OF_OTHERS = 5_000  # the densest places are clustered too, significant or not
COPY_WEIGHT = 2**-20
FEWEST_LISTED = 2  # reads; a shallow library has no larger groups

Null = BetweenRnas | WithinRna


@dataclass(frozen=True)
class JoinedGroups:
    """A value per group, best first, and `group_of` each row of `reads` or -1.

    `modes` lie on `layout`. A read of the control stands for `scale` reads.
    """

    reads: JoinedReads
    layout: Layout
    radius: float
    modes: NDArray[np.float64]
    group_of: NDArray[np.int32]
    expected: NDArray[np.float64]
    q_values: NDArray[np.float64]
    significant: NDArray[np.bool_]
    control_reads: NDArray[np.float64] | None
    scale: float

    def __len__(self) -> int:
        return len(self.modes)

    @cached_property
    def rnas(self) -> NDArray[np.intp]:
        return self.layout.rnas_at(self.modes)

    @property
    def reads_by_sample(self) -> NDArray[np.int64]:
        return self.reads.tally(self.group_of, len(self))


def _without_copies(reads: JoinedReads) -> NDArray[np.float32]:
    """Each row's reads, or next to none if its sample has the same row earlier: a PCR copy?"""
    keys = reads.sample.astype(np.uint64)
    for column in (*reads.rnas.T, *reads.arms.T):
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= (keys >> np.uint64(32)) + column.astype(np.uint64)
    counts, first = (
        np.full(len(reads), COPY_WEIGHT, np.float32),
        np.unique(keys, return_index=True)[1],
    )
    counts[first] = reads.counts[first]
    return counts


def _shares_of_samples(reads: ContactMap, sample_of: NDArray, counts: NDArray) -> SampleShares:
    shares = {}
    for sample in np.flatnonzero(np.bincount(sample_of)).tolist():
        rows = sample_of == sample
        cells, cell_of = np.unique(reads.cell_of[rows], return_inverse=True)
        shares[sample] = cells, np.bincount(cell_of, counts[rows]) / reads.counts[cells]
    return shares


def _promising(reads: ContactMap, null: Null) -> ContactMap:
    around = sums_around(reads, reads.counts, reads.points, reads.radius)
    dense, kept = np.flatnonzero(around >= FEWEST_LISTED), np.zeros(len(around), bool)
    for rows in np.array_split(dense, 1 + len(dense) // ROWS_AT_ONCE):
        expected = null.expected(reads.points[rows], around[rows])[0]
        kept[rows] = expected.p_values(around[rows]) < PROMISING
    others = dense[~kept[dense]]
    kept[others[np.argsort(-around[others], kind="stable")[:CELLS_OF_OTHERS]]] = True
    return reads.only(kept)


def _called(
    reads: ContactMap,
    null_of: Callable[[ContactMap], Null],
    model: ReadModel,
    control: ContactMap | None,
    scale: float,
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Each listed group's mode, expected reads, q-value and control reads; each row's group."""
    null = null_of(reads)
    modes = find_modes(_promising(reads, null), FEWEST_LISTED)
    group_of = first_disc_of_cells(reads, modes)
    own, theirs = np.bincount(group_of + 1, reads.counts, len(modes) + 1)[1:], np.zeros(len(modes))
    if control is not None:
        theirs += np.bincount(
            first_disc_of_cells(control, modes) + 1, control.counts, len(own) + 1
        )[1:]

    def test(null: Null, counts: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        expected, tests = null.expected(modes, sums_around(reads, counts, modes, reads.radius))
        # The control has its random ligation too, and a lone read of it is no evidence.
        expected = expected.with_control(np.maximum(theirs - 1 - expected.mean / scale, 0), scale)
        p_values = np.where(own >= model.fewest_group_reads, expected.p_values(own), 1)
        return expected.mean, q_values(p_values, tests)

    expected, q = test(null, reads.counts)
    if (called := q < model.false_discovery_rate).any():
        # A true duplex is no coverage, and must not hide another partner of the same stretch.
        del null
        kept = np.r_[np.where(called, expected / np.maximum(own, 1), 1), 1][group_of]
        background = reads._replace(counts=reads.counts * kept)
        expected, q = test(null_of(background), background.counts)
    listed = q < model.false_discovery_rate
    others = np.flatnonzero(~listed & (own >= FEWEST_LISTED))
    listed[others[np.argsort(-own[others], kind="stable")[:LISTED_OTHERS]]] = True
    numbers = np.r_[np.where(listed, np.cumsum(listed) - 1, -1), -1].astype(np.int32)
    return np.column_stack([modes, expected, q, theirs])[listed], numbers[group_of][reads.cell_of]


def find_joined_groups(
    reads: JoinedReads,
    model: ReadModel,
    duplexes_on: Callable[[int], Duplexes],
    control: JoinedReads | None = None,
    scale: float = 1.0,
) -> JoinedGroups:
    """`duplexes_on` gives the reads within the RNA of a number. There must be `reads`."""
    layout, counts = Layout.of(reads), _without_copies(reads)

    def on_map(some: JoinedReads, counts: NDArray) -> ContactMap:
        centres = layout.centres(some)
        return map_of_points(centres, counts, layout.starts[-1], layout.arm, model.radius)

    theirs = None
    if control is not None:
        shared = control[np.flatnonzero(np.diff(layout.starts)[control.rnas].all(axis=1))]
        theirs = on_map(shared, shared.counts)
    group_of = np.full(len(reads), -1, np.int32)
    found: list[NDArray] = []
    within_rna = partial(WithinRna, lengths=reads.lengths, duplexes_on=duplexes_on)
    for are_copies in (False, True):
        kind = np.equal(*reads.rnas.T) == are_copies
        if kind.any():
            points = on_map(reads if kind.all() else reads[kind], counts[kind])
            samples = {}
            if len(reads.samples) > 1:
                samples = _shares_of_samples(points, reads.sample[kind], counts[kind])
            null: Callable[..., Null] = within_rna if are_copies else BetweenRnas
            null_of = partial(null, layout=layout, model=model, samples=samples)
            table, own = _called(points, null_of, model, theirs, scale)
            group_of[kind] = np.where(own < 0, -1, own + sum(map(len, found)))
            found.append(table)
    table = np.concatenate(found)
    sizes = np.bincount(group_of + 1, reads.counts, len(table) + 1)[1:]
    order = np.lexsort((-sizes, table[:, 3] >= model.false_discovery_rate))
    group_of = np.r_[np.argsort(order), -1].astype(np.int32)[group_of]
    modes, (expected, q, control_reads) = table[order, :2], table[order, 2:].T
    return JoinedGroups(
        *(reads, layout, points.radius, modes, group_of, expected, q),
        significant=q < model.false_discovery_rate,
        control_reads=None if control is None else control_reads,
        scale=scale,
    )
