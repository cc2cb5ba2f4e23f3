"""A comparison in words, for a terminal and for the head of its page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from iris_rna.model.describe import counted

if TYPE_CHECKING:
    from iris_rna.model.comparison import Change, Comparison, Effect, Place, SwitchChange

MOST_NAMED = 5


def _fold(log2: float) -> str:
    return f"{2**log2:.2g}" if log2 < 6 else f"{2**log2:,.0f}"


def describe_effect(effect: Effect) -> str:
    sign = 1 if effect.log2_change >= 0 else -1
    low, high = sorted(sign * end for end in effect.interval)
    q = "" if effect.q_value is None else f"; q = {effect.q_value:.1g}"
    return (
        f"{'up' if sign > 0 else 'down'} {_fold(abs(effect.log2_change))}-fold "
        f"(90% interval {_fold(low)} to {_fold(high)}{q})"
    )


def describe_place(place: Place) -> str:
    partner = f"{place.rna2} " if place.between else ""
    return f"{place.rna1} {place.left} with {partner}{place.right}"


def ranked(comparison: Comparison, condition: str) -> list[Change]:
    """By q-value, and then by the end of the interval that is nearer 0."""
    own = (each for each in comparison.changes if each.condition == condition)
    return sorted(own, key=lambda c: (c.q_value or 0, -max(c.interval[0], -c.interval[1])))


def headline(comparison: Comparison, condition: str) -> str:
    own = [each for each in comparison.changes if each.condition == condition]
    title = f"{condition} against {comparison.conditions[0].name}"
    if not own:
        return f"{title}: no duplex group has enough reads in both to be compared"
    if comparison.dispersions[condition] is None:
        return f"{title}: fold changes of {counted(len(own), 'duplex group')}, untested"
    if not (changed := [each for each in own if each.is_significant]):
        return f"{title}: none of {counted(len(own), 'duplex group')} changes significantly"
    up = sum(each.log2_change > 0 for each in changed)
    return (
        f"{title}: {len(changed):,} of {counted(len(own), 'duplex group')} changed, "
        f"{up:,} up and {len(changed) - up:,} down"
    )


def _switch(comparison: Comparison, change: SwitchChange) -> str:
    later = [each.name for each in comparison.conditions].index(change.condition)
    one, other = (f"{side.left}/{side.right}" for side in change.sides)
    before, after = (
        ":".join(f"{100 * (side.proportions[at] or 0):.0f}" for side in change.sides)
        for at in (0, later)
    )
    return (
        f"The switch of {change.rna} {one} against {other} moves from {before} to {after}. "
        f"Its odds go {describe_effect(change)}."
    )


def main_changes(comparison: Comparison, condition: str) -> Iterator[str]:
    """The significant ones or, without tests, the largest."""
    switches = (each for each in comparison.switch_changes if each.condition == condition)
    shown = [each for each in switches if each.is_significant or each.q_value is None]
    for switch in sorted(shown, key=lambda each: -abs(each.log2_change))[:MOST_NAMED]:
        yield _switch(comparison, switch)
    for change in ranked(comparison, condition)[:MOST_NAMED]:
        if change.is_significant or change.q_value is None:
            place = change.place
            yield (
                f"{describe_place(place)} (group {place.group}, a {place.kind}) goes "
                f"{describe_effect(change)}."
            )


def describe_comparison(comparison: Comparison) -> str:
    lines = []
    for condition in comparison.conditions[1:]:
        lines.append(headline(comparison, condition.name))
        lines += (f"  {each}" for each in main_changes(comparison, condition.name))
    lines += (f"Outlier: {remark}" for remark in comparison.agreement.remarks)
    lines += (f"Note: {note}" for note in comparison.notes)
    return "\n".join(lines)
