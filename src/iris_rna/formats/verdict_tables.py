"""The tables of `iris support`."""

from iris_rna.formats.result_tables import table_text
from iris_rna.formats.summary_table import spreadsheet_text
from iris_rna.model.verdict import Verdicts

HELIX_COLUMNS = (
    "rna structure rank score helix left_start left_end right_start right_end pairs reads "
    "expected enrichment q_value"
)
GROUP_COLUMNS = "rna structure rank group start1 end1 start2 end2 reads q_value kind verdict"


def support_table(verdicts: Verdicts) -> str:
    rows = (
        (
            *(
                spreadsheet_text(verdicts.rna),
                spreadsheet_text(each.name),
                rank,
                each.score,
                number,
            ),
            *(h.left.start + 1, h.left.end, h.right.start + 1, h.right.end),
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
            *(g.left.start + 1, g.left.end, g.right.start + 1, g.right.end),
            *(g.reads, g.q_value, g.kind, how),
        )
        for rank, each in enumerate(verdicts.structures, 1)
        for g, how in ((missed.group, missed.how) for missed in each.missed)
    )
    return table_text(GROUP_COLUMNS.split(), rows)
