"""Many RNAs in one command: the same results everywhere, and how time and memory grow."""

import tempfile
from pathlib import Path

import numpy as np
from common import IRIS, PAPER, measured, random_rna, run_sections, table
from distributed import LocalCluster

import iris_rna as iris
from iris_rna.folding.constrained import minimum_energy_pairs
from iris_rna.formats.simulated import write_bam
from iris_rna.formats.summary_table import read_summary
from iris_rna.model.structure import dot_bracket_from_pairs

TILE = 300


def simulated_transcriptome(folder, count):
    """Lengths and depths are log-normal, with medians of 1,500 nt and 10 usable reads."""
    random, reads = np.random.default_rng(count), []
    lengths = random.lognormal(np.log(1500), 0.7, count).clip(150, 15_000).astype(int)
    depths = random.lognormal(np.log(10), 1.8, count).clip(1, 200_000).astype(int)
    for seed, (length, depth) in enumerate(zip(lengths, depths, strict=True)):
        rna = random_rna(length, seed)
        tiles = [
            minimum_energy_pairs(rna.sequence[at : at + TILE]) + at for at in range(0, length, TILE)
        ]
        structure = dot_bracket_from_pairs(length, np.concatenate(tiles))
        experiment = iris.Experiment(reads=int(depth))
        reads.append((rna, iris.simulate([structure], experiment=experiment, seed=seed)))
    fasta, bam = folder / f"{count}.fa", folder / f"{count}.bam"
    fasta.write_text("".join(f">{rna.name}\n{rna.sequence}\n" for rna, _ in reads))
    write_bam(bam, reads)
    return fasta, bam


def predict(files, output, *options):
    return measured([*IRIS, "predict", "-i", files[0], "-r", files[1], "-o", output, *options])


def identical():
    files = PAPER / "references.fa", PAPER / "transcriptome.bam"
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with tempfile.TemporaryDirectory() as scratch, cluster:
        rows, first = [], None
        for name, options in (
            ("one core", ("--threads", 1)),
            ("two cores", ("--threads", 2)),
            ("Dask, two workers", ("--scheduler", cluster.scheduler_address)),
        ):
            output = Path(scratch) / name
            used = predict(files, output, *options)
            found = {path.parent.name: path.read_bytes() for path in output.glob("*/ensemble.json")}
            first = first or found
            rows.append([name, len(found), f"{used.seconds:.1f}", found == first])
    table("The paper's transcriptome", ["run", "RNAs folded", "seconds", "same bytes"], rows)


def scaling():
    def rows(scratch):
        inputs = {count: simulated_transcriptome(scratch, count) for count in (200, 2000)}
        for count, threads in ((200, 1), (200, 2), (2000, 2)):
            output = scratch / f"out-{count}-{threads}"
            used = predict(inputs[count], output, "--threads", threads, "--no-report")
            folded = [
                row.length for row in read_summary(output / "summary.tsv") if row.status == "ok"
            ]
            kb, seconds = sum(folded) / 1000, used.seconds
            yield [
                count,
                threads,
                len(folded),
                f"{kb:.0f}",
                f"{seconds:.0f}",
                seconds / kb,
                f"{used.megabytes:.0f}",
            ]

    header = [
        "RNAs",
        "cores",
        "folded",
        "kb folded",
        "seconds",
        "seconds per kb",
        "MB, all processes",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        table("Simulated transcriptomes, without reports", header, rows(Path(scratch)))


if __name__ == "__main__":
    run_sections(identical, scaling)
