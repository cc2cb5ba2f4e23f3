"""Duplex groups as results: their arms, hybrids and conflicts, beside the fitted ensemble."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.decode import decode
from iris_rna.groups.calling import Groups, find_groups
from iris_rna.groups.clusters import assign
from iris_rna.groups.conflicts import find_conflicts
from iris_rna.groups.contact_map import centres_of
from iris_rna.groups.hybrids import beats_shuffled_arms, best_hybrids, hybrid_text, middle_of
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import Cluster, Conflict, Ensemble, Group
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Span
from iris_rna.model.solution import Finding
from iris_rna.model.structure import PairProbabilities, Pairs, split_into_stems
from iris_rna.runtime.crew import ALONE, Crew

SHORTEST_HELIX = 4
CONVINCING_PROBABILITY = 0.5
MOST_UNEXPLAINED = 10


def median_arms(arms: NDArray, counts: NDArray) -> tuple[Span, Span]:
    order = np.argsort(arms, axis=0)
    middle = (2 * counts[order].cumsum(axis=0) >= counts.sum()).argmax(axis=0)
    a, b, c, d = np.take_along_axis(arms, order, 0)[middle, range(4)]
    return Span(a, b), Span(c, d)


def control_fields(reads: int, control_reads: float, scale: float) -> dict[str, Any]:
    enrichment = reads / (scale * max(control_reads, 1))
    return {"control_reads": int(control_reads), "enrichment": float(f"{enrichment:.3g}")}


def pairs_between(probabilities: PairProbabilities, left: Span, right: Span) -> PairProbabilities:
    rows = slice(*np.searchsorted(probabilities.keys, (left.start << 32, left.end << 32)))
    pairs, values = probabilities.pairs[rows], probabilities.values[rows]
    kept = (pairs[:, 1] >= max(right.start, left.end)) & (pairs[:, 1] < right.end)
    return PairProbabilities(pairs[kept], values[kept])


def _likeliest_helix(pairs: Pairs, probabilities: PairProbabilities) -> float:
    """The probability that SHORTEST_HELIX of the stacked pairs each reach."""
    stacked = [rows for rows in split_into_stems(pairs) if len(rows) > 1]
    values = np.sort(probabilities.at(pairs[np.concatenate(stacked)])) if stacked else ()
    return float(values[-SHORTEST_HELIX]) if len(values) >= SHORTEST_HELIX else 0.0


def _counts(groups: Groups) -> Iterator[dict[str, Any]]:
    """For each group, the fields that follow from counting its reads."""
    stability = groups.stability
    for group, own in enumerate(groups.duplexes.tally(groups.group_of, len(groups)).tolist()):
        fields = {
            "reads": sum(own),
            "reads_by_sample": tuple(own),
            "expected": float(f"{groups.expected[group]:.3g}"),
            "q_value": float(f"{groups.q_values[group]:.2g}"),
            "stability": round(float(stability[group]), 3),
        }
        if groups.control_reads is not None:
            fields |= control_fields(sum(own), groups.control_reads[group], groups.background.scale)
        yield fields


def _fields(
    described: list[Group], pairs: Iterable[tuple[int, int]], groups: Groups
) -> dict[str, Any]:
    stability = groups.stability
    conflicts = (
        Conflict((a + 1, b + 1), round(float(stability[a] * stability[b]), 3))
        for a, b in sorted(pairs)
    )
    unexplained = (g for g in described if g.reads and not g.is_explained)
    largest = sorted(unexplained, key=lambda g: -g.reads)[:MOST_UNEXPLAINED]
    return {
        "unexplained_clusters": tuple(Cluster(g.left, g.right, g.reads) for g in largest),
        "groups": tuple(described),
        "conflicts": tuple(conflicts),
        "group_radius": groups.radius,
    }


def describe_groups(
    sequence: str,
    groups: Groups,
    probabilities: PairProbabilities,
    findings: Sequence[Finding],
    offset: int,
    crew: Crew = ALONE,
) -> dict[str, Any]:
    """As fields of an `Ensemble`. The arguments describe a region that starts at `offset`."""
    duplexes, length = groups.duplexes, len(sequence)
    whole, order = duplexes.whole_arms(length), np.argsort(groups.group_of, kind="stable")
    members = np.split(order, np.searchsorted(groups.group_of[order], range(len(groups))))[1:]
    arms = [median_arms(whole[rows], duplexes.counts[rows]) for rows in members]
    middles = [(middle_of(left), middle_of(right)) for left, right in arms]
    under = [pairs_between(probabilities, *each) for each in arms]
    hybrids = list(map(decode, under))
    chances = np.array(list(map(_likeliest_helix, hybrids, under)))
    is_duplex = chances >= CONVINCING_PROBABILITY
    is_duplex[[group for finding in findings for group in finding.groups]] = True

    unfolded = np.flatnonzero(~is_duplex | (chances == 0)).tolist()
    best = best_hybrids(sequence, [middles[group] for group in unfolded], crew)
    for group, hybrid in zip(unfolded, best, strict=True):
        hybrids[group] = hybrid
    # The arms that stand in for points may miss the helix, and hold others by chance.
    doubtful = np.flatnonzero(groups.significant & ~is_duplex).tolist()
    doubtful = [group for group in doubtful if not duplexes.extent[members[group]].all()]
    is_duplex[doubtful] = crew.map(lambda g: beats_shuffled_arms(sequence, *middles[g]), doubtful)

    described = []
    for group, counts in enumerate(_counts(groups)):
        left, right = arms[group]
        x, y = (groups.modes[group] + offset + 1).round(2).tolist()
        described.append(
            Group(
                number=group + 1,
                left=left.shifted(offset),
                right=right.shifted(offset),
                centre=(x, y),
                kind="duplex" if is_duplex[group] else "contact",
                hybrid=hybrid_text(hybrids[group], left, right),
                probability=round(float(chances[group]), 3),
                **counts,
            )
        )
    pairs = find_conflicts(groups, hybrids, is_duplex)
    pairs |= {(min(finding.groups), max(finding.groups)) for finding in findings}
    return _fields(described, pairs, groups)


def recount_groups(
    pooled: Ensemble, groups: Groups, probabilities: PairProbabilities
) -> dict[str, Any]:
    """The groups of all samples, with the reads and the ensemble of some."""
    described = []
    for group, counts in zip(pooled.groups, _counts(groups), strict=True):
        under = pairs_between(probabilities, group.left, group.right)
        probability = round(_likeliest_helix(decode(under), under), 3)
        described.append(replace(group, probability=probability, **counts))
    pairs = ((each.groups[0] - 1, each.groups[1] - 1) for each in pooled.conflicts)
    return _fields(described, (p for p in pairs if groups.significant[list(p)].all()), groups)


def group_numbers(ensemble: Ensemble, duplexes: Duplexes) -> NDArray[np.intp]:
    """The group of each row of `duplexes`, which may be another library's; 0 for none."""
    if ensemble.group_radius is None:
        return np.zeros(len(duplexes), np.intp)
    span = ensemble.span
    inside = duplexes.centred_in(span)
    centres = centres_of(duplexes.within(span).whole_arms(len(span)))
    modes = (np.reshape([g.centre for g in ensemble.groups], (-1, 2)) - span.start - 1).round(2)
    numbers = np.zeros(len(duplexes), np.intp)
    numbers[inside] = assign(centres, modes, ensemble.group_radius) + 1
    return numbers


@lru_cache(maxsize=1)
def with_groups(ensemble: Ensemble) -> Ensemble:
    """For a result that was stored without groups, those of its stored reads."""
    if ensemble.group_radius is not None:
        return ensemble
    span = ensemble.span
    groups = find_groups(ensemble.duplexes.within(span), len(span), ReadModel())
    if groups is None:
        return ensemble
    sequence, pairs = ensemble.sequence[span.slice], ensemble.pair_probabilities
    return replace(
        ensemble, **describe_groups(sequence, groups, pairs.shifted(-span.start), (), span.start)
    )
