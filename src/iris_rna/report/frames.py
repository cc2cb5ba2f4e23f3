"""A result's tables as Polars data frames, with the rows, columns and numbers of its files."""

from collections.abc import Callable
from typing import Any

import polars as pl

from iris_rna.analysis.duplex_groups import with_groups
from iris_rna.formats.comparison_files import change_table, switch_table
from iris_rna.formats.interaction_files import interaction_table, pair_table
from iris_rna.formats.result_tables import domain_table, group_table, helix_table
from iris_rna.formats.verdict_tables import missed_table, support_table
from iris_rna.model.comparison import Comparison
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.helix_list import list_helices
from iris_rna.model.interactions import Interactions
from iris_rna.model.settings import one_of
from iris_rna.model.verdict import Verdicts

TABLES: dict[type, dict[str, Callable[[Any], str]]] = {
    Ensemble: {
        "helices": lambda ensemble: helix_table(ensemble, list_helices(ensemble)),
        "groups": lambda ensemble: group_table(with_groups(ensemble)),
        "domains": domain_table,
    },
    Comparison: {"changes": change_table, "switches": switch_table},
    Interactions: {"groups": interaction_table, "pairs": pair_table},
    Verdicts: {"helices": support_table, "groups": missed_table},
}
NAMES = ["rna", "rna1", "rna2", "condition", "structure"]
TEXTS = (
    "kind hybrid conflicts switches competes1 competes2 states state dot_bracket verdict listed_in"
)
REALS = r"expected|q_value|probability|stability|proportion|interval|log2|enrichment|energy|score"


def _typed(column: pl.Series) -> pl.Series:
    if column.name in NAMES:
        return column.str.replace(r"^'([-=+@\"])", "$1")  # a spreadsheet's guard
    if column.name in TEXTS.split():
        return column
    is_real = any(part in column.name for part in REALS.split("|")) and ":" not in column.name
    return column.cast(pl.Float64 if is_real else pl.Int64)


def frame(result: Any, kind: str) -> pl.DataFrame:
    tables = TABLES[type(result)]
    text = tables[one_of(tuple(tables), kind, "The kind of table")](result)
    cells = pl.read_csv(text.encode(), separator="\t", quote_char=None, infer_schema=False)
    return pl.DataFrame(list(map(_typed, cells)))
