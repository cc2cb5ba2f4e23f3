"""What can become of a read, and how to say it."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import FURTHER_RECORD, REPEATS, SECONDARY_ALIGNMENT, Pile, ReadFates


class Fate(IntEnum):
    """Nearest to use first. A read with several gaps or records takes the first that it earns."""

    USED = 0
    BETWEEN_RNAS = 1
    HOMODIMER = 2
    NOT_ASKED_FOR = 3
    PCR_COPY = 4
    PILE = 5
    ACROSS_CIRCLE = 6
    FITS_ONE_RNA = 7
    ONE_PRECURSOR = 8
    TEMPLATE_SWITCH = 9
    IN_REPEAT = 10
    WRONG_STRAND = 11
    SHORT_ARM = 12
    SHORT_GAP = 13
    OVERLAPPING_ARMS = 14
    OPPOSITE_STRANDS = 15
    UNKNOWN_PARTNER = 16
    INTRON = 17
    OUTSIDE_REFERENCE = 18
    OUTSIDE_ANNOTATION = 19
    UNKNOWN_REFERENCE = 20
    SEVERAL_GAPS = 21
    NO_GAP = 22
    DUPLICATE = 23
    FAILED_QC = 24
    SECONDARY = 25
    SAME_READ = 26
    UNMAPPED = 27


# Reads that are kept, but for no RNA's own fold.
JOINED = (Fate.BETWEEN_RNAS, Fate.HOMODIMER)
_IN_TABLE = "`iris predict` lists what they join in interactions.tsv."

# Each fate's name in results, and what to do when it took the reads.
_WORDS = {
    Fate.BETWEEN_RNAS: (
        "between two RNAs",
        f"A fold uses only duplexes within one RNA. {_IN_TABLE} Check that no RNA is split over "
        "several sequences or genes.",
    ),
    Fate.HOMODIMER: (
        "between two copies of one RNA",
        f"Their arms overlap, so they are no part of one molecule's fold. {_IN_TABLE}",
    ),
    Fate.NOT_ASKED_FOR: ("on another RNA", "Check --rna, or leave it out."),
    Fate.PCR_COPY: ("PCR copy", "--keep-piles keeps them."),
    Fate.PILE: ("pile on one breakpoint", "--keep-piles keeps them."),
    Fate.ACROSS_CIRCLE: ("across a circle's junction", "--keep-piles keeps them."),
    Fate.FITS_ONE_RNA: (
        "both arms also fit one RNA",
        "The reference has isoforms or copies of a gene. Map to one of each, or give the FASTQ.",
    ),
    Fate.ONE_PRECURSOR: (
        "two parts of one precursor",
        "To fold the precursor, give it as one RNA.",
    ),
    Fate.TEMPLATE_SWITCH: ("template switch", "Polymerases jump between repeats."),
    Fate.IN_REPEAT: ("arm in a common repeat", "Such an arm does not tell its RNA."),
    Fate.WRONG_STRAND: (
        "antisense",
        "Set --strand if the library is antisense or unstranded, or the RNA is the minus strand.",
    ),
    Fate.SHORT_ARM: ("short arm", "Lower --min-arm to admit shorter arms."),
    Fate.SHORT_GAP: ("short gap", "Lower --min-gap to admit shorter gaps."),
    Fate.OVERLAPPING_ARMS: (
        "overlapping arms",
        "Arms that overlap are no part of one fold, and these do not show two copies either.",
    ),
    Fate.OPPOSITE_STRANDS: ("arms on opposite strands", "Both arms must be on one strand."),
    Fate.UNKNOWN_PARTNER: (
        "partner not in the reference",
        "To keep reads between RNAs, give a FASTA that has both.",
    ),
    Fate.INTRON: ("intron", "Spliced reads are no ligations."),
    Fate.OUTSIDE_REFERENCE: (
        "outside the reference",
        "Give the FASTA that the reads were mapped to.",
    ),
    Fate.OUTSIDE_ANNOTATION: (
        "outside the annotated exons",
        "Check that --annotation is for the same assembly and has these RNAs. To fold whole "
        "sequences, such as a viral genome, leave it out.",
    ),
    Fate.UNKNOWN_REFERENCE: (
        "on a sequence not in the reference",
        "Give the FASTA that the reads were mapped to, or pair the names with --rename.",
    ),
    Fate.SEVERAL_GAPS: ("several gaps", "--method paper takes reads with one gap only."),
    Fate.NO_GAP: ("no gap", "Map with gapped and chimeric output, as `iris align` does."),
    Fate.DUPLICATE: ("flagged as duplicate", "Clear the flag to use them."),
    Fate.FAILED_QC: ("failed quality control", "Clear the flag to use them."),
    Fate.SECONDARY: (SECONDARY_ALIGNMENT, "A read counts at its primary alignment only."),
    Fate.SAME_READ: (FURTHER_RECORD, ""),
    Fate.UNMAPPED: (
        "unmapped",
        "Check that the FASTA is of this organism and has its abundant RNAs, and that adapters "
        "and barcodes were trimmed. Reads that were never mapped can be given as FASTQ.",
    ),
}
_ADVICE = dict(_WORDS.values())


def name_of(fate: Fate) -> str:
    return _WORDS[fate][0]


def advice_on(fate: Fate) -> str:
    return _WORDS[fate][1]


def count_of(fates: ReadFates, fate: Fate) -> int:
    return (fates.joined if fate in JOINED else fates.dropped).get(name_of(fate), 0)


def fates_from_counts(counts: NDArray[np.int64], piles: tuple[Pile, ...] = ()) -> ReadFates:
    """`counts` is indexed by `Fate`. The commonest reason comes first."""
    order = np.argsort(-counts, kind="stable").tolist()
    dropped = {name_of(fate): int(counts[fate]) for fate in order if fate and counts[fate]}
    joined = {name_of(fate): dropped.pop(name_of(fate)) for fate in JOINED if counts[fate]}
    return ReadFates(int(counts[Fate.USED]), dropped, piles, joined)


def describe_fates(fates: ReadFates) -> str:
    """A small table: each fate with its share of the reads, and then the records of no read."""
    repeats = {fate: count for fate, count in fates.dropped.items() if fate in REPEATS}
    shared = {fate: count for fate, count in fates.dropped.items() if fate not in repeats}
    joined = {f"kept: {fate}": count for fate, count in fates.joined.items()}
    shared = {"used": fates.used, **joined, **shared}
    shared["reads" if repeats else "in all"] = fates.reads
    rows = [(n, f"{n / max(fates.reads, 1):.1%}", fate) for fate, n in shared.items()]
    if repeats:
        rows += [(n, "", fate) for fate, n in {**repeats, "records in all": fates.total}.items()]
    width = len(f"{fates.total:,}")
    return "\n".join(f"  {count:>{width},}  {share:>6}  {fate}" for count, share, fate in rows)


def describe_reads(fates: ReadFates, sample_fates: Mapping[str, ReadFates]) -> str:
    """The table of all reads and, if there are several samples, one for each."""
    tables = {"Reads": fates}
    if len(sample_fates) > 1:
        tables |= {f"Reads of sample {name}": own for name, own in sample_fates.items()}
    return "\n\n".join(f"{title}:\n{describe_fates(own)}" for title, own in tables.items())


def explain_no_reads(fates: ReadFates) -> str:
    """Why no read was usable, with counts, and what to change."""
    if not fates.total:
        return "No usable read: there are no reads at all. Check the read files."
    others = fates.joined | fates.dropped
    reasons = [reason for reason in others if reason not in REPEATS] or list(others)
    reasons.sort(key=lambda reason: -others[reason])
    counts = ", ".join(f"{reason} {others[reason]:,}" for reason in reasons)
    # Most reads of any library have no gap, so a rare reason with an option may matter more.
    telling = [
        reason for reason in reasons if reason == reasons[0] or "--" in _ADVICE.get(reason, "")
    ]
    advice = dict.fromkeys(_ADVICE[reason] for reason in telling if _ADVICE.get(reason))
    none = "No usable read within one RNA" if fates.joined else "No usable read"
    return " ".join([f"{none} among {fates.reads or fates.total:,}: {counts}.", *list(advice)[:3]])
