"""FASTQ files as sources of fragments: single reads, or pairs of mates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

from iris_rna.align.adapters import find_adapter, trimmed
from iris_rna.align.mates import are_mates, is_interleaved, merged
from iris_rna.align.targets import Targets
from iris_rna.align.umis import have_umis
from iris_rna.formats.fastq import Read, fastq_batches, mate_number, read_id
from iris_rna.formats.text import FilePath, excerpt
from iris_rna.runtime.errors import FormatError, IrisError

# Fixed, so that the result cannot depend on the number of cores.
READS_AT_ONCE = 4000
MATE_IN_PATH = re.compile(r"[12](?=(_\d{3})?\D*$)")

# The reads of a batch, and their mates if they have any.
Batch = tuple[list[Read], list[Read]]


@dataclass(frozen=True)
class Source:
    """One file, or the two files of mates. `adapters` has one for each mate, or ''."""

    paths: tuple[FilePath, ...]
    paired: bool
    adapters: tuple[str, str]
    has_umis: bool

    @property
    def label(self) -> str:
        return " and ".join(Path(path).name for path in self.paths)

    def batches(self) -> Iterator[tuple[Batch, float]]:
        """With the share that has been read."""
        files = [fastq_batches(path, READS_AT_ONCE) for path in self.paths]
        for (reads, share), *others in zip_longest(*files, fillvalue=([], 1.0)):
            if not self.paired:
                yield (reads, []), share
                continue
            batch = (reads, others[0][0]) if others else (reads[0::2], reads[1::2])
            for one, other in zip_longest(*batch):
                if not one or not other or read_id(one[0]) != read_id(other[0]):
                    raise IrisError(
                        f"{self.label}: the mates are out of step at {excerpt((one or other)[0])}."
                        " Is a file truncated? Trim and filter mates together, or not at all."
                    )
            yield batch, share

    def fragments(self, batch: Batch) -> tuple[list[tuple[Read, ...]], Counter[str]]:
        """Each read or pair without adapters, and as one read if the mates overlap."""
        (ones, cut), (others, also_cut) = map(trimmed, batch, self.adapters)
        counts = Counter(fragments=len(ones), trimmed=cut + also_cut)
        if not self.paired:
            return [(read,) for read in ones], counts
        pairs = zip(ones, others, strict=True)
        fragments: list[tuple[Read, ...]] = [
            (whole,) if (whole := merged(*pair)) else pair for pair in pairs
        ]
        counts["merged"] = sum(len(fragment) == 1 for fragment in fragments)
        return fragments, counts

    def describe(self, counts: Counter[str]) -> list[str]:
        """Notes on what was done to the reads."""
        done, total = [], counts["fragments"]
        if self.paired:
            done.append(
                f"read as {total:,} pairs of mates, of which {counts['merged']:,} overlap and "
                "were merged"
            )
        if adapters := " and ".join(dict.fromkeys(filter(None, self.adapters))):
            share = counts["trimmed"] / (total * (1 + self.paired))
            done.append(f"cut the adapter {adapters} from {share:.0%} of the reads")
        if self.has_umis:
            done.append(f"by the UMIs in their names, {counts['copies']:,} reads are PCR copies")
        if counts["shortened"]:
            done.append(f"{counts['shortened']:,} reads were too long for STAR, and were cut")
        if "mapped" in counts:
            done.append(
                f"{counts['mapped'] / total:.1%} of {total:,} reads mapped, and "
                f"{counts['split'] / total:.1%} in several pieces"
            )
        return [f"{self.label}: {'; '.join(done)}."] if done else []


def find_sources(paths: Sequence[FilePath], targets: Targets) -> list[Source]:
    """Judge each file by its first reads, and pair the files of mates."""
    heads: dict[FilePath, list[Read]] = {}
    for path in paths:
        if any(Path(path).resolve() == Path(other).resolve() for other in heads):
            raise FormatError(path, "is given twice. Give each file of reads once.")
        with closing(fastq_batches(path, READS_AT_ONCE)) as batches:
            heads[path] = next(batches)[0]
    sources, left = [], list(paths)
    while left:
        files = [left.pop(0)]
        ones, others = heads[files[0]], list[Read]()
        if is_interleaved(ones):
            ones, others = ones[0::2], ones[1::2]
        elif mate := _mate_of(files[0], left, heads):
            left.remove(mate)
            files = sorted([*files, mate], key=lambda f: (mate_number(heads[f][0][0]), str(f)))
            ones, others = heads[files[0]], heads[files[1]]
        adapters = find_adapter(ones, targets), find_adapter(others, targets)
        sources.append(Source(tuple(files), bool(others), adapters, have_umis(ones)))
    return sources


def _mate_of(
    path: FilePath, others: Sequence[FilePath], heads: dict[FilePath, list[Read]]
) -> FilePath | None:
    """Where several libraries name their reads alike, the file whose path is most alike."""
    candidates = [other for other in others if are_mates(heads[path], heads[other])]

    def likeness(other: FilePath) -> float:
        # Mates are R1 and R2 of one name, and replicates may be 1 and 2 elsewhere in it.
        one, two = (MATE_IN_PATH.sub("", str(each)) for each in (path, other))
        return SequenceMatcher(None, one, two).ratio()

    return max(candidates, key=likeness, default=None)
