"""Finding a table's columns by the names in its header."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

# What pandas, R and readr call a column of row labels, once `plain` has seen it.
INDEX_NAME = re.compile(r"(unnamed\d+|index|rownames?|rn)?")
READR_INDEX = "...1"


@lru_cache(1024)
def plain(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower())


def is_numbered(fields: Sequence[str]) -> bool:
    """Whether a line is the header that pandas gives to columns without names: 0, 1, 2, ..."""
    numbers = fields[1:] if fields[0] == "" else fields
    return len(numbers) > 2 and all(field == str(at) for at, field in enumerate(numbers))


def lacks_index_name(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether rows start with a label that has no field in the header, as R writes them."""
    longer = [row for row in rows if len(row) == len(heading) + 1]
    labels = {row[0] for row in longer}
    return 2 * len(longer) > len(rows) and len(labels) == len(longer)


class Header:
    """The name of each field of a row. Give `rows`, the first few, to allow for R's row labels."""

    def __init__(self, heading: Sequence[str], rows: Sequence[Sequence[str]] = ()) -> None:
        names = [""] * lacks_index_name(heading, rows) + list(heading)
        self.has_index = names[0] == READR_INDEX or bool(INDEX_NAME.fullmatch(plain(names[0])))
        self.names = [plain(name) for name in _numbered_twins(names)]
        self._places = {name: at for at, name in reversed(list(enumerate(self.names)))}

    def find(self, *names: str) -> int | None:
        """The place in a row of the first of `names` that the header has."""
        return next((self._places[n] for n in map(plain, names) if n in self._places), None)


def _numbered_twins(names: list[str]) -> list[str]:
    """start1 and start2 for a name that is there twice. pandas and R call the second start.1."""
    known = set(names)
    stems = [
        name.removesuffix(".1") if name.removesuffix(".1") in known else name for name in names
    ]
    counts, last = Counter(stems), {stem: at for at, stem in enumerate(stems)}
    return [
        f"{stem}{1 + (at == last[stem])}" if stem and counts[stem] == 2 else stem
        for at, stem in enumerate(stems)
    ]
