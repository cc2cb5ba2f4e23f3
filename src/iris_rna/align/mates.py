"""Telling which reads are mates, and merging those that overlap."""

from collections.abc import Sequence

from iris_rna.formats.fastq import Read, has_unique_id, mate_number, read_id, reverse_complement

SEED = 12
MOST_MISMATCHES = 0.1
LEAST_OVERLAPPING = 0.1
WORD = 16


def merged(first: Read, second: Read) -> Read | None:
    """The fragment, from the first mate's start to the second's, if the mates overlap."""
    (name, one, qualities), other = first, reverse_complement(second[1])
    if (offset := _offset(one, other)) is None:
        return None
    start, end = max(offset, 0), min(len(one), offset + len(other))
    other_qualities = second[2][::-1]
    if one[start:end] != other[start - offset : end - offset]:
        different = [at for at in range(start, end) if one[at] != other[at - offset]]
        if len(different) > MOST_MISMATCHES * (end - start):
            return None
        for at in different:
            if one[at] == "N" or other_qualities[at - offset] > qualities[at]:
                one = one[:at] + other[at - offset] + one[at + 1 :]
                qualities = qualities[:at] + other_qualities[at - offset] + qualities[at + 1 :]
    rest = end - offset
    return name, one[:end] + other[rest:], qualities[:end] + other_qualities[rest:]


def _offset(one: str, other: str) -> int | None:
    """Where `other` starts on `one`, going by a word that each has once."""
    for at in range(0, len(other) - SEED + 1, SEED // 2):
        seed = other[at : at + SEED]
        if (found := one.find(seed)) >= 0 and one.count(seed) == other.count(seed) == 1:
            return found - at
    return None


def are_mates(ones: Sequence[Read], others: Sequence[Read]) -> bool:
    """Judged on the first reads of two files. Replicates too may number their reads alike."""
    by_id = {read_id(read[0]): read for read in others}
    pairs = [(read, by_id[key]) for read in ones if (key := read_id(read[0])) in by_id]
    if 2 * len(pairs) <= min(len(ones), len(others)):
        return False
    numbers = {mate_number(read[0]) for read in pairs[0]}
    if numbers in ({1}, {2}) or all(one[1] == other[1] for one, other in pairs):
        return False
    if numbers == {1, 2} or has_unique_id(pairs[0][0][0]):
        return True
    overlapping = sum(merged(*pair) is not None for pair in pairs)
    return overlapping >= LEAST_OVERLAPPING * len(pairs) or _on_opposite_strands(pairs)


def _on_opposite_strands(pairs: Sequence[tuple[Read, Read]]) -> bool:
    words = {one[1][at : at + WORD] for one, _ in pairs for at in range(len(one[1]) - WORD + 1)}
    along = sum(other[1][:WORD] in words for _, other in pairs)
    against = sum(reverse_complement(other[1][:WORD]) in words for _, other in pairs)
    return against > 4 * along + 4


def is_interleaved(reads: Sequence[Read]) -> bool:
    ones, others = reads[0::2], reads[1::2]
    ids = [read_id(read[0]) for read in ones]
    return (
        all(read_id(read[0]) == key for read, key in zip(others, ids, strict=False))
        and len(set(ids)) == len(ids)
        and are_mates(ones, others)
    )
