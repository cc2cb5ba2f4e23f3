"""The tables of one RNA."""

from collections.abc import Iterable, Sequence
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.tsv import ends, spreadsheet_text, table_text
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import Ensemble, Helix
from iris_rna.model.helix_list import ListedHelix

HELIX_COLUMNS = (
    "rna helix left_start left_end right_start right_end pairs probability "
    "read_free_probability reads states domain kind hybrid"
)
DOMAIN_COLUMNS = (
    "rna domain start end reads state proportion interval_low interval_high free_energy dot_bracket"
)
SHARED_GROUP_COLUMNS = (
    "group rna1 start1 end1 rna2 start2 end2 reads expected q_value kind hybrid conflicts"
)
GROUP_COLUMNS = f"{SHARED_GROUP_COLUMNS} probability stability switches"
CONTROL_COLUMNS = ["control_reads", "enrichment"]
GROUP_READS_COLUMNS = "group sample read start1 end1 start2 end2 reads"


def _table(header: list[str], rna: str, rows: Iterable[Iterable[object]]) -> str:
    name = spreadsheet_text(rna)
    return table_text(header, ((name, *row) for row in rows))


def group_table(ensemble: Ensemble) -> str:
    name, conflicts = spreadsheet_text(ensemble.rna), ensemble.conflicts_of()
    switches = [switch.groups for switch in ensemble.switches if switch.groups]
    by_sample = [spreadsheet_text(f"reads:{sample.name}") for sample in ensemble.duplexes.samples]
    controlled = CONTROL_COLUMNS if "control" in ensemble.parameters else []
    rows = (
        (
            g.number,
            *(name, *ends(g.left), name, *ends(g.right)),
            *(g.reads, g.expected, g.q_value, g.kind, g.hybrid),
            ",".join(map(str, conflicts[g.number])),
            *(g.probability, g.stability),
            ",".join(str(sum(both) - g.number) for both in switches if g.number in both),
            *(getattr(g, column) for column in controlled),
            *g.reads_by_sample,
        )
        for g in ensemble.groups
    )
    return table_text(GROUP_COLUMNS.split() + controlled + by_sample, rows)


def group_reads_table(duplexes: Duplexes, numbers: NDArray, names: Sequence[str]) -> str:
    """A row for each of `duplexes` that has a group's number."""
    samples = [spreadsheet_text(sample.name) for sample in duplexes.samples]
    rows = np.argsort(numbers, kind="stable")[np.count_nonzero(numbers == 0) :]
    cells = zip(
        numbers[rows].tolist(),
        (samples[sample] for sample in duplexes.sample[rows]),
        (spreadsheet_text(names[row]) for row in rows),
        *(duplexes.arms[rows] + (1, 0, 1, 0)).T.tolist(),
        duplexes.counts[rows].tolist(),
        strict=True,
    )
    return table_text(GROUP_READS_COLUMNS.split(), cells)


def _hybrid(helix: Helix) -> str:
    """A dot-bracket over one strand, "&", and the other."""
    paired = set(helix.pairs.ravel().tolist())
    return "&".join(
        "".join(bracket if base in paired else "." for base in range(*strand))
        for strand, bracket in ((helix.left, "("), (helix.right, ")"))
    )


def helix_table(ensemble: Ensemble, helices: Iterable[ListedHelix]) -> str:
    files = ensemble.duplexes.files if len(ensemble.duplexes.files) > 1 else ()
    by_file = [spreadsheet_text(f"reads:{file}") for file in files]
    rows = (
        (
            number,
            *ends(h.left),
            *ends(h.right),
            len(h.pairs),
            h.probability,
            h.read_free_probability,
            h.reads if ensemble.helices else None,
            states,
            domain,
            kind,
            _hybrid(h),
            *h.reads_by_file[: len(files)],
        )
        for number, h, states, domain, kind, _ in helices
    )
    return _table(HELIX_COLUMNS.split() + by_file, ensemble.rna, rows)


def domain_table(ensemble: Ensemble) -> str:
    rows = (
        (
            *(number, *ends(domain.span), domain.reads, letter),
            round(state.proportion, 4),
            *([round(end, 4) for end in state.interval] if state.interval else (None, None)),
            state.free_energy,
            state.dot_bracket,
        )
        for number, domain in enumerate(ensemble.domains, 1)
        for letter, state in zip(ascii_uppercase, domain.structures, strict=False)
    )
    return _table(DOMAIN_COLUMNS.split(), ensemble.rna, rows)
