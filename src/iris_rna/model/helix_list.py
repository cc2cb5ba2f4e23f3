"""The helices of a result, numbered once for the table, the page and the figures."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from iris_rna.model.ensemble import BulgedHelix, Domain, Ensemble, Helix, State
from iris_rna.model.rna import Span
from iris_rna.model.structure import pair_keys, stems_of, strands_of

LISTED_ABOVE = 0.1  # a less likely helix that no state holds is ruled out


class Standing(NamedTuple):
    states: str  # the letters of those that hold at least half of its pairs
    domain: int | None  # counted from 1; None between domains
    kind: str
    is_ruled_out: bool


class ListedHelix(NamedTuple):
    """A whole helix, with its `Standing`."""

    number: int
    helix: Helix
    states: str
    domain: int | None
    kind: str
    is_ruled_out: bool

    @property
    def stems(self) -> tuple[Helix, ...]:
        return self.helix.stems if isinstance(self.helix, BulgedHelix) else (self.helix,)

    @property
    def size(self) -> int:
        return sum(len(stem.left) for stem in self.stems)

    @property
    def is_between_domains(self) -> bool:
        return self.domain is None and not self.is_ruled_out


def domains_of(ensemble: Ensemble) -> Sequence[Domain]:
    """A result that lists no domains is one domain."""
    whole = Span(0, len(ensemble.sequence))
    return ensemble.domains or [Domain(whole, ensemble.structures, reads=ensemble.reads.used)]


def _stems_of_states(ensemble: Ensemble) -> list[Helix]:
    """For a result that lists no helices. Their reads are unknown."""
    helices = set()
    for pairs in (state.pairs for state in ensemble.structures):
        for stem in stems_of(pairs, 2):
            probability = round(float(ensemble.pair_probabilities.at(stem).mean()), 4)
            helices.add(Helix(*strands_of(stem), probability, None, 0, ()))
    return sorted(helices, key=lambda helix: (*helix.left, *helix.right))


def _held_pairs(states: Sequence[State], offset: int) -> list[set[int]]:
    return [set(pair_keys(state.pairs + offset).tolist()) for state in states]


class Standings:
    """Tells where any helix stands among these states."""

    def __init__(
        self, domains: Sequence[Domain], structures: Sequence[State], knots: Iterable[Helix]
    ) -> None:
        self._domains, self._knots = domains, set(knots)
        self._starts = [domain.span.start for domain in domains]
        self._within = [_held_pairs(domain.structures, domain.span.start) for domain in domains]
        self._between = _held_pairs(structures, 0)

    def of(self, helix: Helix) -> Standing:
        home = bisect_right(self._starts, helix.left.start) - 1
        inside = home >= 0 and helix.right.end <= self._domains[home].span.end
        keys, holders = pair_keys(helix.pairs).tolist(), self._within[home]
        states = "".join(
            letter
            for letter, held in zip(
                ascii_uppercase, holders if inside else self._between, strict=False
            )
            if 2 * len(held.intersection(keys)) >= len(keys)
        )
        kind = "pseudoknot" if helix in self._knots else "local" if inside else "long-range"
        is_ruled_out = not states and helix.probability < LISTED_ABOVE
        return Standing(states, home + 1 if inside else None, kind, is_ruled_out)


def all_helices(ensemble: Ensemble) -> list[ListedHelix]:
    """Whole helices in order along the RNA, and after them those that the reads ruled out."""
    standings = Standings(domains_of(ensemble), ensemble.structures, ensemble.pseudoknots)
    whole: dict[Helix, Helix] = {s: each for each in ensemble.bulged_helices for s in each.stems}
    named = (*ensemble.long_range_helices, *ensemble.pseudoknots)
    stems = (*(ensemble.helices or _stems_of_states(ensemble)), *named)
    # The stems of one helix stand alike.
    stem_of = {whole.get(stem, stem): stem for stem in stems}
    found = [(helix, standings.of(stem)) for helix, stem in stem_of.items()]
    found.sort(key=lambda each: (each[1].is_ruled_out, each[0].left.start, each[0].right.start))
    return [ListedHelix(n, helix, *standing) for n, (helix, standing) in enumerate(found, 1)]


def list_helices(ensemble: Ensemble, *, ruled_out: bool = False) -> list[ListedHelix]:
    """The rows of helices.tsv, or those of ruled_out_helices.tsv."""
    return [each for each in all_helices(ensemble) if each.is_ruled_out == ruled_out]
