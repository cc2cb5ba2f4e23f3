"""From FASTQ to alignments."""

from iris_rna.align.star import align

__all__ = ["align"]
