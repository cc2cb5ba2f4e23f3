"""The usable duplexes of every RNA, and what became of the other reads."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.names import suggestion
from iris_rna.formats.pieces import Ligation
from iris_rna.model.duplexes import Duplexes, Pile, ReadFates
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.rna import Rna
from iris_rna.model.sample import Sample, sample_numbers
from iris_rna.reads.diagnosis import diagnose_fates
from iris_rna.reads.fates import JOINED, Fate, fates_from_counts
from iris_rna.reads.reference import Reference
from iris_rna.reads.sharing import Sharing
from iris_rna.reads.shortlist import GROUPED, Shortlist, Tally
from iris_rna.reads.thinning import order_by
from iris_rna.runtime.errors import IrisError

if TYPE_CHECKING:
    import polars as pl

UNNAMED = (".", "*")


class Library:
    """`names` lists the RNAs in the reference's order, with or without reads.

    `fates` covers the whole input, and `sample_fates` each of `samples`, by name. `notes` says
    what was assumed or set aside, and `diagnoses` what is amiss with the library as a whole.

    `between` has the reads that join two RNAs, or two copies of one, sorted by RNAs and arms.
    `between_ligations` has their `Ligation`: forward if a row's first arm was ligated first.
    `all_between` also has those of the RNAs that were not asked for.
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

        dropped = records[records["fate"] > max(JOINED)]
        tally.add(dropped["rna"], dropped["file"], dropped["fate"], dropped["count"])
        asked, joins = reference.is_asked_for, shortlist.joins
        # Random ligation can only be judged on the whole library.
        every = _sorted_joins(shortlist)
        wanted = asked[joins.rnas].any(axis=1)
        joins.keep(np.flatnonzero(wanted))
        fates = np.maximum(records["fate"], Fate.NOT_ASKED_FOR.value)
        fates[owners[asked[shortlist.rnas]]] = Fate.USED
        joins.mark(fates)
        for fate in Fate.USED, *JOINED, Fate.NOT_ASKED_FOR:
            rows = fates == fate
            tally.by_file[:, fate] = np.bincount(
                records["file"][rows], records["count"][rows], len(files)
            )
        for fate in JOINED:
            rows = fates[joins.owners] == fate
            self._tally[:, fate] = _reads_per_rna(
                joins.owners[rows], joins.rnas[rows], records["count"], len(self._tally)
            )
        self._tally[:, Fate.USED] = _reads_per_rna(
            owners, shortlist.rnas[:, None], records["count"], len(self._tally)
        )

        self.names = tuple(reference.numbers)
        self.samples = tuple(samples)
        owners, rnas, arms, ligations = every
        transcripts, labels = reference.transcripts, shortlist.labels
        lengths = np.maximum(
            transcripts.lengths_reaching(rnas, arms),
            transcripts.lengths_reaching(shortlist.rnas[:, None], shortlist.arms),
        )
        counts, sources, kinds = (records[name][owners] for name in ("count", "file", "kind"))
        self.all_between = JoinedReads(
            transcripts.names, lengths, rnas, arms, counts, sources, kinds % GROUPED, files, samples
        )
        chosen = slice(None) if wanted.all() else asked[rnas].any(axis=1)
        self.between = self.all_between if wanted.all() else self.all_between[chosen]
        self.between_ligations = ligations[chosen]
        self._between_labels = None if labels is None else labels.gather(owners[chosen])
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
        return f"<Library: {self.fates.kept:,} of {self.fates.reads:,} reads usable>"

    def length(self, name: str) -> int:
        """The RNA's length or, where no file gives it, the end of its furthest arm."""
        return int(self.between.lengths[self._number(name, or_partner=True)])

    def rna(self, name: str) -> Rna:
        """Any RNA of the reference, so also a partner that was not asked for."""
        return self._reference.rna(self._number(name, or_partner=True))

    @property
    def turned(self) -> dict[str, int]:
        """The lengths of the RNAs that are the reverse complement of the sequence of their name."""
        transcripts = self._reference.transcripts
        rnas = [] if transcripts.annotated else np.flatnonzero(transcripts.strands < 0).tolist()
        return {transcripts.names[rna]: int(transcripts.lengths[rna]) for rna in rnas}

    @property
    def rows_by_rna(self) -> NDArray[np.intp]:
        """For each RNA of the reference, asked for or not."""
        return np.diff(self._first)

    def reads_by_rna_and_sample(self) -> NDArray[np.int64]:
        every = self._duplexes(slice(None))
        return every.tally(
            np.arange(len(self._first) - 1).repeat(self.rows_by_rna), len(self._first) - 1
        )

    def duplexes(self, name: str) -> Duplexes:
        return self.duplexes_on(self._number(name))

    def duplexes_on(self, number: int) -> Duplexes:
        return self._duplexes(self._rows(number))

    def _duplexes(self, rows: slice) -> Duplexes:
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
        return _spelled_out(self._labels, self._rows(self._number(name)))

    def between_read_names(self) -> list[str]:
        """The same for each row of `between`."""
        return _spelled_out(self._between_labels, slice(None))

    def ligations(self, name: str) -> NDArray[np.int8]:
        """The `Ligation` of each row of `duplexes(name)`: 0 unknown, 1 forward, 2 backward."""
        return self._ligations[self._rows(self._number(name))]

    def notes_on(self, name: str) -> list[str]:
        """`notes`, `diagnoses`, and with which RNAs this one shares reads."""
        return [*self.notes, *self.diagnoses, *self._sharing.describe_rna(self._number(name))]

    def used(self, name: str) -> int:
        """The RNA's usable reads."""
        return int(self._tally[self._number(name), Fate.USED])

    def fates_of(self, name: str) -> ReadFates:
        number = self._number(name)
        return fates_from_counts(self._tally[number], self._piles.get(number, ()))

    def _rows(self, number: int) -> slice:
        return slice(*self._first[number : number + 2].tolist())

    def _number(self, name: str, or_partner: bool = False) -> int:
        numbers = self._reference.all_numbers if or_partner else self._reference.numbers
        if name not in numbers:
            raise IrisError(f"The library has no RNA {name}. {suggestion(name, numbers)}")
        return numbers[name]


