"""Agreement with icSHAPE scores (the paper's Eq. 2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

from iris_rna.analysis.evaluation.beta_fit import fit_beta
from iris_rna.formats.reactivity import ReactivityFile
from iris_rna.formats.structures import read_structures
from iris_rna.formats.text import FilePath
from iris_rna.methods.paper.score import EPSILON
from iris_rna.model.rna import Rna
from iris_rna.model.structure import PairProbabilities, pairs_from_dot_bracket
from iris_rna.runtime.errors import IrisError

FEWEST_TO_FIT = 10


class BetaFits(NamedTuple):
    paired: tuple[float, float]
    unpaired: tuple[float, float]


PAPER_FITS = BetaFits((0.15795, 0.84571), (0.20891, 0.36485))


def _clipped(scores: NDArray) -> NDArray[np.float64]:
    return np.clip(scores[~np.isnan(scores)], EPSILON, 1 - EPSILON)


def fit_betas(paired: NDArray, unpaired: NDArray) -> BetaFits:
    """Maximum likelihood on [0, 1]."""
    fits = []
    for kind, scores in (("paired", _clipped(paired)), ("unpaired", _clipped(unpaired))):
        if len(scores) < FEWEST_TO_FIT or not np.ptp(scores):
            raise IrisError(
                f"Only {len(scores)} {kind} bases have a score; a fit needs {FEWEST_TO_FIT} that "
                "are not all equal. Give more known structures of RNAs in the reactivity file."
            )
        fits.append(fit_beta(scores))
    return BetaFits(*fits)


def fit_to_structures(structures: FilePath, reactivity: FilePath) -> BetaFits:
    """Betas from the RNAs that both files have. Pseudoknotted bases count as unpaired."""
    scores = ReactivityFile(reactivity)
    paired, unpaired = [np.empty(0)], [np.empty(0)]
    for known in read_structures(structures):
        if not known.length:
            continue
        profile = scores.for_rna(Rna(known.name, known.sequence or "N" * known.length))
        if profile is not None:
            values, pairs = profile.values, known.pairs
            if known.dot_bracket:
                pairs = pairs_from_dot_bracket(known.dot_bracket, nested_only=True)
            is_paired = np.isin(np.arange(known.length), pairs)
            paired.append(values[is_paired])
            unpaired.append(values[~is_paired])
    return fit_betas(np.concatenate(paired), np.concatenate(unpaired))


def icshape_log_likelihood(
    probabilities: PairProbabilities, scores: NDArray, fits: BetaFits = PAPER_FITS
) -> float:
    """Higher is better. Bases whose score is NaN are skipped."""
    z, share = _clipped(scores), probabilities.paired(len(scores))[~np.isnan(scores)].clip(0, 1)
    paired, unpaired = (z ** (a - 1) * (1 - z) ** (b - 1) / np.exp(betaln(a, b)) for a, b in fits)
    return float(np.log(share * paired + (1 - share) * unpaired).sum())
