"""Reactivity profiles of RNAs whose structure is known."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from archive import DATA
from numpy.typing import NDArray

from iris_rna import Rna, read_fasta
from iris_rna.formats.reactivity import read_reactivity
from iris_rna.formats.structures import read_structure, read_structures
from iris_rna.model.structure import Pairs

# Profiles of one molecule or its homologues, by parts of their names, are held out together.
HOMOLOGUES = {
    "5S": ("5SRRNA", "5S_rRNA"),
    "16S": ("4WY16S", "16S_rRNA"),
    "adenine riboswitch": ("ADDRSW", "Adenine"),
    "group I intron": ("TRP4P6", "Group_I_", "group_I_"),
    "HCV": ("HCVDM2", "Hepatitis_C"),
    "tRNA": ("TRNAPH", "tRNA"),
}


class Profile(NamedTuple):
    molecule: str
    probe: str
    sequence: str
    reactivity: NDArray
    pairs: Pairs


def _shape_and_dms() -> Iterator[Profile]:
    for folder in sorted((DATA / "structures" / "probing").iterdir()):
        (rna,), (path,) = read_fasta(folder / f"{folder.name}.fa"), folder.glob("*.shape")
        # Some files stop short of the RNA's end, which `read_reactivity` refuses.
        positions, values = np.loadtxt(path, unpack=True)
        reactivity = np.full(len(rna), np.nan)
        reactivity[positions.astype(int) - 1] = np.where(values > -500, values, np.nan)
        groups = (name for name, parts in HOMOLOGUES.items() if any(p in rna.name for p in parts))
        known = read_structure(folder / "known.pairs.tsv", rna)
        yield Profile(next(groups, rna.name), path.stem, rna.sequence, reactivity, known)


def _icshape() -> Iterator[Profile]:
    for name in ("18S", "28S"):
        folder = DATA / "molecules" / name
        (rna,) = read_fasta(folder / f"{name}.fa")
        reactivity = read_reactivity(folder / "icSHAPE_HEK293.shape", rna)
        known = read_structure(folder / "known.pairs.tsv", rna)
        yield Profile(name, "icSHAPE", rna.sequence, reactivity, known)
    for record in read_structures(DATA / "paper" / "icshape-training.dbn"):
        rna, family = Rna(record.name, record.sequence), record.name.split("|")[1][:7]
        reactivity = read_reactivity(DATA / "paper" / "icSHAPE.out", rna)
        yield Profile(family, "icSHAPE", rna.sequence, reactivity, record.pairs)


def profiles() -> list[Profile]:
    return [*_shape_and_dms(), *_icshape()]
