"""The stored groups between RNAs, their tables, and their BEDPE for IGV."""

from collections import Counter
from os import PathLike
from pathlib import Path

from iris_rna.formats.ensemble_json import read_stored, stored_bytes
from iris_rna.formats.file_names import (
    INTERACTION_TABLE,
    INTERACTION_TRACK,
    INTERACTIONS,
    RNA_PAIRS,
)
from iris_rna.formats.result_tables import CONTROL_COLUMNS, SHARED_GROUP_COLUMNS
from iris_rna.formats.structure_exports import one_word
from iris_rna.formats.tsv import ends, spreadsheet_text, table_text
from iris_rna.model.interactions import Arm, Interactions

COLUMNS = [*SHARED_GROUP_COLUMNS.split(), "competes1", "competes2"]
PAIR_COLUMNS = "rna1 rna2 reads expected duplexes contacts"


def read_interactions(path: str | PathLike[str]) -> Interactions:
    return read_stored(Path(path) / INTERACTIONS if Path(path).is_dir() else path, Interactions)


def _helices(arm: Arm) -> str:
    return ",".join(f"{left}/{right}" for left, right in arm.competes_with)


def interaction_table(found: Interactions) -> str:
    controlled = CONTROL_COLUMNS if any(g.control_reads is not None for g in found.groups) else []
    by_sample = [spreadsheet_text(f"reads:{name}") for name in found.samples]
    rows = (
        (
            g.number,
            *(c for a in g.arms for c in (spreadsheet_text(a.rna), *ends(a.span))),
            *(g.reads, g.expected, g.q_value, g.kind, g.hybrid, ",".join(map(str, g.conflicts))),
            *map(_helices, g.arms),
            *(getattr(g, column) for column in controlled),
            *g.reads_by_sample,
        )
        for g in found.groups
    )
    return table_text(COLUMNS + controlled + by_sample, rows)


def is_interaction_table(path: Path) -> bool:
    start = "\t".join(COLUMNS).encode()
    with path.open("rb") as file:
        return file.read(len(start)) == start


def pair_table(found: Interactions) -> str:
    kinds = Counter((group.rnas, group.kind) for group in found.significant)
    rows = (
        (
            *map(spreadsheet_text, pair.rnas),
            *(pair.reads, pair.expected, kinds[pair.rnas, "duplex"], kinds[pair.rnas, "contact"]),
        )
        for pair in found.pairs
    )
    return table_text(PAIR_COLUMNS.split(), rows)


def interaction_track(found: Interactions) -> str:
    """The significant groups, on the sequences of the FASTA, with their reads as the score."""
    lines = []
    for group in found.significant:
        (one, first, a), (other, second, b) = (arm.on_reference for arm in group.arms)
        name = f"{group.kind}_{group.number}"
        cells = (one_word(one), *first, one_word(other), *second, name, group.reads, a, b)
        lines.append("\t".join(map(str, cells)) + "\n")
    return "".join(lines)


def interaction_files(found: Interactions) -> dict[str, str]:
    """Without reads there is only the table's header, and without a significant group no track."""
    files = {INTERACTION_TABLE: interaction_table(found)}
    if found.reads:
        files |= {RNA_PAIRS: pair_table(found), INTERACTIONS: stored_bytes(found).decode()}
    return files | ({INTERACTION_TRACK: interaction_track(found)} if found.significant else {})
