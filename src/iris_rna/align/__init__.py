"""From FASTQ to alignments."""

from iris_rna.align.pipeline import align

__all__ = ["align"]
