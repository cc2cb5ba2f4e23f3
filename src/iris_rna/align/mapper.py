"""Streaming sources of reads through an index, on several cores, into a BAM."""

import gc
from collections import Counter, deque
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import AbstractContextManager, closing, contextmanager
from functools import lru_cache
from itertools import chain, compress, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.align import bwa
from iris_rna.align.sources import Batch, Source
from iris_rna.align.targets import Targets
from iris_rna.align.umis import Molecules, molecules_in
from iris_rna.formats import mapped_bam
from iris_rna.formats.fastq import read_id, umi
from iris_rna.formats.mapped_bam import MappedBam, is_split, mate_fields, sam_lines, writing_bam
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_cores, usable_memory
from iris_rna.runtime.progress import Progress
from iris_rna.runtime.workers import SeparateProcesses, ThisProcess

# One process reads and writes for all, and cannot keep more of them busy.
MOST_WORKERS = 8
WORKER_BYTES, INDEX_BYTES_PER_BASE = 300 << 20, 2
# Below this many bytes of FASTQ, starting processes takes longer than they save.
FEWEST_BYTES_FOR_WORKERS = 1 << 20
# pybwa leaks about 100 bytes a read, so workers are replaced after this many batches.
BATCHES_PER_WORKER = 128
LONGEST_FRAGMENT = 600


class Mapped(NamedTuple):
    """A batch as SAM lines. `molecules` has split reads' places and UMIs, `lines` their lines."""

    sam: bytes
    molecules: list[tuple[bytes, str]]
    lines: list[tuple[int, int]]
    counts: Counter[str]


class Mapper:
    """Any number of sources can be mapped with one index."""

    def __init__(self, targets: Targets, folder: Path, workers: int, seen: Molecules) -> None:
        self._targets, self._folder, self._workers, self._seen = targets, folder, workers, seen

    def writing(self, path: Path) -> AbstractContextManager[MappedBam]:
        seed = bwa.seed_length(self._targets.size)
        return writing_bam(path, self._targets.contig_lengths, f"BWA-MEM, seeds of {seed}")

    def map(
        self,
        source: Source,
        bam: MappedBam,
        progress: Progress,
        *,
        sample: str,
        prefix: str = "",
        keep_bases: bool = True,
    ) -> Counter[str]:
        """PCR copies are sought within a `sample`. `prefix` is put before each read's name."""
        counts: Counter[str] = Counter()
        with closing(self._mapped(source, prefix, keep_bases)) as batches:
            for mapped, share in batches:
                copies = list(compress(mapped.lines, self._seen.copies(sample, mapped.molecules)))
                flagged = {line for lines in copies for line in range(*lines)}
                bam.write(mapped.sam.split(b"\n"), flagged)
                counts.update(mapped.counts, copies=len(copies))
                progress(f"Mapping {source.label}", share)
        return counts

    def _mapped(
        self, source: Source, prefix: str, keep_bases: bool
    ) -> Generator[tuple[Mapped, float], None, None]:
        """In the order of the reads, with only a few batches in memory."""
        size = sum(Path(path).stat().st_size for path in source.paths)
        batches, first = source.batches(), 0
        waiting: deque[tuple[Future, float]] = deque()
        for leading in batches:
            shift = chain([leading], islice(batches, BATCHES_PER_WORKER * self._workers - 1))
            with _executor(size, self._workers) as executor:
                for batch, share in shift:
                    job = self._folder, source, batch, first, prefix, keep_bases
                    waiting.append((executor.submit(_map_batch, *job), share))
                    first += len(batch[0])
                    if len(waiting) > 2 * self._workers:
                        task, share = waiting.popleft()
                        yield task.result(), share
                yield from ((task.result(), share) for task, share in waiting)
                waiting.clear()


def _executor(size: int, workers: int) -> Executor:
    return SeparateProcesses(workers) if size >= FEWEST_BYTES_FOR_WORKERS else ThisProcess()


