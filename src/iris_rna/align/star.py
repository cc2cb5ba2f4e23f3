"""Mapping with STAR, the only outside program that IRIS uses."""

import math
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from iris_rna.align.sources import Source
from iris_rna.align.targets import Targets
from iris_rna.align.umis import Molecules, molecules_in
from iris_rna.formats.fastq import Read, fastq_text, read_id, reverse_complement, umi
from iris_rna.formats.pieces import OWN_MAPPING
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_cores
from iris_rna.runtime.progress import Progress

# The IRIS paper's: gaps cost the same whatever their motif, and need few bases on each side.
PAPER_SETTINGS = (
    "--outSJfilterReads Unique --outSJfilterOverhangMin 5 5 5 5 "
    "--outSJfilterCountUniqueMin 1 1 1 1 --outSJfilterCountTotalMin 1 1 1 1 "
    "--outSJfilterDistToOtherSJmin 0 0 0 0 "
    "--scoreGapNoncan 0 --scoreGapGCAG 0 --scoreGapATAC 0 --alignIntronMin 10"
)
# Backward ligations are chimeric alignments, and their junctions have no splice motif. Part of
# such a read may fit nowhere, being a third arm or bases added at the junction.
CHIMERIC_SETTINGS = (
    "--chimOutType WithinBAM SoftClip --chimSegmentMin 15 --chimJunctionOverhangMin 15 "
    "--chimScoreJunctionNonGTAG 0 --chimNonchimScoreDropMin 10 --chimScoreSeparation 5 "
    "--chimScoreDropMax 80 --chimSegmentReadGapMax 3 --chimFilter None"
)
OUTPUT_SETTINGS = (
    "--outSAMtype BAM Unsorted --outBAMcompression 6 --outSAMunmapped Within "
    "--outSAMattributes NH HI AS nM NM MD"
)
# STAR copies its command line into the BAM's header, where this marks the file as ours.
RUN_NAME = f"{OWN_MAPPING}."
# STAR stops at a longer read.
LONGEST_READ = 649


def map_with_star(
    targets: Targets,
    jobs: Sequence[tuple[Source, str, Progress]],
    output: Path,
    folder: Path,
    threads: int | None,
) -> list[Counter[str]]:
    """A job is a source, the prefix of its reads' names, and its progress."""
    cores = str(threads or usable_cores())
    star = [_find_star(), "--runThreadN", cores, "--outFileNamePrefix", RUN_NAME]
    # STAR sees only checked copies, whatever the users' files are called or hold.
    targets.write_fasta(folder / "reference.fa", list(targets.contig_lengths))
    (folder / "index").mkdir()
    jobs[0][2]("Indexing the reference", 0.0)
    indexing = "--runMode genomeGenerate --genomeDir index --genomeFastaFiles reference.fa"
    _run([*star, *indexing.split(), *index_settings(list(targets.contig_lengths.values()))], folder)
    mapping = f"{PAPER_SETTINGS} {CHIMERIC_SETTINGS} {OUTPUT_SETTINGS}".split()
    inputs = ["--genomeDir", "index", "--readFilesIn", "/dev/stdin"]
    counts: list[Counter[str]] = [Counter() for _ in jobs]
    with molecules_in(folder) as seen:
        reads = (_prepared(*job, seen, own) for job, own in zip(jobs, counts, strict=True))
        _run([*star, *inputs, *mapping], folder, chain.from_iterable(reads))
    (folder / f"{RUN_NAME}Aligned.out.bam").replace(output)
    return counts


def index_settings(lengths: Sequence[int]) -> list[str]:
    """The scaling in STAR's manual, without which small or fragmented references crash it."""
    total = sum(lengths)
    prefix_bases = max(1, min(14, int(math.log2(total) / 2 - 1)))
    bin_bits = min(18, math.ceil(math.log2(max(total / len(lengths), 256))))
    return ["--genomeSAindexNbases", str(prefix_bases), "--genomeChrBinNbits", str(bin_bits)]


def _find_star() -> str:
    if star := shutil.which("STAR"):
        return str(Path(star).absolute())
    raise IrisError(
        "A genome, or --aligner star, needs STAR, which is not on the PATH. Install it with "
        "`sudo apt install rna-star` (Debian, Ubuntu) or `conda install -c bioconda star`. "
        "Or give the FASTQ to `iris predict` with --annotation, which needs no STAR."
    )


def _prepared(
    source: Source, prefix: str, progress: Progress, seen: Molecules, counts: Counter[str]
) -> Iterator[bytes]:
    """Single reads in their fragment's sense. Copies go by their bases, having no place yet."""
    for batch, share in source.batches():
        fragments, own = source.fragments(batch)
        counts.update(own)
        if source.has_umis:
            copies = seen.copies(prefix, [(read[1], umi(read[0])) for read, *_ in fragments])
            fragments = [each for each, copy in zip(fragments, copies, strict=True) if not copy]
            counts["copies"] += sum(copies)
        reads: list[Read] = []
        for (title, bases, qualities), *mates in fragments:
            ends = [(reverse_complement(mate[1]), mate[2][::-1]) for mate in mates]
            for letters, scores in [(bases, qualities), *ends]:
                counts["shortened"] += len(letters) > LONGEST_READ
                name = prefix + read_id(title)
                reads.append((name, letters[:LONGEST_READ], scores[:LONGEST_READ]))
        yield fastq_text(reads).encode()
        progress(f"Mapping {source.label}", share)


def _run(command: list[str], folder: Path, reads: Iterable[bytes] = ()) -> None:
    log = folder / "errors.txt"
    with log.open("wb") as errors:
        star = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors
        )
    assert star.stdin is not None
    try:
        # If STAR stops reading, its status and its message say why.
        with suppress(BrokenPipeError), star.stdin:
            star.stdin.writelines(reads)
        star.wait()
    finally:
        star.kill()
        star.wait()
    if star.returncode:
        said = " ".join(log.read_text(errors="replace").split())[:600]
        raise IrisError(
            f"STAR failed (status {star.returncode}). {said or 'It may have run out of memory.'}"
        )
