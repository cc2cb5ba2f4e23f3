"""Ligations between two molecules, while it is being decided which of them count."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.duplexes import swap_arms
from iris_rna.model.joined_reads import out_of_order
from iris_rna.reads.fates import Fate


@dataclass
class Joins:
    """Join `i` comes from record `owners[i]`, and has an arm on each of `rnas[i]`.

    An arm's sense is 1 along its RNA, -1 against it, and 0 if the file does not say. The arms are
    in the order of the read until `put_donors_first`. That order is known where it is `ordered`.
    """

    owners: NDArray[np.int32]
    rnas: NDArray[np.int32]
    arms: NDArray[np.int32]
    senses: NDArray[np.int8]
    ordered: NDArray[np.bool_]
    screened: NDArray[np.bool_]

    @staticmethod
    def empty() -> "Joins":
        rnas, arms = np.zeros((0, 2), np.int32), np.zeros((0, 4), np.int32)
        flags = np.zeros(0, bool)
        return Joins(np.zeros(0, np.int32), rnas, arms, rnas.astype(np.int8), flags, flags)

    def __len__(self) -> int:
        return len(self.owners)

    @property
    def sense(self) -> NDArray[np.int8]:
        """That of both arms, and 0 if it is unknown or they differ."""
        return np.sign(self.senses[:, 0] + self.senses[:, 1])

    def keep(self, rows: NDArray[np.intp]) -> None:
        for name in JOIN_COLUMNS:
            setattr(self, name, getattr(self, name).take(rows, axis=0))

    def mark(self, fates: NDArray[np.uint8]) -> None:
        """Give the records with joins that fate, unless they have a better one."""
        between = self.rnas[:, 0] != self.rnas[:, 1]
        for fate, rows in (Fate.HOMODIMER, ~between), (Fate.BETWEEN_RNAS, between):
            owners = self.owners[rows]
            fates[owners] = np.minimum(fates[owners], fate.value)

    def put_donors_first(self) -> None:
        """The arm whose 3' end was ligated comes first or, if that is unknown, the earlier RNA."""
        swapped = np.where(self.ordered, self.sense < 0, out_of_order(self.rnas, self.arms))
        for table in self.rnas, self.arms, self.senses:
            swap_arms(table, swapped)

    def in_reference_order(self, rows: NDArray | slice) -> tuple[NDArray, NDArray, NDArray]:
        """These rows' RNAs and arms as `JoinedReads` orders them, and whether that swaps them."""
        rnas, arms = self.rnas[rows].copy(), self.arms[rows].copy()
        swapped = out_of_order(rnas, arms)
        swap_arms(rnas, swapped)
        swap_arms(arms, swapped)
        return rnas, arms, swapped


JOIN_COLUMNS = tuple(column.name for column in fields(Joins))
