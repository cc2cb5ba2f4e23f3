"""The reads behind structures that the user brings, and the groups that these do not explain."""

from collections.abc import Iterator, Mapping

import numpy as np

from iris_rna.analysis.duplex_groups import describe_groups, pairs_between
from iris_rna.analysis.support import Support
from iris_rna.folding.decode import nested_subset
from iris_rna.folding.vienna import free_energy
from iris_rna.groups.calling import Groups
from iris_rna.groups.conflicts import FEWEST_CONTESTED
from iris_rna.groups.contact_map import sums_around
from iris_rna.groups.significance import Expectation, q_values
from iris_rna.model.constraints import CAN_PAIR, SMALLEST_LOOP
from iris_rna.model.ensemble import Group
from iris_rna.model.rna import Rna
from iris_rna.model.structure import (
    PairProbabilities,
    Pairs,
    as_pairs,
    chain_stems,
    contested_bases,
    dot_bracket_from_pairs,
    split_into_stems,
    stems_of,
    strands_of,
)
from iris_rna.model.verdict import HelixSupport, MissedGroup, Verdict

SLIDES = 40
FEWEST_EXPLAINING = 4  # pairs between a group's arms


def _share_of_disc(stems: list[Pairs], groups: Groups, support: Support) -> float:
    """The reads behind a helix for each in the disc around it, as it slides along the RNA.

    It is small for a short hairpin, whose two strands seldom lie in different arms.
    """
    reads, (i, j) = groups.background.reads, stems[0][0]
    shifts = np.union1d(np.linspace(-i, reads.length - 1 - j, SLIDES).astype(int), 0)
    behind = support.reads_when_slid(stems, shifts)
    middles = (stems[0][0] + stems[-1][-1]) / 2 + shifts[:, None]
    return behind / (sums_around(reads, reads.counts, middles, reads.radius).sum() + 1)


def _helices(pairs: Pairs, groups: Groups, support: Support) -> Iterator[HelixSupport]:
    stems = stems_of(pairs)
    if not (chains := [[stems[at] for at in chain] for chain in chain_stems(stems)]):
        return
    helices = [np.concatenate(chain) for chain in chains]
    reads = np.array([float(sum(support.reads_by_file(*chain))) for chain in chains])
    middles = np.array([(helix[0] + helix[-1]) / 2 for helix in helices])
    in_disc = groups.background.at(middles, apart=True)
    shares = np.array([_share_of_disc(chain, groups, support) for chain in chains])
    expected = Expectation(np.maximum(in_disc.mean * shares, 1e-3), in_disc.dispersion)
    q = q_values(expected.p_values(reads), np.full(len(reads), len(reads)))
    for helix, count, mean, own_q in zip(helices, reads, expected.mean, q, strict=True):
        short = (float(f"{value:.3g}") for value in (mean, count / max(mean, 1), own_q))
        yield HelixSupport(*strands_of(helix), len(helix), int(count), *short)


def _hybrid(group: Group) -> Pairs:
    first, second = (
        [at for at, mark in enumerate(marks, arm.start) if mark != "."]
        for marks, arm in zip(group.hybrid.split("&"), (group.left, group.right), strict=True)
    )
    return np.array([first, second[::-1]], int).T


def _energy(sequence: str, pairs: Pairs, temperature: float) -> float:
    """Of the pairs that Turner's model can hold. A 3D structure has others, and base triples."""
    possible = pairs[
        [j - i > SMALLEST_LOOP and sequence[i] + sequence[j] in CAN_PAIR for i, j in pairs]
    ]
    longest_first = sorted(split_into_stems(possible), key=len, reverse=True)
    nested = nested_subset(possible[np.concatenate([np.empty(0, int), *longest_first])])
    return free_energy(sequence, dot_bracket_from_pairs(len(sequence), nested), temperature)


def judge_structures(
    rna: Rna, structures: Mapping[str, Pairs], groups: Groups, temperature: float
) -> list[Verdict]:
    """The best first: by the share of the evidence that each explains, and then by energy."""
    unfolded = PairProbabilities.certain(as_pairs(()))
    described = describe_groups(rna.sequence, groups, unfolded, (), 0)["groups"]
    called: list[Group] = [group for group in described if group.is_significant]
    surplus = np.array([max(group.reads - group.expected, 0) for group in called])
    weights = np.log1p(surplus / groups.background.model.linear_reads)
    under = {
        name: [pairs_between(held, group.left, group.right).pairs for group in called]
        for name, pairs in structures.items()
        for held in [PairProbabilities.certain(pairs)]
    }
    support, verdicts = Support(groups.duplexes, len(rna)), []
    for name, pairs in structures.items():
        explained = np.array([len(each) >= FEWEST_EXPLAINING for each in under[name]], bool)
        missed = []
        for at in np.flatnonzero(~explained):
            # A contact's own hybrid means little, but another structure may have its helix.
            group, options = called[at], [own[at] for own in under.values()]
            options = [each for each in options if len(each) >= FEWEST_EXPLAINING]
            options += [_hybrid(group)] * (group.kind == "duplex")
            contested = any(contested_bases(each, pairs) >= FEWEST_CONTESTED for each in options)
            missed.append(MissedGroup(group, "contradicted" if contested else "left out"))
        verdicts.append(
            Verdict(
                name,
                round(float(weights @ explained / weights.sum()), 4) if weights.any() else None,
                _energy(rna.sequence, pairs, temperature),
                int(explained.sum()),
                tuple(_helices(pairs, groups, support)),
                tuple(sorted(missed, key=lambda each: -each.group.reads)),
            )
        )
    return sorted(verdicts, key=lambda each: (-(each.score or 0), each.free_energy))
