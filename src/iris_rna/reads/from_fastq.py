"""FASTQ files among the reads. They are mapped to scratch BAMs, which are read in their place."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, NamedTuple

from iris_rna.formats.fastq import is_fastq
from iris_rna.formats.text import FilePath
from iris_rna.reads.reference import Reference
from iris_rna.reads.samples import GivenFiles
from iris_rna.runtime.disk import writing_to
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, part_of

if TYPE_CHECKING:
    from iris_rna.align.mapper import Mapper
    from iris_rna.align.sources import Source
    from iris_rna.align.targets import Targets


class ReadyFiles(NamedTuple):
    """`given` lacks the files of second mates. `paths` has what to open for each of the rest."""

    given: GivenFiles
    paths: list[FilePath]
    notes: list[str]


class FastqMapping(ExitStack):
    """Its BAMs last until it is closed. Libraries share one index, built when first needed."""

    def __init__(self, reference: Reference, threads: int | None, progress: Progress) -> None:
        super().__init__()
        self._reference, self._threads, self._progress = reference, threads, progress
        self._mapper: Mapper | None = None

    def ready(self, given: GivenFiles) -> ReadyFiles:
        sample_of = dict(zip(given.paths, given.sample_names, strict=True))
        if not (fastqs := [path for path in given.paths if is_fastq(path)]):
            return ReadyFiles(given, list(given.paths), [])
        from iris_rna.align.mapper import open_mapper
        from iris_rna.align.sources import find_sources

        targets = self._targets(fastqs[0])
        sources: list[Source] = []
        for sample in dict.fromkeys(sample_of[path] for path in fastqs):
            sources += find_sources([path for path in fastqs if sample_of[path] == sample], targets)
        if self._mapper is None:
            self._scratch = Path(self.enter_context(TemporaryDirectory(prefix="iris-")))
            self.enter_context(writing_to(self._scratch.parent))
            self._mapper = self.enter_context(
                open_mapper(targets, self._scratch, self._threads, self._progress)
            )
        folder = Path(mkdtemp(dir=self._scratch))
        bams, notes = {}, []
        for number, source in enumerate(sources):
            path = source.paths[0]
            bams[path] = folder / f"{number}.bam"
            step = part_of(self._progress, number / len(sources), (number + 1) / len(sources))
            sample = f"{folder}\t{sample_of[path] or path}"
            with self._mapper.writing(bams[path]) as bam:
                counts = self._mapper.map(source, bam, step, sample=sample, keep_bases=False)
            notes += source.describe(counts)
        kept = tuple(path for path in given.paths if path in bams or path not in fastqs)
        return ReadyFiles(
            GivenFiles(kept, tuple(sample_of[path] for path in kept)),
            [bams.get(path, path) for path in kept],
            notes,
        )

    def _targets(self, fastq: FilePath) -> "Targets":
        from iris_rna.align.targets import Targets

        if self._reference.sequences is None:
            raise IrisError(f"{fastq} is FASTQ. Give the FASTA to map it to, with -i.")
        rnas = self._reference.transcripts
        return Targets(self._reference.sequences, rnas.contigs, rnas.exons, rnas.first)
