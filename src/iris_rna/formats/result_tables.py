"""helices.tsv and domains.tsv. A range takes two columns: a spreadsheet reads 3-12 as a date."""

from collections.abc import Iterable
from string import ascii_uppercase

from iris_rna.formats.summary_table import spreadsheet_text
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.helix_list import ListedHelix

HELIX_COLUMNS = (
    "rna helix left_start left_end right_start right_end pairs probability "
    "read_free_probability reads states domain kind"
)
DOMAIN_COLUMNS = (
    "rna domain start end reads state proportion interval_low interval_high free_energy dot_bracket"
)


def _table(header: list[str], rna: str, rows: Iterable[Iterable[object]]) -> str:
    name = spreadsheet_text(rna)
    lines = ([name, *("" if cell is None else str(cell) for cell in row)] for row in rows)
    return "".join("\t".join(cells) + "\n" for cells in (header, *lines))


def helix_table(ensemble: Ensemble, helices: Iterable[ListedHelix]) -> str:
    files = ensemble.duplexes.files if len(ensemble.duplexes.files) > 1 else ()
    by_file = [spreadsheet_text(f"reads:{file}") for file in files]
    rows = (
        (
            number,
            *(end for strand in (h.left, h.right) for end in (strand.start + 1, strand.end)),
            len(h.left),
            h.probability,
            h.read_free_probability,
            h.reads if ensemble.helices else None,
            states,
            domain,
            kind,
            *h.reads_by_file[: len(files)],
        )
        for number, h, states, domain, kind in helices
    )
    return _table(HELIX_COLUMNS.split() + by_file, ensemble.rna, rows)


def domain_table(ensemble: Ensemble) -> str:
    rows = (
        (
            *(number, domain.span.start + 1, domain.span.end, domain.reads, letter),
            round(state.proportion, 4),
            *([round(end, 4) for end in state.interval] if state.interval else (None, None)),
            state.free_energy,
            state.dot_bracket,
        )
        for number, domain in enumerate(ensemble.domains, 1)
        for letter, state in zip(ascii_uppercase, domain.structures, strict=False)
    )
    return _table(DOMAIN_COLUMNS.split(), ensemble.rna, rows)
