"""Turner's model with corrections that were trained on known structures."""

import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import (
    MAX_LOOP,
    MIN_HAIRPIN,
    PAIR_TYPE,
    Energies,
    _size_by_slot,
    boltzmann_weights,
)
from iris_rna.folding.features import LONGEST_MOTIF, Tables, corrected_tables, turner_tables
from iris_rna.model.read_model import PriorSettings
from iris_rna.model.settings import BODY_TEMPERATURE

CORRECTIONS = Path(__file__).with_name("prior.json")


class ShortHairpins(NamedTuple):
    """Every hairpin loop of up to LONGEST_MOTIF bases that a sequence can close."""

    start: NDArray[np.int64]
    size: NDArray[np.int64]
    face: NDArray[np.int64]  # a flat index into `hairpin_face`
    motif: NDArray[np.int64]  # and into `hairpin_motif`
    listed: NDArray[np.float64]  # Turner's bonus for this very loop, in kT

    @classmethod
    def of(cls, turner: Energies) -> "ShortHairpins":
        bases, length = turner.bases, len(turner.bases) - 1
        i, size = np.indices((length, LONGEST_MOTIF + 1))
        j = np.minimum(i + size + 1, length)
        closed = (size >= MIN_HAIRPIN) & (PAIR_TYPE[bases[i], bases[j]] >= 0)
        i, j, size = i[closed], j[closed], size[closed]
        face = np.ravel_multi_index(
            (size == MIN_HAIRPIN, PAIR_TYPE[bases[i], bases[j]], bases[i + 1], bases[j - 1]),
            (2, 6, 5, 5),
        )
        motif = np.ravel_multi_index(
            (size, *bases[[i + 1, i + 2, j - 2, j - 1],]), turner_tables()["hairpin_motif"].shape
        )
        special = np.zeros(closed.shape)
        special[:, : turner.special_hairpin.shape[1]] = turner.special_hairpin
        ratio = special[closed] / (turner.hairpin_size[size] * turner.hairpin_face.flat[face])
        return cls(i, size, face, motif, np.log(np.where(ratio > 0, ratio, 1)))


class Prior:
    """Corrected tables, as weights, ready to be applied to any sequence."""

    def __init__(self, tables: Tables) -> None:
        self._weights = {name: np.exp(table) for name, table in tables.items()}
        self._size_by_slot = _size_by_slot(self._weights["loop_size"])

    def weights(self, sequence: str, temperature: float = BODY_TEMPERATURE) -> Energies:
        turner = boltzmann_weights(sequence, temperature)
        return self.applied_to(turner, ShortHairpins.of(turner))

    def applied_to(self, turner: Energies, hairpins: ShortHairpins) -> Energies:
        tables = dict(self._weights)
        sizes, motifs = tables.pop("hairpin_size"), tables.pop("hairpin_motif")
        special = np.zeros((len(turner.bases) - 1, LONGEST_MOTIF + 1))
        special[hairpins.start, hairpins.size] = (
            sizes[hairpins.size]
            * tables["hairpin_face"].flat[hairpins.face]
            * motifs.flat[hairpins.motif]
            * tables.pop("listed_hairpin") ** hairpins.listed
        )
        # Known structures say little of huge loops, which keep Turner's logarithmic decline.
        huge = turner.hairpin_size[MAX_LOOP:]
        return turner._replace(
            hairpin_size=np.concatenate([sizes, sizes[-1] * huge[1:] / huge[:1]]),
            special_hairpin=special,
            size_by_slot=self._size_by_slot,
            multi_closing=tables.pop("multi_closing")[0],
            **tables,
        )


def trained_corrections() -> Tables:
    return {group: np.array(row) for group, row in json.loads(CORRECTIONS.read_text()).items()}


@lru_cache(maxsize=4)
def _trained_tables(temperature: float) -> Tables:
    return corrected_tables(trained_corrections(), temperature)


def trained_weights(sequence: str) -> Energies:
    """The model as trained, for partition functions, in place of `boltzmann_weights`."""
    return Prior(_trained_tables(BODY_TEMPERATURE)).weights(sequence)


@lru_cache(maxsize=4)
def _mixed(trained: float, turner: float, temperature: float) -> Prior:
    # Impossible loops count 0 in Turner's part, as a power of 0 would make their weights NaN.
    plain = turner_tables(temperature)
    return Prior(
        {
            name: trained * table + turner * np.nan_to_num(plain[name], neginf=0)
            for name, table in _trained_tables(temperature).items()
        }
    )


def prior_weights(sequence: str, settings: PriorSettings) -> Energies:
    """The trained model and Turner's, each raised to its power for an RNA of this length."""
    trained, turner = (
        np.interp(np.log(len(sequence)), np.log(settings.lengths), powers)
        for powers in (settings.trained_powers, settings.turner_powers)
    )
    spans, (shortest, longest) = np.arange(len(sequence)), settings.loop_sizes
    # What a loop encloses folds up, so its size levels off as its span grows.
    sizes = np.maximum(spans / (1 + spans / longest) / shortest, 1)
    weights = _mixed(trained, turner, settings.temperature).weights(sequence, settings.temperature)
    return weights._replace(multi_span=sizes**-settings.loop_entropy)
