"""Whether the reference is the one that a file's reads were mapped to."""

from collections import defaultdict
from collections.abc import Mapping
from operator import eq
from pathlib import Path

from iris_rna.formats.names import listing
from iris_rna.formats.pieces import AlignedBases, ReadFile
from iris_rna.reads.reference import Reference
from iris_rna.runtime.errors import IrisError

FIX = "Give the FASTA that the reads were mapped to."
# A strain may differ in length by this share, if its reads still lie where they should.
STRAIN_LENGTH_SHARE = 0.01
SHIFTS = (0, -1, 1, -2, 2, -3, 3)
SHORTEST_CHECK, LONGEST_CHECK = 12, 40
# Unrelated sequences share a quarter of their bases, and strains over four fifths.
FITTING_IDENTITY = 0.75
FEWEST_CHECKS = 5


def check_fit(
    file: ReadFile, matches: Mapping[str, str], reference: Reference, with_reads: list[str]
) -> list[str]:
    """Refuse a reference that is plainly another RNA, and return notes on small differences."""
    if reference.sequences is None:
        return []
    names = list(file.contigs)
    fits: dict[str, list[bool]] = defaultdict(list)
    for check in file.spot_checks:
        name = names[check.contig]
        if name in matches and (fit := _fits(check, matches[name], reference)) is not None:
            fits[name].append(fit)
    differences = []
    for name in filter(matches.__contains__, with_reads):
        theirs, ours = file.contigs[name], reference.contigs[matches[name]]
        if theirs and theirs != ours:
            both = (
                f"{name} has {theirs:,} nt, "
                f"but {matches[name]} has {ours:,} nt in {reference.label}"
            )
            confirmed = len(fits[name]) >= FEWEST_CHECKS and _share(fits[name]) >= 0.9
            if abs(theirs - ours) > max(1, confirmed * STRAIN_LENGTH_SHARE * theirs):
                raise IrisError(f"{file.path}: {both}. {FIX}")
            differences.append(both)
    everything = {"its sequences": [fit for found in fits.values() for fit in found]}
    for name, found in ({matches[n]: found for n, found in fits.items()} | everything).items():
        if len(found) >= FEWEST_CHECKS and _share(found) < 0.25:
            raise IrisError(
                f"{reference.label} is not what {file.path} was mapped to: only {sum(found)} of "
                f"{len(found)} reads checked match the bases of {name}. {FIX}"
            )
    if differences:
        return [f"{Path(file.path).name}: {listing(differences)}. Positions are taken as they are."]
    return []


def _share(fits: list[bool]) -> float:
    return sum(fits) / len(fits)


def _fits(check: AlignedBases, contig: str, reference: Reference) -> bool | None:
    """None if the bases cannot tell, being short, repetitive or on masked bases."""
    assert reference.sequences is not None
    bases = _as_rna(check.bases[:LONGEST_CHECK])
    words = {bases[at : at + 3] for at in range(len(bases) - 2)}
    if len(bases) < SHORTEST_CHECK or len(words) <= 4 or set(bases) - set("ACGU"):
        return None
    start = max(0, int(check.start) - max(SHIFTS))
    window = _as_rna(reference.sequences.fetch(contig, start, start + len(bases) + len(SHIFTS)))
    if "NNN" in window:
        return None
    return any(
        sum(map(eq, bases, window[max(0, check.start + shift - start) :]))
        >= FITTING_IDENTITY * len(bases)
        for shift in SHIFTS
    )


def _as_rna(bases: str) -> str:
    return bases.upper().replace("T", "U")
