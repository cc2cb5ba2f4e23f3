"""The time and size of a report, on simulated reads of random RNAs.

    python benchmarks/report.py [--folder DIR] [ENSEMBLE.json ...]

Each report is made in a fresh process on one thread and timed in CPU seconds: the first with
all that it imports, as a lone RNA's is, and a second one, as in a run on many RNAs. The best of
three is shown. Opening is the wall time until Chromium has painted the page. `--folder` keeps the
predictions for next time. Exits with status 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

import iris_rna
from iris_rna.model.summary import OK, SKIPPED, SummaryRow
from iris_rna.report import result_files
from iris_rna.report.index import index_text

# Length, states, and whether there are reactivities.
CASES = ((300, 2, False), (300, 3, True), (30_000, 3, True))
# The longest RNA that each holds for, seconds, and megabytes.
TARGETS = ((300, 2, 2), (30_000, 4, 15))
OPENING_SECONDS = 2
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
READS_PER_BASE, INDEX_ROWS = 8, 100_000


def simulated_result(length, states, reactivity, path):
    random = np.random.default_rng(length)
    rna = iris_rna.Rna("simulated", "".join(random.choice(list("ACGU"), length)))
    experiment = iris_rna.Experiment(reads=READS_PER_BASE * length)
    reads = iris_rna.simulate(iris_rna.random_structures(rna, 2), [0.6, 0.4], experiment)
    ensemble = iris_rna.predict(rna, reads, k=states, threads=1)
    scores = tuple(random.beta(0.3, 0.7, length).tolist()) if reactivity else None
    replace(ensemble, reactivity=scores).save(path)


def measure_here(path):
    ensemble = iris_rna.Ensemble.load(path)
    seconds = []
    for _ in range(2):
        start = time.process_time()
        files = result_files(ensemble)
        seconds.append(time.process_time() - start)
    print(json.dumps([*seconds, len(files["report.html"]) / 1e6, len(ensemble.sequence)]))


def measure(path):
    command = [sys.executable, __file__, "--measure", path]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    runs = [json.loads(subprocess.check_output(command, env=environment)) for _ in range(3)]
    return np.min(runs, axis=0)


def measure_opening(path, page_file):
    page_file.write_bytes(result_files(iris_rna.Ensemble.load(path))["report.html"])
    seconds = []
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or sys.exit("This needs chromium on PATH.")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        for _ in range(3):
            page = browser.new_page(offline=True)
            start = time.perf_counter()
            page.goto(page_file.as_uri())
            page.evaluate(PAINTED)
            page.screenshot()
            seconds.append(time.perf_counter() - start)
            page.close()
    return min(seconds)


def measure_index():
    rows = [SummaryRow(f"RNA{n}", 2000, 9, SKIPPED, note="few reads") for n in range(INDEX_ROWS)]
    rows[::20] = [replace(row, status=OK, proportions=(0.6, 0.4)) for row in rows[::20]]
    start = time.process_time()
    size = len(index_text(rows)) / 1e6
    print(f"index.html of {INDEX_ROWS:,} RNAs: {time.process_time() - start:.1f} s, {size:.1f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", nargs="*", type=Path, help="measure these instead")
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return measure_here(args.measure)
    missed = False
    with TemporaryDirectory() as scratch:
        results = list(args.results)
        for length, states, reactivity in () if results else CASES:
            name = f"{length}-nt-{states}-states{'-reactivity' * reactivity}.json"
            results.append((args.folder or Path(scratch)) / name)
            if not results[-1].exists():
                simulated_result(length, states, reactivity, results[-1])
        for path in results:
            first, later, megabytes, length = measure(path)
            met = all(first <= s and megabytes <= mb for most, s, mb in TARGETS if length <= most)
            opening = measure_opening(path, Path(scratch) / "report.html")
            met &= opening <= OPENING_SECONDS
            missed |= not met
            figures = f"first {first:.2f} s, later {later:.2f} s, {megabytes:.2f} MB"
            figures += f", opens in {opening:.2f} s"
            print(f"{path}: {figures}{'' if met else '  MISSED'}", flush=True)
    if not args.results:
        measure_index()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
