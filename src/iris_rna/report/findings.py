"""What a result says, and how far to trust it, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from iris_rna.model.describe import counted, largest_missed
from iris_rna.model.ensemble import Ensemble, Group
from iris_rna.model.helix_list import ListedHelix, domains_of
from iris_rna.model.interactions import Arm, Interaction
from iris_rna.model.settings import MIN_READS
from iris_rna.model.unexplained import unexplained_groups
from iris_rna.report.templating import percent
from iris_rna.report.view import View

WELL_SEEN = 10  # reads
MOST_NAMED = 3
LONG_RANGE = 200  # nt from strand to strand
LARGE_SHARE = 0.1  # of the reads


def _have(count: int) -> str:
    return f"{count:,} {'has' if count == 1 else 'have'}"


def _imposed(ensemble: Ensemble) -> bool:
    """Was the number of states given, and not found?"""
    return ensemble.method == "paper" or ensemble.parameters.get("k") is not None


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _unexplained_share(ensemble: Ensemble) -> float:
    return sum(group.reads for group in unexplained_groups(ensemble)) / max(ensemble.reads.used, 1)


def headline(ensemble: Ensemble) -> str:
    domains = domains_of(ensemble)
    if len(domains) > 1:
        varying = sum(len(domain.structures) > 1 for domain in domains)
        answer = f"{len(domains)} domains, " + (
            f"{varying} of them with more than one state" if varying else "each with one state"
        )
        if distant := len(ensemble.long_range_switches):
            answer += f", and {counted(distant, 'switch')} between domains"
    elif len(states := domains[0].structures) > 1:
        answer = f"{len(states)} states, at {_joined([percent(s.proportion) for s in states])}"
    else:
        answer = "One state"
        if (share := _unexplained_share(ensemble)) >= LARGE_SHARE:
            answer += f", but {percent(share)} of the reads are in groups that it does not explain"
    return answer if ensemble.reads.used else f"{answer}, predicted without reads"


def basis(ensemble: Ensemble) -> str:
    """Where the number of states comes from."""
    if _imposed(ensemble):
        return (
            "The number of states was set in advance (-K), so it is no evidence of how many "
            "the RNA has."
        )
    if not ensemble.reads.used or ensemble.parameters.get("as_proximity"):
        return "These data cannot show whether the RNA has a second state."
    if len(ensemble.structures) > 1:
        return "The reads come from helices that cannot all form in one molecule."
    missed = largest_missed(ensemble)
    return "No second state passes the tests. " + (
        "One that is rare, or that crosslinks poorly, would go unseen."
        if missed is None
        else f"One of up to {percent(missed)} could have been missed, and one whose helices give "
        "no reads at any size."
    )


def long_range(
    ensemble: Ensemble, helices: Sequence[ListedHelix]
) -> tuple[list[ListedHelix], ListedHelix | None]:
    """The best-read helices between distant strands, and a well-read one that reaches farther."""

    def reach(each: ListedHelix) -> int:
        return each.helix.right.start - each.helix.left.end

    several = len(ensemble.domains) > 1
    distant = [
        each
        for each in helices
        if each.helix.reads and not each.is_ruled_out
        if reach(each) >= LONG_RANGE and (each.is_between_domains or not several)
    ]
    best = sorted(distant, key=lambda each: -each.helix.reads)[:MOST_NAMED]
    farthest = max((h for h in distant if h.helix.reads >= WELL_SEEN), key=reach, default=None)
    return best, None if farthest in best else farthest


def strong_groups(ensemble: Ensemble) -> str:
    """What the reads show, whether or not the states explain it."""
    if not (called := sum(group.is_significant for group in ensemble.groups)):
        return ""
    found = f"The reads stand out from the background in {counted(called, 'duplex group')}."
    if not (left_out := unexplained_groups(ensemble)):
        return found
    return (
        f"{found} No state pairs the arms of {len(left_out):,} of them, with "
        f"{percent(_unexplained_share(ensemble))} of all reads."
    )


def largest_unexplained(ensemble: Ensemble) -> list[Group]:
    """The first few, and any other with a twentieth of the reads."""
    groups = enumerate(unexplained_groups(ensemble))
    return [g for rank, g in groups if rank < MOST_NAMED or 20 * g.reads >= ensemble.reads.used]


def differences(view: View) -> Iterator[str]:
    if len(view.states) < 2:
        return
    shared = int(view.in_every_state(view.pairs[0]).sum())
    partners = np.full((len(view.states), view.length), -1)
    for own, pairs in zip(partners, view.pairs, strict=True):
        own[pairs] = pairs[:, ::-1]
    changed = int((partners != partners[0]).any(axis=0).sum())
    yield (
        f"The states share {counted(shared, 'base pair')}, and differ in the pairing of "
        f"{changed:,} of {view.length:,} bases."
    )
    first, second = (state.interval for state in view.states[:2])
    if first and second and first[0] <= second[1]:
        yield "The intervals of A and B overlap, so either may be the commoner state."


def trust(ensemble: Ensemble, helices: Sequence[ListedHelix]) -> Iterator[str]:
    used, share = ensemble.reads.used, ensemble.explained_share
    if not used:
        return
    explained = "" if share is None else f", and the ensemble explains {percent(share)} of them"
    yield f"The result rests on {counted(used, 'usable read')}{explained}."
    if used < MIN_READS:
        yield f"That is few: with under {MIN_READS} reads, treat it as a guess."
    if share is not None and share < 0.5:
        yield "The rest may be background, tertiary contacts, or helices that the model missed."
    held = [each.helix for each in helices if each.states]
    if ensemble.helices and len(held) > 1:
        well = sum(helix.reads >= WELL_SEEN for helix in held)
        unseen = sum(not helix.reads for helix in held)
        yield (
            f"Of the {len(held):,} helices drawn, {_have(well)} at least {WELL_SEEN} reads and "
            f"{_have(unseen)} none. A helix with few reads rests on the energy model."
        )


def limits(ensemble: Ensemble) -> Iterator[str]:
    """What no amount of these reads could tell."""
    if ensemble.reads.used:
        yield (
            "A read places a duplex to within its arms, not to the base. The exact pairs come "
            "from the energy model, and a helix without reads may still be real."
        )
    if len(ensemble.structures) > 1:
        yield (
            "Proportions are apparent ones, because helices crosslink with unequal efficiency. "
            + (
                "The 90% intervals allow for that."
                if any(s.interval for d in domains_of(ensemble) for s in d.structures)
                else "This result has no estimate of their uncertainty."
            )
        )
        yield (
            "A read reports one duplex, so the reads cannot tell which variants of distant "
            "regions occur in the same molecule."
        )
    if ensemble.pseudoknots:
        yield "A candidate pseudoknot may instead be two helices that form in different molecules."


def partners(
    ensemble: Ensemble, helices: Sequence[ListedHelix]
) -> Iterator[tuple[Interaction, Arm, Arm, list[ListedHelix]]]:
    """Each group with another molecule: this RNA's arm, the other, and the helices it opens."""
    likely = [each for each in helices if each.states]
    strands = np.reshape([(*h.helix.left, *h.helix.right) for h in likely], (-1, 2, 2))
    for group in ensemble.partners:
        arms = zip(group.arms, group.hybrid.split("&"), strict=True)
        bases = [
            arm.span.start + at
            for arm, marks in arms
            for at, mark in enumerate(marks)
            if arm.rna == ensemble.rna and mark != "."
        ]
        used = np.diff(np.searchsorted(np.unique(bases), strands)).sum(axis=(1, 2))
        own, other = group.arms if group.arms[0].rna == ensemble.rna else group.arms[::-1]
        yield group, own, other, [likely[at] for at in np.flatnonzero(used > 1)]
