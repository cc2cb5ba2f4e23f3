"""Mapping FASTQ to BAM with STAR, the only outside program that IRIS uses."""

import math
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pysam

from iris_rna.formats.fasta import FastaFile
from iris_rna.formats.fastq import fastq_chunks
from iris_rna.formats.htslib import quiet_htslib
from iris_rna.formats.text import FilePath, require_content
from iris_rna.runtime.atomic import PARTIAL_PREFIX, replacing
from iris_rna.runtime.errors import FormatError, IrisError
from iris_rna.runtime.machine import usable_cores
from iris_rna.runtime.progress import Progress, part_of, silent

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
RUN_NAME = "iris-align."
BASES_AT_ONCE = 1 << 20


def align(
    reference: FilePath,
    fastqs: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> None:
    """Map trimmed single-end or merged reads, pooling `fastqs`. The BAM keeps unmapped reads."""
    files = [fastqs] if isinstance(fastqs, str | PathLike) else list(fastqs)
    if not files or (threads is not None and threads < 1):
        raise IrisError("Give at least one FASTQ file, and at least one thread.")
    for file in files:
        # A file of the wrong kind is refused before the index is built.
        with closing(fastq_chunks(file)) as chunks:
            next(chunks)
    target = Path(output)
    if target.exists() and not _is_ours(target):
        raise IrisError(f"{output} exists, and `iris align` did not write it. Choose another -o.")
    star = [
        _find_star(),
        "--runThreadN",
        str(threads or usable_cores()),
        "--outFileNamePrefix",
        RUN_NAME,
    ]
    fasta = FastaFile(reference)
    # Beside the output, since a genome's index may not fit in the system's scratch folder.
    with (
        replacing(target) as partial,
        TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=target.parent) as scratch,
    ):
        folder = Path(scratch)
        # STAR sees only checked copies, whatever the users' files are called or hold.
        _copy_as_dna(fasta, folder / "reference.fa")
        (folder / "index").mkdir()
        progress("Indexing the reference", 0.0)
        indexing = "--runMode genomeGenerate --genomeDir index --genomeFastaFiles reference.fa"
        _run([*star, *indexing.split(), *index_settings(list(fasta.lengths.values()))], folder)
        mapping = f"{PAPER_SETTINGS} {CHIMERIC_SETTINGS} {OUTPUT_SETTINGS}".split()
        inputs = ["--genomeDir", "index", "--readFilesIn", "/dev/stdin"]
        _run([*star, *inputs, *mapping], folder, _pooled(files, progress))
        (folder / f"{RUN_NAME}Aligned.out.bam").replace(partial)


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
        "`iris align` needs the STAR aligner, which is not on the PATH. Install it with "
        "`sudo apt install rna-star` (Debian, Ubuntu) or `conda install -c bioconda star`."
    )


def _is_ours(path: Path) -> bool:
    try:
        require_content(path)
        with quiet_htslib(), pysam.AlignmentFile(str(path.absolute()), check_sq=False) as bam:
            programs = bam.header.to_dict().get("PG", [])
    except (FormatError, OSError, ValueError):
        return False
    return len(programs) == 1 and RUN_NAME in programs[0].get("CL", "")


def _copy_as_dna(fasta: FastaFile, path: Path) -> None:
    """STAR takes U for an unknown base."""
    with path.open("w", encoding="utf-8") as copy:
        for name, length in fasta.lengths.items():
            copy.write(f">{name}\n")
            for start in range(0, length, BASES_AT_ONCE):
                bases = fasta.fetch(name, start, start + BASES_AT_ONCE)
                copy.write(bases.upper().replace("U", "T") + "\n")


def _pooled(files: Sequence[FilePath], progress: Progress) -> Iterator[bytes]:
    for number, file in enumerate(files):
        report = part_of(progress, number / len(files), (number + 1) / len(files))
        # Replicates often number their reads alike.
        for chunk, share in fastq_chunks(file, f"{number + 1}:" if len(files) > 1 else ""):
            yield chunk
            report(f"Mapping {Path(file).name}", share)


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
