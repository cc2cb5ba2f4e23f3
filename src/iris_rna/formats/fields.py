"""The lines of a table as columns of text.

Polars' `read_csv` takes neither runs of spaces between fields nor a name with a lone quote, so
its string expressions split the lines.
"""

import polars as pl

from iris_rna.formats.text import ANY_SPACE

BLANKS = " \t"
# After a quote, a separator is part of the field until the next quote or tab.
QUOTED = r'"[^"\t]*'


def split_table(text: str, separator: str, width: int, first_line: int) -> pl.DataFrame:
    """`width` columns, empty where a row is short, and then each row's `line` number.

    Comments and lines without content are no rows.
    """
    line = pl.col("text")
    fields = (pl.col("fields").list.get(n, null_on_oob=True).alias(str(n)) for n in range(width))
    table = (
        pl.Series("text", [text])
        .str.split("\n")
        .explode()
        .str.strip_chars_start(BLANKS)
        .to_frame()
        .with_row_index("line", first_line)
        .filter(~line.str.contains(rf'^(""|[{BLANKS}{separator}])*$'))
        .with_columns(fields=_fields(line, separator))
        .select(*fields, "line")
        .with_columns(pl.exclude("line").fill_null("").str.strip_chars(BLANKS))
    )
    if '"' in text:
        table = table.with_columns(_unquoted(pl.nth(n)) for n in range(width))
    return table.filter(~pl.first().str.starts_with("#"))


def _fields(line: pl.Expr, separator: str) -> pl.Expr:
    """Matching fields takes five times as long as splitting, so it is kept for uneven lines."""
    quoted_separator = line.str.contains(rf'(^|{separator})[ \t]*"[^"\t{separator}]*{separator}')
    if separator == "\t":  # Lines typed with spaces may stand among lines with tabs.
        uneven = ~line.str.contains("\t", literal=True)
    elif separator == ANY_SPACE:
        uneven = line.str.contains(r"\t|  ") | quoted_separator
    else:
        uneven = quoted_separator
    matched = _matched_fields(pl.when(uneven).then(line), separator)
    return matched.fill_null(line.str.split(separator))


def _matched_fields(line: pl.Expr, separator: str) -> pl.Expr:
    if separator in BLANKS:
        return line.str.extract_all(rf"{QUOTED}[^ \t]*|[^ \t]+")
    ended = (line + separator).str.extract_all(rf"[ \t]*({QUOTED})?[^{separator}]*{separator}")
    return ended.list.eval(pl.element().str.strip_suffix(separator))


def _unquoted(field: pl.Expr) -> pl.Expr:
    quoted = field.str.starts_with('"') & field.str.ends_with('"') & (field != '"')
    return pl.when(quoted).then(field.str.strip_prefix('"').str.strip_suffix('"')).otherwise(field)
