"""From duplex groups to a fitted ensemble, its domains and its switches."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.partition import Partition
from iris_rna.folding.prior import prior_weights
from iris_rna.groups.calling import Groups
from iris_rna.methods.domains import find_domains
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.methods.maxent.fit import Fit
from iris_rna.methods.maxent.linkage import Variant, home_of, linked_sets, reweighed
from iris_rna.methods.maxent.rivals import Samples, exclusive
from iris_rna.methods.maxent.rounds import fit_ensemble, fold_without_reads
from iris_rna.methods.maxent.switches import Rivalry, find_switches
from iris_rna.model.constraints import Constraints
from iris_rna.model.duplexes import Extent
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.model.structure import PairProbabilities
from iris_rna.runtime.crew import Crew
from iris_rna.runtime.progress import Progress, part_of

READ_FREE_SHARE, FITTING_SHARE = 0.25, 0.7  # of the time, at which these end
VARYING_SHARE = 0.3


@dataclass(frozen=True)
class Fitted:
    sequence: str
    groups: Groups | None
    proximity: bool
    fit: Fit
    ensemble: Partition
    samples: Samples
    read_free: PairProbabilities
    spans: list[Span]
    sets: list[list[Variant]]
    knots: list[Rivalry]

    def varying_groups(self) -> list[int]:
        """Those of the switches, and the others that one state explains in good part."""
        variants, members = [v for own in self.sets for v in own], self.fit.evidence.members
        varying = [switch.groups[side] for each in variants for switch, side in each.sides]
        for own in (members @ each.own_bins for each in variants):
            varying += np.flatnonzero(own > VARYING_SHARE * members.sum(axis=1)).tolist()
        return varying


def _evidence(groups: Groups | None, length: int, model: ReadModel, proximity: bool) -> Evidence:
    return Evidence.of(groups, length, model, model.proximity_weight if proximity else 1.0)


def fit_reads(
    sequence: str,
    find_groups: Callable[[], Groups | None],
    base_bonus: NDArray,
    constraints: Constraints,
    proximity: bool,
    model: ReadModel,
    crew: Crew,
    progress: Progress,
) -> Fitted:
    def weigh_reads() -> tuple[Groups | None, bool, Evidence]:
        groups, vague = find_groups(), proximity
        if groups is not None:
            # Points are too vague to tell which helix a read came from.
            reads = groups.duplexes
            vague |= 2 * int(reads.counts @ (reads.extent != Extent.WHOLE_ARMS)) > reads.total
        return groups, vague, _evidence(groups, len(sequence), model, vague)

    progress("Folding without reads, and finding duplex groups", 0)
    weighed, prior = crew.aside(weigh_reads), prior_weights(sequence, model.prior)
    fit = Fit(prior, _evidence(None, len(sequence), model, False), base_bonus, constraints, crew)
    start = fold_without_reads(sequence, fit)
    read_free = start.ensemble.notable()
    groups, proximity, evidence = weighed()
    fit = Fit(prior, evidence, base_bonus, constraints, crew)
    fitting = part_of(progress, READ_FREE_SHARE, FITTING_SHARE)
    ensemble = fit_ensemble(sequence, fit, start, fitting)
    del start

    progress("Testing switches", FITTING_SHARE)
    samples = Samples(ensemble, evidence)
    switches: list[Rivalry] = []
    knots: list[Rivalry] = []
    if groups is not None and groups.significant.sum() > 1 and not proximity:
        switches, knots = find_switches(samples, groups, evidence)
    spans = find_domains(
        len(sequence),
        ensemble.notable(),
        evidence.bins.centres,
        evidence.weights,
        unbroken=[Span(each.pairs.min(), each.pairs.max() + 1) for each in (*switches, *knots)],
    )
    sets = linked_sets(switches, spans, samples) if switches else []
    knots = [knot for knot in knots if home_of(knot.pairs, spans) is not None]
    return Fitted(
        sequence, groups, proximity, fit, ensemble, samples, read_free, spans, sets, knots
    )


def fit_some_reads(
    pooled: Fitted, groups: Groups | None, weigh: Callable[[NDArray[np.intp]], tuple[float, float]]
) -> Fitted:
    """The pooled domains and switches, fitted to the `groups` of some of the samples.

    Given rows of the pooled reads, `weigh` says how many of them these samples have, and how
    many they would have, were they like the pool.
    """
    model, sequence = pooled.fit.evidence.model, pooled.sequence
    evidence = _evidence(groups, len(sequence), model, pooled.proximity)
    fit = Fit(
        pooled.fit.prior, evidence, pooled.fit.base_bonus, pooled.fit.constraints, pooled.fit.crew
    )
    ensemble = fit.solve(pooled.ensemble.pairs)
    samples = Samples(ensemble, evidence)

    def on_these_bins(rivalry: Rivalry) -> Rivalry:
        explained = np.array([samples.bin_fit @ each for each in rivalry.frequencies])
        return replace(rivalry, own_bins=exclusive(explained))

    sets = []
    for variants in pooled.sets:
        reads, expected = np.array([weigh(variant.own_rows) for variant in variants]).T
        if reads.sum() >= model.fewest_side_reads:
            sets.append(
                [
                    replace(each, sides=[(on_these_bins(s), side) for s, side in each.sides])
                    for each in reweighed(variants, reads, expected)
                ]
            )
    knots = (k for k in pooled.knots if groups and groups.significant[list(k.groups)].all())
    return replace(
        pooled,
        groups=groups,
        fit=fit,
        ensemble=ensemble,
        samples=samples,
        sets=sets,
        knots=list(map(on_these_bins, knots)),
    )
