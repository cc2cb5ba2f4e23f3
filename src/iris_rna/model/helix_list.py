"""The helices of a result, numbered once for the table, the page and the figures."""

from bisect import bisect_right
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from iris_rna.model.ensemble import Domain, Ensemble, Helix, State
from iris_rna.model.rna import Span
from iris_rna.model.structure import pair_keys, split_into_stems


class ListedHelix(NamedTuple):
    number: int
    helix: Helix
    states: str  # the letters of those that hold at least half of its pairs
    domain: int | None  # counted from 1; None between domains
    kind: str


def domains_of(ensemble: Ensemble) -> Sequence[Domain]:
    """A result that lists no domains is one domain."""
    whole = Span(0, len(ensemble.sequence))
    return ensemble.domains or [Domain(whole, ensemble.structures, reads=ensemble.reads.used)]


def _stems_of_states(ensemble: Ensemble) -> list[Helix]:
    """For a result that lists no helices. Their reads are unknown."""
    helices = set()
    for pairs in (state.pairs for state in ensemble.structures):
        for stem in (pairs[rows] for rows in split_into_stems(pairs) if len(rows) > 1):
            (i, j), size = stem[0], len(stem)
            probability = round(float(ensemble.pair_probabilities.at(stem).mean()), 4)
            strands = Span(i, i + size), Span(j - size + 1, j + 1)
            helices.add(Helix(*strands, probability, None, 0, ()))
    return sorted(helices, key=lambda helix: (*helix.left, *helix.right))


def _held_pairs(states: Sequence[State], offset: int) -> list[set[int]]:
    return [set(pair_keys(state.pairs + offset).tolist()) for state in states]


def list_helices(ensemble: Ensemble) -> list[ListedHelix]:
    domains, knots = domains_of(ensemble), set(ensemble.pseudoknots)
    starts = [domain.span.start for domain in domains]
    within = [_held_pairs(domain.structures, domain.span.start) for domain in domains]
    between = _held_pairs(ensemble.structures, 0)
    named = (*ensemble.long_range_helices, *ensemble.pseudoknots)
    helices = dict.fromkeys([*(ensemble.helices or _stems_of_states(ensemble)), *named])
    listed = []
    for number, helix in enumerate(helices, 1):
        home = bisect_right(starts, helix.left.start) - 1
        inside = home >= 0 and helix.right.end <= domains[home].span.end
        keys = pair_keys(helix.pairs).tolist()
        states = "".join(
            letter
            for letter, held in zip(
                ascii_uppercase, within[home] if inside else between, strict=False
            )
            if 2 * len(held.intersection(keys)) >= len(keys)
        )
        kind = "pseudoknot" if helix in knots else "local" if inside else "long-range"
        listed.append(ListedHelix(number, helix, states, home + 1 if inside else None, kind))
    return listed
