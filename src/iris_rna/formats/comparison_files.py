"""A comparison's stored counts and result, and its tables."""

from os import PathLike
from pathlib import Path

from iris_rna.formats.ensemble_json import read_stored, stored_bytes
from iris_rna.formats.file_names import CHANGES, COMPARISON, SWITCH_CHANGES
from iris_rna.formats.tsv import ends, spreadsheet_text, table_text
from iris_rna.model.comparison import Comparison, Counted, Effect, Place

CHANGE_COLUMNS = (
    "group rna1 start1 end1 rna2 start2 end2 condition log2_fold_change q_value "
    "interval_low interval_high kind listed_in"
)
SIDE_COLUMNS = "group start1 end1 start2 end2 proportion proportion_low proportion_high"
SWITCH_COLUMNS = "rna switch condition log2_odds_change q_value interval_low interval_high"


def read_counts(path: Path) -> Counted:
    return read_stored(path, Counted)


def read_comparison(path: str | PathLike[str]) -> Comparison:
    return read_stored(Path(path) / COMPARISON if Path(path).is_dir() else path, Comparison)


def _effect(effect: Effect) -> tuple:
    return spreadsheet_text(effect.condition), effect.log2_change, effect.q_value, *effect.interval


def _place(place: Place) -> tuple:
    first, second = spreadsheet_text(place.rna1), spreadsheet_text(place.rna2)
    return place.group, first, *ends(place.left), second, *ends(place.right)


def change_table(comparison: Comparison) -> str:
    by_sample = [spreadsheet_text(f"reads:{name}") for name in comparison.samples]
    rows = (
        (
            *_place(each.place),
            *_effect(each),
            each.place.kind,
            "interactions.tsv" if each.place.between else "duplexes.tsv",
            *each.reads,
        )
        for each in comparison.changes
    )
    return table_text(CHANGE_COLUMNS.split() + by_sample, rows)


def switch_table(comparison: Comparison) -> str:
    """A row per switch and condition. The first condition's has no change."""
    names = [condition.name for condition in comparison.conditions]
    rows = {}
    for change in comparison.switch_changes:
        reference = (spreadsheet_text(names[0]), *[None] * 4)
        for at, effect in ((0, reference), (names.index(change.condition), _effect(change))):
            row = [spreadsheet_text(change.rna), change.number, *effect]
            for side in change.sides:
                shares = (side.proportions[at], *(side.intervals[at] or (None, None)))
                row += [side.group, *ends(side.left), *ends(side.right)]
                row += [each and round(each, 4) for each in shares]
            rows[change.rna, change.number, at] = row
    sides = [f"{side}_{column}" for side in "ab" for column in SIDE_COLUMNS.split()]
    return table_text(SWITCH_COLUMNS.split() + sides, (rows[key] for key in sorted(rows)))


def comparison_files(comparison: Comparison) -> dict[str, str]:
    return {
        CHANGES: change_table(comparison),
        SWITCH_CHANGES: switch_table(comparison),
        COMPARISON: stored_bytes(comparison).decode(),
    }
