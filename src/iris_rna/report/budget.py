"""Which figures of which domains a page has the time for.

Times are estimated rather than read from a clock, so that a result always gives the same page.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from iris_rna.report.figures.colouring import colourings_of
from iris_rna.report.view import View

SECONDS, SECONDS_PER_BASE = 4.0, 2.5e-4


class Plan(NamedTuple):
    colourings: list[str]
    left_out: set[str]


def _seconds(view: View, colourings: Sequence[str]) -> dict[str, float]:
    """By figure, the most wanted first."""
    drawn, layers = view.length * len(view.states), len(colourings)
    return {
        "arcs": 0.045 + layers * (0.005 + 1e-5 * drawn),
        "structure": 0.01 + 5e-5 * drawn + layers * (0.008 + 1.6e-5 * drawn),
        "support": 0.04 + 0.03 * len(view.states),
        "reads": 0.06,
        "landscape": 0.3 + 5.5e-9 * view.length**3,
        "probabilities": 0.05,
    }


def plan_figures(views: Sequence[View]) -> dict[View, Plan]:
    """Every domain gets its arcs. For the rest, those with several states come first."""
    seconds = SECONDS + SECONDS_PER_BASE * sum(view.length for view in views)
    plans = {view: Plan(colourings_of(view), set()) for view in views}
    costs = {view: _seconds(view, plan.colourings) for view, plan in plans.items()}
    if sum(own["arcs"] + own["structure"] for own in costs.values()) > seconds:
        # A drawing of every domain matters more than a choice of colours.
        plans = {view: Plan(plan.colourings[:1], set()) for view, plan in plans.items()}
        costs = {view: _seconds(view, plan.colourings) for view, plan in plans.items()}
    ranked = sorted(views, key=lambda view: (len(view.states) == 1, -view.domain.reads))
    for kind, view in product(costs[views[0]], ranked):
        idle = kind == "landscape" and len(view.states) == 1 and len(views) > 1
        if kind == "arcs" or (costs[view][kind] <= seconds and not idle):
            seconds -= costs[view][kind]
        else:
            plans[view].left_out.add(kind)
    return plans
