"""Each sample's reads in the groups that all samples share, beside its own background there."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.analysis.conditions.exposures import Cells, Exposures
from iris_rna.analysis.conditions.testing import without_chance
from iris_rna.analysis.conditions.trend import Terms
from iris_rna.groups.calling import Groups
from iris_rna.groups.contact_map import centres_of
from iris_rna.model.comparison import Counted, CountedSwitch, Counts, Place, Side
from iris_rna.model.ensemble import Ensemble, Switch
from iris_rna.model.sample import Condition, sample_columns
from iris_rna.model.solution import Finding, Solution

BASES_PER_KNOT, MOST_KNOTS = 120, 250
KNOTS_PER_OCTAVE = 6  # of spans


def cells_within_rna(groups: Groups) -> Cells:
    duplexes, places = groups.duplexes, groups.background.reads
    centres = centres_of(duplexes.whole_arms(places.length))
    octaves = np.log2(np.maximum(np.diff(centres), places.arm / 2))
    spacing = max(BASES_PER_KNOT, places.length / MOST_KNOTS)
    along = np.column_stack([centres / spacing, KNOTS_PER_OCTAVE * octaves])
    on_grid = np.unique(along.astype(int) @ (1 << 40, 1 << 20, 1), return_inverse=True)[1]
    labels = np.where(groups.group_of >= 0, groups.group_of, len(groups) + on_grid)
    of_row = np.unique(labels, return_inverse=True)[1]
    reads = duplexes.tally(of_row, of_row.max() + 1).astype(float)
    means = (np.bincount(of_row, each * duplexes.counts) / reads.sum(axis=1) for each in along.T)
    clusters = np.isin(np.arange(len(reads)), np.flatnonzero(groups.significant))
    return Cells(Terms.of_curves(clusters, *means), of_row, reads)


class Counter:
    """The `varying` groups follow the states of a switch."""

    def __init__(
        self, groups: Groups, conditions: Sequence[Condition], varying: Sequence[int] = ()
    ) -> None:
        self.groups, self.cells = groups, cells_within_rna(groups)
        names = [sample.name for sample in groups.duplexes.samples]
        self.columns = dict(zip(conditions, sample_columns(conditions, names), strict=True))
        marked = np.isin(np.arange(len(self.cells.reads)), varying)
        self.exposures = Exposures(self.cells, list(self.columns.values()), marked)

    def _by_cell(self, rows: NDArray) -> NDArray:
        counts = self.groups.duplexes.counts[rows]
        return np.bincount(self.cells.of_row[rows], counts, len(self.cells.reads))

    def _counts(self, rows: NDArray, variances: Sequence[float] = ()) -> Counts:
        reads, chance = self.groups.duplexes[rows], self.groups.background.chance_share[rows]
        by_sample = np.bincount(reads.sample, reads.counts, len(reads.samples))
        exposure = self._by_cell(rows) @ self.exposures.shares
        return Counts.of(by_sample, exposure, variances, chance=chance @ reads.counts / reads.total)

    def weigh(self, rows: NDArray, condition: Condition) -> tuple[float, float]:
        """A condition's reads of a state, and those that its background implies."""
        counts, samples = self._counts(rows), self.columns[condition]
        reads, exposure = np.take([counts.reads, counts.exposure], samples, axis=1).sum(axis=1)
        chance = counts.chance_share / 2
        return float(without_chance(reads, chance * exposure)), (1 - chance) * exposure

    def _switch(
        self, rna: str, switch: Switch, finding: Finding, by_condition: Sequence[Finding | None]
    ) -> CountedSwitch:
        variances = self.exposures.variances_between(*map(self._by_cell, finding.own_rows))
        one, other = (self._counts(rows, variances) for rows in finding.own_rows)
        a, b = (
            Side(
                helix.left,
                helix.right,
                finding.groups[side] + 1,
                tuple(each.proportions[side] if each else None for each in by_condition),
                tuple(each.intervals[side] if each else None for each in by_condition),
            )
            for side, helix in enumerate(switch.helices)
        )
        return CountedSwitch(rna, (a, b), (one, other))

    def counted(
        self, pooled: Ensemble, solution: Solution, by_condition: Sequence[Solution]
    ) -> Counted:
        rna = pooled.rna
        groups = tuple(
            (Place(g.number, rna, g.left, rna, g.right, g.kind), self.exposures.of_cell(cell))
            for cell, g in enumerate(pooled.groups)
        )
        found = [
            {(f.groups[0] + 1, f.groups[1] + 1): f for f in each.findings or ()}
            for each in (solution, *by_condition)
        ]
        switches = (
            self._switch(rna, s, found[0][s.groups], [own.get(s.groups) for own in found[1:]])
            for s in pooled.switches
            if s.groups
        )
        return Counted(groups, tuple(switches))
