"""Chemical probing as a bonus for each base that is paired."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import KT, encode
from iris_rna.runtime.errors import IrisError

# The pseudo-energy of Deigan et al. (2009), slope * ln(1 + reactivity) + intercept, in kcal/mol.
SLOPE, INTERCEPT = 1.8, -0.6
# They charge it once per stack, so nearly twice per base. icSHAPE separates paired from
# unpaired bases less well, and its scores end at 1.
STRENGTH = {"SHAPE": 1.5, "DMS": 1.5, "icSHAPE": 0.5}
STRETCH = {"SHAPE": 1.0, "DMS": 1.0, "icSHAPE": 1.5}
HIGHEST = 4.0


def likely_probe(reactivity: NDArray, sequence: str) -> str:
    """DMS leaves G and U unmeasured, and icSHAPE scores lie between 0 and 1."""
    measured = ~np.isnan(reactivity)
    if not np.nan_to_num(reactivity)[encode(sequence)[:-1] > 2].any():
        return "DMS"
    return (
        "icSHAPE"
        if reactivity[measured].min() >= 0 and reactivity[measured].max() <= 1
        else "SHAPE"
    )


def pairing_bonus(reactivity: NDArray, sequence: str, probe: str) -> NDArray[np.float64]:
    """In kT. NaN is a base without data, and gets none."""
    values = np.maximum(reactivity, 0)
    if probe == "DMS":
        values[~np.isin(encode(sequence)[:-1], (1, 2))] = np.nan
    measured = values[~np.isnan(values)]
    if not len(measured):
        raise IrisError(f"The reactivities have no value for a base that {probe} probes.")
    if probe != "icSHAPE":
        # Raw mutation rates and normalised values end on one scale: the top 2-10% average 1.
        low, high = np.quantile(measured, (0.9, 0.98), method="nearest")
        values = values / (measured[(measured >= low) & (measured <= high)].mean() or 1)
    energy = SLOPE * np.log1p(np.minimum(values * STRETCH[probe], HIGHEST)) + INTERCEPT
    return np.nan_to_num(-STRENGTH[probe] * energy / KT)
