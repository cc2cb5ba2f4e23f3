"""Telling KARR-seq's two `.pairs` files apart, which have the same columns and no header.

The one in its folder `pairs` has each arm's leftmost base. The final one, in `inner`, has the
base after the left arm and the first base of the right arm.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from iris_rna.formats.pieces import CONTIG, START, STRAND, Records
from iris_rna.formats.text import FilePath
from iris_rna.runtime.errors import FormatError

FOLDERS_BELOW_INNER = 2  # inner/GENOME/MAPQ1_SPAN0/
# Leftmost bases have an arm between them, so they are this close only where arms overlap: in 7%
# of the nearby pairs of KARR-seq's example. Inner ends are so in a fifth of them, or more.
CLOSE, NEARBY, CLOSE_SHARE = 15, 75, 0.1


def is_named_inner(path: FilePath) -> bool:
    file = Path(path).absolute()
    folders = file.parent.parts[-1 - FOLDERS_BELOW_INNER :]
    return "inner" in (*folders, *re.split(r"[\W_]", file.name.lower()))


def require_leftmost_bases(path: FilePath, batches: Sequence[Records]) -> None:
    """Refuse points that lie too close together to be where their arms start."""
    close = nearby = total = 0
    for records in batches:
        one, other = records.pieces[::2], records.pieces[1::2]
        alike = (one[:, [CONTIG, STRAND]] == other[:, [CONTIG, STRAND]]).all(axis=1)
        distances = np.abs(one[:, START] - other[:, START])[alike]
        close += int(np.count_nonzero(distances < CLOSE))
        nearby += int(np.count_nonzero(distances < NEARBY))
        total += len(distances)
    expected = CLOSE_SHARE * nearby
    if close and (2 * close >= total or close > expected + 1 + 2 * expected**0.5):
        raise FormatError(
            path,
            f"{close:,} of {total:,} rows have their two points under {CLOSE} nt apart, so these "
            "may be the arms' inner ends, as in KARR-seq's final .pairs. If so, add "
            "--pairs inner. If they are each arm's leftmost base, add --pairs leftmost. Best "
            "is KARR-seq's .dedup.txt.gz, which has whole arms.",
        )
