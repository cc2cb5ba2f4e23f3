import sys
from types import SimpleNamespace

import pytest

import iris_rna as iris
from iris_rna.formats.simulated import write_bam

NAMES = ["plain", "../../x", "=1+1", "a/b", "a|b", "PLAIN", "summary.tsv", "last"]


@pytest.fixture(scope="session")
def results_in():
    def read(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        return {str(path.relative_to(folder)): path.read_bytes() for path in files}

    return read


@pytest.fixture(scope="session")
def experiment(tmp_path_factory, random_rna, results_in):
    """Eight RNAs with awkward names, one more with too few reads, and their results."""
    folder, reads = tmp_path_factory.mktemp("experiment"), []
    for seed, name in enumerate([*NAMES, "shallow"]):
        rna = iris.Rna(name, random_rna(150 + 15 * seed, seed).sequence)
        depth = iris.Experiment(reads=20 if name == "shallow" else 600)
        reads.append((rna, iris.simulate(iris.random_structures(rna, 1), experiment=depth)))
    fasta, bam = folder / "rnas.fa", folder / "reads.bam"
    fasta.write_text("".join(f">{rna.name}\n{rna.sequence}\n" for rna, _ in reads))
    write_bam(bam, reads)
    run = iris.predict_all(fasta, bam, folder / "out", report=False, threads=1)

    def command(output):
        arguments = ["predict", "-i", fasta, "-r", bam, "-o", output, "--no-report"]
        return [sys.executable, "-m", "iris_rna", *map(str, arguments)]

    return SimpleNamespace(
        files=(fasta, bam), names=NAMES, run=run, results=results_in(run.folder), command=command
    )
