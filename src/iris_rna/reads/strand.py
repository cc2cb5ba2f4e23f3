"""Which strand a library lies on, judged by its otherwise usable duplexes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import listing
from iris_rna.formats.pieces import KARR_TABLE, ReadFile
from iris_rna.reads.fates import Fate
from iris_rna.reads.hybrids import own_strand_advantage
from iris_rna.reads.reference import Reference, chromosomes
from iris_rna.reads.rules import Strand
from iris_rna.reads.shortlist import Shortlist
from iris_rna.runtime.errors import IrisError

PLAIN_MAJORITY = 0.8
FEWEST_READS = 5
# In 26 of 27 public data sets, the true strand's hybrids are stronger by this many kcal/mol.
LEAST_ADVANTAGE = 0.25
FEWEST_HYBRIDS = 30
FOLD_THE_OTHER_STRAND = (
    "map to the reverse complement of the FASTA, or give an --annotation with strand -"
)


def ignore_strands_on_genome(
    shortlist: Shortlist,
    file: ReadFile,
    reached: dict[str, int],
    matches: dict[str, str],
    reference: Reference,
) -> list[str]:
    """A chromosome has genes on both strands."""
    if reference.sequences is not None or reference.transcripts.annotated:
        return []
    lengths = {name: size or reached.get(name, 0) for name, size in file.contigs.items()}
    if not (long := {matches[name] for name in chromosomes(lengths) if name in reached}):
        return []
    on_genome = np.array([name in long for name in reference.contigs])
    shortlist.senses[on_genome[shortlist.rnas]] = 0
    return [
        f"{Path(file.path).name} is mapped to a genome. Without --annotation (GTF, GFF3 or BED), "
        "positions stay on the chromosomes, both strands are kept, and introns pass for duplexes."
    ]


def orient_genes(
    shortlists: Sequence[Shortlist], files: Sequence[ReadFile], reference: Reference, strand: Strand
) -> list[str]:
    """Give the genes that the annotation leaves without a strand that of their reads."""
    transcripts = reference.transcripts
    if not len(transcripts.unstranded):
        return []
    unstranded = np.zeros(len(transcripts.names), bool)
    unstranded[transcripts.unstranded] = True
    votes = np.zeros((3, len(unstranded)))
    for shortlist, file in zip(shortlists, files, strict=True):
        sign = _library_sign(shortlist, file, unstranded, reference, strand)
        counts = shortlist.records["count"][shortlist.owners]
        np.add.at(votes, (sign * shortlist.senses, shortlist.rnas), counts)
    _, plus, minus = votes
    turned = unstranded & (minus > 0) & (minus >= PLAIN_MAJORITY * (plus + minus))
    undecided = unstranded & ~turned & votes.any(axis=0)
    undecided &= (plus == 0) | (plus < PLAIN_MAJORITY * (plus + minus))
    for shortlist in shortlists:
        rows = turned[shortlist.rnas]
        lengths = transcripts.lengths[shortlist.rnas[rows], None]
        shortlist.arms[rows] = lengths - shortlist.arms[rows, ::-1]
        shortlist.senses[rows] *= -1
    reference.transcripts = transcripts.with_minus_strands(turned)
    outcomes = {
        "Their reads put them on the minus strand.": turned,
        "Their reads do not tell, so plus is assumed; add the strand if that is wrong.": undecided,
    }
    return [
        "The annotation gives no strand for "
        f"{listing([transcripts.names[rna] for rna in np.flatnonzero(genes).tolist()])}. {outcome}"
        for outcome, genes in outcomes.items()
        if genes.any()
    ]


def _library_sign(
    shortlist: Shortlist,
    file: ReadFile,
    unstranded: NDArray[np.bool_],
    reference: Reference,
    strand: Strand,
) -> int:
    """1 if a file's reads are sense, -1 if antisense, and 0 if they may be either."""
    if strand != "auto":
        return {"sense": 1, "antisense": -1, "both": 0}[strand]
    rows = unstranded[shortlist.rnas]
    sense, antisense = _reads_by_strand(shortlist, ~rows)
    if sense + antisense >= FEWEST_READS:
        return -1 if antisense >= PLAIN_MAJORITY * (sense + antisense) else 1
    balance = np.bincount(shortlist.rnas[rows], shortlist.senses[rows])
    if not (balance < 0).any():
        return 1
    advantage = own_strand_advantage(shortlist, reference, rows)
    if file.kind == KARR_TABLE or (advantage.significant and advantage.mean < 0):
        return -1
    if (balance > 0).any() or advantage.mean >= LEAST_ADVANTAGE:
        return 1
    genes = listing(
        [reference.transcripts.names[rna] for rna in np.flatnonzero(balance < 0).tolist()]
    )
    raise IrisError(
        f"The annotation gives no strand for {genes}, and the reads of {file.path} lie on minus. "
        "If that is the genes' strand, add --strand sense. If the library is antisense, add "
        "--strand antisense. Or give each gene its strand, + or -, in the annotation."
    )


