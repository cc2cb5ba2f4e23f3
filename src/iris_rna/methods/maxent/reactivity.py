"""Chemical probing as a bonus for each base that is paired.

The bonus is a weighted log-likelihood ratio of the base's reactivity, paired against unpaired.
Nothing here depends on the values' unit, so raw rates and normalised scores fold alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.runtime.errors import IrisError

# Beyond these multiples of the mean, a value is noise around zero or an outlier.
FLOOR, CEILING = 0.3, 6.0
DMS_RATIO = 0.5  # G and U react at most this much of A and C
FEWEST_FOR_RATIO = 30  # fewer SHAPE values can look like DMS by chance


class Calibration(NamedTuple):
    """The log-likelihood ratio is intercept + slope * `log_reactivity`."""

    intercept: float
    slope: float
    weight: float  # below 1, since neighbours and partners are not independent witnesses

    def bonus(self, log_values: NDArray) -> NDArray[np.float64]:
        return np.nan_to_num(self.weight * (self.intercept + self.slope * log_values))


# From training/train_reactivity.py.
CALIBRATIONS = {
    "SHAPE": Calibration(-0.2, -1.48, 0.3),
    "DMS": Calibration(-0.57, -2.36, 0.5),
    "icSHAPE": Calibration(-0.23, -0.71, 0.8),
}


def _is_a_or_c(sequence: str) -> NDArray[np.bool_]:
    return np.isin(list(sequence), ("A", "C"))


def _winsorised(values: NDArray) -> NDArray:
    """Cut to between 0 and the 95th percentile, or the maximum if that leaves only zeros."""
    values = np.maximum(values, 0)
    return np.minimum(values, np.quantile(values, 0.95) or values.max())


def likely_probe(reactivity: NDArray, sequence: str) -> str:
    """DMS barely touches G and U. icSHAPE scores are cut off at both ends, so the top ones tie."""
    measured = ~np.isnan(reactivity)
    values, a_or_c = reactivity[measured], _is_a_or_c(sequence)[measured]
    if not values[~a_or_c].any():
        return "DMS"
    cut = _winsorised(values)
    comparable = a_or_c.any() and len(values) >= FEWEST_FOR_RATIO
    if comparable and cut[~a_or_c].mean() < DMS_RATIO * cut[a_or_c].mean():
        return "DMS"
    at_the_top = np.count_nonzero(values == values.max())
    return "icSHAPE" if values.min() == 0 and at_the_top > 1 else "SHAPE"


def log_reactivity(reactivity: NDArray, sequence: str, probe: str) -> NDArray[np.float64]:
    """Relative to the profile's mean. NaN where the probe says nothing."""
    values = np.where(_is_a_or_c(sequence) | (probe != "DMS"), reactivity, np.nan)
    measured = values[~np.isnan(values)]
    if not len(measured):
        raise IrisError(f"The reactivities have no value for a base that {probe} probes.")
    mean = _winsorised(measured).mean()
    # Where nothing reacted the experiment failed; it does not show that every base is paired.
    return np.log(FLOOR + np.clip(values / (mean or np.nan), 0, CEILING))


def pairing_bonus(reactivity: NDArray, sequence: str, probe: str) -> NDArray[np.float64]:
    """In kT. NaN is a base without data, and gets none."""
    return CALIBRATIONS[probe].bonus(log_reactivity(reactivity, sequence, probe))