def _reads_per_rna(
    owners: NDArray, rnas: NDArray, counts: NDArray, rna_count: int
) -> NDArray[np.int64]:
    """A read counts once on each RNA that it has an arm on. `rnas` has one or two a row."""
    single = (np.bincount(owners, minlength=len(counts)) == 1)[owners]
    reads = counts.copy().take(owners) * single
    used = np.bincount(rnas[:, 0], reads, rna_count)
    if rnas.shape[1] > 1:
        used += np.bincount(rnas[:, 1], reads * (rnas[:, 0] != rnas[:, 1]), rna_count)
    several = np.unique(owners[~single, None].astype(np.int64) << 32 | rnas[~single])
    return (used + np.bincount(several & 0xFFFFFFFF, counts[several >> 32], rna_count)).astype(int)


def _sorted_joins(shortlist: Shortlist) -> tuple[NDArray, NDArray, NDArray, NDArray[np.int8]]:
    """Their owners, RNAs, arms and ligations, so that the input's order leaves no trace."""
    joins = shortlist.joins
    rnas, arms, swapped = joins.in_reference_order(slice(None))
    ligations = np.where(swapped, Ligation.BACKWARD, Ligation.FORWARD).astype(np.int8)
    ligations[~joins.ordered] = Ligation.UNKNOWN
    origins = (shortlist.of_joins(column) for column in ("kind", "file"))
    order = order_by(*rnas.T, *arms.T, *origins, ligations)
    return joins.owners[order], rnas.take(order, axis=0), arms.take(order, axis=0), ligations[order]


def _spelled_out(labels: "pl.Series | None", rows: slice) -> list[str]:
    if labels is None:
        raise IrisError("Read names were not kept. Give read_duplexes keep_names=True.")
    return ["" if read in UNNAMED else read for read in labels[rows].to_list()]
