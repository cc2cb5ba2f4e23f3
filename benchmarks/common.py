"""What the benchmarks share: the public data, timing, and Markdown tables."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

import iris_rna as iris
from iris_rna.formats.structures import read_structure

DATA = Path(os.environ.get("IRIS_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
PAPER, MOLECULES, FORMATS = DATA / "paper", DATA / "molecules", DATA / "formats"
IRIS = [sys.executable, "-m", "iris_rna"]


@cache
def published():
    return json.loads((PAPER / "expected.json").read_text())


@cache
def human_rnas():
    return {rna.name: rna for rna in iris.read_fasta(PAPER / "references.fa")}


def molecule(name, reads=None):
    """An RNA of the `molecules` folder, and its usable duplexes."""
    (rna,) = iris.read_fasta(MOLECULES / name / f"{name}.fa")
    if reads is None:
        return rna, iris.Duplexes()
    return rna, iris.read_duplexes(MOLECULES / name / f"{reads}.bedpe.gz", rna).duplexes(name)


def known_pairs(rna, name="known"):
    return read_structure(MOLECULES / rna.name / f"{name}.pairs.tsv", rna)


def random_rna(length, seed=0):
    bases = np.random.default_rng(seed).choice(list("ACGU"), length)
    return iris.Rna(f"random{length}-{seed}", "".join(bases))


def shuffled(duplexes, length, seed=0):
    """The same arms and gaps, each read moved to a random place."""
    arms = duplexes.arms.repeat(duplexes.counts, axis=0)
    arms = arms - arms[:, :1]
    starts = np.random.default_rng(seed).integers(0, length - arms[:, 3] + 1)
    return iris.Duplexes(arms + starts[:, None])


def cpu_seconds(function, *args, **kwargs):
    started = time.process_time()
    result = function(*args, **kwargs)
    return time.process_time() - started, result


def wall_seconds(function, *args, **kwargs):
    started = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - started


def print_peak_memory():
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def measured(command):
    """Wall time of a command, and the peak of its processes' summed resident memory."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=output)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            except psutil.Error:
                pass
            time.sleep(min(0.1, 0.005 + (time.perf_counter() - started) / 100))
        if process.returncode:
            output.seek(0)
            raise subprocess.SubprocessError(output.read())
    return Usage(time.perf_counter() - started, peak / 2**20)


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def run_sections(*sections):
    """Run the functions named on the command line, or all."""
    by_name = {section.__name__: section for section in sections}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"No section {', '.join(unknown)}. Choose from: {', '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
