"""Which strand a library lies on, judged by its otherwise usable duplexes.

Chance matches join two RNAs more often than they stay on one, so joins have a say only where
duplexes are few.
"""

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
    "add --strand minus for the FASTA's reverse complement, or give an --annotation with strand -"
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
    joins = shortlist.joins
    rows = on_genome[joins.rnas].any(axis=1)
    joins.senses[rows], joins.ordered[rows] = 0, False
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
    votes, joined_votes = np.zeros((2, 3, len(unstranded)))
    for shortlist, file in zip(shortlists, files, strict=True):
        sign = _library_sign(shortlist, file, unstranded, reference, strand)
        counts = shortlist.records["count"][shortlist.owners]
        np.add.at(votes, (sign * shortlist.senses, shortlist.rnas), counts)
        joins, counts = shortlist.joins, shortlist.of_joins("count")[:, None]
        np.add.at(joined_votes, (sign * joins.senses, joins.rnas), counts)
    votes += joined_votes * (votes[1:].sum(axis=0) < FEWEST_READS)
    _, plus, minus = votes
    turned = unstranded & (minus > 0) & (minus >= PLAIN_MAJORITY * (plus + minus))
    undecided = unstranded & ~turned & votes.any(axis=0)
    undecided &= (plus == 0) | (plus < PLAIN_MAJORITY * (plus + minus))
    turn_rnas(shortlists, reference, turned)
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


def turn_rnas(shortlists: Sequence[Shortlist], reference: Reference, rnas: NDArray) -> None:
    """Put these RNAs, and the arms on them, on their other strand."""
    lengths = reference.transcripts.lengths
    for shortlist in shortlists:
        joins = shortlist.joins
        for own, arms, senses in (
            (shortlist.rnas, shortlist.arms, shortlist.senses),
            (joins.rnas[:, 0], joins.arms[:, :2], joins.senses[:, 0]),
            (joins.rnas[:, 1], joins.arms[:, 2:], joins.senses[:, 1]),
        ):
            rows = rnas[own]
            arms[rows] = lengths[own[rows], None] - arms[rows, ::-1]
            senses[rows] *= -1
    reference.transcripts = reference.transcripts.turned(rnas)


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
    joins = shortlist.joins
    rows, unsure = unstranded[shortlist.rnas], unstranded[joins.rnas]
    # An arm on a gene with a strand tells the library's, whatever its partner's is.
    sense, antisense = _reads_by_strand(shortlist, ~rows, (joins.senses * ~unsure).sum(axis=1))
    if sense + antisense >= FEWEST_READS:
        return -1 if antisense >= PLAIN_MAJORITY * (sense + antisense) else 1
    balance = np.bincount(shortlist.rnas[rows], shortlist.senses[rows], len(unstranded))
    joined = np.bincount(joins.rnas[unsure], joins.senses[unsure], len(unstranded))
    balance = balance if rows.any() else joined
    if not (balance < 0).any():
        return 1
    advantage = own_strand_advantage(
        shortlist, reference, rows, (unsure[:, 0] | unsure[:, 1]) & ~rows.any()
    )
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
    shortlist: Shortlist, rows: NDArray[np.bool_] | bool, joined_senses: NDArray
) -> tuple[int, int]:
    """The reads that are sense only, and antisense only: of `rows` and, if few, of the joins."""
    along, against = np.zeros((2, len(shortlist.records)), bool)
    counts = shortlist.records["count"]
    for owners, senses in (
        (shortlist.owners, shortlist.senses * rows),
        (shortlist.joins.owners, joined_senses),
    ):
        along[owners[senses > 0]] = True
        against[owners[senses < 0]] = True
        sense, antisense = counts[along & ~against].sum(), counts[against & ~along].sum()
        if sense + antisense >= FEWEST_HYBRIDS:
            break
    return int(sense), int(antisense)


def keep_library_strand(
    shortlist: Shortlist, file: ReadFile, reference: Reference, strand: Strand
) -> list[str]:
    """Drop the duplexes and joins on the other strand, and return notes on what was decided."""
    notes, joins = [], shortlist.joins
    shortlist.drop_joins(joins.senses.prod(axis=1) < 0, Fate.OPPOSITE_STRANDS)
    sense, antisense = _reads_by_strand(shortlist, True, joins.sense)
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
    shortlist.drop(_are_wrong(shortlist.owners, shortlist.senses, strand), Fate.WRONG_STRAND)
    shortlist.drop_joins(_are_wrong(joins.owners, joins.sense, strand), Fate.WRONG_STRAND)
    return notes


def _are_wrong(owners: NDArray, senses: NDArray, strand: Strand) -> NDArray[np.bool_]:
    wrong = senses > 0 if strand == "antisense" else senses < 0
    if strand == "both":  # Genes on both strands: the read counts on one.
        wrong &= np.isin(owners, owners[senses > 0], kind="table")
    return wrong


def _refuse_other_molecule(
    shortlist: Shortlist, file: ReadFile, reference: Reference, found: str
) -> None:
    """Stop if the reads seem to come from the RNA's complement, such as a virus's minus strand."""
    if file.kind == KARR_TABLE:  # The protocol is antisense.
        return
    rows = shortlist.senses < 0
    advantage = own_strand_advantage(shortlist, reference, rows)
    if advantage.duplexes < FEWEST_HYBRIDS:
        advantage = own_strand_advantage(shortlist, reference, rows, shortlist.joins.sense < 0)
    # An annotation states the strand, so it takes firmer evidence to doubt it.
    enough = advantage.significant or not reference.transcripts.annotated
    if enough and advantage.duplexes >= FEWEST_HYBRIDS and advantage.mean >= LEAST_ADVANTAGE:
        raise IrisError(
            f"{file.path}: {found}, and their arms pair better on the minus strand, by "
            f"{advantage.mean:.1f} kcal/mol. If the RNA is that strand, as in a negative-strand "
            f"virus, {FOLD_THE_OTHER_STRAND}. If it is an antisense library of the plus strand, "
            "add --strand antisense."
        )
