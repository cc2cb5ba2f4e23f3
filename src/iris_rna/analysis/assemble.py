"""A method's `Solution`, described as the fields of an `Ensemble`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_rna.analysis.helices import (
    SHORTEST_LISTED,
    HelixFinder,
    chains_of,
    found_switch,
    switches_of,
)
from iris_rna.analysis.support import Support
from iris_rna.folding.decode import nested_subset
from iris_rna.folding.vienna import free_energy
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import Domain, State, Switch
from iris_rna.model.helix_list import LISTED_ABOVE, Standings
from iris_rna.model.rna import Span
from iris_rna.model.solution import DomainState, Solution
from iris_rna.model.structure import PairProbabilities, dot_bracket_from_pairs, within

STORED_ABOVE = 0.001
STORED_READS, STORED_READS_PER_BASE = 10_000, 2


def _state(sequence: str, span: Span, state: DomainState, temperature: float) -> State:
    knots = [knot - span.start for knot in state.knots]
    dot_bracket = dot_bracket_from_pairs(len(span), state.nested - span.start, knots)
    energy = free_energy(sequence[span.slice], dot_bracket, temperature)
    return State(dot_bracket, state.proportion, energy, state.interval)


def _whole_molecule(solution: Solution) -> list[DomainState]:
    """The n-th state of every domain together, at their mean proportion.

    States between domains show nowhere else, so they keep their own proportions.
    """
    between = solution.between_domains
    varying = [s for s in (*(domain.states for domain in solution.domains), between) if len(s) > 1]
    count = max(map(len, varying), default=1)
    fullest = [between] if len(between) == count > 1 else [s for s in varying if len(s) == count]
    combined = []
    for rank in range(count):
        parts = [d.states[rank if rank < len(d.states) else 0] for d in solution.domains]
        distant = between[rank if rank < len(between) else 0]
        local = np.concatenate([part.nested for part in parts])
        # Distant pairs that are borrowed from the first state give way to this one's own.
        claims = [distant.nested, local] if rank < len(between) else [local, distant.nested]
        sources = [states[rank] for states in fullest] or parts
        # One set of switches may vary several domains, and gives them all its intervals.
        intervals = {s[rank].interval if len(s) == count else None for s in varying}
        intervals = intervals or {part.interval for part in parts}
        combined.append(
            DomainState(
                nested_subset(np.concatenate(claims)),
                tuple(knot for part in parts for knot in part.knots),
                float(np.mean([state.proportion for state in sources])),
                intervals.pop() if len(intervals) == 1 else None,
            )
        )
    return combined


def _home(switch: Switch, span: Span) -> bool:
    return all(within(helix.pairs, span).all() for helix in switch.helices)


def _thinned(duplexes: Duplexes, length: int) -> Duplexes:
    """An even sample of the reads, enough for any figure."""
    most = STORED_READS + STORED_READS_PER_BASE * length
    if len(duplexes) <= most:
        return duplexes
    counts = np.diff(np.cumsum(duplexes.counts, dtype=int) * most // duplexes.total, prepend=0)
    return duplexes.replace(counts=counts)[counts > 0]


def _reads_in(duplexes: Duplexes, spans: list[Span]) -> NDArray:
    """The reads with both arms centred in each of `spans`, which follow each other."""
    starts, ends = np.transpose([(span.start, span.end) for span in spans])
    first, second = duplexes.centres.T
    home = np.maximum(np.searchsorted(starts, first, "right") - 1, 0)
    inside = (first >= starts[home]) & (second <= ends[home] - 1)
    return np.bincount(home, duplexes.counts * inside, len(spans))


def ensemble_fields(
    sequence: str, solution: Solution, duplexes: Duplexes, temperature: float
) -> dict[str, Any]:
    support = Support(duplexes, len(sequence))
    finder = HelixFinder(solution, support)
    helices = finder.all_helices()
    likely = [helix for helix in helices if helix.probability >= LISTED_ABOVE]
    in_states = [state.pairs for domain in solution.domains for state in domain.states]
    held = PairProbabilities.certain(*in_states)
    stored = solution.probabilities.at_least(STORED_ABOVE)
    explained = support.explained_by(
        [
            helix.pairs
            for helix in helices
            if len(helix.left) >= SHORTEST_LISTED
            if helix.probability >= LISTED_ABOVE or held.at(helix.pairs).any()
        ],
        stored,
    )
    found = [found_switch(finding, helices, finder) for finding in solution.findings or ()]
    borders = [domain.span.start for domain in solution.domains]
    reads_in_domains = _reads_in(duplexes, [domain.span for domain in solution.domains])
    knots = [k for domain in solution.domains for state in domain.states for k in state.knots]
    pseudoknots = tuple(dict.fromkeys(map(finder.describe, knots)))
    structures = tuple(
        _state(sequence, Span(0, len(sequence)), state, temperature)
        for state in _whole_molecule(solution)
    )
    domains = tuple(
        Domain(
            domain.span,
            tuple(_state(sequence, domain.span, state, temperature) for state in domain.states),
            switches_of(domain, helices, support)
            if solution.findings is None
            else tuple(switch for switch in found if _home(switch, domain.span)),
            int(reads),
            domain.candidates,
        )
        for domain, reads in zip(solution.domains, reads_in_domains, strict=True)
    )
    chains = chains_of(helices, Standings(domains, structures, pseudoknots))
    return {
        "structures": structures,
        "pair_probabilities": PairProbabilities(stored.pairs, stored.values.round(8).clip(max=1)),
        "domains": domains,
        "helices": tuple(helices),
        "bulged_helices": tuple(finder.join(chain) for chain in chains if len(chain) > 1),
        "long_range_helices": tuple(
            helix
            for helix in likely
            if np.ptp(np.searchsorted(borders, (helix.left.start, helix.right.end - 1), "right"))
            if helix.reads or helix.probability > 0.5
        ),
        "long_range_switches": tuple(
            switch for switch in found if not any(_home(switch, d.span) for d in solution.domains)
        ),
        "pseudoknots": pseudoknots,
        "explained_share": (
            round(support.duplexes[explained].total / duplexes.total, 4) if duplexes.total else None
        ),
        "duplexes": _thinned(duplexes, len(sequence)),
    }
