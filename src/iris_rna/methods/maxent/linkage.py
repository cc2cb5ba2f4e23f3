"""Switches that share a helix or a domain, joined into one set of states."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from iris_rna.methods.maxent.proportions import Interval, estimate_proportions, move_proportions
from iris_rna.methods.maxent.rivals import Samples
from iris_rna.methods.maxent.switches import Rivalry
from iris_rna.model.rna import Span
from iris_rna.model.solution import Finding
from iris_rna.model.structure import Pairs, contested_bases, crosses, pair_keys, within

MOST_STATES = 4


def same_helix(one: Pairs, other: Pairs) -> bool:
    return bool(np.isin(pair_keys(one), pair_keys(other)).any())


def clash(one: Pairs, other: Pairs) -> bool:
    return bool(contested_bases(one, other) or crosses(one, *other[0]).any())


def home_of(pairs: Pairs, domains: list[Span]) -> int | None:
    """The domain that holds all the pairs."""
    return next((at for at, span in enumerate(domains) if within(pairs, span).all()), None)


@dataclass
class Variant:
    """One state of a set: the sides that it takes, each as a switch and 0 or 1."""

    sides: list[tuple[Rivalry, int]] = field(default_factory=list)
    proportion: float = 1.0
    interval: Interval | None = None

    @property
    def stems(self) -> list[Pairs]:
        return [switch.stems[side] for switch, side in self.sides]

    @property
    def own_bins(self) -> NDArray[np.bool_]:
        return np.any([switch.own_bins[side] for switch, side in self.sides], axis=0)

    @property
    def own_rows(self) -> NDArray[np.intp]:
        return np.unique(np.concatenate([switch.own_rows[side] for switch, side in self.sides]))

    def holds(self, stem: Pairs) -> bool:
        return any(same_helix(stem, own) for own in self.stems)

    def admits(self, stem: Pairs) -> bool:
        return not any(clash(stem, own) for own in self.stems)

    def affinity(self, samples: NDArray[np.bool_]) -> float:
        """How much likelier this state's first side is in `samples` than in all."""
        if not self.sides:
            return -np.inf
        switch, side = self.sides[0]
        return float(switch.samples[side][samples].mean() - switch.samples[side].mean())


def _places(variants: list[Variant], stem: Pairs) -> list[int]:
    """The states that a stem may join: the one that has it, or else those with room for it."""
    holders = [at for at, variant in enumerate(variants) if variant.holds(stem)]
    return [at for at in holders or range(len(variants)) if variants[at].admits(stem)]


def _variants_of(switches: list[Rivalry]) -> list[Variant]:
    """As few states as hold the switches. Independent ones put their larger sides together."""
    variants = [Variant() for _ in range(MOST_STATES)]
    for switch in switches:
        first, second = (_places(variants, stem) for stem in switch.stems)
        options = [(a, b) for a in first for b in second if a != b]

        def cost(option: tuple[int, int], switch: Rivalry = switch) -> tuple:
            taken = [(variants[at], s) for at, s in zip(option, switch.samples, strict=True)]
            linkage = sum(variant.affinity(s) for variant, s in taken if variant.sides)
            return sum(not variant.sides for variant, _ in taken), -round(2 * linkage), option

        for side, at in enumerate(min(options, key=cost, default=())):
            variants[at].sides.append((switch, side))
    return [variant for variant in variants if variant.sides]


def _weighed(variants: list[Variant], samples: Samples) -> list[Variant]:
    own = []
    for variant in variants:
        chosen = np.any([switch.samples[side] for switch, side in variant.sides], axis=0)
        own.append(samples.own_reads(variant.own_bins, samples.frequencies(chosen)))
    reads, exposure = np.stack(own, axis=1)
    return _largest_first(variants, *estimate_proportions(reads, exposure, samples.evidence.model))


def _largest_first(
    variants: list[Variant], shares: NDArray, intervals: list[Interval]
) -> list[Variant]:
    estimates = zip(variants, shares.tolist(), intervals, strict=True)
    weighed = (replace(each, proportion=share, interval=ends) for each, share, ends in estimates)
    return sorted(weighed, key=lambda variant: -variant.proportion)


def reweighed(variants: list[Variant], reads: NDArray, expected: NDArray) -> list[Variant]:
    """For some samples, with `reads` of each state's own where the pool implies `expected`."""
    shares = np.array([variant.proportion for variant in variants])
    intervals = [variant.interval or (0.0, 1.0) for variant in variants]
    return _largest_first(variants, *move_proportions(shares, intervals, reads, expected))


def linked_sets(
    switches: list[Rivalry], domains: list[Span], samples: Samples
) -> list[list[Variant]]:
    """The states of each set, largest first. States of different sets can all be combined."""
    homes = [{home_of(stem, domains) for stem in each.stems} - {None} for each in switches]
    outermost = np.array([[stem[0] for stem in switch.stems] for switch in switches])
    starts, ends = outermost.min(axis=(1, 2)), outermost.max(axis=(1, 2))
    linked = np.zeros((len(switches), len(switches)), bool)
    for a, one in enumerate(switches):
        for b, other in enumerate(switches[:a]):
            linked[a, b] = bool(homes[a] & homes[b])
            if starts[a] <= ends[b] and starts[b] <= ends[a]:
                both = ((x, y) for x in one.stems for y in other.stems)
                linked[a, b] |= any(same_helix(x, y) or clash(x, y) for x, y in both)
    count, set_of = connected_components(linked, directed=False)
    members = ([switches[at] for at in np.flatnonzero(set_of == each)] for each in range(count))
    return [_weighed(_variants_of(own), samples) for own in members]


def findings_of(variants: list[Variant]) -> Iterator[Finding]:
    """Each two helices once, best read first: a broad cluster can give a helix several groups."""
    state_of = {(s.groups, side): at for at, v in enumerate(variants) for s, side in v.sides}
    switches = (s for variant in variants for s, side in variant.sides if side == 0)
    listed: list[Rivalry] = []
    for switch in sorted(switches, key=lambda each: (-each.reads, each.groups)):
        if not any(
            all(any(same_helix(stem, each) for each in other.stems) for stem in switch.stems)
            for other in listed
        ):
            listed.append(switch)
            states = state_of[switch.groups, 0], state_of[switch.groups, 1]
            a, b = (variants[state] for state in states)
            yield Finding(
                switch.stems,
                switch.groups,
                states,
                (a.proportion, b.proportion),
                (a.interval, b.interval),
                switch.stability,
                switch.own_rows,
            )
