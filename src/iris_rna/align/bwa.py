"""An index of the targets, in which BWA-MEM finds where pieces of reads may lie."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pybwa
from numpy.typing import NDArray

from iris_rna.align import placing, split
from iris_rna.align.targets import Targets
from iris_rna.formats import cigar, mapped_bam
from iris_rna.formats.pieces import REVERSE, offsets
from iris_rna.runtime.jit import jitted

# An arm of 15 nt must be able to hold a seed, however large the reference.
SHORTEST_SEED, LONGEST_SEED = 9, 15
MOST_COPIES = 500


def _codes(unknown: int) -> bytes:
    return bytes("ACGT".index(chr(byte)) if chr(byte) in "ACGT" else unknown for byte in range(256))


READ_CODES, TEXT_CODES = _codes(split.READ_N), _codes(split.TEXT_N)
COMPLEMENT_CODES = bytes.maketrans(b"\0\1\2\3", b"\3\2\1\0")


def seed_length(bases: int) -> int:
    """The shortest seed that chance puts on the two strands at under a quarter of the tries."""
    return min(max(math.ceil(math.log(2 * bases, 4)) + 1, SHORTEST_SEED), LONGEST_SEED)


def write_targets(targets: Targets, folder: Path) -> None:
    """All of an index but BWA's own part."""
    targets.write_fasta(folder / "targets.fa", [str(n) for n in range(len(targets.contigs))])
    text, last = bytearray(), 0
    for target, stretch in targets.stretches():
        text += (b"N" * (target - last) + stretch.encode()).translate(TEXT_CODES)
        last = target
    with (folder / "text").open("wb") as file:
        for strand in (text, text[::-1].translate(COMPLEMENT_CODES)):
            file.write(strand)
            file.write(bytes([split.TEXT_N]))
    np.savez(
        folder / "layout.npz",
        contigs=targets.contigs,
        exons=targets.exons,
        first=targets.first,
        names=np.frombuffer("\n".join(targets.contig_lengths).encode(), np.uint8),
    )


def build_index(folder: Path) -> None:
    pybwa.set_bwa_verbosity(pybwa.BwaVerbosity.QUIET)
    pybwa.BwaIndex.index(folder / "targets.fa", prefix=folder / "targets")


