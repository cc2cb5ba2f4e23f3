"""Matching the names that different files give to one sequence."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import TypeVar

Key = TypeVar("Key")
NAMES_SHOWN = 6
ACCESSION = re.compile(r"[A-Z]{1,6}_?\d{5,}")
CHROMOSOME = re.compile(r"(chr)?(\d{1,2}|[XY]|MT?)", re.IGNORECASE)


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
    matches = matches or _by_accession(theirs, ours)
    if matches or all(any(map(CHROMOSOME.fullmatch, names)) for names in (theirs, ours)):
        return matches
    if len(theirs) == len(ours) == 1:
        return {next(iter(theirs)): next(iter(ours))}
    their_sole, our_sole = (
        _sole_names((length, name) for name, length in side.items() if length)
        for side in (theirs, ours)
    )
    shared = their_sole.keys() & our_sole.keys()
    if len(shared) == min(len(theirs), len(ours)):
        return {their_sole[length]: our_sole[length] for length in sorted(shared)}
    return {}


def _by_accession(theirs: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """Pairs of names that are alone in holding an accession, as NR_003286.4 and x_NR003286-2_y."""
    their_sole, our_sole = (
        _sole_names(
            (plain_name(found), name) for name in names for found in ACCESSION.findall(name)
        )
        for names in (theirs, ours)
    )
    pairs = {their_sole[key]: our_sole[key] for key in sorted(their_sole.keys() & our_sole.keys())}
    return pairs if len(set(pairs.values())) == len(pairs) else {}


def _sole_names(keyed_names: Iterable[tuple[Key, str]]) -> dict[Key, str]:
    """The name with each key, for the keys that only one name has."""
    groups: dict[Key, set[str]] = {}
    for key, name in keyed_names:
        groups.setdefault(key, set()).add(name)
    return {key: names.pop() for key, names in groups.items() if len(names) == 1}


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
