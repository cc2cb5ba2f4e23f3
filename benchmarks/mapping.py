"""Mapping: recall, false rows, speed and memory, with STAR beside BWA.

python benchmarks/mapping.py [recall] [real] [speed] [memory] [transcriptome]
"""

import gzip
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pysam
from common import FORMATS, IRIS, MOLECULES, PAPER, measured, run_sections, table

import iris_rna as iris
from iris_rna.align import align
from iris_rna.formats.fastq import reverse_complement

ZIKA = MOLECULES / "ZIKV" / "ZIKV.fa"
ALIGNERS = ["bwa", "star"] if shutil.which("STAR") else ["bwa"]
TRUSEQ = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG" + "A" * 10 + "G" * 150
UNKNOWN_ADAPTER = "TCGTATGCACGGTTCAGCAGGAATGCCGAGACCGATCTCGTAGC" + "G" * 150
TOLERANCE = 6
# Each kind of read: the range of its arms, and what else happens to it. All have 1% errors.
KINDS = {
    "20-40 nt": (20, 40, ""),
    "20-40 nt, a deletion": (20, 40, "deletion"),
    "15-20 nt": (15, 20, ""),
    "15-20 nt, a deletion": (15, 20, "deletion"),
    "20-40 nt, an added C": (20, 40, "C"),
    "15-20 nt, an added C": (15, 20, "C"),
    "20-40 nt, TruSeq adapter": (20, 40, TRUSEQ),
    "20-40 nt, unknown adapter": (20, 40, UNKNOWN_ADAPTER),
}
OUTCOMES = [f"{name}: {what}" for name in ALIGNERS for what in ("forward / backward", "false")]
# Leaves a file at the moment when the index is built and the first batch is done.
MARKED_ALIGN = """
import sys, pathlib, iris_rna.align
*files, aligner, marker = sys.argv[1:]
def progress(activity, share):
    if activity.startswith("Mapping") and not pathlib.Path(marker).exists():
        pathlib.Path(marker).touch()
iris_rna.align.align(*files, aligner=aligner, threads=2, progress=progress)
"""
EVERY_ROW = iris.ReadRules(keep_piles=True)


def dna(path):
    return {rna.name: rna.sequence.replace("U", "T") for rna in iris.read_fasta(path)}


def random_bases(random, length):
    return np.frombuffer(b"ACGT", np.uint8)[random.integers(0, 4, length)].tobytes().decode()


def with_errors(random, read):
    for at in random.integers(0, len(read), random.binomial(len(read), 0.01)):
        read = read[:at] + "ACGT".replace(read[at], "")[random.integers(3)] + read[at + 1 :]
    return read


def ligation(random, bases, kind, backward):
    """A read, and its arms."""
    shortest, longest, extra = kind
    first, second = random.integers(shortest, longest + 1, 2)
    gap = random.integers(10, min(1000, len(bases) - 2 * longest))
    start = random.integers(len(bases) - first - gap - second + 1)
    ends = np.cumsum([start, first, gap, second])
    arms = [bases[ends[0] : ends[1]], bases[ends[2] : ends[3]]]
    if extra == "deletion":
        arm = arms[which := random.integers(2)]
        at = random.choice([at for at in range(1, len(arm) - 1) if arm[at] == "T"] or [7])
        arms[which] = arm[:at] + arm[at + 1 :]
    read = ("C" if extra == "C" else "").join(arms[::-1] if backward else arms)
    return with_errors(random, (read + extra)[:150] if len(extra) > 20 else read), ends


def plain(random, bases, length):
    start = random.integers(len(bases) - length)
    return with_errors(random, bases[start : start + length])


def write_fastq(path, reads, copies=1, umis=None):
    with gzip.open(path, "wt", compresslevel=1) as file:
        for copy in range(copies):
            for number, read in enumerate(reads):
                tag = f"_{random_bases(umis, 10)}" if umis else ""
                file.write(f"@{copy}.{number}{tag}\n{read}\n+\n{'I' * len(read)}\n")
    return path


def rows_by_read(bam, fasta, count):
    """Each read's duplexes, as its RNA and its arms."""
    library = iris.read_duplexes(bam, fasta, rules=EVERY_ROW, keep_names=True)
    rows = [[] for _ in range(count)]
    for name in filter(library.used, library.names):
        for read, arms in zip(library.read_names(name), library.duplexes(name).arms, strict=True):
            rows[int(read.rpartition(".")[2])].append((name, arms))
    return rows


def is_found(rows, name, ends):
    return any(rna == name and np.abs(arms - ends).max() <= TOLERANCE for rna, arms in rows)


def outcome(rows, truths):
    """Recall of the even (forward) and odd (backward) reads, and the share of false reads."""
    found = np.array([is_found(own, *truth) for own, truth in zip(rows, truths, strict=True)])
    called = sum(map(bool, rows))
    false = (called - found.sum()) / max(called, 1)
    return f"{found[0::2].mean():.1%} / {found[1::2].mean():.1%}", f"{false:.2%}"


