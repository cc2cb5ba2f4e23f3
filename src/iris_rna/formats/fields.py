"""The lines of a table as columns of text.

Polars' `read_csv` takes neither runs of spaces between fields nor a name with a lone quote, so
its string expressions split the lines.
"""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from iris_rna.formats.text import ANY_SPACE, starts_with_a_name
from iris_rna.runtime.jit import jitted

BLANKS = " \t"
# After a quote, a separator is part of the field until the next quote or tab.
QUOTED = r'"[^"\t]*'


def split_table(
    text: str,
    separator: str,
    places: Sequence[int | None],
    first_line: int,
    names: Collection[str] = (),
) -> pl.DataFrame:
    """The fields at `places`, empty where a row has none, and then each row's `line` number.

    Comments and lines without content are no rows. `names` are references, which may start with #.
    """
    if separator == ANY_SPACE:
        text = _single_spaced(np.frombuffer(text.encode(), np.uint8)).tobytes().decode()
    line = pl.col("text")
    table = (
        pl.Series("text", [text])
        .str.split("\n")
        .explode()
        .str.strip_chars_start(BLANKS)
        .to_frame()
        .with_row_index("line", first_line)
        .filter(~line.str.contains(rf'^(""|[{BLANKS}{separator}])*$'))
        .with_columns(fields=_fields(line, separator))
    )
    if "#" in text:
        table = table.filter(~pl.col("line").is_in(_comments(table, names)))
    present = {
        at: pl.col("fields").list.get(at, null_on_oob=True) for at in places if at is not None
    }
    fields = table.select(field.alias(str(at)) for at, field in present.items())
    fields = fields.select(pl.all().fill_null("").str.strip_chars(BLANKS))
    if '"' in text:
        fields = fields.select(_unquoted(pl.col(name)) for name in fields.columns)
    return fields.select(
        *(
            (pl.lit("") if at is None else pl.col(str(at))).alias(f"{n}")
            for n, at in enumerate(places)
        ),
        table["line"],
    )


@jitted
def _single_spaced(text: NDArray[np.uint8]) -> NDArray[np.uint8]:
    result, filled, after_blank = np.empty_like(text), 0, False
    for letter in text:
        blank = letter == ord(" ") or letter == ord("\t")
        result[filled] = ord(" ") if blank else letter
        filled += not (blank and after_blank)
        after_blank = blank
    return result[:filled]


def _comments(table: pl.DataFrame, names: Collection[str]) -> list[int]:
    """The numbers of the lines that are comments."""
    marked = table.filter(pl.col("text").str.contains('^"?#'))
    fields = marked["fields"].list.eval(pl.element().str.strip_chars(f'"{BLANKS}'))
    return [
        number
        for number, row in zip(marked["line"].to_list(), fields.to_list(), strict=True)
        if not starts_with_a_name(row, names)
    ]


def _fields(line: pl.Expr, separator: str) -> pl.Expr:
    """Matching fields takes five times as long as splitting, so it is kept for uneven lines."""
    if separator == "\t":  # Lines typed with spaces may stand among lines with tabs.
        uneven = ~line.str.contains("\t", literal=True)
    else:
        uneven = line.str.contains(rf'(^|{separator})[ \t]*"[^"\t{separator}]*{separator}')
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
