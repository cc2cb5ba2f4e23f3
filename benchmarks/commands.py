"""Every command and its Python counterpart, on small and large simulated inputs."""

import tempfile
import time
from pathlib import Path

import numpy as np
from common import IRIS, measured, random_rna, table

import iris_rna as iris
from iris_rna.align import align
from iris_rna.formats.simulated import write_simulation
from iris_rna.report import write_reports

SIZES = {"250 nt, 2,000 reads": (250, 2_000), "4,000 nt, 500,000 reads": (4_000, 500_000)}


def jobs(folder, length, reads):
    """For each job, its command line and the same through the API."""
    rna, bam, fastq = random_rna(length, 77), folder / "reads.bam", folder / "reads.fastq"
    structures, experiment = iris.random_structures(rna, 2), iris.Experiment(reads=reads)
    duplexes = iris.simulate(structures, experiment=experiment)
    fasta, truth = write_simulation(bam, rna, duplexes, structures, [1, 1], with_reference=True)
    bases = rna.sequence.replace("U", "T")
    joined = (bases[a:b] + bases[c:d] for a, b, c, d in duplexes.arms.tolist())
    fastq.write_text("".join(f"@{n}\n{s}\n+\n{'I' * len(s)}\n" for n, s in enumerate(joined)))
    shape, values = folder / "rna.shape", np.random.default_rng(0).random(length)
    shape.write_text("".join(f"{base}\t{value:.3f}\n" for base, value in enumerate(values, 1)))
    given, out = ["-i", fasta, "-r", bam, "-o"], folder / "out"
    stored = out / rna.name / "ensemble.json"
    return {
        "simulate": (
            [
                "simulate",
                "-i",
                fasta,
                "--structures",
                truth,
                "--depth",
                reads,
                "-o",
                folder / "s.bam",
            ],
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
    }


def wall_seconds(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def main():
    cells = {}
    with tempfile.TemporaryDirectory() as scratch:
        for length, reads in SIZES.values():
            (folder := Path(scratch) / str(length)).mkdir()
            for job, (arguments, call) in jobs(folder, length, reads).items():
                command = measured([*IRIS, *arguments]).seconds
                if job not in cells:
                    call()  # loads its modules and compiled code
                cells.setdefault(job, []).extend((command, wall_seconds(call)))
        example = measured([*IRIS, "example", "-o", Path(scratch) / "example"]).seconds
    header = ["job", *(f"{size}: {way}" for size in SIZES for way in ("command", "API"))]
    table("Wall seconds", header, ([job, *(f"{s:.2f}" for s in row)] for job, row in cells.items()))
    print(
        f"\niris --help: {measured([*IRIS, '--help']).seconds:.2f} s; iris example: {example:.1f} s"
    )


if __name__ == "__main__":
    main()
