"""How far each two samples differ beyond counting noise, and which replicates stand out."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from iris_rna.analysis.conditions.testing import FEWEST_READS, TELLING, Table
from iris_rna.model.comparison import Agreement
from iris_rna.model.sample import Condition, sample_columns

FEWEST_GROUPS = 5
# An outlier's dispersion is this many times that of other replicates, and clear of its own noise.
OUTLYING_RATIO, OUTLYING_ERRORS = 4.0, 3.0
ORDINARY_DISPERSION = 0.01


def _dispersions(table: Table) -> tuple[NDArray, NDArray]:
    """Of each two samples, by the method of moments, and their standard errors."""
    size = table.reads.shape[1]
    values, errors = np.full((2, size, size), np.nan)
    for a, b in combinations(range(size), 2):
        total = table.reads[:, a] + table.reads[:, b]
        share = table.exposure[:, a] / (table.exposure[:, a] + table.exposure[:, b])
        counting = total * share * (1 - share)
        if (rows := (total >= FEWEST_READS) & (counting >= 1)).sum() >= FEWEST_GROUPS:
            excess = (table.reads[rows, a] - (total * share)[rows]) ** 2 / counting[rows] - 1
            each, value = excess / (2 * counting[rows]), ORDINARY_DISPERSION
            for _ in range(3):
                weights = (1 / (2 * counting[rows]) + value) ** -2
                value = max(weights @ each / weights.sum(), 0)
            values[a, b] = values[b, a] = value
            errors[a, b] = errors[b, a] = np.sqrt(2 / weights.sum())
    return values, errors


def _median(values: Sequence[float] | NDArray) -> float:
    known = np.compress(np.isfinite(values), values)
    return float(np.median(known)) if len(known) else np.nan


def agreement_of(
    table: Table, conditions: Sequence[Condition], samples: Sequence[str]
) -> Agreement:
    values, errors = _dispersions(
        table.rows(np.maximum(table.variance, table.split_variance) < TELLING)
    )
    columns = sample_columns(conditions, samples)
    replicates = [pair for own in columns for pair in combinations(own, 2)]
    outliers, remarks = [], []
    for condition, own in zip(conditions, columns, strict=True):
        for sample in own if len(own) > 1 else ():
            # An outlier is far from all its replicates, and they are not all far from each other.
            nearest = own[np.argmin(np.nan_to_num(values[sample, own], nan=np.inf))]
            distance = values[sample, nearest]
            usual = _median([values[pair] for pair in replicates if sample not in pair])
            bar = OUTLYING_RATIO * np.maximum(usual, ORDINARY_DISPERSION)
            others = {
                other.name: _median(values[sample, theirs])
                for other, theirs in zip(conditions, columns, strict=True)
                if other is not condition
            }
            like = list(others)[np.argmin(np.nan_to_num(list(others.values()), nan=np.inf))]
            if is_swapped := distance > OUTLYING_RATIO * max(others[like], ORDINARY_DISPERSION):
                bar = others[like]
            if not (distance > bar and distance > OUTLYING_ERRORS * errors[sample, nearest]):
                continue
            outliers.append(samples[sample])
            remark = f"{samples[sample]} differs from {samples[nearest]} by {distance**0.5:.0%}"
            if np.isfinite(usual):
                remark += f", where other replicates differ by {usual**0.5:.0%}"
            remarks.append(remark + (f". It is more like {like}." if is_swapped else "."))
    spread = (
        tuple(None if np.isnan(each) else round(each**0.5, 3) for each in row)
        for row in values.tolist()
    )
    return Agreement(tuple(spread), tuple(outliers), tuple(remarks))
