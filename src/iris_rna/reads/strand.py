"""Which strand a library lies on, judged by its otherwise usable duplexes."""

from pathlib import Path

import numpy as np

from iris_rna.formats.pieces import ReadFile
from iris_rna.reads.fates import Fate
from iris_rna.reads.reference import Reference, chromosomes
from iris_rna.reads.rules import Strand
from iris_rna.reads.shortlist import Shortlist

PLAIN_MAJORITY = 0.8
FEWEST_READS = 5


def keep_library_strand(
    shortlist: Shortlist,
    file: ReadFile,
    reached: dict[str, int],
    matches: dict[str, str],
    reference: Reference,
    strand: Strand,
) -> list[str]:
    """Drop the duplexes on the other strand, and return notes on what was decided."""
    notes, label = [], Path(file.path).name
    if reference.sequences is None and not reference.transcripts.annotated:
        lengths = {name: size or reached.get(name, 0) for name, size in file.contigs.items()}
        if long := {matches[name] for name in chromosomes(lengths) if name in reached}:
            on_genome = np.array([name in long for name in reference.contigs])
            shortlist.senses[on_genome[shortlist.rnas]] = 0
            notes.append(
                f"{label} is mapped to a genome. Without --annotation (GTF or BED), positions "
                "stay on the chromosomes, both strands are kept, and introns pass for duplexes."
            )
    along, against = np.zeros((2, len(shortlist.records)), bool)
    along[shortlist.owners[shortlist.senses > 0]] = True
    against[shortlist.owners[shortlist.senses < 0]] = True
    counts = shortlist.records["count"]
    sense, antisense = counts[along & ~against].sum(), counts[against & ~along].sum()
    if strand == "auto" and antisense >= FEWEST_READS:
        share = antisense / (sense + antisense)
        found = f"{label}: {share:.0%} of {sense + antisense:,} usable records are antisense"
        if share >= PLAIN_MAJORITY:
            strand = "antisense"
            notes.append(f"{found}, so it is read as an antisense library (--strand overrides).")
        elif share > 1 - PLAIN_MAJORITY:
            notes.append(
                f"{found}. Only the sense reads are used; for an unstranded library, "
                "add --strand both."
            )
    wrong = shortlist.senses > 0 if strand == "antisense" else shortlist.senses < 0
    if strand == "both":
        wrong &= along[shortlist.owners]  # Genes on both strands: the read counts on one.
    shortlist.drop(wrong, Fate.WRONG_STRAND)
    return notes
