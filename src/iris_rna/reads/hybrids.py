"""How well the two arms of a duplex pair."""

from functools import cache
from typing import NamedTuple

import numpy as np

from iris_rna.model.duplexes import Extent
from iris_rna.reads.reference import COMPLEMENT, Reference
from iris_rna.reads.shortlist import GROUPED, Shortlist

MOST_DUPLEXES, LONGEST_ARM = 300, 60
# Duplexes within this distance may show one helix, and are one observation.
HELIX_SPACING = 30
FEWEST_HELICES, STANDARD_ERRORS = 10, 3
SHUFFLES = 30


class Advantage(NamedTuple):
    """By how many kcal/mol the hybrids of the reads' own strand are stronger, on average."""

    mean: float = 0.0
    duplexes: int = 0
    significant: bool = False


def own_strand_advantage(
    shortlist: Shortlist, reference: Reference, rows: np.ndarray, joined: np.ndarray | bool = False
) -> Advantage:
    """On an even sample of the distinct duplexes among `rows`, and joins among `joined`.

    A helix on one strand is one on the other too, except that its G-U pairs become mismatches.
    So the molecule that was crosslinked usually has the stronger hybrids.
    """
    whole, joins = shortlist.records["kind"] % GROUPED == Extent.WHOLE_ARMS, shortlist.joins
    rows = rows & whole[shortlist.owners] & (shortlist.senses != 0)
    joined = joined & whole[joins.owners] & (joins.sense != 0)
    if reference.sequences is None or not (rows.any() or joined.any()):
        return Advantage()
    # The last column is the step from the first arm's RNA to the second's.
    own, (rnas, arms, _) = shortlist.rnas[rows], joins.in_reference_order(joined)
    table = np.concatenate(
        [
            np.column_stack([own, shortlist.senses[rows], shortlist.arms[rows], 0 * own]),
            np.column_stack([rnas[:, 0], joins.sense[joined], arms, np.diff(rnas)]),
        ]
    )
    # A sample by content, so that the order of the reads leaves no trace.
    digests = table.astype(np.uint64) @ (
        np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, 8, dtype=np.uint64)
    )
    table = table[np.unique(digests, return_index=True)[1][:MOST_DUPLEXES]]
    bases = cache(lambda rna: reference.rna(rna).sequence)
    gains = np.array(
        [
            sense * _gain(bases(rna)[a:b][-LONGEST_ARM:], bases(rna + step)[c:d][:LONGEST_ARM])
            for rna, sense, a, b, c, d, step in table.tolist()
        ]
    )
    centres = (table[:, 2:6:2] + table[:, 3:6:2]) // (2 * HELIX_SPACING)
    _, helices = np.unique(np.column_stack([table[:, ::6], centres]), axis=0, return_inverse=True)
    means = np.bincount(helices.ravel(), gains) / np.bincount(helices.ravel())
    error = means.std() / np.sqrt(len(means))
    clear = (
        len(means) >= FEWEST_HELICES
        and np.sign(gains.mean()) * means.mean() > STANDARD_ERRORS * error
    )
    return Advantage(float(gains.mean()), len(gains), bool(clear))


def pairing_z_score(one: str, other: str) -> float:
    """The hybrid's energy against those of the same arms shuffled, in standard deviations."""
    arms = one[-LONGEST_ARM:], other[:LONGEST_ARM]
    random = np.random.default_rng(0)
    chance = [
        _energy(*("".join(random.permutation(list(arm))) for arm in arms)) for _ in range(SHUFFLES)
    ]
    return float((_energy(*arms) - np.mean(chance)) / (np.std(chance) or np.inf))


def _gain(one: str, other: str) -> float:
    """How much stronger two arms pair than their reverse complements."""
    return _energy(*(arm.translate(COMPLEMENT)[::-1] for arm in (other, one))) - _energy(one, other)


def _energy(one: str, other: str) -> float:
    import RNA

    # ViennaRNA gives a huge energy to arms that cannot pair at all.
    return min(RNA.duplexfold(one, other).energy, 0)