@contextmanager
def open_mapper(
    targets: Targets, folder: Path, threads: int | None, progress: Progress
) -> Iterator[Mapper]:
    """`folder` is scratch space."""
    fit = usable_memory() // (WORKER_BYTES + INDEX_BYTES_PER_BASE * targets.size)
    workers = max(1, min(threads or usable_cores(), MOST_WORKERS, fit - 1))
    progress("Indexing the reference", 0.0)
    bwa.write_targets(targets, folder)
    try:
        # Ctrl-C cannot interrupt BWA in this process.
        with _executor(targets.size, 1) as executor:
            executor.submit(bwa.build_index, folder).result()
        with molecules_in(folder) as seen:
            yield Mapper(targets, folder, workers, seen)
    except BrokenExecutor as error:
        raise IrisError(
            f"A mapping process died. It may have run out of memory, or {folder.parent} out of "
            "space. Try fewer --threads."
        ) from error
    finally:
        _index.cache_clear()


@lru_cache(maxsize=1)
def _index(folder: Path) -> bwa.Index:
    return bwa.Index(folder)


@contextmanager
def _without_cycle_search() -> Iterator[None]:
    """A batch makes many objects and no cycles. Searching for some takes a tenth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_cycle_search()
def _map_batch(
    folder: Path, source: Source, batch: Batch, first: int, prefix: str, keep_bases: bool
) -> Mapped:
    index = _index(folder)
    fragments, counts = source.fragments(batch)
    reads = [read[1] for fragment in fragments for read in fragment]
    lengths = np.fromiter(map(len, reads), np.int64, len(reads))
    owners = np.repeat(np.arange(len(fragments)), list(map(len, fragments)))
    blocks, starts = index.map(reads, owners)
    parts, contigs = mapped_bam.parts_by_read(blocks, lengths), index.contig_names
    places = _places(blocks, lengths)
    if not keep_bases:
        fragments = [tuple([(read[0], "", "") for read in fragment]) for fragment in fragments]
    lines: list[str] = []
    molecules, their_lines, at, mapped, ligated = [], [], 0, 0, 0
    for number, fragment in enumerate(fragments, first):
        title, bases, qualities = fragment[0]
        name, before, own = prefix + read_id(title), len(lines), parts[at]
        number &= 0x7FFFFFFF
        if len(fragment) == 1:
            lines += sam_lines((name, bases, qualities), number, own, contigs)
            other = []
        else:
            other = parts[at + 1]
            near = abs(starts[at] - starts[at + 1]) <= LONGEST_FRAGMENT
            mate = mate_fields(own, other, False, near, contigs)
            lines += sam_lines((name, bases, qualities), number, own, contigs, mate)
            mate = mate_fields(other, own, True, near, contigs)
            lines += sam_lines((name, *fragment[1][1:]), number, other, contigs, mate)
        split = is_split(own) or is_split(other)
        mapped, ligated = mapped + bool(own or other), ligated + split
        # Only these can give a duplex, and the rest would make the table many times larger.
        if source.has_umis and (split or (own and other)) and (tag := umi(title)):
            molecules.append((places[at : at + len(fragment)].tobytes(), tag))
            their_lines.append((before, len(lines)))
        at += len(fragment)
    counts.update(mapped=mapped, split=ligated)
    return Mapped("\n".join(lines).encode(), molecules, their_lines, counts)


def _places(blocks: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each read's two ends would lie if unclipped, which its substitutions do not change."""
    blocks = blocks[blocks[:, mapped_bam.RANK] == 0]
    reads, _, contigs, reverse, start, at, size, _ = blocks.T
    first_base = np.where(reverse, start + size - 1 + at, start - at)
    last_base = first_base + np.where(reverse, -1, 1) * (lengths[reads] - 1)
    mapped, first, count = np.unique(reads, return_index=True, return_counts=True)
    last = first + count - 1
    ends = [contigs[first], reverse[first], first_base[first], contigs[last], last_base[last]]
    places = np.full((len(lengths), len(ends)), -1, np.int64)
    places[mapped] = np.column_stack(ends)
    return places
