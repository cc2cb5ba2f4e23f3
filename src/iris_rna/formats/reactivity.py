"""Per-base reactivities, from a file of any format, laid on the RNA that they belong to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from iris_rna.formats.fasta import read_fasta
from iris_rna.formats.names import by_plain_name, listing_with_lengths, plain_name
from iris_rna.formats.reactivity_lift import LEAST_IDENTITY, agreement, shared_bases
from iris_rna.formats.reactivity_parsing import parse_reactivities
from iris_rna.formats.reactivity_records import Record, Values
from iris_rna.formats.text import FilePath
from iris_rna.model.rna import Locus, Rna
from iris_rna.runtime.errors import FormatError

# A primer hides the 3' end, and many files stop there. More than this is another RNA.
MOST_BASES_LEFT_OUT, LARGEST_SHARE_LEFT_OUT = 100, 0.2
LONGEST_PROBED = 1_000_000
COMPLEMENT = str.maketrans("ACGU", "UGCA")


@dataclass(frozen=True)
class Profile:
    """A value for each base of an RNA, NaN where there is none.

    `unstranded` values come from a genome track that does not say which strand it is of.
    """

    values: Values
    note: str = ""
    unstranded: bool = False


def read_reactivity(path: FilePath, rna: Rna) -> Values:
    """A value for each base of `rna`, NaN where there is none."""
    return ReactivityFile(path).require(rna).values


class ReactivityFile:
    """A file read once, for any number of RNAs. `probed` is a FASTA of what was probed."""

    def __init__(
        self,
        path: FilePath,
        probed: FilePath | None = None,
        rename: Mapping[str, str] | None = None,
    ) -> None:
        parsed = parse_reactivities(path)
        self.path, self.probe, self.strand = path, parsed.probe, parsed.strand
        self._probed = {rna.name: rna.sequence for rna in read_fasta(probed)} if probed else {}
        self._records: dict[str, list[Record]] = {}
        for record in parsed.records:
            name = (rename or {}).get(record.name, record.name)
            self._records.setdefault(name, []).append(record)
        self._alike = by_plain_name(self.names)
        # GENCODE's FASTA names are lists of ids, and so are those of files made with it.
        for name in (name for name in self.names if "|" in name):
            self._alike.setdefault(plain_name(name.partition("|")[0]), []).append(name)

    @property
    def names(self) -> list[str]:
        """Of the file's RNAs; none for a format that has only positions."""
        return [name for name in self._records if name]

    def named(self, *names: str) -> str | None:
        """What the file calls the first of `names` that it has."""
        for name in names:
            alike = [name] if name in self._records else self._alike.get(plain_name(name), [])
            if len(alike) == 1:
                return alike[0]
        return None

    def measured_places(self, contig: str) -> np.ndarray:
        """Where each stretch with a value starts."""
        records = self._records.get(self.named(contig) or "", [])
        runs = np.concatenate([np.empty((0, 4)), *(record.runs for record in records)])
        return runs[~np.isnan(runs[:, 2]), 0].astype(np.int64)

    def for_rna(self, rna: Rna, aliases: Sequence[str] = ()) -> Profile | None:
        """None if the file names its RNAs, and not this one. A misfit is an error.

        `aliases` are other names of the RNA, such as its transcript's id, and come first.
        """
        if not self.names:
            return self._whole("", rna)
        names = (*aliases, rna.name, rna.name.partition("|")[0])
        name, contig = self.named(*names), rna.locus and self.named(rna.locus.contig)
        if rna.locus and contig and (name is None or self._is_of_contig(name, contig, rna)):
            return self._projected(contig, rna, rna.locus, names)
        return None if name is None else self._whole(name, rna)

    def require(self, rna: Rna, aliases: Sequence[str] = ()) -> Profile:
        """As `for_rna`, but the only RNA of a file is taken whatever its name."""
        if profile := self.for_rna(rna, aliases):
            return profile
        if len(self.names) == 1 and (self._records[self.names[0]][0].whole or not rna.locus):
            return self._whole(self.names[0], rna)
        lengths = {name: self._records[name][0].length for name in self.names}
        raise FormatError(
            self.path,
            f"has no values for {rna.name} ({len(rna):,} nt), only for "
            f"{listing_with_lengths(lengths)}. Give reactivities of the same sequence, "
            "under the same name.",
        )

    def _is_of_contig(self, name: str, contig: str, rna: Rna) -> bool:
        """For a gene that is named after its contig."""
        record = self._records[name][0]
        return name == contig and not (record.whole and record.length == len(rna))

    def _projected(self, contig: str, rna: Rna, locus: Locus, names: Sequence[str]) -> Profile:
        places = locus.positions()
        ours, merged = {plain_name(name) for name in names}, np.full(len(rna), np.nan)
        unstranded, note = False, ""
        # Other isoforms fill in what the RNA's own transcript lacks.
        for record in sorted(
            self._near(contig, locus), key=lambda each: plain_name(each.transcript) not in ours
        ):
            values, bases = record.at(places)
            if record.whole and not record.has_bases and record.length < locus.exons[-1].end:
                raise self._misfit(f"{contig} has {record.length:,} positions", rna)
            if record.strand:
                fits = record.strand == locus.strand
            elif record.transcript and plain_name(record.transcript) in ours:
                fits = True
            elif len(same := agreement(bases, rna.sequence)):
                fits = bool(same.mean() >= LEAST_IDENTITY)
                other = agreement(bases.translate(COMPLEMENT), rna.sequence)
                alignable = not record.transcript and record.length <= LONGEST_PROBED
                if alignable and not same.all() and other.mean() < LEAST_IDENTITY:
                    return self._lifted(record, rna)
            elif self.strand or record.whole:
                fits = locus.strand == (self.strand or "+")
            else:
                fits = unstranded = True
            if fits:
                merged = np.where(np.isnan(merged), values, merged)
            elif not np.isnan(values).all():
                note = f"{Path(self.path).name} is of the other strand here, going by its "
                note += "columns." if record.strand or record.has_bases else "name or format."
        return Profile(merged, note if np.isnan(merged).all() else "", unstranded)

    def _near(self, contig: str, locus: Locus) -> list[Record]:
        start, end = locus.exons[0].start, locus.exons[-1].end
        records = self._records[contig]
        return [r for r in records if r.whole or (r.length > start and r.runs[0, 0] < end)]

    def _whole(self, name: str, rna: Rna) -> Profile:
        records = self._records[name]
        records = [record for record in records if record.strand != "-"] or records
        if len(records) > 1:
            raise FormatError(self.path, f"has several sets of values for {name}. Keep one.")
        record, short = records[0], len(rna) - records[0].length
        if record.strand == "-" and not rna.locus:
            raise self._misfit("it is of the minus strand", rna)
        if self._probed or record.has_bases:
            return self._lifted(record, rna)
        # A file that lists every position tells its RNA's length. One with holes does not.
        stops = short > 0 and not name and len(record.runs) == record.length
        too_short = short > min(MOST_BASES_LEFT_OUT, LARGEST_SHARE_LEFT_OUT * len(rna))
        if short < 0 or (short and record.whole) or (stops and too_short):
            raise self._misfit(f"{name or 'it'} has {record.length:,} positions", rna)
        note = (
            f"The reactivities stop {short:,} nt before the 3' end. If they are of another "
            "sequence, give that to iris predict as --probed-sequence."
        )
        return Profile(record.at(np.arange(len(rna)))[0], note if stops else "")

    def _probed_sequence(self, record: Record) -> str:
        names = by_plain_name(self._probed).get(plain_name(record.name), list(self._probed))
        if len(names) > 1:
            cause = f"--probed-sequence has several sequences, and none is {record.name or 'named'}"
            raise FormatError(self.path, f"{cause} here. Give the one that was probed.")
        sequence = self._probed[names[0]]
        if record.length > len(sequence) or (record.whole and record.length < len(sequence)):
            cause = f"has {record.length:,} positions, but {names[0]} has {len(sequence):,} nt."
            raise FormatError(self.path, f"{cause} Give the sequence that was probed.")
        return sequence

    def _lifted(self, record: Record, rna: Rna) -> Profile:
        """For values whose bases are known."""
        if record.length > LONGEST_PROBED:
            raise self._misfit(f"it has {record.length:,} positions", rna)
        values, bases = record.at(np.arange(record.length))
        if not record.has_bases:
            bases = self._probed_sequence(record)[: record.length]
        laid, same = np.full(len(rna), np.nan), agreement(bases, rna.sequence)
        if len(same) and same.all():
            laid[: len(values)] = values[: len(rna)]
            return Profile(laid)
        if (places := shared_bases(bases, rna.sequence)) is None:
            share = same.mean() if len(same) else 0
            raise self._misfit(f"only {share:.0%} of its bases agree, and it does not align", rna)
        laid[places[:, 1]] = values[places[:, 0]]
        kept, given = (np.count_nonzero(~np.isnan(each)) for each in (laid, values))
        return Profile(
            laid,
            f"The reactivities are of another sequence, and were lifted over by alignment: "
            f"{kept:,} of {given:,} values lie on a base that both have.",
        )

    def _misfit(self, found: str, rna: Rna) -> FormatError:
        return FormatError(
            self.path,
            f"does not fit {rna.name} ({len(rna):,} nt): {found}. Give reactivities of the same "
            "sequence or, for a close strain's, give iris predict its FASTA as --probed-sequence.",
        )
