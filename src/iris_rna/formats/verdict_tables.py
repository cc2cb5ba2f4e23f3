"""The tables of `iris support`."""

from iris_rna.formats.tsv import ends, spreadsheet_text, table_text
from iris_rna.model.verdict import Verdicts

HELIX_COLUMNS = (
    "rna structure rank score helix left_start left_end right_start right_end pairs reads "
    "expected enrichment q_value"
)
GROUP_COLUMNS = "rna structure rank group start1 end1 start2 end2 reads q_value kind verdict"


def support_table(verdicts: Verdicts) -> str:
    rows = (
        (
            *(spreadsheet_text(verdicts.rna), spreadsheet_text(each.name), rank, each.score),
            *(number, *ends(h.left), *ends(h.right)),
            *(h.pairs, h.reads, h.expected, h.enrichment, h.q_value),
        )
        for rank, each in enumerate(verdicts.structures, 1)
        for number, h in enumerate(each.helices, 1)
    )
    return table_text(HELIX_COLUMNS.split(), rows)


def missed_table(verdicts: Verdicts) -> str:
    rows = (
        (
            *(spreadsheet_text(verdicts.rna), spreadsheet_text(each.name), rank, g.number),
            *(*ends(g.left), *ends(g.right), g.reads, g.q_value, g.kind, how),
        )
        for rank, each in enumerate(verdicts.structures, 1)
        for g, how in ((missed.group, missed.how) for missed in each.missed)
    )
    return table_text(GROUP_COLUMNS.split(), rows)
