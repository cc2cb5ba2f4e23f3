"""The maximum-likelihood Beta distribution of scores from 0 to 1.

SciPy's fit fails to converge on icSHAPE scores that crowd near 0, and is slow to import.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, polygamma

from iris_rna.methods.paper.score import EPSILON

MOST_STEPS = 200


def fit_beta(scores: NDArray) -> tuple[float, float]:
    """By Newton's method, on a concave likelihood. The scores must not all be equal."""
    clipped = np.clip(scores, EPSILON, 1 - EPSILON)
    observed = np.array([np.log(clipped).mean(), np.log1p(-clipped).mean()])
    shapes = np.full(2, 0.01)  # from below, the steps do not overshoot
    for _ in range(MOST_STEPS):
        slope = observed - digamma(shapes) + digamma(shapes.sum())
        curvature = np.diag(polygamma(1, shapes)) - polygamma(1, shapes.sum())
        step = np.linalg.lstsq(curvature, slope)[0]
        shapes = np.maximum(shapes + step, shapes / 2)
        if (np.abs(step) < 1e-10 * shapes).all():
            break
    return float(shapes[0]), float(shapes[1])
