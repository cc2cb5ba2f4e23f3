"""The columns of each table of duplexes, and the names that headers give them."""

import re

from iris_rna.formats.layout import Column, Fields, TableFormat, is_number
from iris_rna.formats.pieces import JUNCTIONS, KARR_TABLE

STRANDS = {"+": 1, "-": -1}
STRANDS_OR_NONE = STRANDS | {".": 0, "*": 0, "": 0}
CIGAR = re.compile(r"(-?\d+[A-Za-z=])+")
READ = "read_id read_name readname qname read name id"
REFERENCE = "chrom chr chromosome seqnames seqname seqid contig rna reference ref transcript"
JUICER_FIELDS = 11


def _of_arm(arm: int, stems: str) -> str:
    """start1, startA, left_start and so on."""
    letter, side = ("a", "left") if arm == 1 else ("b", "right")
    forms = (f"{{}}{arm}", f"{{}}{letter}", f"{{}}{side}", f"{side}{{}}", f"arm{arm}{{}}")
    return " ".join(form.format(stem) for stem in stems.split() for form in forms)


def _reference(arm: int) -> Column:
    return Column(f"{_of_arm(arm, f'{REFERENCE} gene name')} {REFERENCE}")


def _number(arm: int, stems: str) -> Column:
    return Column(_of_arm(arm, stems), is_number)


def _strand(arm: int) -> Column:
    return Column(f"{_of_arm(arm, 'strand')} strand", STRANDS_OR_NONE.__contains__, required=False)


def _is_number_or_none(field: str) -> bool:
    return field in (".", "-1") or is_number(field)


def _is_cigar(field: str) -> bool:
    return CIGAR.fullmatch(field) is not None


def _junction_side(side: str) -> tuple[Column, ...]:
    return (
        Column(f"chr_{side}"),
        Column(f"brkpt_{side}", is_number, required=False),
        Column(f"strand_{side}", STRANDS.__contains__),
    )


def _hyb_arm(arm: int) -> tuple[Column, ...]:
    def names(*stems: str) -> str:
        return " ".join(f"seg{arm}_{stem} {_of_arm(arm, stem)}" for stem in stems)

    return (
        Column(names("ref_name", "ref", "rna", "gene", "transcript")),
        Column(names("read_start"), _is_number_or_none),
        Column(names("read_end"), _is_number_or_none),
        Column(names("ref_start", "start"), is_number),
        Column(names("ref_end", "end"), is_number),
        Column(names("score", "evalue"), required=False),
    )


def _bedpe_arm(arm: int) -> tuple[Column, ...]:
    return (
        _reference(arm),
        Column(_of_arm(arm, "start chromstart"), _is_number_or_none),
        Column(_of_arm(arm, "end chromend stop"), _is_number_or_none),
    )


def _juicer_side(arm: int) -> tuple[Column, ...]:
    strand = Column(_of_arm(arm, "str strand"), required=False)
    return strand, _reference(arm), _number(arm, "pos position"), _number(arm, "frag fragment")


def _looks_like_bedpe(fields: Fields) -> bool:
    return any(is_number(fields[start]) and is_number(fields[start + 1]) for start in (1, 4))


def _looks_like_karr(fields: Fields) -> bool:
    return fields[11:13] in (["L", "R"], ["R", "L"])


def _looks_like_pairs(fields: Fields) -> bool:
    """Without strands, it differs from BED in that its two references are of one kind."""
    after = fields[5:7]
    if _looks_like_karr(fields):
        return False
    if len(after) == 2:
        return all(field in STRANDS_OR_NONE for field in after)
    return not any(after) and is_number(fields[1]) == is_number(fields[3])


_POINTS = (
    Column(READ, required=False),
    *(column for arm in (1, 2) for column in (_reference(arm), _number(arm, "pos position"))),
    _strand(1),
    _strand(2),
)

JUNCTION = TableFormat(
    kind=JUNCTIONS,
    columns=(
        *_junction_side("donorA"),
        *_junction_side("acceptorB"),
        *(
            Column(name, required=False)
            for name in ("junction_type", "repeat_left_lenA", "repeat_right_lenB", READ)
        ),
        *(
            column
            for side in "AB"
            for column in (
                Column(f"start_aln{side}", is_number),
                Column(f"cigar_aln{side}", _is_cigar),
            )
        ),
    ),
)
HYB = TableFormat(
    kind="a .hyb file",
    columns=(
        Column(READ, required=False),
        Column("seq sequence", required=False),
        Column("energy dG", required=False),
        *_hyb_arm(1),
        *_hyb_arm(2),
        Column("flags", required=False),
    ),
    looks_right=lambda fields: not is_number(fields[1]),
)
JUICER = TableFormat(
    kind="a Juicer medium file",
    columns=(Column(READ, required=False), *_juicer_side(1), *_juicer_side(2)),
    looks_right=lambda fields: len(fields) == JUICER_FIELDS and all(map(is_number, fields[9:])),
)
BEDPE = TableFormat(
    kind="a BEDPE file",
    columns=(
        *_bedpe_arm(1),
        *_bedpe_arm(2),
        Column(READ, required=False),
        Column("score", required=False),
        _strand(1),
        _strand(2),
        Column("iris", required=False),
    ),
    named_columns=("count reads read_count n_reads num_reads", "width1"),
    looks_right=_looks_like_bedpe,
)
KARR = TableFormat(
    kind=KARR_TABLE,
    columns=(
        *_POINTS,
        *(Column(f"mapq{arm}", required=False) for arm in (1, 2)),
        *(_number(arm, "length len") for arm in (1, 2)),
        *(Column(f"side{arm}", ("L", "R").__contains__, required=False) for arm in (1, 2)),
        Column("swapped", required=False),
    ),
    looks_right=_looks_like_karr,
)
PAIRS = TableFormat(
    kind="a .pairs file",
    columns=_POINTS,
    named_columns=("pair_type",),
    looks_right=_looks_like_pairs,
)
