"""How well a few explicit structures account for the raw reads.

Reads come from a uniform background and from each helix at a rate of its own: the
proportion of the states that hold it, times a log-normal crosslinking efficiency.
A *mixture* is an array with a row (stem, state, is a pseudoknot) per stem of each state.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.methods.maxent.pool import Reads, Stems
from iris_rna.runtime.jit import compiled

STEM, STATE, KNOT = range(3)
EFFICIENCY_SD = 0.7
SHORT_HELIX = 3
# The chance that a helix which should be seen gives no read at all.
SILENT_IF_SHORT, SILENT_IF_LONG = 0.9, 0.01
OUTLIER = 1e-3


class Attribution(NamedTuple):
    """The reads, shared out among helices. Overlapping stems of several states are one helix."""

    log_likelihood: float  # over that of the background alone
    counts: NDArray  # per helix
    exposure: NDArray  # [helix, state]
    size: NDArray
    helix_of_row: NDArray
    intensity: NDArray  # per read group


@compiled
def _helices(stems: Stems, mixture: NDArray) -> tuple[NDArray, int]:
    helix, count = np.full(len(mixture), -1), 0
    for row in range(len(mixture)):
        a = mixture[row, STEM]
        for earlier in range(row):
            b = mixture[earlier, STEM]
            in_register = stems.i[a] + stems.j[a] == stems.i[b] + stems.j[b]
            if in_register and -stems.size[a] < stems.i[a] - stems.i[b] < stems.size[b]:
                helix[row] = helix[earlier]
        if helix[row] < 0:
            helix[row], count = count, count + 1
    return helix, count


@compiled
def attribute(stems: Stems, reads: Reads, mixture: NDArray, states: int, steps: int) -> Attribution:
    """EM for the rate of each helix and of the background."""
    helix, helices = _helices(stems, mixture)
    exposure, size = np.zeros((helices, states)), np.zeros(helices, np.int64)
    copies = np.zeros(len(mixture))  # a stem that several states share is summed once
    for row in range(len(mixture)):
        stem = mixture[row, STEM]
        exposure[helix[row], mixture[row, STATE]] += stems.exposure[stem]
        size[helix[row]] = max(size[helix[row]], stems.size[stem])
        first = 0
        while mixture[first, STEM] != stem:
            first += 1
        copies[first] += stems.exposure[stem] > 0.01
    rows: NDArray = np.flatnonzero(copies)
    totals = exposure.sum(axis=1) + 1e-9
    depth = reads.counts.sum() + 1e-9
    counts, stray = 0.8 * depth * totals / totals.sum(), 0.2 * depth
    intensity, ratio = np.empty(len(reads.counts)), np.empty(len(reads.counts))
    for step in range(steps + 1):
        rates = counts / totals
        intensity[:] = stray / reads.area + 1e-12
        for row in rows:
            stem, rate = mixture[row, STEM], rates[helix[row]] * copies[row]
            entries = slice(stems.starts[stem], stems.starts[stem + 1])
            for group, density in zip(stems.groups[entries], stems.density[entries]):  # noqa: B905
                intensity[np.uint32(group)] += rate * density
        if step == steps:
            break
        np.divide(reads.counts, intensity, ratio)
        stray *= ratio.sum() / reads.area
        counts[:] = 0
        for row in rows:
            stem, seen = mixture[row, STEM], 0.0
            entries = slice(stems.starts[stem], stems.starts[stem + 1])
            for group, density in zip(stems.groups[entries], stems.density[entries]):  # noqa: B905
                seen += ratio[np.uint32(group)] * density
            counts[helix[row]] += seen * rates[helix[row]] * copies[row]
    log_likelihood = (reads.counts * np.log(intensity * (reads.area / depth))).sum()
    return Attribution(log_likelihood, counts, exposure, size, helix, intensity)


@compiled
def log_prior_of_rates(found: Attribution) -> float:
    """How plausible the helices' read counts are, at roughly the best proportions."""
    counts, exposure = found.counts, found.exposure
    silent = np.where(found.size <= SHORT_HELIX, SILENT_IF_SHORT, SILENT_IF_LONG)
    own_reads, own_exposure = np.ones(exposure.shape[1]), np.full(exposure.shape[1], 0.3)
    for helix in range(len(counts)):
        state = np.argmax(exposure[helix])
        if exposure[helix, state] == exposure[helix].sum():
            own_reads[state] += counts[helix]
            own_exposure[state] += exposure[helix, state] * (1 - silent[helix])
    expected = (exposure * (own_reads / own_exposure)).sum(axis=1)
    expected *= (
        counts.sum() / ((expected * (1 - silent)).sum() + 1e-9) / np.exp(EFFICIENCY_SD**2 / 2)
    )
    result = 0.0
    for helix in range(len(counts)):
        deviation = np.log((counts[helix] + 2) / (expected[helix] + 2))
        heard = np.exp(-0.5 * deviation**2 / (EFFICIENCY_SD**2 + 1 / (counts[helix] + 2)))
        result += np.log(
            (1 - silent[helix]) * heard + silent[helix] * np.exp(-counts[helix] / 8) + OUTLIER
        )
    return result