class Index:
    def __init__(self, folder: Path) -> None:
        pybwa.set_bwa_verbosity(pybwa.BwaVerbosity.QUIET)
        # pybwa leaves the closing of one file to the garbage collector.
        with warnings.catch_warnings(action="ignore", category=ResourceWarning):
            self._bwa = pybwa.BwaMem(prefix=folder / "targets")
        self._text = np.asarray(np.memmap(folder / "text", np.uint8, "r"))
        with np.load(folder / "layout.npz") as layout:
            self.contig_names = layout["names"].tobytes().decode().split("\n")
            self._contigs, self._exons, first = (layout[k] for k in ("contigs", "exons", "first"))
        self._target_of_exon = np.repeat(np.arange(len(first) - 1), np.diff(first))
        before = offsets(self._exons[:, 1] - self._exons[:, 0])
        self._exon_starts = before[:-1] + self._target_of_exon
        forward = before[first] + np.arange(len(first))
        self._bounds = np.concatenate([forward, len(self._text) - forward[-2::-1]])
        seed = seed_length(len(self._text) // 2)
        self._options = pybwa.BwaMemOptions(
            min_seed_len=seed,
            minimum_score=min(seed + 2, LONGEST_SEED),
            mismatch_penalty=3,
            gap_open_penalty=3,
            output_all_for_fragments=True,
            max_occurrences=MOST_COPIES,
            # Hits only say where to look, so BWA need neither bridge gaps nor seed again.
            band_width=3,
            seed_occurrence_in_3rd_round=0,
            internal_seed_split_factor=20,
        ).finalize()

    def map(self, reads: Sequence[str], fragments: NDArray[np.int64]) -> tuple[NDArray, NDArray]:
        """Blocks as in `mapped_bam`, and each read's place in the text, which has no introns.

        Mates have the same number in `fragments`.
        """
        starts = offsets(np.fromiter(map(len, reads), np.int64, len(reads)))
        bases = np.frombuffer("".join(reads).encode().translate(READ_CODES), np.uint8)
        anchors = self._anchors(reads, np.diff(starts))
        placed = placing.place_reads(bases, starts, anchors, self._text, self._bounds)
        placed = self._near_mates(placed, fragments)
        mapped, first = np.unique(placed[:, placing.READ], return_index=True)
        places = np.zeros(len(reads), np.int64)
        places[mapped] = self._forward_starts(placed[first])[0]
        return self._on_contigs(placed), places

    def _anchors(self, reads: Sequence[str], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        found = self._bwa.align([read or "N" for read in reads], self._options)
        numbers: list[int] = []
        cigars = []
        for number, own in enumerate(found):
            for hit in own:
                if text := hit.cigarstring:
                    numbers += number, hit.reference_id, hit.reference_start, hit.flag
                    cigars.append(text)
        hits = np.array(numbers, np.int64).reshape(-1, 4)
        parsed = cigar.parse_cigars("\n".join([*cigars, ""]).encode(), len(cigars))[0]
        anchors = _aligned_stretches(hits, *parsed, lengths, self._bounds)
        return anchors[np.lexsort((anchors[:, split.TEXT_AT], anchors[:, placing.READ]))]

    def _forward_starts(self, placed: NDArray[np.int64]) -> tuple[NDArray, NDArray]:
        """Each block's start in the text's first half, and whether it lies in the second."""
        start, size = placed[:, split.TEXT_AT], len(self._text)
        reverse = 2 * start >= size
        return np.where(reverse, size - 1 - start - placed[:, split.SIZE], start), reverse

    def _near_mates(self, placed: NDArray[np.int64], fragments: NDArray[np.int64]) -> NDArray:
        """Of a mate's equal places, keep those on RNAs that the other mate fits too, if any."""
        reads = placed[:, placing.READ]
        if not placed[:, placing.RANK].any() or fragments[-1] == len(fragments) - 1:
            return placed
        targets = np.searchsorted(self._bounds, self._forward_starts(placed)[0], "right")
        second = np.r_[False, fragments[1:] == fragments[:-1]]
        keys = fragments[reads] << 33 | targets << 1 | second[reads]
        agreed = np.isin(keys ^ 1, keys)
        can_choose = np.isin(reads, reads[agreed]) & np.isin(
            reads, reads[placed[:, placing.RANK] > 0]
        )
        placed = placed[agreed | ~can_choose]
        reads = placed[:, placing.READ]
        places = np.unique(reads << 32 | placed[:, placing.RANK], return_inverse=True)[1]
        placed[:, placing.RANK] = places - places[np.searchsorted(reads, reads)]
        return placed

    def _on_contigs(self, placed: NDArray[np.int64]) -> NDArray[np.int64]:
        """Blocks are cut where they pass from one exon to the next."""
        start, reverse = self._forward_starts(placed)
        end = start + placed[:, split.SIZE]
        first, last = (
            np.searchsorted(self._exon_starts, at, "right") - 1 for at in (start, end - 1)
        )
        counts = last - first + 1
        rows = np.repeat(np.arange(len(placed)), counts)
        step = np.arange(len(rows)) - offsets(counts)[rows]
        placed, start, end, reverse = placed[rows], start[rows], end[rows], reverse[rows]
        exon = np.where(reverse, last[rows] - step, first[rows] + step)
        shift = self._exons[exon, 0] - self._exon_starts[exon]
        low = np.maximum(start, self._exon_starts[exon])
        high = np.minimum(end, self._exons[exon, 1] - shift)
        columns = {
            mapped_bam.READ: placed[:, placing.READ],
            mapped_bam.RANK: placed[:, placing.RANK],
            mapped_bam.CONTIG: self._contigs[self._target_of_exon[exon]],
            mapped_bam.REVERSE: reverse,
            mapped_bam.START: low + shift,
            mapped_bam.READ_AT: placed[:, split.READ_AT]
            + np.where(reverse, end - high, low - start),
            mapped_bam.SIZE: high - low,
            mapped_bam.MISMATCHES: placed[:, placing.MISMATCHES] * (step == 0),
        }
        return np.column_stack([columns[column] for column in sorted(columns)])


@jitted
def _aligned_stretches(
    hits: NDArray, operations: NDArray, first: NDArray, lengths: NDArray, bounds: NDArray
) -> NDArray:
    """An anchor for each M of the hits, which are rows of read, target, position and flags."""
    anchors = np.empty((len(operations), placing.READ + 1), np.int64)
    count = 0
    for row in range(len(hits)):
        read, at, place = hits[row, 0], 0, bounds[hits[row, 1]] + hits[row, 2]
        for operation in operations[first[row] : first[row + 1]]:
            code, size = operation & 15, operation >> 4
            if code == cigar.MATCH:
                anchor, reverse = anchors[count], hits[row, 3] & REVERSE
                anchor[split.READ_AT] = lengths[read] - at - size if reverse else at
                anchor[split.TEXT_AT] = bounds[-1] - 1 - place - size if reverse else place
                anchor[split.SIZE], anchor[placing.READ] = size, read
                count += 1
            at += size * (code != cigar.DELETION)
            place += size * (code in (cigar.MATCH, cigar.DELETION))
    return anchors[:count]
