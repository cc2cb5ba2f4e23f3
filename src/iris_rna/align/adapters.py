"""Finding which 3' adapter a library's reads still have. cutadapt removes it."""

from collections import Counter
from collections.abc import Sequence

from cutadapt.adapters import BackAdapter

from iris_rna.align.targets import Targets
from iris_rna.formats.fastq import Read

ADAPTER_STARTS = (
    "AGATCGGAAGAG",  # Illumina TruSeq, NEBNext and iCLIP
    "TGGAATTCTCGG",  # Illumina small RNA, read 1
    "GATCGTCGGACT",  # Illumina small RNA, read 2
    "CTGTCTCTTATA",  # Nextera
    "CTGTAGGCACCA",  # the universal miRNA cloning linker
    "AACTGTAGGCAC",  # QIAseq miRNA
    "AAGTCGGAGGCC",  # MGI, read 1
    "AAGTCGGATCGT",  # MGI, read 2
)
ADAPTER_SIZE = 20
LEAST_SHARE, LEAST_AGREEING = 0.01, 0.25
# Shorter matches are often an arm's own bases. The aligner clips what stays.
LEAST_OVERLAP = 6


def find_adapter(reads: Sequence[Read], targets: Targets) -> str:
    """The commonest known adapter, continued as the reads have it, or nothing."""
    found = {
        start: [
            bases[at : at + ADAPTER_SIZE] for _, bases, _ in reads if (at := bases.find(start)) >= 0
        ]
        for start in ADAPTER_STARTS
    }
    for copies in sorted(found.values(), key=len, reverse=True):
        if len(copies) < max(1, LEAST_SHARE * len(reads)):
            break
        if not targets.hold(adapter := _consensus(copies)):
            return adapter
    return ""


def _consensus(copies: list[str]) -> str:
    """The longest start that many of the copies have. Others end early, or have errors."""
    starts = Counter(copy[:size] for copy in copies for size in range(1, len(copy) + 1))
    common = [start for start, count in starts.items() if count >= LEAST_AGREEING * len(copies)]
    return max(common, key=lambda start: (len(start), starts[start]))


def trimmed(reads: Sequence[Read], adapter: str) -> tuple[list[Read], int]:
    """The reads without the adapter and all behind it, and how many had it."""
    if not adapter:
        return list(reads), 0
    match_to = BackAdapter(adapter, max_errors=0.1, min_overlap=LEAST_OVERLAP).match_to
    kept, count = list(reads), 0
    for index, (name, bases, qualities) in enumerate(reads):
        if match := match_to(bases):
            kept[index] = name, bases[: match.rstart], qualities[: match.rstart]
            count += 1
    return kept, count
