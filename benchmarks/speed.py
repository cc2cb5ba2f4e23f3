"""The whole command, report included: against LinearPartition, by cores, by size, and on first use.

`first_use` also times the `src` folder of another version, if IRIS_BASELINE names one.
"""

import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from common import FORMATS, IRIS, MOLECULES, measured, molecule, random_rna, run_sections, table

import iris_rna as iris
from iris_rna.formats.simulated import write_simulation

SCRATCH = tempfile.TemporaryDirectory()
REPEATS = 3
LINEARPARTITION = (
    "import sys, linearpartition as lp; lp.partition(sys.argv[1], mode='vienna', beamsize=100)"
)


def scratch():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


@cache
def simulated(rna, reads):
    """The FASTA and the BAM of one state, at the simulator's defaults."""
    structures, bam = iris.random_structures(rna, 1), scratch() / "reads.bam"
    duplexes = iris.simulate(structures, experiment=iris.Experiment(reads=reads))
    return write_simulation(bam, rna, duplexes, structures, [1], with_reference=True)[0], bam


def predict(fasta, reads, threads=2, repeats=REPEATS):
    """The run of median time."""
    command = [*IRIS, "predict", "-i", fasta, "-r", reads, "--threads", threads, "-o"]
    return sorted(measured([*command, scratch()]) for _ in range(repeats))[repeats // 2]


def real(name, reads):
    return MOLECULES / name / f"{name}.fa", MOLECULES / name / f"{reads}.bedpe.gz"


@cache
def linearpartition(name):
    try:
        return measured([sys.executable, "-c", LINEARPARTITION, molecule(name)[0].sequence])
    except subprocess.SubprocessError as error:
        print(f"LinearPartition failed on {name}: {str(error).strip()[-100:] or 'killed'}")
        return None


def peer():
    sars = MOLECULES / "SARS2" / "SARS2.fa"
    runs = [
        ("28S", "PARIS", real("28S", "paris")),
        ("ZIKV", "COMRADES", real("ZIKV", "comrades")),
        ("SARS2", "a million, simulated", simulated(molecule("SARS2")[0], 1_000_000)),
        ("SARS2", "vRIC-seq", (sars, FORMATS / "vRICseq.SARS2.juicer_medium.txt.gz")),
    ]

    def row(name, reads, files):
        ours, theirs = predict(*files), linearpartition(name)
        cells = (*theirs, theirs.seconds / ours.seconds) if theirs else ("failed",) * 3
        return [name, reads, *ours, *cells]

    header = ["RNA", "reads", "seconds", "MB", "LinearPartition: seconds", "MB", "ratio"]
    table("Against LinearPartition", header, (row(*each) for each in runs))


def cores():
    runs = {
        "28S": real("28S", "paris"),
        "Zika": real("ZIKV", "comrades"),
        "30 kb, simulated": simulated(random_rna(30_000), 150_000),
    }
    times = ((name, *(predict(*files, n).seconds for n in (1, 2))) for name, files in runs.items())
    table("Seconds", ["RNA", "one core", "two", "ratio"], ([*t, t[1] / t[2]] for t in times))


def scaling():
    sizes = [(length, 5 * length) for length in (1_000, 3_000, 10_000, 30_000, 50_000)]
    sizes += [(10_000, 10**power) for power in range(4, 8)]
    rows = (
        [length, reads, *predict(*simulated(random_rna(length), reads), repeats=1)]
        for length, reads in sizes
    )
    table("Random RNAs with simulated reads", ["nt", "reads", "seconds", "MB"], rows)


def first_use():
    def row(name, source):
        command = ["env", f"NUMBA_CACHE_DIR={scratch()}", f"PYTHONPATH={source}", *IRIS, "example"]
        first, *later = (measured([*command, "-o", scratch()]).seconds for _ in range(6))
        return [name, first, sorted(later)[2]]

    sources = {"this": Path(iris.__file__).parents[1], "baseline": os.environ.get("IRIS_BASELINE")}
    rows = (row(name, source) for name, source in sources.items() if source)
    table("Seconds for `iris example`", ["version", "first, which compiles", "later"], rows)


if __name__ == "__main__":
    run_sections(peer, cores, scaling, first_use)
