"""What the page's script draws any range from. Positions count from 1, with both ends included."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from iris_rna.analysis.duplex_groups import group_numbers
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.helix_list import ListedHelix
from iris_rna.model.rna import Span
from iris_rna.model.structure import CLOSING, OPENING
from iris_rna.model.unexplained import unexplained_groups
from iris_rna.report import palette
from iris_rna.report.view import View

PALETTE = {
    "states": palette.DISTINCT,
    "ink": palette.INK,
    "softInk": palette.SOFT_INK,
    "shared": palette.SHARED,
    "faint": palette.FAINT,
    "accent": palette.ACCENT,
    "probability": palette.PROBABILITY,
    "support": palette.SUPPORT,
    "reactivity": palette.REACTIVITY,
    "heat": palette.HEAT,
    "matrix": palette.MATRIX,
}


def _ends(*spans: Span) -> list[int]:
    return [end for span in spans for end in (span.start + 1, span.end)]


def _packed(positions: NDArray, *columns: NDArray) -> list[int]:
    """Rows as one flat list. Positions after a row's first count from it, to keep them short."""
    offsets = positions[:, 1:] - positions[:, :1]
    return np.column_stack([positions[:, 0], offsets, *columns]).astype(int).ravel().tolist()


def _percents(shares: NDArray) -> NDArray[np.int64]:
    return np.rint(100 * shares).astype(np.int64)


def _states(view: View, labels: Sequence[str]) -> list[dict[str, Any]]:
    states = []
    for state, pairs, label in zip(view.states, view.pairs, labels, strict=True):
        brackets = np.array([OPENING.index(state.dot_bracket[i]) for i in pairs[:, 0].tolist()])
        packed = _packed(pairs + view.first, brackets)
        states.append({"label": label, "proportion": state.proportion, "pairs": packed})
    return states


def _domain(view: View) -> dict[str, Any]:
    labels = [view.state_label(index) for index in range(len(view.states))]
    return {"number": view.number, "span": _ends(view.span), "states": _states(view, labels)}


def _helix(listed: ListedHelix) -> dict[str, Any]:
    helix = listed.helix
    return {
        "mark": f"helix-{listed.number}",
        "arms": _ends(helix.left, helix.right),
        "stems": [(stem.left.start + 1, stem.right.end, len(stem.left)) for stem in listed.stems],
        "probability": helix.probability,
        "reads": helix.reads,
        "isLongRange": listed.is_between_domains,
        "isRuledOut": listed.is_ruled_out,
    }


def _groups(ensemble: Ensemble) -> list[dict[str, Any]]:
    unexplained = {group.number for group in unexplained_groups(ensemble)}
    return [
        {
            "mark": f"group-{group.number}",
            "number": group.number,
            "arms": _ends(group.left, group.right),
            "reads": group.reads,
            "isSignificant": group.is_significant,
            "isUnexplained": group.number in unexplained,
        }
        for group in ensemble.groups
    ]


def _partners(ensemble: Ensemble) -> list[dict[str, Any]]:
    return [
        {
            "mark": f"partner-{group.number}",
            "arms": _ends(*(arm.span for arm in group.arms if arm.rna == ensemble.rna)),
        }
        for group in ensemble.partners
    ]


def _reactivity(whole: View) -> dict[str, Any] | None:
    if whole.reactivity is None:
        return None
    values = np.array(whole.ensemble.reactivity, float).round(2).tolist()  # NaN becomes null
    return {"name": whole.reactivity_name, "values": values, "top": whole.reactivity_top}


def page_data(whole: View, domains: Sequence[View], helices: Sequence[ListedHelix]) -> Markup:
    """JSON that can stand inside a script element."""
    ensemble = whole.ensemble
    length, stored = len(ensemble.sequence), ensemble.duplexes
    likely = ensemble.pair_probabilities.at_least(0.01)
    arms = stored.whole_arms(length) + np.array([1, 0, 1, 0])
    distant = (helix for switch in ensemble.long_range_switches for helix in switch.helices)
    labels = [whole.proportion_label(index) for index in range(len(whole.states))]
    data = {
        "title": whole.name,
        "sequence": ensemble.sequence,
        "span": _ends(whole.span),
        "states": _states(whole, labels),
        "domains": [_domain(view) for view in domains],
        "switching": [_ends(helix.left, helix.right) for helix in distant],
        "helices": [_helix(each) for each in helices],
        "groups": _groups(ensemble),
        "partners": _partners(ensemble),
        "reads": _packed(arms, stored.counts, group_numbers(ensemble, stored)),
        "readsPerStored": whole.reads_per_stored,
        "probabilities": _packed(likely.pairs + 1, _percents(likely.values)),
        "paired": _percents(ensemble.pair_probabilities.paired(length)).tolist(),
        "reactivity": _reactivity(whole),
        "brackets": (OPENING, CLOSING),
        "palette": PALETTE,
    }
    text = msgspec.json.encode(data, enc_hook=np.generic.item).decode()
    return Markup(text.replace("<", "\\u003c"))
