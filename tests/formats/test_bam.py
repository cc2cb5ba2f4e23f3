"""Our scanner of BAM records against pysam."""

from array import array
from itertools import pairwise
from string import ascii_letters, digits, punctuation
from unittest.mock import patch

import numpy as np
import pysam
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from iris_rna.formats import bam
from iris_rna.formats.pieces import NO_NAME

CONTIGS = {"rna": 2**31 - 1, "5'UTR|a/b(c)": 300, "x;size=3": 1}
MATCHES = {pysam.CMATCH, pysam.CEQUAL, pysam.CDIFF}
USES_BASES = MATCHES | {pysam.CINS, pysam.CSOFT_CLIP}
INTEGERS = {"c": (-128, 127), "C": (0, 255), "s": (-(2**15), 2**15 - 1), "S": (0, 2**16 - 1)}
INTEGERS |= {"i": (-(2**31), 2**31 - 1), "I": (0, 2**32 - 1)}

words = st.text(ascii_letters + digits + punctuation, min_size=1, max_size=20)
# Values that spell a tag mislead a scanner that has lost its place.
other_values = st.one_of(
    *(st.tuples(st.integers(*limits), st.just(kind)) for kind, limits in INTEGERS.items()),
    st.tuples(st.floats(width=32), st.just("f")),
    st.tuples(st.sampled_from(ascii_letters), st.just("A")),
    st.tuples(words | st.sampled_from(["", "NHC7", "SAZrna,1,+,5M,0,0;"]), st.just("Z")),
    st.just(("1AE301", "H")),
    st.tuples(
        st.builds(array, st.sampled_from("bBhHiIf"), st.sampled_from([[], [0], list(b"NHC\7")])),
        st.none(),
    ),
)
hit_counts = st.sampled_from("cCsSiI").flatmap(
    lambda kind: st.tuples(st.integers(0, min(INTEGERS[kind][1], 2**31 - 1)), st.just(kind))
)
sa_entries = st.builds(
    "{},{},-,20S20M,255,{}".format, st.sampled_from(list(CONTIGS)), *[st.integers(1, 999)] * 2
)


@st.composite
def records(draw):
    """A record, and the entries of its SA tag."""
    record = pysam.AlignedSegment()
    record.query_name = draw(words | st.sampled_from(["*", ".", "n" * 254]))
    record.flag = draw(st.integers(0, 0xFFF))
    record.reference_id = draw(st.integers(-1, len(CONTIGS) - 1))
    record.reference_start = draw(st.integers(-1, 2**30))
    operations = draw(st.lists(st.tuples(st.integers(0, 8), st.integers(1, 9)), max_size=6))
    record.cigartuples = operations
    size = sum(length for code, length in operations if code in USES_BASES)
    if draw(st.booleans()):
        record.query_sequence = draw(st.text("=ACMGRSVTWYHKDBN", min_size=size, max_size=size))
    tags = draw(st.dictionaries(st.sampled_from(["AS", "HN", "NM", "SB"]), other_values))
    if draw(st.booleans()):
        tags["NH"] = draw(hit_counts)
    if entries := draw(st.lists(sa_entries, max_size=3)):
        tags["SA"] = ";".join(entries) + draw(st.sampled_from([";", ""])), "Z"
    for tag in draw(st.permutations(list(tags))):
        record.set_tag(tag, *tags[tag])
    return record, entries


def fnv_1a(name):
    value = 0xCBF29CE484222325
    for letter in name.encode():
        value = (value ^ letter) * 0x100000001B3 % 2**64
    return NO_NAME if name in ("*", ".") else value


def longest_match(record):
    """Its start and bases. pysam's aligned pairs would count padding as bases."""
    sequence, bases, at = record.query_sequence or "", [], 0
    for code, length in record.cigartuples or []:
        if code in MATCHES:
            bases.append(sequence[at : at + length])
        at += length * (code in USES_BASES)
    if record.reference_id < 0 or not bases:
        return None
    matches = zip(record.get_blocks(), bases, strict=True)
    (start, _), longest = max(matches, key=lambda match: len(match[1]))
    return record.reference_id, start, longest


def scanned(block):
    columns = [bam.CONTIG, bam.START, bam.FLAG, bam.HITS, bam.OTHER_PARTS]
    for row, (start, end) in enumerate(pairwise(block.cigars.first)):
        lengths, codes = np.divmod(block.cigars.operations[start:end], 16)
        operations = list(zip(codes.tolist(), lengths.tolist(), strict=True))
        fields = block.fields[row, columns].tolist()
        yield int(block.names[row]), *fields, operations, block.aligned_bases(row)


@seed(0)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(records(), max_size=6), st.integers(1, 600))
def test_the_scanner_sees_what_pysam_sees(tmp_path_factory, written, chunk_size):
    path = tmp_path_factory.getbasetemp() / "scanned.bam"
    header = pysam.AlignmentHeader.from_references(list(CONTIGS), list(CONTIGS.values()))
    with pysam.AlignmentFile(path, "wb", header=header) as file:
        for record, _ in written:
            file.write(record)
    with pysam.AlignmentFile(path) as file:
        assert bam.read_contigs(path) == dict(zip(file.references, file.lengths, strict=True))
        theirs = list(file)
    with patch.object(bam, "CHUNK_SIZE", chunk_size):
        blocks = [block for block, _ in bam.read_blocks(path)]

    assert [row for block in blocks for row in scanned(block)] == [
        (
            fnv_1a(record.query_name),
            record.reference_id,
            record.reference_start,
            record.flag,
            record.get_tag("NH") if record.has_tag("NH") else 0,
            len(entries),
            record.cigartuples or [],
            longest_match(record),
        )
        for record, (_, entries) in zip(theirs, written, strict=True)
    ]
    tags = (record.get_tag("SA") for record in theirs if record.has_tag("SA"))
    other_parts = b"".join(block.other_parts for block in blocks).decode()
    assert other_parts == "".join(tag.removesuffix(";") + ";" for tag in tags)
