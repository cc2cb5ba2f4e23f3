"""The lines of a table as columns of text.

Polars' `read_csv` takes neither a name with a lone quote nor lines typed with spaces among lines
with tabs. Such lines are split by its string expressions, which are several times slower.
"""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from iris_rna.formats.text import ANY_SPACE, COMMENT, split_at, starts_with_a_name

BLANKS = " \t"
# After a quote, a separator is part of the field until the next quote or tab.
OPEN_QUOTE = r'"[^"\t]*'
# Words with single spaces between them, which trimming and single spacing leave as they are.
QUOTED_WORDS = r'"([^" \t]+( [^" \t]+)*)?"'
TEXT = pl.col("text")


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
    rows = _rows(text, separator, first_line, names)
    present = sorted({place for place in places if place is not None})
    is_csv = _is_csv(rows["text"], separator, has_quotes='"' in text)
    table = _read_as_csv(rows.filter(is_csv), separator, present)
    if not is_csv.all():
        table = table.vstack(_matched(rows.filter(~is_csv), separator, present)).sort("line")
    columns = (pl.lit("") if at is None else pl.col(str(at)).fill_null("") for at in places)
    return table.select(*(column.alias(str(n)) for n, column in enumerate(columns)), "line")


def _rows(text: str, separator: str, first_line: int, names: Collection[str]) -> pl.DataFrame:
    lines = pl.Series("text", [text]).str.split("\n").explode().str.strip_chars_start(BLANKS)
    rows = lines.to_frame().with_row_index("line", first_line)
    comments = [
        number
        for number, line in rows.filter(TEXT.str.contains('^"?#')).iter_rows()
        if COMMENT.match(line) and not starts_with_a_name(split_at(line, separator), names)
    ]
    is_empty = TEXT.str.contains(f'^(""|[{BLANKS}{separator}])*$')
    return rows.filter(~is_empty, ~pl.col("line").is_in(comments))


def _is_csv(lines: pl.Series, separator: str, has_quotes: bool) -> pl.Series:
    if has_quotes:
        field = rf'({QUOTED_WORDS}|[^"\t{separator}]*)'
        gap = f"[{BLANKS}]" if separator == ANY_SPACE else separator
        return lines.str.contains(f"^{field}({gap}{field})+$")
    has_tab = lines.str.contains("\t", literal=True)
    return has_tab if separator == "\t" else ~has_tab | (separator == ANY_SPACE)


def _read_as_csv(rows: pl.DataFrame, separator: str, places: list[int]) -> pl.DataFrame:
    # Without a header, the first row would set the table's width.
    header = separator.join(map(str, range(places[-1] + 1)))
    # Lines end in a separator, as Polars 1.30 may miss a line break after a quote.
    lines = pl.concat([pl.Series([header]), rows["text"], pl.Series([""])])
    data = lines.str.join(f"{separator}\n").cast(pl.Binary).item()
    fields = pl.read_csv(
        _single_spaced(data) if separator == ANY_SPACE else data,
        separator=separator,
        columns=places,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    if separator != ANY_SPACE and b" " in data:
        fields = fields.select(pl.all().str.strip_chars(" "))
    return fields.with_columns(rows["line"])


def _single_spaced(data: bytes) -> bytes:
    """A mask is five times as fast as Polars' `replace_all`."""
    letters = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    kept = letters != ord(" ")
    kept[1:] |= kept[:-1]
    return letters[kept].tobytes()


def _matched(rows: pl.DataFrame, separator: str, places: list[int]) -> pl.DataFrame:
    if separator in BLANKS:
        fields = TEXT.str.extract_all(rf"{OPEN_QUOTE}[^ \t]*|[^ \t]+")
        if separator == "\t":
            fields = pl.when(TEXT.str.contains("\t")).then(TEXT.str.split("\t")).otherwise(fields)
    else:
        ended = rf"[ \t]*({OPEN_QUOTE})?[^{separator}]*{separator}"
        fields = (TEXT + separator).str.extract_all(ended)
    picked = (TEXT.list.get(at, null_on_oob=True).alias(str(at)) for at in places)
    table = rows.select(fields).select(picked)
    field = pl.all()
    table = table.select(field.str.strip_suffix(separator).str.strip_chars(BLANKS))
    quoted = field.str.starts_with('"') & field.str.ends_with('"') & (field != '"')
    table = table.select(
        pl.when(quoted).then(field.str.strip_prefix('"').str.strip_suffix('"')).otherwise(field)
    )
    return table.select(field.str.replace_all("\t", " ", literal=True)).with_columns(rows["line"])
