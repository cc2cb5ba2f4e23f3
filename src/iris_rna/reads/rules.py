"""Which reads count as duplexes."""

from dataclasses import dataclass
from typing import Literal, get_args

from iris_rna.formats.pieces import LARGEST_POSITION, Splitting
from iris_rna.runtime.errors import IrisError

Strand = Literal["auto", "sense", "antisense", "both", "minus"]
Pairs = Literal["auto", "leftmost", "inner"]
# Reverse transcriptase skips a base or two at a psoralen adduct.
LONGEST_ADDUCT = 2


@dataclass(frozen=True)
class ReadRules:
    """The limits are inclusive.

    `strand` is the one that reads lie on, relative to the RNA; with "minus" the RNAs are the
    reference's reverse complements, and the reads lie along those. `keep_piles` keeps PCR copies
    and piles on one breakpoint. `every_record` judges each record alone, as the paper does:
    by its single N, whatever its flags and its read's other records. `pairs` says what the
    points of a .pairs file are: each arm's leftmost base, or the arms' inner ends.
    """

    min_arm: int = 15
    min_gap: int = 3
    strand: Strand = "auto"
    keep_piles: bool = False
    every_record: bool = False
    pairs: Pairs = "auto"

    def __post_init__(self) -> None:
        if not 1 <= self.min_arm <= LARGEST_POSITION:
            raise IrisError(f"--min-arm must be a length of 1 or more, not {self.min_arm}.")
        if not 0 <= self.min_gap <= LARGEST_POSITION:
            raise IrisError(f"--min-gap must be a length of 0 or more, not {self.min_gap}.")
        if self.strand not in get_args(Strand):
            raise IrisError(f"--strand must be one of {', '.join(get_args(Strand))}.")
        if self.pairs not in get_args(Pairs):
            raise IrisError(f"--pairs must be one of {', '.join(get_args(Pairs))}.")

    @classmethod
    def paper(cls) -> "ReadRules":
        """The selection of the IRIS paper: exactly one N, and both arms over 15 nt."""
        return cls(
            min_arm=16,
            min_gap=0,
            strand="both",
            keep_piles=True,
            every_record=True,
            pairs="leftmost",
        )

    @property
    def splitting(self) -> Splitting:
        if self.every_record:
            return Splitting(0, LARGEST_POSITION, join_chimeras=False, pairs=self.pairs)
        shortest = LONGEST_ADDUCT + 1
        return Splitting(
            min(int(self.min_gap), shortest), shortest, join_chimeras=True, pairs=self.pairs
        )
