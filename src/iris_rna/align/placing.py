"""From BWA's hits to each read's best places, which are several if RNAs fit it equally.

The text is every sequence, and then all of that as its reverse complement. Strand `s` of it runs
from `bounds[s]` up to the separator before `bounds[s + 1]`.
"""

import numpy as np
from numpy.typing import NDArray

from iris_rna.align import split
from iris_rna.align.split import DIAGONAL, GROUP, HIGH, LOW, READ_AT, SIZE, TEXT_AT
from iris_rna.runtime.jit import inlined, jitted, subroutine

# Columns of an anchor, a stretch that BWA aligned, and further columns of a placed block.
READ, RANK, MISMATCHES = 3, 4, 5
# Bits by which an arm must beat the number of places where it was sought.
MARGIN = 10
# Arms are sought as if on an RNA of at least and at most these lengths.
SHORTEST_SEARCH, LONGEST_SEARCH = 1 << 12, 1 << 16
LEAST_SCORE = 32
# An arm of 15 nt with one error still has an exact word of 7.
WORD = 7
LEAST_EXACT, LEAST_WITH_ERROR, MOST_RESCUED = 10, 12, 64
SHORTEST_LEFTOVER = 8
CLEAN_EDGE, COPY_WORD = 8, 12
LONGEST_RUN = 5
MOST_CELLS = 1 << 26


@jitted
def place_reads(
    bases: NDArray, starts: NDArray, anchors: NDArray, text: NDArray, bounds: NDArray
) -> NDArray:
    """Blocks by read, then by the rank of the place, then along the read.

    Read `r` is `bases[starts[r]:starts[r + 1]]`. `anchors` are sorted by read and place.
    """
    placed = np.empty((len(anchors) + 1, 6), np.int64)
    words = np.full(4**WORD, -1, np.int32)
    filled = first = 0
    while first < len(anchors):
        number, stop = anchors[first, READ], first
        while stop < len(anchors) and anchors[stop, READ] == number:
            stop += 1
        read = bases[starts[number] : starts[number + 1]]
        own = anchors[first:stop]
        paths = _unbroken_paths(read, own, text, bounds)
        if not paths:
            paths = _split_paths(read, own, text, bounds, words)
        for rank, path in enumerate(paths):
            while filled + len(path) > len(placed):
                placed = np.concatenate((placed, placed))
            for block in path:
                row = placed[filled]
                row[READ_AT], row[TEXT_AT], row[SIZE] = block[READ_AT], block[TEXT_AT], block[SIZE]
                row[READ], row[RANK] = number, rank
                row[MISMATCHES] = _mismatches(read, text, row[READ_AT], row[TEXT_AT], row[SIZE])
                filled += 1
        first = stop
    return placed[:filled]


@inlined
def _mismatches(read: NDArray, text: NDArray, read_at: int, text_at: int, size: int) -> int:
    count = 0
    for step in range(size):
        count += read[read_at + step] != text[text_at + step]
    return count


@subroutine
def _strand_of(bounds: NDArray, place: int) -> tuple[int, int]:
    strand = np.searchsorted(bounds, place, side="right")
    return bounds[strand - 1], bounds[strand] - 1


@subroutine
def _unbroken_paths(read: NDArray, anchors: NDArray, text: NDArray, bounds: NDArray) -> list:
    """Most reads are no chimeras: they fit whole with one mismatch at most, and need no search."""
    paths = [np.empty((1, 3), np.int64) for _ in range(0)]
    fewest, last = 1, -1
    for anchor in anchors:
        low, high = _strand_of(bounds, anchor[TEXT_AT])
        start = anchor[TEXT_AT] - anchor[READ_AT]
        if start == last or start < low or start + len(read) > high:
            continue
        last, count = start, _mismatches(read, text, 0, start, len(read))
        if count < fewest:
            fewest = count
            paths.clear()
        if count == fewest:
            path = np.empty((1, 3), np.int64)
            path[0, READ_AT], path[0, TEXT_AT], path[0, SIZE] = 0, start, len(read)
            paths.append(path)
    return paths


