"""The tests of all RNAs together: they share one dispersion and one false discovery rate."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_rna.analysis.conditions.agreement import agreement_of
from iris_rna.analysis.conditions.testing import (
    Contrast,
    Dispersion,
    Table,
    contrast,
    estimate_dispersion,
    is_testable,
    odds_contrast,
)
from iris_rna.groups.significance import q_values
from iris_rna.model.comparison import Change, Comparison, Counted, Counts, SwitchChange
from iris_rna.model.sample import Condition, sample_columns

# A group of few reads can show little, so it gets less of the false discovery rate.
FULL_WEIGHT_READS = 200
TELLING_GROUPS = 8  # equal counts in so many are no chance


def _tables(counts: Sequence[Counts], samples: int, conditions: int) -> list[Table]:
    """One for each condition after the first. They differ only in the exposures' variance."""
    reads = np.reshape([each.reads for each in counts], (-1, samples)).astype(float)
    exposure = np.reshape([each.exposure for each in counts], (-1, samples))
    variances = np.reshape([each.exposure_variance for each in counts], (-1, conditions - 1))
    split = np.array([each.split_variance for each in counts])
    chance = np.array([each.chance_share for each in counts])
    return [Table(reads, exposure, variance, split, chance) for variance in variances.T]


def _effects(condition: Condition, found: Contrast, q: NDArray | None) -> Iterator[dict[str, Any]]:
    ratios = (np.column_stack([found.log_ratio, found.low, found.high]) / np.log(2)).round(3)
    for row, (ratio, low, high) in enumerate(ratios.tolist()):
        yield {
            "condition": condition.name,
            "log2_change": ratio,
            "interval": (low, high),
            "q_value": None if q is None else float(f"{q[row]:.3g}"),
        }


def _q_values(found: Contrast, weights: NDArray, dispersion: Dispersion) -> NDArray | None:
    return q_values(found.p_values, weights.sum() / weights) if dispersion.degrees else None


def _without_copies(
    columns: list[list[int]], table: Table, samples: Sequence[str]
) -> tuple[list[list[int]], list[str]]:
    """Two replicates with the same counts are one library, and would agree far too well."""
    kept, notes = [], []
    for own in columns:
        first_with: dict[bytes | int, int] = {}
        for sample in own:
            reads = table.reads[:, sample]
            key = reads.tobytes() if np.count_nonzero(reads > 1) >= TELLING_GROUPS else sample
            if (first := first_with.setdefault(key, sample)) != sample:
                notes.append(
                    f"{samples[sample]} has just the counts of {samples[first]}, and is not tested."
                )
        kept.append(list(first_with.values()))
    return kept, notes


def _notes(
    conditions: Sequence[Condition], columns: list[list[int]], dispersions: dict[str, float | None]
) -> Iterator[str]:
    lone = [each.name for each, own in zip(conditions, columns, strict=True) if len(own) == 1]
    if all(value is None for value in dispersions.values()):
        cause = "No condition has replicates"
        if len(lone) < len(conditions):
            cause = "The replicates have too few reads"
        yield (
            f"{cause}, so a change cannot be told from the variation between libraries. There "
            "are no q-values, and the intervals allow for counting noise alone."
        )
    elif lone:
        yield (
            f"Without replicates: {', '.join(lone)}. The tests assume that these vary no more "
            "than the other conditions' replicates do."
        )


def compare_counts(
    counted: Sequence[Counted], conditions: Sequence[Condition], samples: Sequence[str]
) -> Comparison:
    """`samples` names the columns of the counts."""
    columns, size = sample_columns(conditions, samples), len(samples)
    groups = [group for each in counted for group in each.groups]
    switches = [pair for each in counted for pair in enumerate(each.switches, 1)]
    sides = [
        _tables([switch.counts[side] for _, switch in switches], size, len(conditions))
        for side in range(2)
    ]
    tables = _tables([counts for _, counts in groups], size, len(conditions))
    columns, copies = _without_copies(columns, tables[0], samples)
    changes: list[Change] = []
    switch_changes: list[SwitchChange] = []
    dispersions: dict[str, float | None] = {}
    for later, (condition, table) in enumerate(zip(conditions[1:], tables, strict=True)):
        both = columns[0], columns[later + 1]
        dispersion = estimate_dispersion(table, both)
        if not dispersion.degrees:
            dispersion = estimate_dispersion(table, columns)
        dispersions[condition.name] = round(dispersion.value, 4) if dispersion.degrees else None

        rows = np.flatnonzero(is_testable(table, both))
        found = contrast(table.rows(rows), both, dispersion)
        weights = np.minimum(table.reads[rows][:, [*both[0], *both[1]]].sum(1), FULL_WEIGHT_READS)
        effects = _effects(condition, found, _q_values(found, weights, dispersion))
        for (place, counts), effect in zip((groups[row] for row in rows), effects, strict=True):
            changes.append(Change(place=place, reads=counts.reads, **effect))

        shares = (switch.sides[0].proportions for _, switch in switches)
        seen = np.flatnonzero([None not in (each[0], each[later + 1]) for each in shares])
        one, other = (side[later].rows(seen) for side in sides)
        found = odds_contrast(one, other, both, dispersion)
        effects = _effects(condition, found, _q_values(found, np.ones(len(seen)), dispersion))
        for (number, switch), effect in zip((switches[row] for row in seen), effects, strict=True):
            switch_changes.append(
                SwitchChange(rna=switch.rna, number=number, sides=switch.sides, **effect)
            )
    return Comparison(
        conditions=tuple(conditions),
        samples=tuple(samples),
        changes=tuple(changes),
        switch_changes=tuple(switch_changes),
        dispersions=dispersions,
        agreement=agreement_of(tables[-1], conditions, samples),
        notes=(*copies, *_notes(conditions, columns, dispersions)),
    )
