"""How fast reads between RNAs are read, and in how much memory, on a simulated transcriptome.

    python benchmarks/reading_between.py [--reads 5000000] [--rnas 20000]

It is measured as in reading.py. Exits with status 1 if it takes 2 GB or more.
"""

import argparse
import sys
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from reading import best_of_three

MOST_MEGABYTES = 2000


def write_inputs(folder, reads, count):
    """Random ligation among RNAs of very unequal abundance. Every tenth is an isoform."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    lengths = random.integers(500, 3500, count)
    rnas = [random.choice(np.frombuffer(b"ACGT", np.uint8), length) for length in lengths]
    for one, other in zip(rnas[8::10], rnas[9::10], strict=False):
        other[: len(one)] = one[: len(other)]
    entries = (b">rna%d\n%s\n" % (n, bases.tobytes()) for n, bases in enumerate(rnas))
    (folder / "rnas.fa").write_bytes(b"".join(entries))
    weights, columns = random.lognormal(0, 2, count), {}
    for arm in "12":
        own = random.choice(count, reads, p=weights / weights.sum())
        columns[f"chrom{arm}"] = "rna" + pl.Series(own).cast(pl.String)
        columns[f"start{arm}"] = starts = random.integers(lengths[own] - 50)
        columns[f"end{arm}"] = starts + random.integers(20, 50, reads)
    table = pl.DataFrame(columns).with_columns(name=pl.int_range(reads), strand=pl.lit("+"))
    table.write_csv(folder / "between.bedpe", separator="\t")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reads", type=int, default=5_000_000)
    parser.add_argument("--rnas", type=int, default=20_000)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        # In a child, since later children would inherit this process's peak memory.
        with get_context("spawn").Pool(1) as child:
            child.apply(write_inputs, (Path(folder), args.reads, args.rnas))
        seconds, megabytes, records, _ = best_of_three("iris", Path(folder) / "between.bedpe")
    print(f"{records:,} reads on {args.rnas:,} RNAs: {seconds:.1f} CPU s, {megabytes:.0f} MB")
    return int(megabytes >= MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
