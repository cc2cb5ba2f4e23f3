"""Judging a library as a whole: what is amiss, and advice that fits the cause."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from iris_rna.formats.pieces import OWN_MAPPING, SIMULATED, Ligation, ReadFile
from iris_rna.formats.star_header import star_run
from iris_rna.model.duplexes import ReadFates
from iris_rna.reads.fates import JOINED, Fate, advice_on, count_of, name_of
from iris_rna.reads.shortlist import Shortlist

FEWEST_READS = 20
# An order is missing if it has under this share of at least FEWEST_ORDERED duplexes.
RAREST_ORDER, FEWEST_ORDERED = 0.01, 100
# Losses that are no fault of a library's while they are a minority of its two-arm reads.
LOSSES = (
    Fate.UNKNOWN_PARTNER,
    Fate.FITS_ONE_RNA,
    Fate.ONE_PRECURSOR,
    Fate.OUTSIDE_ANNOTATION,
    Fate.UNKNOWN_REFERENCE,
    Fate.WRONG_STRAND,
    Fate.OPPOSITE_STRANDS,
    Fate.OVERLAPPING_ARMS,
)
# Any library has many chance matches, adducts and introns, which are no two-arm reads.
TWO_ARMS = (
    *LOSSES,
    Fate.NOT_ASKED_FOR,
    Fate.PILE,
    Fate.ACROSS_CIRCLE,
    Fate.PCR_COPY,
    Fate.TEMPLATE_SWITCH,
    Fate.IN_REPEAT,
    Fate.OUTSIDE_REFERENCE,
)
LEAST_GAPPED_SHARE = 0.001


def diagnose_fates(fates: ReadFates) -> list[str]:
    """Each fate that took most of the reads, with what to do."""
    found = []
    two_arms = fates.kept + sum(count_of(fates, fate) for fate in TWO_ARMS)
    losses = [(fate, fates.reads, "reads") for fate in (Fate.UNMAPPED, Fate.DUPLICATE)]
    losses += [(fate, two_arms, "two-arm reads") for fate in (*JOINED, *LOSSES)]
    for fate, among, what in losses:
        if among >= FEWEST_READS and 2 * (count := count_of(fates, fate)) > among:
            found.append(
                f"Most {what} are {_outcome(fate)}: {count / among:.0%} of {among:,}. "
                + advice_on(fate)
            )
    ungapped = count_of(fates, Fate.NO_GAP)
    if ungapped >= FEWEST_READS and two_arms < LEAST_GAPPED_SHARE * ungapped:
        found.append(
            f"Only {two_arms:,} of {fates.reads:,} reads have two arms. {advice_on(Fate.NO_GAP)}"
        )
    return found


def explain_few_reads(fates: ReadFates, diagnoses: Sequence[str]) -> str:
    """Why a library gives few usable reads, and what to change."""
    if diagnoses:
        return f"{' '.join(diagnoses)} To fold on the reads there are, lower --min-reads."
    curable = (Fate.SHORT_ARM, Fate.SHORT_GAP, Fate.PILE, Fate.PCR_COPY, *JOINED, *LOSSES)
    worst = max(curable, key=lambda fate: count_of(fates, fate))
    advice = "Lower --min-reads, or name an RNA with --rna."
    if (count := count_of(fates, worst)) <= fates.used:
        return advice
    return (
        f"Of {fates.reads:,} reads, {fates.used:,} are usable, and {count:,} are "
        f"{_outcome(worst)}. {advice_on(worst)} Otherwise: {advice}"
    )


def _outcome(fate: Fate) -> str:
    return name_of(fate) if fate in JOINED else f"lost as '{name_of(fate)}'"


def diagnose_ligations(shortlist: Shortlist, files: Sequence[ReadFile]) -> list[str]:
    """Say if a file of STAR's, or else one ligation order, is missing."""
    cells = (
        shortlist.records["file"][shortlist.owners] * np.int32(len(Ligation)) + shortlist.ligations
    )
    orders = np.bincount(cells, minlength=len(files) * len(Ligation)).reshape(len(files), -1)
    if found := _missing_star_files(files, orders[:, Ligation.BACKWARD]):
        return found
    unknown, forward, backward = orders.sum(axis=0).tolist()
    total = forward + backward
    if unknown or total < FEWEST_ORDERED or min(forward, backward) >= RAREST_ORDER * total:
        return []
    if any(SIMULATED in file.header for file in files):
        return []
    if all(OWN_MAPPING in file.header for file in files):
        return [
            f"{forward:,} duplexes are ligated forward and {backward:,} backward, although both "
            "orders were sought. Were the reads selected before they were mapped?"
        ]
    if forward < backward:
        return [
            f"{forward:,} of {total:,} duplexes are ligated forward, 5' arm first. Were the "
            "gapped reads left out? Give them too, or give the FASTQ."
        ]
    runs = [run for file in files if (run := star_run(file.header))]
    cause = (
        "STAR ran without --chimSegmentMin, and so did not look for them."
        if runs and not any(run.finds_chimeras for run in runs)
        else "Were the chimeric reads left out?"
    )
    return [
        f"{backward:,} of {total:,} duplexes are ligated backward, 3' arm first, which half "
        f"or more usually are. {cause} Map with chimeric output, or give the FASTQ."
    ]


def _missing_star_files(files: Sequence[ReadFile], backward: np.ndarray) -> list[str]:
    chimeric = [file for file in files if file.only_chimeras]
    others = [file for file in files if not file.only_chimeras]
    gapped = [
        file
        for file, count in zip(files, backward, strict=True)
        if not count and not file.only_chimeras
        if (run := star_run(file.header)) and run.chimeras_apart
    ]
    chimeric_runs, other_runs = ({_prefix(file) for file in some} for some in (chimeric, others))
    found = []
    if len(gapped) > len(chimeric_runs):
        found += [
            f"{Path(file.path).name} lacks the backward ligations, which STAR wrote to another "
            f"file. Add the missing {_name(_prefix(file), 'Chimeric.out.junction')} (or "
            "Chimeric.out.sam) to -r."
            for file in gapped
            if _prefix(file) not in chimeric_runs
        ]
    if len(chimeric_runs) > len(others):
        found += [
            f"{Path(file.path).name} lacks the forward ligations, which STAR wrote as gapped "
            f"reads. Add the missing {_name(_prefix(file), 'Aligned.out.bam')} (or .sam) to -r."
            for file in chimeric
            if _prefix(file) not in other_runs
        ]
    return found


def _name(prefix: str, ending: str) -> str:
    return Path(prefix + ending).name


def _prefix(file: ReadFile) -> str:
    """What STAR put before its files' names."""
    return re.sub(r"(Aligned|Chimeric)\.[^/]*$|(?<=\.)[^./]*$", "", str(file.path), count=1)