def mapped(folder, fasta, reads, aligner):
    align(fasta, write_fastq(folder / "r.fq.gz", reads), folder / "r.bam", aligner=aligner)
    return rows_by_read(folder / "r.bam", fasta, len(reads))


def decoys(random, bases, count):
    """Reads that hold no duplex of this RNA."""
    lengths = random.integers(15, 41, count)
    return {
        "unligated, 60 nt": [plain(random, bases, 60) for _ in lengths],
        "ligated to 15-40 foreign nt": [
            plain(random, bases, 30) + random_bases(random, length) for length in lengths
        ],
        "with a poly(A) tail": [plain(random, bases, 30) + "A" * length for length in lengths],
        "foreign, 60 nt": [random_bases(random, 60) for _ in lengths],
    }


def recall():
    random = np.random.default_rng(0)
    ((name, bases),) = dna(ZIKA).items()
    with tempfile.TemporaryDirectory() as scratch:
        rows = []
        for title, kind in KINDS.items():
            reads, ends = zip(
                *(ligation(random, bases, kind, n % 2) for n in range(4000)), strict=True
            )
            results = (mapped(Path(scratch), ZIKA, reads, aligner) for aligner in ALIGNERS)
            truths = [(name, arms) for arms in ends]
            rows.append([title, *(cell for found in results for cell in outcome(found, truths))])
        table("Simulated ligations on Zika, 1% errors", ["arms", *OUTCOMES], rows)
        rows = [
            [title, *(sum(map(bool, mapped(Path(scratch), ZIKA, reads, a))) for a in ALIGNERS)]
            for title, reads in decoys(random, bases, 20_000).items()
        ]
        table("Duplexes from 20,000 reads that hold none", ["reads", *ALIGNERS], rows)


def real():
    fasta, calls = FORMATS / "Zika_PE243.fasta", FORMATS / "COMRADES.Zika_PE243.hyb"
    (name,) = dna(fasta)
    reads, truths, backward = [], [], []
    for fields in (line.split("\t") for line in calls.read_text().splitlines()):
        arms = [(int(fields[at]) - 1, int(fields[at + 1])) for at in (6, 12)]
        (a, b), (c, d) = sorted(arms)
        if min(b - a, d - c) >= 15 and c - b >= 3:
            reads.append(fields[1])
            truths.append(np.array([a, b, c, d]))
            backward.append(arms[0] > arms[1])
    backward = np.array(backward)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for aligner in ALIGNERS:
            found = list(zip(mapped(Path(scratch), fasta, reads, aligner), truths, strict=True))
            close = np.array([is_found(own, name, ends) for own, ends in found])
            overlap = np.mean([any(_overlap(arms, ends) for _, arms in own) for own, ends in found])
            shares = close.mean(), close[~backward].mean(), close[backward].mean(), overlap
            rows.append([aligner, *(f"{share:.1%}" for share in shares)])
        header = [
            "aligner",
            f"all ends within {TOLERANCE} nt",
            "forward",
            "backward",
            "arms overlap",
        ]
        table(f"hyb's {len(reads):,} usable calls on real COMRADES reads", header, rows)

        original = PAPER / "reads" / "SCARNA6.bam"
        with pysam.AlignmentFile(original) as bam:
            reads = [record.get_forward_sequence() for record in bam if not record.is_secondary]
        library = iris.read_duplexes(original, rules=iris.ReadRules.paper())
        theirs = library.duplexes(name := max(library.names, key=library.used)).arms
        rows = []
        for aligner in ALIGNERS:
            mapped(Path(scratch), PAPER / "references.fa", reads, aligner)
            library = iris.read_duplexes(Path(scratch, "r.bam"), rules=iris.ReadRules.paper())
            distance = np.abs(theirs[:, None] - library.duplexes(name).arms).max(axis=2).min(axis=1)
            rows.append(
                [aligner, f"{np.mean(distance == 0):.1%}", f"{np.mean(distance <= TOLERANCE):.1%}"]
            )
        header = ["aligner", "exactly", f"within {TOLERANCE} nt"]
        table(f"The paper's {len(theirs):,} duplexes of SCARNA6, from its reads", header, rows)


def _overlap(one, other):
    return bool(np.all((one[::2] < other[1::2]) & (other[::2] < one[1::2])))


def timed(fasta, fastqs, folder, aligner="bwa"):
    command = ["align", "-i", fasta, "-r", *fastqs, "-o", folder / "r.bam", "--aligner", aligner]
    return usage_of([*IRIS, *command, "--threads", 2])