@subroutine
def _split_paths(
    read: NDArray, anchors: NDArray, text: NDArray, bounds: NDArray, words: NDArray
) -> list:
    """The best paths that stay on one RNA, unless a path over several is better."""
    worth = _worth(read)
    within = _ligation_cost(min(_length_under_longest(anchors, bounds), LONGEST_SEARCH))
    between = max(within + 1, _ligation_cost(len(text)))
    paths = [np.empty((1, 3), np.int64) for _ in range(0)]
    groups = [np.empty((1, 4), np.int64) for _ in range(0)]
    top, first, lane_count = max(between, LEAST_SCORE), 0, 0
    while first < len(anchors):
        low, high = _strand_of(bounds, anchors[first, TEXT_AT])
        low = max(low, anchors[first, TEXT_AT] - LONGEST_SEARCH // 2)
        diagonals = [0 for _ in range(0)]
        while first < len(anchors) and anchors[first, TEXT_AT] < min(high, low + LONGEST_SEARCH):
            diagonals.append(anchors[first, TEXT_AT] - anchors[first, READ_AT])
            first += 1
        high = min(high, anchors[first - 1, TEXT_AT] + len(read) + LONGEST_SEARCH // 2)
        lanes = _lanes(diagonals, low, high, len(groups), False)
        if len(lanes) * (2 * split.LONGEST_INDEL + 1) * len(read) > MOST_CELLS:
            continue
        score, path = split.best_path(read, worth, text, lanes, within, between)
        repeated = _add_copies(read, path, text, low, high, diagonals)
        if repeated or not _is_clean(read, text, path):
            _rescue(read, worth, path, text, low, high, words, diagonals)
            lanes = _lanes(diagonals, low, high, len(groups), True)
            score, path = split.best_path(read, worth, text, lanes, within, between)
        groups.append(lanes)
        lane_count += len(lanes)
        if score > top:
            top = score
            paths.clear()
        if score == top:
            paths.append(path)
    perfect = worth.sum() + 2 * split.END_BONUS
    if len(groups) > 1 and top < perfect - between and lane_count * len(read) <= MOST_CELLS:
        lanes = groups[0]
        for more in groups[1:]:
            lanes = np.concatenate((lanes, more))
        score, path = split.best_path(read, worth, text, lanes, within, between)
        if score > top:
            paths.clear()
            paths.append(path)
    return paths


@subroutine
def _is_clean(read: NDArray, text: NDArray, path: NDArray) -> bool:
    """Whether a path takes the whole read and its blocks end in matches: no indel can hide."""
    covered = wrong = 0
    for row in range(len(path)):
        at, place, size = path[row, READ_AT], path[row, TEXT_AT], path[row, SIZE]
        edge = min(size, CLEAN_EDGE)
        wrong += _mismatches(read, text, at, place, edge)
        wrong += _mismatches(read, text, at + size - edge, place + size - edge, edge)
        covered += size
    return covered == len(read) and not wrong


@subroutine
def _add_copies(
    read: NDArray, path: NDArray, text: NDArray, low: int, high: int, diagonals: list
) -> bool:
    """Add to `diagonals` the copies of an arm that lie nearer its partner, and say if any do.

    BWA reports only the copy that matches longest, which a chance base at the junction decides.
    """
    before = len(diagonals)
    for row in range(1, len(path)):
        if (
            not split.is_junction(path, row)
            or min(path[row - 1, SIZE], path[row, SIZE]) < COPY_WORD
        ):
            continue
        one = path[row - 1, READ_AT] + (path[row - 1, SIZE] - COPY_WORD) // 2
        other = path[row, READ_AT] + (path[row, SIZE] - COPY_WORD) // 2
        first = second = word = 0
        for step in range(COPY_WORD):
            first, second = first << 2 | read[one + step] & 3, second << 2 | read[other + step] & 3
        left, right = path[row - 1, TEXT_AT], path[row, TEXT_AT]
        start = max(low, min(left, right) - abs(right - left))
        stretch = text[start : min(high, max(left, right) + abs(right - left))]
        for step in range(len(stretch)):
            word = (word << 2 | stretch[step] & 3) & (4**COPY_WORD - 1)
            if (word == first) | (word == second):
                diagonal = start + step - COPY_WORD + 1 - (one if word == first else other)
                if len(diagonals) < before + MOST_RESCUED and diagonal not in diagonals:
                    diagonals.append(diagonal)
    return len(diagonals) > before


@subroutine
def _worth(read: NDArray) -> NDArray:
    """A long run of one base says nothing: poly(A) tails and dark cycles fit any such run."""
    worth = np.empty(len(read), np.int64)
    run = 0
    for at in range(len(read)):
        run = run + 1 if at and read[at] == read[at - 1] else 1
        worth[at] = split.MATCH if run <= LONGEST_RUN else 0
    return worth


@inlined
def _ligation_cost(places: int) -> int:
    return int(np.log2(max(places, SHORTEST_SEARCH))) + MARGIN


@subroutine
def _length_under_longest(anchors: NDArray, bounds: NDArray) -> int:
    """One length serves all of a read's RNAs, so that isoforms of any length can tie."""
    size = length = 0
    for anchor in anchors:
        low, high = _strand_of(bounds, anchor[TEXT_AT])
        if (anchor[SIZE], high - low) > (size, length):
            size, length = anchor[SIZE], high - low
    return length


@subroutine
def _lanes(diagonals: list, low: int, high: int, group: int, indels: bool) -> NDArray:
    """The diagonals in order and, if `indels`, those that one can reach from them."""
    for done in range(1, len(diagonals)):
        at = done  # Numba takes longer to compile its own sort than all the rest.
        while at and diagonals[at - 1] > diagonals[at]:
            diagonals[at - 1], diagonals[at] = diagonals[at], diagonals[at - 1]
            at -= 1
    reach = split.LONGEST_INDEL * indels
    lanes = np.empty((len(diagonals) * (2 * reach + 1), 4), np.int64)
    count = 0
    for centre in diagonals:
        for diagonal in range(centre - reach, centre + reach + 1):
            if not count or diagonal > lanes[count - 1, DIAGONAL]:
                lane = lanes[count]
                lane[DIAGONAL], lane[LOW], lane[HIGH], lane[GROUP] = diagonal, low, high, group
                count += 1
    return lanes[:count]


@subroutine
def _rescue(
    read: NDArray,
    worth: NDArray,
    path: NDArray,
    text: NDArray,
    low: int,
    high: int,
    words: NDArray,
    diagonals: list,
) -> None:
    """Seek what `path` leaves over on its own RNA, where far shorter seeds are telling.

    Adds to `diagonals`. `words` is scratch space, and is left as it was.
    """
    listed = np.empty((len(read), 2), np.int64)
    count = covered = 0
    for row in range(len(path) + 1):
        upto = path[row, READ_AT] if row < len(path) else len(read)
        if upto - covered >= SHORTEST_LEFTOVER:
            # The aligned arm may have taken the other's first bases by chance.
            start = max(covered - WORD // 2, listed[count - 1, 0] + 1 if count else 0)
            for at in range(start, min(upto + WORD // 2, len(read)) - WORD + 1):
                word, known = 0, worth[at + WORD - 1] > 0
                for base in read[at : at + WORD]:
                    word, known = word << 2 | base & 3, known and base != split.READ_N
                if known and words[word] < 0:
                    words[word], listed[count, 0], listed[count, 1] = at, at, word
                    count += 1
        if row < len(path):
            covered = upto + path[row, SIZE]
    before, word = len(diagonals), 0
    stretch = text[low : high if count else low]
    for step in range(len(stretch)):
        word = (word << 2 | stretch[step] & 3) & (4**WORD - 1)
        if words[np.uint64(word)] >= 0 and step >= WORD - 1:
            at, place = words[word], low + step - WORD + 1
            if (
                len(diagonals) < before + MOST_RESCUED
                and _may_be_arm(read, at, text, place)
                and place - at not in diagonals
            ):
                diagonals.append(place - at)
    for row in range(count):
        words[listed[row, 1]] = -1


@subroutine
def _may_be_arm(read: NDArray, at: int, text: NDArray, place: int) -> bool:
    """Whether a shared word grows long enough, if one error is allowed."""
    right, left = _run(read, at, text, place, 1), _run(read, at - 1, text, place - 1, -1)
    further = 0
    for in_read, in_text in ((1, 1), (0, 1), (1, 0), (0, 2)):
        further = max(
            further,
            _run(read, at + right + in_read, text, place + right + in_text, 1),
            _run(read, at - left - 1 - in_read, text, place - left - 1 - in_text, -1),
        )
    return left + right >= LEAST_EXACT or left + right + further >= LEAST_WITH_ERROR


@inlined
def _run(read: NDArray, at: int, text: NDArray, place: int, step: int) -> int:
    size = 0
    while 0 <= at < len(read) and 0 <= place < len(text) and read[at] == text[place]:
        at, place, size = at + step, place + step, size + 1
    return size
