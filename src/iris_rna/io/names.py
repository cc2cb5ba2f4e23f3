"""Matching the names that different files give to one sequence."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice

NAMES_SHOWN = 6


def plain_name(name: str) -> str:
    """A name without what files disagree on: case, punctuation, `chr` and accession version."""
    unversioned = re.sub(r"(?<=\d{5})\.\d+$", "", name.lower())
    plain = re.sub(r"[\W_]+", "", unversioned).removeprefix("chr")
    return "m" if plain == "mt" else plain


def by_plain_name(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(plain_name(name), []).append(name)
    return groups


def match_names(theirs: Mapping[str, int], ours: Mapping[str, int]) -> dict[str, str]:
    """Our name for each of theirs that has only one possible match.

    Both map names to lengths, 0 if unknown. Lengths decide only when no names agree.
    """
    matches = {name: name for name in theirs if name in ours}
    if len(matches) < min(len(theirs), len(ours)):
        our_groups = by_plain_name(name for name in ours if name not in matches)
        for plain, group in by_plain_name(name for name in theirs if name not in matches).items():
            if len(group) == 1 and len(our_groups.get(plain, ())) == 1:
                matches[group[0]] = our_groups[plain][0]
    if matches:
        return matches
    if len(theirs) == len(ours) == 1:
        return {next(iter(theirs)): next(iter(ours))}
    their_sole, our_sole = _sole_name_by_length(theirs), _sole_name_by_length(ours)
    shared = their_sole.keys() & our_sole.keys()
    if len(shared) == min(len(theirs), len(ours)):
        return {their_sole[length]: our_sole[length] for length in sorted(shared)}
    return {}


def _sole_name_by_length(lengths: Mapping[str, int]) -> dict[int, str]:
    groups: dict[int, list[str]] = {}
    for name, length in lengths.items():
        groups.setdefault(length, []).append(name)
    return {length: names[0] for length, names in groups.items() if length and len(names) == 1}


def listing(items: Collection[str]) -> str:
    shown = ", ".join(islice(items, NAMES_SHOWN))
    return shown + (f" and {len(items) - NAMES_SHOWN:,} more" if len(items) > NAMES_SHOWN else "")


def listing_with_lengths(lengths: Mapping[str, int]) -> str:
    return listing([f"{name} ({size:,} nt)" if size else name for name, size in lengths.items()])


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence that offers the known names nearest to `name`."""
    near = [other for other in known if name.lower() in other.lower()]
    near = near or get_close_matches(name, known)
    return f"Did you mean {listing(near)}?" if near else f"It has {listing(known)}."
