"""Simulated reads between RNAs. A read is two arms in its order, each (RNA, start, end, strand)."""

import numpy as np

from iris_rna.model.rna import Rna
from iris_rna.reads.reference import COMPLEMENT


def random_rnas(lengths, seed=0):
    random = np.random.default_rng(seed)
    return [Rna(name, "".join(random.choice(list("ACGU"), n))) for name, n in lengths.items()]


def reverse_complement(bases):
    return bases.translate(COMPLEMENT)[::-1]


def ragged_reads(count, one, other, seed=0):
    """Around two (RNA, centre), with the first ligated first."""
    random = np.random.default_rng(seed)
    return [
        tuple(
            (rna, at - int(random.integers(9, 22)), at + int(random.integers(9, 22)), "+")
            for rna, at in (one, other)
        )
        for _ in range(count)
    ]


def antisense(read):
    return tuple((*arm[:3], "+-"[arm[3] == "+"]) for arm in read[::-1])


def _cigars(read, clip="S"):
    one, other = (arm[2] - arm[1] for arm in read)
    parts = [f"{one}M", f"{other}S"], [f"{one}{clip}", f"{other}M"]
    return ["".join(p if arm[3] == "+" else p[::-1]) for p, arm in zip(parts, read, strict=True)]


def _sam(name, arm, flag, cigar, tag):
    flag |= 16 * (arm[3] == "-")
    return f"{name}\t{flag}\t{arm[0]}\t{arm[1] + 1}\t255\t{cigar}\t*\t0\t0\t*\t*\t{tag}"


def sa_tags(name, read):
    cigars = _cigars(read, "H")
    tags = [f"SA:Z:{a[0]},{a[1] + 1},{a[3]},{c},255,0;" for a, c in zip(read, cigars, strict=True)]
    return [_sam(name, read[n], 2048 * n, cigars[n], tags[1 - n]) for n in (0, 1)]


def halves(name, read):
    return [_sam(name, read[n], 256 * n, _cigars(read)[n], "NH:i:2") for n in (0, 1)]


def junction(name, read, kind=0):
    (one, a, _, first), (other, c, _, second) = read
    left, right = _cigars(read)
    sides = f"{one}\t1\t{first}\t{other}\t1\t{second}"
    return [f"{sides}\t{kind}\t0\t0\t{name}\t{a + 1}\t{left}\t{c + 1}\t{right}"]


def hyb(name, read):
    fields, done = [], 0
    for rna, start, end, strand in read:
        ends = (start + 1, end) if strand == "+" else (end, start + 1)
        fields += [rna, done + 1, done + end - start, *ends, "1e-9"]
        done += end - start
    return ["\t".join(map(str, [name, "N" * done, -9, *fields]))]


def bedpe(name, read):
    one, other = read
    return ["\t".join(map(str, [*one[:3], *other[:3], name, 1, one[3], other[3]]))]


def pairs(name, read):
    (one, a, _, first), (other, c, _, second) = read
    return [f"{name}\t{one}\t{a + 1}\t{other}\t{c + 1}\t{first}\t{second}"]


def juicer(name, read):
    (one, _, b, _), (other, c, _, _) = read
    return [f"{name}\t16\t{one}\t{b}\t0\t16\t{other}\t{c + 1}\t1\t50\t50"]


WHOLE_ARMS = [sa_tags, halves, junction, hyb, bedpe]


def write(files, reads, rnas, form=hyb, prefix="read"):
    lines = [line for n, read in enumerate(reads) for line in form(f"{prefix}{n}", read)]
    np.random.default_rng(1).shuffle(lines)
    if form in (sa_tags, halves):
        return files.sam(lines, {rna.name: len(rna) for rna in rnas})
    return files.text(lines)


def rows_of(library):
    """Each row of `between` as its two (RNA, start, end), in sorted order."""
    joined = library.between
    return sorted(
        tuple(sorted([(joined.names[one], a, b), (joined.names[other], c, d)]))
        for (one, other), (a, b, c, d) in zip(joined.rnas, joined.arms.tolist(), strict=True)
    )


def as_rows(reads):
    return sorted(tuple(sorted(arm[:3] for arm in read)) for read in reads)
