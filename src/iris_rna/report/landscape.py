"""Structures of one domain, placed in a plane by their base-pair distances."""

from dataclasses import dataclass

import numpy as np
import RNA
from numpy.typing import NDArray

from iris_rna.folding.vienna import ONLY_ROUND
from iris_rna.model.structure import pair_keys, pairs_from_dot_bracket
from iris_rna.report.view import View

READ_FREE_SAMPLES, MOST_CANDIDATES = 100, 200
MAJORISATION_STEPS = 60


@dataclass(frozen=True)
class Landscape:
    """A row per distinct structure. The other fields list rows."""

    places: NDArray[np.float64]
    energies: NDArray[np.float64]
    support: NDArray[np.float64] | None  # summed over a structure's pairs
    states: list[int]
    candidates: list[int]
    read_free: list[int]
    minimum_energy: int


def _read_free(compound: RNA.fold_compound, seed: int) -> tuple[str, tuple[str, ...]]:
    best, energy = compound.mfe()
    compound.exp_params_rescale(energy)
    compound.pf()
    RNA.init_rand(seed % 2**31)
    level = RNA.log_level()
    RNA.log_level_set(RNA.LOG_LEVEL_SILENT)  # it warns when an RNA has fewer structures
    try:
        return best, compound.pbacktrack(READ_FREE_SAMPLES, RNA.PBACKTRACK_NON_REDUNDANT)
    finally:
        RNA.log_level_set(level)


def base_pair_distances(keys: list[NDArray]) -> NDArray[np.float64]:
    sizes = np.array([len(own) for own in keys])
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    holds = np.zeros((len(keys), len(distinct)))
    holds[np.repeat(np.arange(len(keys)), sizes), columns] = 1
    return sizes + sizes[:, None] - 2 * holds @ holds.T


def scaled_to_plane(distances: NDArray) -> NDArray[np.float64]:
    """Metric MDS: SMACOF from the classical solution.

    Importing scikit-learn's would take half the time that a whole report is allowed.
    """
    count = len(distances)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    places = np.zeros((count, 2))
    places[:, :count] = (vectors * np.sqrt(values.clip(min=0)))[:, ::-1][:, :2]
    # Structures that start on one spot could never part.
    places += np.random.default_rng(0).normal(0, 1e-3, places.shape)
    for _ in range(MAJORISATION_STEPS):
        points = places @ (1, 1j)
        pulls = distances / np.abs(points - points[:, None]).clip(min=1e-9)
        places = (pulls.sum(axis=1, keepdims=True) * places - pulls @ places) / count
    return places * np.where(places[0] > 0, -1, 1)


def landscape_of(view: View) -> Landscape:
    compound = RNA.fold_compound(
        view.sequence, RNA.md(uniq_ML=1, compute_bpp=0, temperature=view.ensemble.temperature)
    )
    best, samples = _read_free(compound, int(view.ensemble.parameters.get("seed", 0)))
    states = [state.dot_bracket for state in view.states]
    candidates = view.domain.candidates
    candidates = candidates[:: -(-len(candidates) // MOST_CANDIDATES) or 1]
    rows = {s: row for row, s in enumerate(dict.fromkeys([*states, best, *candidates, *samples]))}
    pairs = [pairs_from_dot_bracket(structure) for structure in rows]
    return Landscape(
        scaled_to_plane(base_pair_distances([pair_keys(own) for own in pairs])),
        np.array([compound.eval_structure(structure.translate(ONLY_ROUND)) for structure in rows]),
        np.array([view.support_at(own).sum() for own in pairs]) if len(view.duplexes) else None,
        [rows[structure] for structure in states],
        [rows[structure] for structure in candidates],
        [rows[structure] for structure in samples],
        rows[best],
    )
