"""Groups between RNAs as results: their arms, hybrids and conflicts, and the pairs of RNAs."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from iris_rna.analysis.duplex_groups import control_fields, median_arms
from iris_rna.groups.between.calling import JoinedGroups
from iris_rna.groups.between.hybrids import NO_HYBRID, Hybrid, hybrid_between
from iris_rna.groups.between.random_ligation import activities
from iris_rna.groups.conflicts import find_conflicts
from iris_rna.groups.hybrids import hybrid_text
from iris_rna.model.interactions import Arm, Interaction, Interactions, RnaPair
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Rna, Span
from iris_rna.model.structure import Pairs, pair_keys, pairs_from_keys, strands_of
from iris_rna.runtime.progress import Progress

MOST_RIVALS = 20  # that are sought for an arm: thousands of RNAs may share one site
OTHER_PAIRS, MOST_PAIRS = 100, 2_000
MAP_CELLS, SMALLEST_CELL = 60, 10
STORED_SETTINGS = ("radius", "false_discovery_rate", "hybrid_sds", "opening_cost", "least_binding")


def _arm(rna: Rna, span: Span, opened: list[Pairs]) -> Arm:
    place = rna.name, span, "+"
    if locus := rna.locus:
        ends = locus.positions()[[span.start, span.end - 1]]
        place = locus.contig, Span(ends.min(), ends.max() + 1), locus.strand
    return Arm(rna.name, span, rna.sequence[span.slice], place, tuple(map(strands_of, opened)))


def _described(
    groups: JoinedGroups, rna_of: Callable[[str], Rna], model: ReadModel, progress: Progress
) -> Iterator[tuple[Interaction, Hybrid]]:
    rows = np.flatnonzero(groups.group_of >= 0)
    rows = rows[np.argsort(groups.group_of[rows], kind="stable")]
    ends = np.searchsorted(groups.group_of[rows], np.arange(len(groups) + 1))
    reads, by_sample = groups.reads[rows], groups.reads_by_sample.tolist()
    arms = reads.whole_arms()
    for group, (start, end) in enumerate(pairwise(ends)):
        progress("Pairing the groups between RNAs", group / len(groups))
        one, other = (rna_of(reads.names[rna]) for rna in groups.rnas[group])
        spans = median_arms(arms[start:end], reads.counts[start:end])
        hybrid = NO_HYBRID
        if groups.significant[group]:
            hybrid = hybrid_between((one.sequence, other.sequence), spans, model)
        total, control = sum(by_sample[group]), groups.control_reads
        interaction = Interaction(
            number=group + 1,
            arms=(_arm(one, spans[0], hybrid.opened[0]), _arm(other, spans[1], hybrid.opened[1])),
            reads=total,
            reads_by_sample=tuple(by_sample[group]),
            expected=float(f"{groups.expected[group]:.3g}"),
            q_value=float(f"{groups.q_values[group]:.2g}"),
            kind="duplex" if len(hybrid.pairs) else "contact",
            hybrid=hybrid_text(hybrid.pairs, *spans),
            **({} if control is None else control_fields(total, control[group], groups.scale)),
        )
        yield interaction, hybrid


def _pair(reads: JoinedReads, expected: float) -> RnaPair:
    a, b = reads.rnas[0].tolist()
    lengths = reads.lengths[[a, b]]
    sizes = np.maximum(-(-lengths // MAP_CELLS), np.minimum(SMALLEST_CELL, -(-lengths // 20)))
    arms = reads.whole_arms()
    cells, cell_of = np.unique(
        pair_keys((arms[:, ::2] + arms[:, 1::2] - 1) // 2 // sizes), return_inverse=True
    )
    table = np.column_stack([pairs_from_keys(cells), np.bincount(cell_of, reads.counts)])
    return RnaPair(
        (reads.names[a], reads.names[b]),
        tuple(lengths.tolist()),
        reads.total,
        None if a == b else float(f"{expected:.3g}"),
        tuple(sizes.tolist()),
        tuple(map(tuple, table.astype(int).tolist())),
    )


def _pairs(groups: JoinedGroups) -> Iterator[RnaPair]:
    """Those with significant groups, in their order, and then the best-read ones."""
    reads = groups.reads
    keys = pair_keys(reads.rnas)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    totals: NDArray = np.add.reduceat(reads.counts[order], starts)
    best = keys[starts[np.argsort(-totals, kind="stable")[:OTHER_PAIRS]]].tolist()
    called = list(dict.fromkeys(pair_keys(groups.rnas[groups.significant]).tolist()))
    two = reads.counts * np.not_equal(*reads.rnas.T)
    activity = activities(np.bincount(reads.rnas.ravel(), two.repeat(2), len(reads.names)))
    for key in dict.fromkeys(called[:MOST_PAIRS] + best):
        own = reads[order[slice(*np.searchsorted(keys, (key, key + 1)))]]
        yield _pair(own, activity[own.rnas[0]].prod())


def describe_interactions(
    groups: JoinedGroups, rna_of: Callable[[str], Rna], model: ReadModel, progress: Progress
) -> Interactions:
    described = list(_described(groups, lru_cache(256)(rna_of), model, progress))
    hybrids = [
        hybrid.pairs + starts
        for (_, hybrid), starts in zip(described, groups.layout.starts[groups.rnas], strict=True)
    ]
    rivals: list[list[int]] = [[] for _ in described]
    is_duplex = np.array([len(each) > 0 for each in hybrids], bool)
    for a, b in sorted(find_conflicts(groups, hybrids, is_duplex, MOST_RIVALS)):
        rivals[a].append(b + 1)
        rivals[b].append(a + 1)
    return Interactions(
        reads=groups.reads.total,
        samples=tuple(sample.name for sample in groups.reads.samples),
        groups=tuple(
            replace(group, conflicts=tuple(sorted(own)))
            for (group, _), own in zip(described, rivals, strict=True)
        ),
        pairs=tuple(_pairs(groups)),
        parameters={name: asdict(model)[name] for name in STORED_SETTINGS},
    )
