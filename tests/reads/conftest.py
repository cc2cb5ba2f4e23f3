"""Simulated reads, written in each format independently of the readers."""

import gzip

import numpy as np
import pysam
import pytest

from iris_rna import reads
from iris_rna.model.rna import Rna

LENGTH = 300


def random_bases(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def sam_line(name, flag, contig, start, cigar, bases="*", *tags):
    return "\t".join(
        map(str, [name, flag, contig, start + 1, 255, cigar, "*\t0\t0", bases, "*", *tags])
    )


def gapped(name, contig, a, b, c, d):
    return [sam_line(name, 0, contig, a, f"{b - a}M{c - b}N{d - c}M")]


def chimeric(name, contig, a, b, c, d):
    """Ligated backward: the 3' arm comes first in the read."""
    first, second = f"{d - c}M{b - a}S", f"{d - c}H{b - a}M"
    return [
        sam_line(name, 0, contig, c, first, "*", f"SA:Z:{contig},{a + 1},+,{second},255,0;"),
        sam_line(name, 2048, contig, a, second, "*", f"SA:Z:{contig},{c + 1},+,{first},255,0;"),
    ]


def halves(name, contig, a, b, c, d):
    return [
        sam_line(name, 0, contig, c, f"{d - c}M{b - a}S", "*", "NH:i:2"),
        sam_line(name, 256, contig, a, f"{d - c}S{b - a}M", "*", "NH:i:2"),
    ]


def junction(name, contig, a, b, c, d):
    return [
        f"{contig}\t{d + 1}\t+\t{contig}\t{a}\t+\t0\t0\t0\t{name}\t"
        f"{c + 1}\t{d - c}M{b - a}S\t{a + 1}\t{d - c}S{b - a}M"
    ]


def hyb(name, contig, a, b, c, d):
    size = b - a + d - c
    return [
        f"{name}\t{'N' * size}\t-9\t{contig}\t1\t{d - c}\t{c + 1}\t{d}\t1e-9\t"
        f"{contig}\t{d - c + 1}\t{size}\t{a + 1}\t{b}\t1e-9\t"
    ]


LINES = {
    "gapped.sam": gapped,
    "chimeric.sam": chimeric,
    "Chimeric.out.sam": halves,
    "Chimeric.out.junction": junction,
    "hyb": hyb,
    "bedpe": lambda n, r, a, b, c, d: [f"{r}\t{a}\t{b}\t{r}\t{c}\t{d}\t{n}\t60\t+\t+"],
    "pairs": lambda n, r, a, b, c, d: [f"{n}\t{r}\t{a + 1}\t{r}\t{c + 1}\t+\t+"],
    "juicer": lambda n, r, a, b, c, d: [f"{n}\t16\t{r}\t{b}\t0\t16\t{r}\t{c + 1}\t1\t50\t50"],
}


class Files:
    """Writes files of reads on one RNA, `rna`, into a folder."""

    line = staticmethod(sam_line)
    bases = staticmethod(random_bases)

    def __init__(self, folder):
        self.folder, self.count = folder, 0
        self.rna = Rna("rna", random_bases(LENGTH))

    def text(self, lines, name="txt"):
        self.count += 1
        path = self.folder / f"{self.count}.{name}"
        content = "".join(f"{line}\n" for line in lines).encode()
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    def sam(self, lines, contigs=None, name="sam"):
        header = [f"@SQ\tSN:{n}\tLN:{size}" for n, size in (contigs or {"rna": LENGTH}).items()]
        return self.text([*header, *lines], name)

    def bam(self, sam, mode="wb", **options):
        path = sam.with_suffix(".bam" if mode == "wb" else ".cram")
        with (
            pysam.AlignmentFile(sam) as source,
            pysam.AlignmentFile(path, mode, template=source, **options) as copy,
        ):
            for record in source:
                copy.write(record)
        return path

    def reads(self, arms, kind="bedpe", prefix="read", shuffle=False):
        rows = enumerate(np.asarray(arms).tolist())
        write = LINES[kind.removesuffix(".gz")]
        lines = [line for n, row in rows for line in write(f"{prefix}{n}", "rna", *row)]
        if shuffle:
            np.random.default_rng(1).shuffle(lines)
        return self.sam(lines, name=kind) if ".sam" in kind else self.text(lines, kind)

    def read(self, paths, **rules):
        return reads.read_duplexes(paths, self.rna, rules=reads.ReadRules(**rules))


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.fixture(scope="session")
def ragged():
    def simulate(count, helices=((40, 120), (70, 250), (170, 230)), shares=None, spread=7):
        random = np.random.default_rng(count)
        centres = np.array(helices)[random.choice(len(helices), count, p=shares)].repeat(2, axis=1)
        return centres + random.integers(8, 8 + spread, (count, 4)) * (-1, 1, -1, 1)

    return simulate


@pytest.fixture(scope="session")
def arms_of():
    return lambda library, name="rna": sorted(library.duplexes(name).arms.tolist())
