"""What the tab-separated tables that IRIS writes have in common."""

from collections.abc import Iterable

from iris_rna.model.rna import Span


def table_text(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = (["" if cell is None else str(cell) for cell in row] for row in rows)
    return "".join("\t".join(cells) + "\n" for cells in (header, *lines))


def spreadsheet_text(text: str) -> str:
    """One cell, which no spreadsheet takes for a formula or a quotation."""
    text = " ".join(text.split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@", '"')) else text


def ends(span: Span) -> tuple[int, int]:
    """Its first and last base, from 1. They take two cells: a spreadsheet reads 3-12 as a date."""
    return span.start + 1, span.end