def usage_of(command):
    """Seconds, CPU seconds and peak megabytes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    usage = measured(command)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return usage.seconds, cpu, usage.megabytes


def ligations(random, bases, kind, count):
    return [ligation(random, bases, KINDS[kind], n % 2)[0] for n in range(count)]


def speed():
    random = np.random.default_rng(1)
    (bases,) = dna(ZIKA).values()
    ligated = ligations(random, bases, "20-40 nt, a deletion", 20_000)
    mixed = [plain(random, bases, 60) if n % 10 else read for n, read in enumerate(ligated)]
    hyb = (FORMATS / "COMRADES.Zika_PE243.hyb").read_text().splitlines()
    libraries = {
        "all ligated": ligated,
        "a tenth ligated": mixed,
        "all ligated, with UMIs": ligated,
        "all ligated, 150 nt with adapter": ligations(
            random, bases, "20-40 nt, TruSeq adapter", 20_000
        ),
        "real COMRADES chimeras": 2 * [line.split("\t")[1] for line in hyb],
    }
    count = 960_000

    def row(title, fastqs, folder, aligner):
        seconds, cpu, _ = timed(ZIKA, fastqs, folder, aligner)
        return title, aligner, f"{seconds:.1f}", f"{cpu:.1f}", f"{count / seconds:,.0f}"

    def rows(folder):
        timed(ZIKA, [write_fastq(folder / "r.fq.gz", ligated)], folder)  # compiles
        for title, reads in libraries.items():
            umis = random if "UMI" in title else None
            fastq = write_fastq(folder / "r.fq.gz", reads, count // len(reads), umis)
            for aligner in ALIGNERS if title == "all ligated" else ["bwa"]:
                yield row(title, [fastq], folder, aligner)
        mates = [
            write_fastq(folder / name, [with_errors(random, read)[:50] for read in reads], 24)
            for name, reads in (("1.fq.gz", ligated), ("2.fq.gz", map(reverse_complement, ligated)))
        ]
        yield row("all ligated, 2 x 50 nt mates", mates, folder, "bwa")

    with tempfile.TemporaryDirectory() as scratch:
        header = ["reads", "aligner", "s", "CPU s", "reads/s"]
        table(f"`iris align` on Zika: {count:,} reads, two cores", header, rows(Path(scratch)))


def memory():
    random = np.random.default_rng(2)
    reads = ligations(random, *dna(ZIKA).values(), "20-40 nt, a deletion", 20_000)

    def rows(folder):
        for copies in (5, 50, 200):
            fastq = write_fastq(folder / "r.fq.gz", reads, copies, umis=random)
            yield f"{copies * len(reads):,}", round(timed(ZIKA, [fastq], folder)[2])

    with tempfile.TemporaryDirectory() as scratch:
        table("Peak memory of all processes, with UMIs", ["reads", "MB"], rows(Path(scratch)))


def isoforms(random, genes):
    """Random genes of 10 exons. Each has up to three further isoforms that skip one."""
    rnas = {}
    for gene in range(genes):
        exons = [random_bases(random, size) for size in random.integers(60, 360, 10)]
        for skipped in [10, *random.choice(range(1, 9), random.integers(4), replace=False)]:
            rnas[f"g{gene}.{skipped}"] = "".join(exons[:skipped] + exons[skipped + 1 :])
    return rnas


def transcriptome():
    random = np.random.default_rng(3)
    rnas = isoforms(random, 20_000)
    names, kinds, count = list(rnas), list(KINDS)[:4], 25_000
    reads, truths = [], []
    for number in range(count * len(kinds)):
        name = names[random.integers(len(names))]
        read, ends = ligation(random, rnas[name], KINDS[kinds[number // count]], number % 2)
        reads.append(read)
        truths.append((name, ends))
    reads += [plain(random, rnas[name], 60) for name, _ in truths[:count]]
    reads += [
        plain(random, rnas[name], 30) + random_bases(random, 25) for name, _ in truths[:count]
    ]
    parts = [slice(at, at + count) for at in range(0, len(truths), count)]
    recalls, costs = [[kind] for kind in kinds], []
    with tempfile.TemporaryDirectory() as scratch:
        fasta, bam, marker = (Path(scratch, name) for name in ("rnas.fa", "r.bam", "started"))
        fasta.write_text("".join(f">{name}\n{bases}\n" for name, bases in rnas.items()))
        fastq = write_fastq(Path(scratch, "r.fq.gz"), reads)
        for aligner in ALIGNERS:
            marker.unlink(missing_ok=True)
            script = [sys.executable, "-c", MARKED_ALIGN, fasta, fastq, bam, aligner, marker]
            seconds, cpu, megabytes = usage_of(script)
            mapping = time.time() - marker.stat().st_mtime
            found = rows_by_read(bam, fasta, len(reads))
            for row, part in zip(recalls, parts, strict=True):
                row += outcome(found[part], truths[part])
            false = sum(map(bool, found[len(truths) :]))
            numbers = false, seconds - mapping, len(reads) / mapping, cpu, megabytes
            costs.append([aligner, *(f"{number:,.0f}" for number in numbers)])
    size = sum(map(len, rnas.values())) / 1e6
    table(f"{len(rnas):,} isoforms, {size:.0f} Mb", ["arms", *OUTCOMES], recalls)
    header = [f"duplexes from {2 * count:,} decoys", "index, s", "reads/s", "CPU s in all", "MB"]
    table(f"The same {len(reads):,} reads, two cores", ["aligner", *header], costs)


if __name__ == "__main__":
    run_sections(recall, real, speed, memory, transcriptome)
