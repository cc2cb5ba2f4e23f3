"""The known structures of archiveII, by family and without near copies."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iris_rna.formats.structures import read_structures
from iris_rna.model.structure import Pairs

DATA = Path(os.environ.get("IRIS_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
RIBOSOMAL = ("16s", "23s")  # never trained on: human 18S and 28S are the test
LONGEST = 800  # leaves out whole rRNAs, whose domains are listed too
WORD, MOST_SHARED = 8, 0.4  # 40% of 8-mers is about 90% identity


class Known(NamedTuple):
    sequence: str
    pairs: Pairs


def without_near_copies(rnas: list[Known]) -> list[Known]:
    kept, seen = [], np.zeros((4**WORD, len(rnas)), bool)
    for rna in rnas:
        codes = np.array(["ACGU".index(base) for base in rna.sequence])
        words = np.unique(np.convolve(codes, 4 ** np.arange(WORD), "valid"))
        if seen[words, : len(kept) + 1].mean(axis=0).max() <= MOST_SHARED:
            seen[words, len(kept)] = True
            kept.append(rna)
    return kept


@cache
def families() -> dict[str, list[Known]]:
    found: dict[str, list[Known]] = {}
    for record in read_structures(DATA / "structures" / "archiveII.dbn.gz"):
        sequence = record.sequence
        if len(sequence) <= LONGEST and set(sequence) <= set("ACGU") and len(record.pairs):
            found.setdefault(record.name.split("_")[0], []).append(Known(sequence, record.pairs))
    return {family: without_near_copies(found[family]) for family in sorted(found)}