def _reads_by_strand(
    shortlist: Shortlist, rows: NDArray[np.bool_] | bool = True
) -> tuple[int, int]:
    """The reads that are sense only, and antisense only."""
    along, against = np.zeros((2, len(shortlist.records)), bool)
    along[shortlist.owners[rows & (shortlist.senses > 0)]] = True
    against[shortlist.owners[rows & (shortlist.senses < 0)]] = True
    counts = shortlist.records["count"]
    return int(counts[along & ~against].sum()), int(counts[against & ~along].sum())


def keep_library_strand(
    shortlist: Shortlist, file: ReadFile, reference: Reference, strand: Strand
) -> list[str]:
    """Drop the duplexes on the other strand, and return notes on what was decided."""
    notes = []
    sense, antisense = _reads_by_strand(shortlist)
    if strand == "auto" and antisense >= FEWEST_READS:
        share = antisense / (sense + antisense)
        found = f"{share:.0%} of the usable reads are antisense"
        label = Path(file.path).name
        if share >= PLAIN_MAJORITY:
            _refuse_other_molecule(shortlist, file, reference, found)
            strand = "antisense"
            notes.append(
                f"{label}: {found}, so it is read as an antisense library (--strand overrides). "
                f"If the RNA is the minus strand instead, {FOLD_THE_OTHER_STRAND}."
            )
        elif share > 1 - PLAIN_MAJORITY:
            notes.append(
                f"{label}: {found}. Only the sense reads are used; for an unstranded library, "
                f"add --strand both. To fold the minus strand, {FOLD_THE_OTHER_STRAND}."
            )
    wrong = shortlist.senses > 0 if strand == "antisense" else shortlist.senses < 0
    if strand == "both":  # Genes on both strands: the read counts on one.
        along = np.zeros(len(shortlist.records), bool)
        along[shortlist.owners[shortlist.senses > 0]] = True
        wrong &= along[shortlist.owners]
    shortlist.drop(wrong, Fate.WRONG_STRAND)
    return notes


def _refuse_other_molecule(
    shortlist: Shortlist, file: ReadFile, reference: Reference, found: str
) -> None:
    """Stop if the reads seem to come from the RNA's complement, such as a virus's minus strand."""
    if file.kind == KARR_TABLE:  # The protocol is antisense.
        return
    advantage = own_strand_advantage(shortlist, reference, shortlist.senses < 0)
    # An annotation states the strand, so it takes firmer evidence to doubt it.
    enough = advantage.significant or not reference.transcripts.annotated
    if enough and advantage.duplexes >= FEWEST_HYBRIDS and advantage.mean >= LEAST_ADVANTAGE:
        raise IrisError(
            f"{file.path}: {found}, and their arms pair better on the minus strand, by "
            f"{advantage.mean:.1f} kcal/mol. If the RNA is that strand, as in a negative-strand "
            f"virus, {FOLD_THE_OTHER_STRAND}. If it is an antisense library of the plus strand, "
            "add --strand antisense."
        )
