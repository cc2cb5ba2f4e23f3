"""What can become of a read, and how to say it."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import Pile, ReadFates


class Fate(IntEnum):
    """Nearest to use first. A read with several gaps or records takes the first that it earns."""

    USED = 0
    NOT_ASKED_FOR = 1
    PCR_COPY = 2
    PILE = 3
    WRONG_STRAND = 4
    SHORT_ARM = 5
    SHORT_GAP = 6
    OVERLAPPING_ARMS = 7
    OPPOSITE_STRANDS = 8
    TWO_RNAS = 9
    INTRON = 10
    OUTSIDE_REFERENCE = 11
    OUTSIDE_ANNOTATION = 12
    UNKNOWN_REFERENCE = 13
    SEVERAL_GAPS = 14
    NO_GAP = 15
    DUPLICATE = 16
    FAILED_QC = 17
    SECONDARY = 18
    SAME_READ = 19
    UNMAPPED = 20


# Each fate's name in results, and what to do when it took the reads.
_WORDS = {
    Fate.NOT_ASKED_FOR: ("on another RNA", "Check --rna, or leave it out."),
    Fate.PCR_COPY: ("PCR copy", "--keep-piles keeps them."),
    Fate.PILE: ("pile on one breakpoint", "--keep-piles keeps them."),
    Fate.WRONG_STRAND: ("antisense", "Set --strand if the library lies on the other strand."),
    Fate.SHORT_ARM: ("short arm", "Lower --min-arm to admit shorter arms."),
    Fate.SHORT_GAP: ("short gap", "Lower --min-gap to admit shorter gaps."),
    Fate.OVERLAPPING_ARMS: (
        "overlapping arms",
        "Overlapping arms come from two copies of an RNA, not from its fold.",
    ),
    Fate.OPPOSITE_STRANDS: ("arms on opposite strands", "Both arms must be on one strand."),
    Fate.TWO_RNAS: ("two different RNAs", "Only duplexes within one RNA are used."),
    Fate.INTRON: ("intron", "Spliced reads are no ligations."),
    Fate.OUTSIDE_REFERENCE: (
        "outside the reference",
        "Give the FASTA that the reads were mapped to.",
    ),
    Fate.OUTSIDE_ANNOTATION: (
        "outside the annotated exons",
        "Check that --annotation is for the same assembly.",
    ),
    Fate.UNKNOWN_REFERENCE: (
        "on a sequence not in the reference",
        "Give the FASTA that the reads were mapped to, or pair the names with --rename.",
    ),
    Fate.SEVERAL_GAPS: ("several gaps", "--method paper takes reads with one gap only."),
    Fate.NO_GAP: ("no gap", "Map with gapped and chimeric output, as `iris align` does."),
    Fate.DUPLICATE: ("flagged as duplicate", "Clear the flag to use them."),
    Fate.FAILED_QC: ("failed quality control", "Clear the flag to use them."),
    Fate.SECONDARY: ("secondary alignment", "A read counts at its primary alignment only."),
    Fate.SAME_READ: ("further record of a read", ""),
    Fate.UNMAPPED: ("unmapped", "Map the reads first, for example with `iris align`."),
}
_ADVICE = dict(_WORDS.values())


def fates_from_counts(counts: NDArray[np.int64], piles: tuple[Pile, ...] = ()) -> ReadFates:
    """`counts` is indexed by `Fate`. The commonest reason comes first."""
    order = np.argsort(-counts, kind="stable").tolist()
    dropped = {_WORDS[fate][0]: int(counts[fate]) for fate in order if fate and counts[fate]}
    return ReadFates(int(counts[Fate.USED]), dropped, piles)


def describe_fates(fates: ReadFates) -> str:
    """A small table: each fate with its count and share, and the total."""
    rows = {"used": fates.used, **fates.dropped, "in all": fates.total}
    width = len(f"{fates.total:,}")
    return "\n".join(
        f"  {count:>{width},}  {count / max(fates.total, 1):>6.1%}  {fate}"
        for fate, count in rows.items()
    )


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
    reasons = sorted(fates.dropped, key=lambda reason: -fates.dropped[reason])
    counts = ", ".join(f"{reason} {fates.dropped[reason]:,}" for reason in reasons)
    # Most reads of any library have no gap, so a rare reason with an option may matter more.
    telling = [
        reason for reason in reasons if reason == reasons[0] or "--" in _ADVICE.get(reason, "")
    ]
    advice = dict.fromkeys(_ADVICE[reason] for reason in telling if _ADVICE.get(reason))
    return " ".join([f"No usable read among {fates.total:,}: {counts}.", *list(advice)[:3]])
