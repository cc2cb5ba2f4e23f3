"""`align`: FASTQ files to one BAM."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from iris_rna.align.mapper import open_mapper
from iris_rna.align.sources import Source, find_sources
from iris_rna.align.star import map_with_star
from iris_rna.align.targets import Targets
from iris_rna.formats.fasta import FastaFile
from iris_rna.formats.mapped_bam import is_ours
from iris_rna.formats.text import FilePath
from iris_rna.runtime.atomic import PARTIAL_PREFIX, replacing
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, part_of, silent

ALIGNERS = ("auto", "bwa", "star")
# Chromosomes this long have introns that only a spliced aligner can cross.
LONGEST_FOR_BWA = 10_000_000


def align(
    reference: FilePath,
    fastqs: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    aligner: str = "auto",
    threads: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Map reads, pooling `fastqs`, and return notes on what was done to them.

    Files of mates are paired, adapters are cut, and UMIs in the reads' names mark PCR copies.
    The BAM keeps unmapped reads. `aligner` is "bwa", "star", or "auto": STAR for a large genome.
    """
    files = [fastqs] if isinstance(fastqs, str | PathLike) else list(fastqs)
    if not files or (threads is not None and threads < 1):
        raise IrisError("Give at least one FASTQ file, and at least one thread.")
    if aligner not in ALIGNERS:
        raise IrisError(f"The aligner must be one of {', '.join(ALIGNERS)}, not {aligner!r}.")
    target = Path(output)
    if target.exists() and not is_ours(target):
        raise IrisError(f"{output} exists, and `iris align` did not write it. Choose another -o.")
    targets = Targets.whole(FastaFile(reference))
    sources = find_sources(files, targets)
    if aligner == "auto":
        aligner = "star" if max(targets.contig_lengths.values()) > LONGEST_FOR_BWA else "bwa"
    # Replicates often number their reads alike.
    prefixes = [f"{n + 1}:" if len(sources) > 1 else "" for n in range(len(sources))]
    steps = [
        part_of(progress, n / len(sources), (n + 1) / len(sources)) for n in range(len(sources))
    ]
    # Beside the output, since a genome's index may not fit in the system's scratch folder.
    with (
        replacing(target) as partial,
        TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=target.parent) as scratch,
    ):
        run = map_with_star if aligner == "star" else _map_with_bwa
        counts = run(
            targets,
            list(zip(sources, prefixes, steps, strict=True)),
            partial,
            Path(scratch).absolute(),
            threads,
        )
    return [
        note for source, own in zip(sources, counts, strict=True) for note in source.describe(own)
    ]


def _map_with_bwa(
    targets: Targets,
    jobs: Sequence[tuple[Source, str, Progress]],
    output: Path,
    folder: Path,
    threads: int | None,
) -> list[Counter[str]]:
    with (
        open_mapper(targets, folder, threads, jobs[0][2]) as mapper,
        mapper.writing(output) as bam,
    ):
        return [mapper.map(source, bam, step, sample=tag, prefix=tag) for source, tag, step in jobs]
