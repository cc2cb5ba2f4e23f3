"""Reactivities in a table with named columns, such as ShapeMapper's and SEISMIC-RNA's."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from iris_rna.formats.columns import Header, plain
from iris_rna.formats.names import listing
from iris_rna.formats.reactivity_records import (
    STRANDS,
    Collector,
    Record,
    is_base,
    named_probe,
    number_in,
    read_position,
    read_value,
)
from iris_rna.formats.reactivity_rows import Lines, track_span, track_value
from iris_rna.formats.text import FilePath, split_at, whole_number
from iris_rna.runtime.errors import FormatError

POSITIONS = ("position", "pos", "nucleotide", "nt", "seqpos", "residue", "site", "coordinate")
BASES = ("base", "sequence", "seq", "nucleotide", "nt", "nuc", "residue", "ref", "refbase")
CONTIGS = ("chrom", "chr", "chromosome", "contig", "seqname", "seqnames", "seqid")
TRANSCRIPTS = ("transcript", "transcriptid", "rna", "reference", "ref", "gene", "geneid", "name")
# Best first. ShapeMapper's last column keeps the bases that fail its quality filters.
VALUES = (
    *("normprofile", "hqprofile", "reactivityprofile"),
    *("normalizedreactivity", "normalisedreactivity", "normreactivity", "reactivity"),
)
LIKELY_VALUE = re.compile(r"reactiv|shape|dms|1m7|2a3|^nai|^(value|score)s?$")
NO_VALUE = re.compile(
    r"err|std|^s[de]m?$|cover|^cov$|depth|inform|match|count|reads|pval|^(index|unnamed\d+|)$"
)
# SEISMIC-RNA has had three names for the reads that tell a match from a mutation.
INFORMATIVE = ("informative", "unambiguous", "informed")
GROUPED_DIGITS = re.compile(r"\d{1,3}([,.]\d{3})+")
FEWEST_INFORMATIVE = 100  # a rate of a few per cent means nothing from fewer reads


def _counts_up(fields: Sequence[str]) -> bool:
    numbers = [number for number in map(whole_number, fields) if number is not None]
    return len(numbers) == len(fields) and all(a < b for a, b in pairwise(numbers))


def _is_whole(field: str) -> bool:
    return whole_number(field) is not None


def _is_number(field: str) -> bool:
    return number_in(field) is not None


class NamedColumns:
    """What each column holds, judged by its name and by `sample`, the first rows."""

    def __init__(self, path: FilePath, heading: list[str], sample: list[list[str]]) -> None:
        self.path, self.heading, self.header = path, heading, Header(heading, sample)
        self.width = len(self.header.names)
        self._shown = [""] * (self.width - len(heading)) + heading
        self._columns = list(zip(*map(self._padded, sample), strict=False))
        self.start, self.end = self._find(("start", "chromstart")), self._find(("end", "chromend"))
        self.position = self._find(POSITIONS, _is_whole)
        self.base = self._find(BASES, is_base)
        self.contig, self.strand = self._find(CONTIGS), self._find(("strand",))
        self.transcript = self._find(TRANSCRIPTS, lambda f: not (is_base(f) or _is_number(f)))
        self.mutated, self.informative = self._find(("mutated",)), self._find(INFORMATIVE)
        self.is_track = None not in (self.start, self.end) and self.position is None
        self.values = self._value_columns()
        if self.position is None and not self.is_track:
            others = range(self.header.has_index, self.width)
            self.position = next((at for at in others if self._is_counter(at)), None)
            named = any(self._is_named_value(at) for at in self.values)
            self.fits = named or (len(self.values) == 1 and self.header.has_index)
        else:
            self.fits = True

    def _padded(self, fields: list[str]) -> list[str]:
        return fields + [""] * (self.width - len(fields))

    def _find(self, names: Sequence[str], holds: Callable[[str], bool] = bool) -> int | None:
        places = (self.header.find(name) for name in names)
        return next(
            (at for at in places if at is not None and any(map(holds, self._columns[at]))), None
        )

    def _is_counter(self, at: int) -> bool:
        return len(self._columns[at]) > 2 and _counts_up(self._columns[at])

    def _is_named_value(self, at: int) -> bool:
        return self.header.names[at] in VALUES or bool(LIKELY_VALUE.search(self.header.names[at]))

    def _value_columns(self) -> list[int]:
        names = self.header.names
        taken = (self.start, self.end, self.position, self.contig, self.strand)
        free = [
            at
            for at in range(self.header.has_index, self.width)
            if at not in taken and not self._is_counter(at)
        ]
        if best := [names.index(n) for n in VALUES if n in names and names.index(n) in free]:
            return best[:1]
        free = [at for at in free if any(map(_is_number, self._columns[at]))]
        free = [at for at in free if not NO_VALUE.search(names[at])]
        return [at for at in free if self._is_named_value(at)] or free

    @property
    def probe(self) -> str | None:
        return named_probe(self._shown[self.values[0]]) if len(self.values) == 1 else None

    def _value(self, fields: list[str], line: int) -> float:
        if self.mutated is not None and self.informative is not None:
            if GROUPED_DIGITS.fullmatch(count := fields[self.informative]):
                cause = f"write {count} reads without a mark between thousands."
                raise FormatError(self.path, cause, line)
            mutated, reads = (
                read_value(self.path, fields[at], line) for at in (self.mutated, self.informative)
            )
            return mutated / reads if reads >= FEWEST_INFORMATIVE else math.nan
        if len(self.values) != 1:
            names = listing([self._shown[at] for at in self.values] or self.heading)
            cause = f"cannot tell which of {names} has the reactivities. Name it 'reactivity'."
            raise FormatError(self.path, cause)
        return (track_value if self.is_track else read_value)(
            self.path, fields[self.values[0]], line
        )

    def _span(self, fields: list[str], line: int, count: int) -> tuple[int, int]:
        if self.is_track and self.start is not None and self.end is not None:
            return track_span(self.path, fields[self.start], fields[self.end], line)
        if self.position is not None:
            field = fields[self.position]
            count = read_position(self.path, field, "a position counted from 1", line)
        elif self.header.has_index:
            first, label = (whole_number(field) for field in (self._columns[0][0], fields[0]))
            # pandas labels rows from 0 and R from 1, so labels place nothing once rows are gone.
            if first is not None and (first > 1 or label != first + count - 1):
                cause = (
                    "rows are left out, and no column gives positions. Add one, named 'position'."
                )
                raise FormatError(self.path, cause, line)
        return count - 1, count

    def records(self, lines: Lines, separator: str) -> Iterator[Record]:
        collector, counts = Collector(self.path), dict[str, int]()
        for number, line in lines:
            if (fields := split_at(line, separator)) == self.heading:
                continue
            if any(fields[self.width :]):
                raise FormatError(self.path, "this row has more fields than the header.", number)
            fields = self._padded(fields)
            base, contig, transcript, strand = (
                "" if at is None else fields[at]
                for at in (self.base, self.contig, self.transcript, self.strand)
            )
            if self.is_track and self.header.find("name") == self.transcript:
                transcript = ""  # BED's label for the row
            name, transcript = (contig, transcript) if contig else (transcript, "")
            counts[name] = counts.get(name, 0) + 1
            span, value = self._span(fields, number, counts[name]), self._value(fields, number)
            strand = strand if strand in STRANDS else ""
            collector.add(number, *span, value, base, name, transcript, strand)
        return collector.records(whole=self.position is None and not self.is_track)


def without_clusters(path: FilePath, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """SEISMIC-RNA's table of clusters, under its four header rows, as one of all reads.

    Each way of clustering shares out the same reads, so the columns of any one add up to all.
    """
    rows = [(number, split_at(line, ",")) for number, line in lines]
    if len(rows) < 5 or any(len(fields) != len(rows[0][1]) for _, fields in rows):
        raise FormatError(path, "this table of clusters is not whole.")
    relationships, clusterings = ([plain(field) for field in row] for _, row in rows[:2])
    chosen = [at for at, k in enumerate(clusterings) if at > 1 and k == clusterings[2]]
    kinds = [[at for at in chosen if relationships[at] in n] for n in (["mutated"], INFORMATIVE)]
    if not all(kinds):
        raise FormatError(path, "has no counts of Mutated and Informative reads.")
    summed = [(rows[0][0], "Position,Base,Mutated,Informative")]
    for number, fields in rows[4:]:
        sums = (sum(read_value(path, fields[at], number) for at in kind) for kind in kinds)
        summed.append((number, ",".join([*fields[:2], *(f"{each:.4f}" for each in sums)])))
    return summed
