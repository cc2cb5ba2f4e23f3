"""Where else in the reference a stretch of an RNA occurs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.pieces import offsets
from iris_rna.reads.reference import Reference
from iris_rna.runtime.jit import inlined, jitted

UNKNOWN_BASE, SEPARATOR = 4, 5
CODES = bytes("ACGU".index(chr(b)) if chr(b) in "ACGU" else UNKNOWN_BASE for b in range(256))
SHORTEST_WORD, LONGEST_WORD = 8, 15
# In place of a link: a word that occurs once, and one with over MOST_COPIES.
UNIQUE, COMMON, MOST_COPIES = -1, -2, 1000
WORDS_AT_ONCE = 1 << 23
# A stretch fits a place with one mismatch in BASES_PER_MISMATCH, or with so long an exact run.
BASES_PER_MISMATCH, TELLING_RUN = 10, 25
# Columns of a fit. FOUND_BY tells whose it is, so that the table is never cleared.
FOUND_BY, PLACE, MISMATCHES = range(3)
NO_FIT = -1


class WordIndex(NamedTuple):
    """RNA `i` starts at `text[starts[i]]`. `links` leads from a word round all of its copies."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]
    links: NDArray[np.int32]
    word: int


def index_words(reference: Reference, rnas: NDArray[np.bool_]) -> WordIndex:
    """Of these RNAs. The others have no bases in it."""
    starts = offsets(reference.transcripts.lengths * rnas + 1)
    text = np.full(starts[-1], SEPARATOR, np.uint8)
    for rna in np.flatnonzero(rnas).tolist():
        bases = reference.rna(rna).sequence.encode().translate(CODES)
        text[starts[rna] : starts[rna] + len(bases)] = np.frombuffer(bases, np.uint8)
    # So long that chance repeats few words.
    word = min(max(math.ceil(math.log(len(text), 4)) + 2, SHORTEST_WORD), LONGEST_WORD)
    links = np.full(len(text), UNIQUE, np.int32)
    parts = 1 << (len(text) // WORDS_AT_ONCE).bit_length()
    for part in range(parts):
        words = _words(text, word, part, parts)
        words.sort()
        _link(words, links)
    return WordIndex(text, starts, links, word)


@jitted
def _words(text: NDArray, size: int, part: int, parts: int) -> NDArray:
    """word << 32 | place, for one share of all words."""
    words = np.empty(len(text) + 1, np.int64)  # Only what is written takes memory.
    word = known = count = 0
    for at in range(len(text)):
        word = (word << 2 | text[at] & 3) & ((1 << 2 * size) - 1)
        known = known + 1 if text[at] < UNKNOWN_BASE else 0
        words[count] = word << 32 | at + 1 - size
        count += (known >= size) & (word & (parts - 1) == part)
    return words[:count]


@jitted
def _link(words: NDArray, links: NDArray) -> None:
    first = 0
    for last in range(len(words)):
        if last + 1 < len(words) and words[last + 1] >> 32 == words[first] >> 32:
            continue
        for row in range(first, last + 1 if last > first else first):
            following = words[row + 1 if row < last else first] & 0xFFFFFFFF
            links[words[row] & 0xFFFFFFFF] = following if last - first < MOST_COPIES else COMMON
        first = last + 1


@jitted
def find_fits(
    index: WordIndex, start: int, size: int, exact: bool, seeker: int, fits: NDArray, rnas: NDArray
) -> int:
    """List in `rnas` those that a stretch of the text fits elsewhere, and return how many.

    Their rows of `fits` get the best place, and `seeker`, which must be new for each call.
    """
    text, starts, links, word = index
    words = size - word + 1
    for step in range(words if exact else 0):
        if links[start + step] == UNIQUE:
            return 0
    count, last_shift, last_step = 0, 0, 0
    for step in range(words):
        own = start + step
        copy = links[own]
        # The next word along mostly leads to the same places.
        if copy < 0 or (copy - own == last_shift and step - last_step < word and step < words - 1):
            continue
        last_shift, last_step = copy - own, step
        while copy != own:
            wrong = mismatches_of_fit(text, start, copy - step, size)
            if wrong == 0 or (wrong != NO_FIT and not exact):
                rna = np.searchsorted(starts, copy, "right") - 1
                new = fits[rna, FOUND_BY] != seeker
                if new:
                    rnas[count] = rna
                    count += 1
                if new or (wrong, copy - step) < (fits[rna, MISMATCHES], fits[rna, PLACE]):
                    fits[rna, FOUND_BY], fits[rna, MISMATCHES] = seeker, wrong
                    fits[rna, PLACE] = copy - step
            copy = links[copy]
        if exact:
            break
    return count


@inlined
def mismatches_of_fit(text: NDArray, start: int, place: int, size: int) -> int:
    """The mismatches of a stretch at another place, or NO_FIT."""
    right = run = longest = 0
    for step in range(max(0, -place), min(size, len(text) - place)):
        same = text[start + step] == text[place + step]
        right, run = right + same, (run + 1) * same
        longest = max(longest, run)
    wrong = size - right
    return wrong if wrong * BASES_PER_MISMATCH <= size or longest >= TELLING_RUN else NO_FIT


@inlined
def is_common(links: NDArray, start: int, words: int) -> bool:
    """Whether a stretch has only words with too many copies to follow."""
    step = 0
    while step < words and links[start + step] == COMMON:
        step += 1
    return step == words > 0
