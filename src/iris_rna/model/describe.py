"""An ensemble as text for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING

from iris_rna.model.unexplained import unexplained_groups

if TYPE_CHECKING:
    from iris_rna.model.ensemble import Ensemble, Helix, State, Switch

LONGEST_PRINTED = 800


def counted(number: int, noun: str) -> str:
    plural = "helices" if noun == "helix" else noun + ("es" if noun.endswith(("ch", "x")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def _proportion(state: State) -> str:
    if state.interval is None or state.proportion == 1:
        return f"{state.proportion:.1%}"
    return "{:.1%} (90% interval {:.0%}-{:.0%})".format(state.proportion, *state.interval)


def _helix(helix: Helix) -> str:
    return f"{helix.left}/{helix.right} ({counted(helix.reads, 'read')})"


def _switch(switch: Switch) -> str:
    sides = zip(switch.helices, switch.states, strict=True)
    rivals = " against ".join(f"{_helix(helix)} in {states}" for helix, states in sides)
    shared = f"; {switch.shared_reads:,} of these fit both" if switch.shared_reads else ""
    stability = "" if switch.stability is None else f"; stability {switch.stability:.0%}"
    return f"Switch: {rivals}{shared}{stability}"


def largest_missed(ensemble: Ensemble) -> float | None:
    """How large a second state could hide beside a lone one, if the result says."""
    lone = len(ensemble.structures) == 1 and len(ensemble.domains) <= 1
    interval = ensemble.structures[0].interval
    return 1 - interval[0] if lone and interval and interval[0] < 1 else None


def _groups(ensemble: Ensemble) -> Iterator[str]:
    if ensemble.reads.used and (missed := largest_missed(ensemble)):
        yield (
            f"A second state of up to {missed:.0%} could have been missed, or a larger one without "
            "reads of its own."
        )
    if called := sum(group.is_significant for group in ensemble.groups):
        conflicts = counted(len(ensemble.conflicts), "conflict")
        yield f"{counted(called, 'duplex group')} above the background, with {conflicts}."
    if left_out := unexplained_groups(ensemble):
        largest, reads = left_out[0], sum(group.reads for group in left_out)
        yield (
            f"No state has a helix for {len(left_out):,} of them, with {counted(reads, 'read')}. "
            f"The largest is {largest.left}/{largest.right} ({counted(largest.reads, 'read')})."
        )


def _states(sequence: str, states: Sequence[State]) -> Iterator[str]:
    for letter, state in zip(ascii_uppercase, states, strict=False):
        yield f"State {letter}: {_proportion(state)}, {state.free_energy:.1f} kcal/mol"
    if len(sequence) <= LONGEST_PRINTED:
        yield f"  {sequence}"
        yield from (f"{a} {s.dot_bracket}" for a, s in zip(ascii_uppercase, states, strict=False))


def _domains(ensemble: Ensemble) -> Iterator[str]:
    from iris_rna.model.helix_list import list_helices  # It imports `Ensemble`, which imports us.

    varying = [domain for domain in ensemble.domains if len(domain.structures) > 1]
    distant = sum(helix.is_between_domains for helix in list_helices(ensemble))
    yield (
        f"{len(ensemble.domains)} domains, {len(varying)} with several states; "
        f"{counted(distant, 'helix')} between domains"
    )
    for domain in varying:
        yield f"Domain {domain.span}: " + ", ".join(map(_proportion, domain.structures))
        yield from (f"  {_switch(switch)}" for switch in domain.switches[:1])
    for switch in ensemble.long_range_switches:
        yield "Between domains: {:.1%}, {:.1%}".format(*switch.proportions)
        yield f"  {_switch(switch)}"


def describe(ensemble: Ensemble) -> str:
    length = f"{len(ensemble.sequence):,} nt"
    place = f"bases {ensemble.region} of {length}" if ensemble.region else length
    lines = [f"{ensemble.rna}: {place}, {counted(ensemble.reads.used, 'read')}, {ensemble.method}"]
    if len(ensemble.domains) > 1:
        lines += _domains(ensemble)
    elif ensemble.region and ensemble.domains:
        lines += _states(ensemble.sequence[ensemble.region.slice], ensemble.domains[0].structures)
    else:
        lines += _states(ensemble.sequence, ensemble.structures)
    if len(ensemble.domains) == 1:
        lines += map(_switch, ensemble.switches)
    lines += (f"Candidate pseudoknot: {_helix(helix)}" for helix in ensemble.pseudoknots)
    lines += _groups(ensemble)
    if ensemble.explained_share is not None:
        lines.append(f"The ensemble explains {ensemble.explained_share:.0%} of the reads.")
    lines += (f"Note: {note}" for note in ensemble.notes)
    return "\n".join(lines)
