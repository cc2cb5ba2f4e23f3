"""The reads that join two RNAs, or two copies of one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iris_rna.model.duplexes import COLUMNS, Extent, TwoArmRows, swap_arms
from iris_rna.model.sample import Sample
from iris_rna.runtime.errors import IrisError


def out_of_order(rnas: NDArray, arms: NDArray) -> NDArray[np.bool_]:
    """The rows whose second arm comes before their first: by RNA, then start, then end."""
    later = np.where(arms[:, 0] == arms[:, 2], arms[:, 1] > arms[:, 3], arms[:, 0] > arms[:, 2])
    return np.where(rnas[:, 0] == rnas[:, 1], later, rnas[:, 0] > rnas[:, 1])


class JoinedReads(TwoArmRows):
    """Row `i` has `arms[i, :2]` on `names[rnas[i, 0]]` and `arms[i, 2:]` on `names[rnas[i, 1]]`.

    `names` and `lengths` are those of all RNAs of the reference, and the earlier RNA comes first
    in a row. A row with one RNA twice is a homodimer's, and has the earlier start first.
    """

    _columns = ("rnas", *COLUMNS)
    _constants = ("names", "lengths", "files", "samples")

    def __init__(
        self,
        names: Sequence[str],
        lengths: ArrayLike,
        rnas: ArrayLike = (),
        arms: ArrayLike = (),
        counts: ArrayLike = 1,
        source: ArrayLike = 0,
        extent: ArrayLike = Extent.WHOLE_ARMS,
        files: Sequence[str] = ("reads",),
        samples: Sequence[Sample] = (),
    ) -> None:
        super().__init__(arms, counts, source, extent, files, samples)
        self.names = tuple(names)
        self.lengths: NDArray[np.int64] = np.asarray(lengths, np.int64)
        if self.lengths.shape != (len(self.names),):
            raise IrisError("Joined reads need a length for each name.")
        pairs = np.array(rnas, np.int32)
        if (pairs.size or len(self)) and pairs.shape != (len(self), 2):
            raise IrisError("Joined reads need two RNAs for each row of arms.")
        if ((pairs < 0) | (pairs >= len(self.names))).any():
            raise IrisError("The RNAs of joined reads must be indices into their names.")
        self.rnas: NDArray[np.int32] = pairs.reshape(-1, 2)
        swapped = out_of_order(self.rnas, self.arms)
        swap_arms(self.rnas, swapped)
        swap_arms(self.arms, swapped)

    def whole_arms(self) -> NDArray[np.int64]:
        """The arms, with points widened to where their arm probably lay on its own RNA."""
        return self._widened(self.lengths.astype(np.int32)[self.rnas].repeat(2, axis=1))
