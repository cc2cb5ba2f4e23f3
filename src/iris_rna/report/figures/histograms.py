"""The reactivities of paired and of unpaired bases."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.ensemble import Ensemble
from iris_rna.report import palette
from iris_rna.report.figures.plate import WIDTH, Plate, house_style, symbol
from iris_rna.report.view import View
from iris_rna.runtime.errors import IrisError

BINS = 20
CURVES = {"own": palette.INK, "paper": palette.ACCENT}
LEFT, TOP, RIGHT, HEIGHT, BELOW = 0.62, 0.26, 0.18, 1.7, 0.7  # inches


def _expected_shares(groups: list[NDArray], edges: NDArray) -> dict[str, list[NDArray]]:
    """Of each bin, under each pair of Beta distributions: their densities soar at 0 and 1."""
    from scipy.special import betainc

    from iris_rna.analysis.evaluation.icshape import FEWEST_TO_FIT, PAPER_FITS, fit_betas

    fits = {"paper": PAPER_FITS}
    if all(len(scores) >= FEWEST_TO_FIT and np.ptp(scores) for scores in groups):
        fits["own"] = fit_betas(*groups)
    return {name: [np.diff(betainc(*ab, edges)) for ab in fit] for name, fit in fits.items()}


@house_style()
def reactivity(ensemble: Ensemble | View, *, domain: int | None = None) -> Plate:
    """Histograms, with Beta fits where the scores lie between 0 and 1."""
    view = View.of(ensemble, domain)
    if (values := view.reactivity) is None:
        raise IrisError(f"The result holds no reactivities in bases {view.span} to draw.")
    known, probe = np.isfinite(values), view.ensemble.parameters.get("probe", "")
    groups = [values[known & (view.paired > 0.5)], values[known & (view.paired <= 0.5)]]
    bounded = values[known].min() >= 0 and values[known].max() <= 1
    low, high = min(0, np.quantile(values[known], 0.01)), max(1, np.quantile(values[known], 0.99))
    edges = np.linspace(low, high, BINS + 1)
    expected = _expected_shares(groups, edges) if bounded else {}
    curves = {"own": ("Beta fit to these bases", "-")}
    if probe == "icSHAPE":
        curves["paper"] = ("Beta fit to known structures (Zhou et al. 2020)", "--")
    curves = {name: curve for name, curve in curves.items() if name in expected}

    plate = Plate(TOP + HEIGHT + BELOW)
    for index, (kind, scores) in enumerate(zip(("Paired", "Unpaired"), groups, strict=True)):
        axes = plate.panel(LEFT + index * WIDTH / 2, TOP, WIDTH / 2 - LEFT - RIGHT, HEIGHT)
        shares = np.histogram(scores.clip(low, high), edges)[0] / max(len(scores), 1)
        axes.stairs(shares, edges, fill=True, color=palette.SHARED)
        for name, (_, dashes) in curves.items():
            colour = CURVES[name]
            axes.plot((edges[1:] + edges[:-1]) / 2, expected[name][index], dashes, c=colour, lw=1)
        axes.set(xlim=(low, high), ylabel="Share of bases")
        axes.set_xlabel(view.reactivity_name)
        axes.set_title(f"{kind} bases (n = {len(scores):,})")
    top = max(axes.get_ylim()[1] for axes in plate.axes)
    for axes in plate.axes:
        axes.set_ylim(0, top)
    symbols = [symbol("Observed", palette.SHARED)] + [
        symbol(label, CURVES[name], "none", ls=dashes, lw=1)
        for name, (label, dashes) in curves.items()
    ]
    plate.symbol_key(LEFT, TOP + HEIGHT + 0.55, symbols)
    return plate.titled(view, "reactivities")
