"""Tests of read counts against their background."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from iris_rna.groups.contact_map import ContactMap

SHIFTS_PER_DISC = 4  # mean shift tries about this many overlapping discs for each one's area


class Expectation(NamedTuple):
    """Negative binomial counts, of variance mean + dispersion x mean^2."""

    mean: NDArray[np.float64]
    dispersion: NDArray[np.float64]

    @property
    def sd(self) -> NDArray[np.float64]:
        return np.sqrt(self.mean + self.dispersion * self.mean**2)

    def with_control(self, clustered: NDArray, scale: float) -> "Expectation":
        """With a control's `clustered` reads added, each of which stands for `scale`."""
        mean = self.mean + scale * clustered
        return Expectation(
            mean, self.dispersion + (scale * clustered / mean) ** 2 / (clustered + 1)
        )

    def p_values(self, reads: NDArray) -> NDArray[np.float64]:
        """The chance of at least so many reads."""
        odds = self.mean * self.dispersion
        tail = special.betainc(np.maximum(reads, 1e-9), 1 / self.dispersion, odds / (1 + odds))
        return np.where(reads > 0, tail, 1.0)

    def critical_counts(self, p_values: NDArray) -> NDArray[np.float64]:
        """The fewest reads whose p-values are at most these."""
        size, success = 1 / self.dispersion, 1 / (1 + self.mean * self.dispersion)
        return np.ceil(special.nbdtrik(1 - p_values, size, success)) + 1


def tests_per_place(reads: ContactMap, places: NDArray) -> NDArray[np.float64]:
    """How many tests each place stands for, if every octave of spans has an equal share."""
    spans = np.maximum(np.diff(places)[:, 0], reads.arm)
    octaves = 1 + np.log2(max(reads.length / reads.arm, 1))
    area = np.log(2) * spans * np.maximum(reads.length - spans, reads.length / 4)
    return np.maximum(SHIFTS_PER_DISC * octaves * area / (np.pi * reads.radius**2), 1)


def q_values(p_values: NDArray, tests: NDArray) -> NDArray[np.float64]:
    """Benjamini and Hochberg's, with weights, where only the likeliest tests are listed."""
    by_chance = p_values * tests
    order = np.argsort(by_chance, kind="stable")
    rates = by_chance[order] / np.arange(1, len(order) + 1)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return np.clip(q, p_values, 1)
