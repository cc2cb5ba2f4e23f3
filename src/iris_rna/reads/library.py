"""The usable duplexes of every RNA, and what became of the other reads."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import suggestion
from iris_rna.formats.pieces import LARGEST_POSITION
from iris_rna.model.duplexes import Duplexes, Pile, ReadFates
from iris_rna.model.rna import Rna
from iris_rna.model.sample import Sample, sample_numbers
from iris_rna.reads.diagnosis import diagnose_fates
from iris_rna.reads.fates import Fate, fates_from_counts
from iris_rna.reads.reference import Reference
from iris_rna.reads.sharing import Sharing
from iris_rna.reads.shortlist import GROUPED, Shortlist, Tally
from iris_rna.runtime.errors import IrisError

UNNAMED = (".", "*")


class Library:
    """`names` lists the RNAs in the reference's order, with or without reads.

    `fates` covers the whole input, and `sample_fates` each of `samples`, by name. `notes` says
    what was assumed or set aside, and `diagnoses` what is amiss with the library as a whole.
    """

    def __init__(
        self,
        reference: Reference,
        shortlist: Shortlist,
        tally: Tally,
        files: Sequence[str] = (),
        samples: Sequence[Sample] = (),
        piles: dict[int, tuple[Pile, ...]] | None = None,
        notes: Sequence[str] = (),
        diagnoses: Sequence[str] = (),
    ) -> None:
        self._reference, self._piles, self._files = reference, piles or {}, files
        self._tally = tally.by_rna
        self._arms, self._ligations = shortlist.arms, shortlist.ligations
        self._first = np.searchsorted(shortlist.rnas, np.arange(len(self._tally)))
        records, owners = shortlist.records, shortlist.owners
        # Contiguous copies are small enough for the processor's cache, and quick to pick from.
        self._counts, self._sources, kinds = (
            records[column].copy().take(owners) for column in ("count", "file", "kind")
        )
        self._extents = kinds % GROUPED
        self._labels = None if shortlist.labels is None else shortlist.labels.gather(owners)

        dropped = records[records["fate"] != Fate.USED]
        tally.add(dropped["rna"], dropped["file"], dropped["fate"], dropped["count"])
        asked = np.zeros(len(self._tally), bool)
        asked[list(reference.numbers.values())] = True
        wanted = np.zeros(len(records), bool)
        wanted[owners[asked[shortlist.rnas]]] = True
        unwanted = ~wanted & (records["fate"] == Fate.USED)
        for fate, rows in ((Fate.USED, wanted), (Fate.NOT_ASKED_FOR, unwanted)):
            tally.by_file[:, fate] = np.bincount(
                records["file"][rows], records["count"][rows], len(files)
            )
        self._tally[:, Fate.USED] = _used_reads(shortlist, self._counts, len(self._tally))

        self.names = tuple(reference.numbers)
        self.samples = tuple(samples)
        self._sharing = Sharing(shortlist, reference.transcripts.names)
        self.notes = (*notes, *self._sharing.describe())
        all_piles = tuple(pile for found in self._piles.values() for pile in found)
        self.fates = fates_from_counts(tally.by_file.sum(axis=0), all_piles)
        self.diagnoses = (*diagnose_fates(self.fates), *diagnoses)
        sample_of_file = np.array(sample_numbers(files, samples))
        self.sample_fates = {
            sample.name: fates_from_counts(tally.by_file[sample_of_file == number].sum(axis=0))
            for number, sample in enumerate(samples)
        }

    def __repr__(self) -> str:
        return f"<Library: {self.fates.used:,} of {self.fates.reads:,} reads usable>"

    def length(self, name: str) -> int:
        """The RNA's length or, where no file gives it, the end of its furthest arm."""
        length = int(self._reference.transcripts.lengths[self._number(name)])
        return length if length < LARGEST_POSITION else int(self.duplexes(name).arms.max(initial=0))

    def rna(self, name: str) -> Rna:
        return self._reference.rna(self._number(name))

    @property
    def rows_by_rna(self) -> NDArray[np.intp]:
        """For each RNA of the reference, asked for or not."""
        return np.diff(self._first)

    def duplexes(self, name: str) -> Duplexes:
        return self.duplexes_on(self._number(name))

    def duplexes_on(self, number: int) -> Duplexes:
        rows = slice(*self._first[number : number + 2].tolist())
        if not self._files:
            return Duplexes()
        return Duplexes(
            self._arms[rows],
            self._counts[rows],
            self._sources[rows],
            self._extents[rows],
            self._files,
            self.samples,
        )

    def read_names(self, name: str) -> list[str]:
        """The read of each row of `duplexes(name)`, or "" where its file names none."""
        if self._labels is None:
            raise IrisError("Read names were not kept. Give read_duplexes keep_names=True.")
        return [
            "" if read in UNNAMED else read for read in self._labels[self._rows(name)].to_list()
        ]

    def ligations(self, name: str) -> NDArray[np.int8]:
        """The `Ligation` of each row of `duplexes(name)`: 0 unknown, 1 forward, 2 backward."""
        return self._ligations[self._rows(name)]

    def notes_on(self, name: str) -> list[str]:
        """`notes`, `diagnoses`, and with which RNAs this one shares reads."""
        return [*self.notes, *self.diagnoses, *self._sharing.describe_rna(self._number(name))]

    def used(self, name: str) -> int:
        """The RNA's usable reads."""
        return int(self._tally[self._number(name), Fate.USED])

    def fates_of(self, name: str) -> ReadFates:
        number = self._number(name)
        return fates_from_counts(self._tally[number], self._piles.get(number, ()))

    def _rows(self, name: str) -> slice:
        number = self._number(name)
        return slice(*self._first[number : number + 2].tolist())

    def _number(self, name: str) -> int:
        if name not in self._reference.numbers:
            raise IrisError(f"The library has no RNA {name}. {suggestion(name, self.names)}")
        return self._reference.numbers[name]


def _used_reads(shortlist: Shortlist, reads: NDArray, rna_count: int) -> NDArray[np.int64]:
    """A read counts once on each RNA that it has a duplex on."""
    owners, rnas, counts = shortlist.owners, shortlist.rnas, shortlist.records["count"]
    single = (np.bincount(owners, minlength=len(counts)) == 1)[owners]
    several = np.unique(owners[~single].astype(np.int64) << 32 | rnas[~single])
    used = np.bincount(rnas, reads * single, rna_count)
    return (used + np.bincount(several & 0xFFFFFFFF, counts[several >> 32], rna_count)).astype(int)
