"""The helices of a solution, and the switches among them."""

from collections.abc import Sequence
from itertools import combinations
from string import ascii_uppercase

import numpy as np

from iris_rna.analysis.support import Support
from iris_rna.model.ensemble import BulgedHelix, Helix, Switch
from iris_rna.model.helix_list import LISTED_ABOVE, Standings
from iris_rna.model.rna import Span
from iris_rna.model.solution import DomainSolution, Finding, Solution
from iris_rna.model.structure import (
    Pairs,
    chain_stems,
    crosses,
    pair_keys,
    stems_of,
    strands_of,
)

SHORTEST_LISTED = 3  # unless a state has it
FEWEST_READS_PER_SIDE = 5


def chains_of(stems: Sequence[Helix], standings: Standings) -> list[list[Helix]]:
    """Stems that follow each other across a small bulge, in the same states, outermost first."""
    chains = chain_stems([stem.pairs for stem in stems], list(map(standings.of, stems)))
    return [[stems[at] for at in chain] for chain in chains]


class HelixFinder:
    def __init__(self, solution: Solution, support: Support) -> None:
        self.solution, self.support = solution, support

    def _measures(self, *stems: Pairs) -> tuple[float, float | None, int, tuple[int, ...]]:
        pairs, read_free = np.concatenate(stems), self.solution.read_free
        reads = self.support.reads_by_file(*stems)
        return (
            round(float(self.solution.probabilities.at(pairs).mean()), 4),
            None if read_free is None else round(float(read_free.at(pairs).mean()), 4),
            sum(reads),
            reads,
        )

    def describe(self, stem: Pairs) -> Helix:
        left, right = strands_of(stem)
        return Helix(left, right, *self._measures(stem))

    def join(self, stems: Sequence[Helix]) -> BulgedHelix:
        outer, inner = stems[0], stems[-1]
        left = Span(outer.left.start, inner.left.end)
        right = Span(inner.right.start, outer.right.end)
        measures = self._measures(*(stem.pairs for stem in stems))
        return BulgedHelix(left, right, *measures, stems=tuple(stems))

    def all_helices(self) -> list[Helix]:
        """Those of the states, the other likely ones, and those that the reads ruled out."""
        solution = self.solution
        states = [state for domain in solution.domains for state in domain.states]
        of_states = [state.pairs for state in (*states, *solution.between_domains)]
        others = [solution.probabilities.at_least(LISTED_ABOVE).pairs]
        if solution.read_free is not None:
            others.append(solution.read_free.at_least(0.5).pairs)
        stems = [s for pairs in of_states for s in stems_of(pairs, 2)]
        stems.sort(key=len, reverse=True)
        stems += [s for pairs in others for s in stems_of(pairs, SHORTEST_LISTED)]
        helices: list[Helix] = []
        listed: set[int] = set()
        for stem in stems:
            if listed.isdisjoint(keys := pair_keys(stem).tolist()):
                listed.update(keys)
                helices.append(self.describe(stem))
        return sorted(helices, key=lambda helix: (helix.left.start, helix.right.start))


def found_switch(finding: Finding, helices: list[Helix], finder: HelixFinder) -> Switch:
    """Each side is the listed helix that holds its stem."""

    def listed(stem: Pairs) -> Helix:
        i, j = stem[len(stem) // 2]
        along = (h for h in helices if h.left.start <= i < h.left.end)
        in_register = (h for h in along if h.left.start + h.right.end - 1 == i + j)
        return next(in_register, None) or finder.describe(stem)

    a, b = map(listed, finding.stems)
    return Switch(
        (a, b),
        (ascii_uppercase[finding.states[0]], ascii_uppercase[finding.states[1]]),
        finding.proportions,
        finder.support.reads_behind_both(a.pairs, b.pairs),
        finding.stability,
        (finding.groups[0] + 1, finding.groups[1] + 1),
    )


def _holders(helix: Helix, domain: DomainSolution) -> list[int]:
    keys = pair_keys(helix.pairs)
    shares = [np.isin(keys, pair_keys(state.pairs)).mean() for state in domain.states]
    return [state for state, share in enumerate(shares) if share >= 0.5]


def switches_of(
    domain: DomainSolution, helices: list[Helix], support: Support
) -> tuple[Switch, ...]:
    """For a method that does not test them: rivals with reads on both sides, or else the best."""
    if len(domain.states) < 2:
        return ()
    span = domain.span
    varying = [
        (helix, holders)
        for helix in helices
        if span.start <= helix.left.start and helix.right.end <= span.end
        if len(helix.left) >= SHORTEST_LISTED
        if 0 < len(holders := _holders(helix, domain)) < len(domain.states)
    ]
    rivals = []
    for (a, of_a), (b, of_b) in combinations(sorted(varying, key=lambda each: each[1]), 2):
        overlap = int(np.isin(a.pairs, b.pairs).sum())
        if set(of_a).isdisjoint(of_b) and (overlap or crosses(a.pairs, *b.pairs[0]).any()):
            letters = ["".join(ascii_uppercase[k] for k in side) for side in (of_a, of_b)]
            shares = [sum(domain.states[k].proportion for k in side) for side in (of_a, of_b)]
            shared = support.reads_behind_both(a.pairs, b.pairs)
            fewer = min(a.reads, b.reads) - shared
            rank = (fewer >= FEWEST_READS_PER_SIDE, overlap > 0, fewer, a.reads + b.reads, overlap)
            switch = Switch((a, b), (letters[0], letters[1]), (shares[0], shares[1]), shared)
            rivals.append((rank, switch))
    chosen: list[Switch] = []
    for (well_read, shares_bases, *_), switch in sorted(rivals, key=lambda r: r[0], reverse=True):
        fresh = all(set(switch.helices).isdisjoint(other.helices) for other in chosen)
        if not chosen or (fresh and well_read and shares_bases):
            chosen.append(switch)
    return tuple(chosen)
