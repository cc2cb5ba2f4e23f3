"""From files of reads to each RNA's duplexes, with the fate of every read."""

from iris_rna.reads.fates import describe_fates, describe_reads, explain_no_reads
from iris_rna.reads.library import Library
from iris_rna.reads.reading import read_duplexes
from iris_rna.reads.rules import ReadRules

__all__ = [
    "Library",
    "ReadRules",
    "describe_fates",
    "describe_reads",
    "explain_no_reads",
    "read_duplexes",
]
