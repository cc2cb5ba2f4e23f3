"""summary.tsv"""

from collections.abc import Iterable
from pathlib import Path

from iris_rna.formats.tsv import spreadsheet_text, table_text
from iris_rna.model.summary import OK, SummaryRow

HEADER = "rna\tlength\treads\tstates\tproportions\texplained_share\tstatus\tdomains\tfolder\tnote"


def summary_text(rows: Iterable[SummaryRow]) -> str:
    cells = (
        (
            spreadsheet_text(row.rna),
            row.length,
            row.reads,
            len(row.proportions) if row.status == OK else None,
            ", ".join(f"{proportion:.3f}" for proportion in row.proportions),
            None if row.explained_share is None else f"{row.explained_share:.3f}",
            row.status,
            row.domains if row.status == OK else None,
            row.folder,
            spreadsheet_text(row.note),
        )
        for row in rows
    )
    return table_text(HEADER.split(), cells)


def read_summary(path: Path) -> list[SummaryRow]:
    rows = []
    for line in path.read_text("utf-8").splitlines()[1:]:
        rna, length, reads, _, shares, explained, status, domains, folder, note = line.split("\t")
        proportions = tuple(float(share) for share in shares.split(",") if share)
        details = (float(explained) if explained else None, int(domains or 0), folder, note)
        rna = rna[1:] if spreadsheet_text(rna[1:]) == rna else rna
        rows.append(SummaryRow(rna, int(length), int(reads), status, proportions, *details))
    return rows


def is_summary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(len(HEADER) + 2).strip() == HEADER.encode()
