"""How fast reads are read, and in how much memory, on simulated files.

    python benchmarks/reading.py [--records 10000000] [--rows 2000000] [--folder DIR]

Each measurement runs in a fresh process on one thread, and is timed in CPU seconds after the
imports. Exits with status 1 if a target is missed.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pysam

RNAS, LENGTH, HELICES = 200, 2000, 20
MOST_TIME_RATIO, MOST_MEGABYTES, FEWEST_ROWS_PER_SECOND = 2, 500, 500_000
# Shares of ungapped, short-armed, usable gapped and chimeric records, near the paper's BAMs.
MIXTURE = (0.52, 0.33, 0.12, 0.03)
BATCH = 100_000

TABLE_ROWS = {
    "reads.bedpe": lambda n, rna, a, b, c, d: f"{rna}\t{a}\t{b}\t{rna}\t{c}\t{d}\t{n}\t1\t+\t+",
    "reads.hyb": lambda n, rna, a, b, c, d: (
        f"{n}\t{'N' * (b - a + d - c)}\t-9.1\t{rna}\t1\t{b - a}\t{a + 1}\t{b}\t1e-9\t"
        f"{rna}\t{b - a + 1}\t{b - a + d - c}\t{c + 1}\t{d}\t1e-9\t"
    ),
    "Chimeric.out.junction": lambda n, rna, a, b, c, d: (
        f"{rna}\t{b + 1}\t+\t{rna}\t{c}\t+\t0\t0\t0\t{n}\t"
        f"{a + 1}\t{b - a}M{d - c}S\t{c + 1}\t{b - a}S{d - c}M"
    ),
    "reads.pairs": lambda n, rna, a, b, c, d: f"{n}\t{rna}\t{a + 1}\t{rna}\t{c + 1}\t+\t+",
    "juicer.txt": lambda n, rna, a, b, c, d: f"{n}\t0\t{rna}\t{b}\t0\t0\t{rna}\t{c + 1}\t1\t50\t50",
}


def simulated_duplexes(count):
    """Read name, RNA and arms: ragged ends around a fixed set of helices."""
    random = np.random.default_rng(0)
    left = random.integers(60, LENGTH // 2 - 60, (RNAS, HELICES))
    right = random.integers(LENGTH // 2 + 60, LENGTH - 60, (RNAS, HELICES))
    for start in range(0, count, BATCH):
        size = min(BATCH, count - start)
        rnas, helices = random.integers(RNAS, size=size), random.integers(HELICES, size=size)
        centres = np.column_stack([left[rnas, helices], right[rnas, helices]]).repeat(2, axis=1)
        arms = centres + random.integers(8, 25, (size, 4)) * (-1, 1, -1, 1)
        for number, (rna, row) in enumerate(zip(rnas.tolist(), arms.tolist(), strict=True), start):
            yield f"D00489:199:C9PGTANXX:2:{number // 9000}:{number % 9000}", f"rna{rna}", *row


def write_inputs(folder, records, rows):
    random = np.random.default_rng(1)
    bases = {f"rna{n}": "".join(random.choice(list("ACGT"), LENGTH)) for n in range(RNAS)}
    (folder / "rnas.fa").write_text("".join(f">{n}\n{seq}\n" for n, seq in bases.items()))
    header = pysam.AlignmentHeader.from_references(list(bases), [LENGTH] * RNAS)
    qualities = "".join(random.choice(list("FFFFFF:,"), 1 << 16))
    kinds = random.choice(len(MIXTURE), records, p=MIXTURE).tolist()
    with pysam.AlignmentFile(folder / "reads.bam", "wb", header=header) as bam:
        for at, (name, rna, a, b, c, d) in enumerate(simulated_duplexes(records)):
            kind, tags = kinds[at], "NH:i:1\tHI:i:1\tAS:i:40\tnM:i:0"
            d = c + 7 if kind == 1 else d
            read, cigar = bases[rna][a:b] + bases[rna][c:d], f"{b - a}M{c - b}N{d - c}M"
            if kind == 0:
                read, cigar = bases[rna][a : b + 20], f"{b + 20 - a}M"
            elif kind == 3:
                read, cigar = bases[rna][c:d] + bases[rna][a:b], f"{d - c}S{b - a}M"
                tags += f"\tSA:Z:{rna},{c + 1},+,{d - c}M{b - a}S,255,0;"
            offset = at * 61 % (len(qualities) - len(read))
            quality = qualities[offset : offset + len(read)]
            line = f"{name}\t0\t{rna}\t{a + 1}\t255\t{cigar}\t*\t0\t0\t{read}\t{quality}\t{tags}"
            bam.write(pysam.AlignedSegment.fromstring(line, header))
    for name, row in TABLE_ROWS.items():
        with (folder / name).open("w") as table:
            table.writelines(row(*duplex) + "\n" for duplex in simulated_duplexes(rows))


def measure(reader, path):
    """Runs in the child process."""
    if reader == "iris":
        import polars  # noqa: F401

        from iris_rna.reads import read_duplexes
    started = time.process_time()
    if reader == "iris":
        fates = read_duplexes(path, Path(path).with_name("rnas.fa")).fates
        records, used = fates.total, fates.used
    else:
        records = used = 0
        with pysam.AlignmentFile(path) as bam:
            for _ in bam:
                pass
    seconds = time.process_time() - started
    unit = 1 if sys.platform == "darwin" else 1024
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    print(json.dumps([seconds, megabytes, records, used]))


def best_of_three(reader, path):
    command = [sys.executable, __file__, "--measure", reader, str(path)]
    one_thread = os.environ | {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return min(json.loads(subprocess.check_output(command, env=one_thread)) for _ in range(3))


def report(folder):
    """Print the table, and return whether every target is met."""
    print("| file | records | usable | CPU s | records/s | peak MB |\n|---|--:|--:|--:|--:|--:|")
    results = {name: best_of_three("iris", folder / name) for name in ["reads.bam", *TABLE_ROWS]}
    for name, (seconds, megabytes, records, used) in results.items():
        speed = f"{seconds:.2f} | {records / seconds:,.0f}"
        print(f"| {name} | {records:,} | {used:,} | {speed} | {megabytes:.0f} |")
    seconds, megabytes, *_ = results.pop("reads.bam")
    bare = best_of_three("pysam", folder / "reads.bam")[0]
    print(f"\nA bare pysam loop takes {bare:.2f} s. IRIS takes {seconds / bare:.2f} times that.")
    slowest = min(records / seconds for seconds, _, records, _ in results.values())
    return (
        seconds <= MOST_TIME_RATIO * bare
        and megabytes < MOST_MEGABYTES
        and slowest >= FEWEST_ROWS_PER_SECOND
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=10_000_000, help="in the BAM")
    parser.add_argument("--rows", type=int, default=2_000_000, help="in each table")
    parser.add_argument("--folder", type=Path, help="keep the files here, and reuse them")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--write", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return measure(*args.measure)
    if args.write:
        return write_inputs(args.folder, args.records, args.rows)
    with ExitStack() as stack:
        root = args.folder or Path(stack.enter_context(TemporaryDirectory()))
        folder = root / f"{args.records}-records-{args.rows}-rows"
        if not (folder / "complete").exists():
            folder.mkdir(parents=True, exist_ok=True)
            # In a child, since later children would inherit this process's peak memory.
            sizes = ["--records", str(args.records), "--rows", str(args.rows)]
            subprocess.check_call([sys.executable, __file__, "--write", "--folder", folder, *sizes])
            (folder / "complete").touch()
        met = report(folder)
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
