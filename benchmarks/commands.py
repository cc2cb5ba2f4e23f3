"""Every command and its Python counterpart, on small and large simulated inputs."""

import tempfile
from pathlib import Path

import numpy as np
from common import IRIS, measured, random_rna, table, wall_seconds

import iris_rna as iris
from iris_rna.align import align
from iris_rna.formats.simulated import write_conditions, write_simulation
from iris_rna.report import write_reports

SIZES = {"250 nt, 2,000 reads": (250, 2_000), "4,000 nt, 500,000 reads": (4_000, 500_000)}
CONDITIONS = {"before": (0.8, 0.2), "after": (0.3, 0.7)}


def one_library(folder, rna, structures, reads):
    """For each job, its command line and the same through the API."""
    bam, fastq, out = folder / "reads.bam", folder / "reads.fastq", folder / "out"
    experiment = iris.Experiment(reads=reads)
    duplexes = iris.simulate(structures, experiment=experiment)
    fasta, truth = write_simulation(bam, rna, duplexes, structures, [1, 1], with_reference=True)
    bases = rna.sequence.replace("U", "T")
    joined = (bases[a:b] + bases[c:d] for a, b, c, d in duplexes.arms.tolist())
    fastq.write_text("".join(f"@{n}\n{s}\n+\n{'I' * len(s)}\n" for n, s in enumerate(joined)))
    shape, values = folder / "rna.shape", np.random.default_rng(0).random(len(rna))
    shape.write_text("".join(f"{base}\t{value:.3f}\n" for base, value in enumerate(values, 1)))
    given, stored = ["-i", fasta, "-r", bam, "-o"], out / rna.name / "ensemble.json"
    return {
        "simulate": (
            ["simulate", "-i", fasta, "--structures", truth, "--depth", reads, "-o", f"{out}.bam"],
            lambda: iris.simulate(structures, experiment=experiment),
        ),
        "align": (
            ["align", "-i", fasta, "-r", fastq, "-o", folder / "a.bam"],
            lambda: align(fasta, [fastq], folder / "b.bam"),
        ),
        "reads": (["reads", *given, folder / "arms.bedpe"], lambda: iris.read_duplexes(bam, fasta)),
        "predict --no-report": (
            ["predict", *given, out, "--no-report"],
            lambda: iris.predict(fasta, bam),
        ),
        "predict --method paper --no-report": (
            ["predict", *given, folder / "paper", "--no-report", "--method", "paper"],
            lambda: iris.predict(fasta, bam, method="paper"),
        ),
        "report": (["report", out], lambda: write_reports(out)),
        "evaluate": (
            ["evaluate", stored, "--structure", truth, "--reactivity", shape],
            lambda: iris.evaluate(stored, structure=truth, reactivity=shape),
        ),
        "support": (
            ["support", *given, folder / "support.tsv", "--structure", truth],
            lambda: iris.support(fasta, bam, truth),
        ),
        "groups": (
            ["groups", *given, folder / "groups.tsv", stored],
            lambda: iris.group_numbers(
                iris.Ensemble.load(stored), iris.read_duplexes(bam, fasta).duplexes(rna.name)
            ),
        ),
    }


def two_conditions(folder, rna, structures, reads):
    """The reads are shared among four samples."""
    experiment = iris.Experiment(reads=reads // 4)
    libraries = iris.simulate_conditions(structures, CONDITIONS, experiment)
    sheet = write_conditions(folder / "sample.bam", rna, libraries, structures, CONDITIONS)
    fasta = folder / "reads.fa"
    return {
        "compare": (
            ["compare", "-i", fasta, "--samples", sheet, "-o", folder / "compared"],
            lambda: iris.compare(fasta, sheet, tempfile.mkdtemp(dir=folder)),
        )
    }


def between_rnas(folder, length, reads):
    """Twenty RNAs of this length, none of which is folded."""
    fasta, table, rnas = folder / "many.fa", folder / "between.bedpe", range(20)
    fasta.write_text("".join(f">rna{n}\n{random_rna(length, n).sequence}\n" for n in rnas))
    measured([*IRIS, "simulate", "-i", fasta, "--between", 10, "--depth", reads, "-o", table])
    return {
        "predict, between RNAs": (
            ["predict", "-i", fasta, "-r", table, "-o", folder / "between"],
            lambda: iris.find_interactions(fasta, table),
        )
    }


def main():
    cells = {}
    with tempfile.TemporaryDirectory() as scratch:
        for length, reads in SIZES.values():
            (folder := Path(scratch) / str(length)).mkdir()
            rna = random_rna(length, 77)
            case = folder, rna, iris.random_structures(rna, 2), reads
            jobs = one_library(*case) | two_conditions(*case) | between_rnas(folder, length, reads)
            for job, (arguments, call) in jobs.items():
                command = measured([*IRIS, *arguments]).seconds
                if job not in cells:
                    call()  # loads its modules and compiled code
                cells.setdefault(job, []).extend((command, wall_seconds(call)))
    header = ["job", *(f"{size}: {way}" for size in SIZES for way in ("command", "API"))]
    table("Wall seconds", header, ([job, *(f"{s:.2f}" for s in row)] for job, row in cells.items()))
    print(f"\niris --help: {measured([*IRIS, '--help']).seconds:.2f} s")


if __name__ == "__main__":
    main()
