"""`evaluate`: an ensemble's scores beside those of two predictions that use no reads."""

from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iris_rna.analysis.evaluation.conservation import conservation_kl, mutual_information_from
from iris_rna.analysis.evaluation.icshape import (
    PAPER_FITS,
    BetaFits,
    fit_to_structures,
    icshape_log_likelihood,
)
from iris_rna.analysis.scores import agreement, likely_pairs
from iris_rna.folding.constrained import LONGEST_OPTIMUM, minimum_energy_pairs
from iris_rna.folding.partition import LOCAL_SPAN, boltzmann_probabilities
from iris_rna.formats.conservation_files import read_matrix
from iris_rna.formats.reactivity import ReactivityFile
from iris_rna.formats.structures import read_structure, read_structures
from iris_rna.formats.text import FilePath
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.rna import Rna, Span
from iris_rna.model.structure import (
    PairProbabilities,
    Pairs,
    as_pairs,
    pairs_from_dot_bracket,
    within,
)
from iris_rna.runtime.crew import Crew
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_cores

KL_FLOOR = 0.001  # the KL grows without bound with the number of tiny probabilities
TITLES = {
    "conservation_kl": "conservation KL (lower is better)",
    "icshape_log_likelihood": "icSHAPE log-likelihood (higher is better)",
    "sensitivity": "sensitivity",
    "precision": "precision",
    "f1": "F1",
}


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`scores[prediction][score]`, for the predictions "IRIS", "MFE" and "Boltzmann"."""

    scores: dict[str, dict[str, float]]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        width = max(map(len, TITLES.values()))
        lines = [" " * width + "".join(f"{name:>12}" for name in self.scores)]
        for score in self.scores["IRIS"]:
            digits = 2 if score in ("conservation_kl", "icshape_log_likelihood") else 3
            cells = (f"{column[score]:12.{digits}f}" for column in self.scores.values())
            lines.append(TITLES[score].ljust(width) + "".join(cells))
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def read_free_predictions(ensemble: Ensemble, span: Span) -> dict[str, PairProbabilities]:
    pieces, crew = [span], Crew(usable_cores())
    if len(span) > LONGEST_OPTIMUM:
        tiles = [
            Span(at, min(at + LOCAL_SPAN, span.end))
            for at in range(span.start, span.end, LOCAL_SPAN)
        ]
        pieces = [domain.span for domain in ensemble.domains] or tiles
    mfe = [
        minimum_energy_pairs(ensemble.sequence[piece.slice], ensemble.temperature, crew)
        + piece.start
        for piece in pieces
    ]
    boltzmann = boltzmann_probabilities(
        ensemble.sequence[span.slice], ensemble.temperature, crew
    ).shifted(span.start)
    return {
        "MFE": PairProbabilities.certain(*mfe),
        "Boltzmann": boltzmann.at_least(KL_FLOOR),
    }


def _scores(notes: list[str], path: FilePath, rna: Rna) -> NDArray:
    profile = ReactivityFile(path).require(rna)
    if profile.note:
        notes.append(profile.note)
    return profile.values


def _loaded(given: Any, read: Any, rna: Rna, dimensions: int) -> Any:
    if given is None or isinstance(given, str | PathLike):
        return given and read(given, rna)
    values = np.array(given, float)
    if values.shape != (len(rna),) * dimensions:
        raise IrisError(
            f"{rna.name} has {len(rna):,} bases, but the values have shape {values.shape}."
        )
    return values


def _information(rna: Rna, alignment: FilePath | None, matrix: Any, notes: list[str]) -> Any:
    given = _loaded(matrix, read_matrix, rna, 2)
    computed = _loaded(alignment, mutual_information_from, rna, 2)
    if given is not None and computed is not None:
        upper = np.triu_indices(len(rna), 1)
        r = np.corrcoef(computed[upper], given[upper])[0, 1]
        notes.append(f"The KL uses the given matrix; the alignment's has r = {r:.4f} with it.")
    return computed if given is None else given


def _refitted(structures: FilePath, reactivity: Any, notes: list[str]) -> BetaFits:
    if not isinstance(reactivity, str | PathLike):
        raise IrisError("Refitting the Beta distributions needs a --reactivity file.")
    fits = fit_to_structures(structures, reactivity)
    paired, unpaired = (f"({a:.5f}, {b:.5f})" for a, b in fits)
    notes.append(f"Refitted Betas: paired {paired}, unpaired {unpaired}.")
    return fits


def _known_pairs(structure: Any, rna: Rna, span: Span, notes: list[str]) -> Pairs:
    if not isinstance(structure, str | PathLike):
        known = as_pairs(structure)
    elif (
        isinstance(structure, str)
        and len(structure) == len(rna)
        and set(structure) <= set(".()[]{}<>")
    ):
        known = pairs_from_dot_bracket(structure)
    else:
        known = read_structure(structure, rna)
        if (count := sum(each.sequence == rna.sequence for each in read_structures(structure))) > 1:
            notes.append(
                f"The file has {count} structures of this sequence; one, the first, is used."
            )
    inside = known[within(known, span)]
    if not len(inside):
        raise IrisError(
            f"The known structure has no pair within bases {span} of {rna.name}. Its positions "
            "must count from the start of the whole RNA."
        )
    if outside := len(known) - len(inside):
        notes.append(f"{outside:,} known pairs leave bases {span}, and are not counted.")
    return inside


def evaluate(
    ensemble: Ensemble | FilePath,
    *,
    reactivity: FilePath | ArrayLike | None = None,
    alignment: FilePath | None = None,
    mutual_information: FilePath | ArrayLike | None = None,
    structure: FilePath | ArrayLike | None = None,
    betas: BetaFits | FilePath = PAPER_FITS,
) -> Evaluation:
    """Score against whatever is given. It describes the whole RNA, also for a region's result.

    `structure` is a file, a dot-bracket or (n, 2) pairs from 0; pairs of probability above 0.5
    are compared with it. `betas` may be a file of known structures, to refit with `reactivity`.
    """
    if all(each is None for each in (reactivity, alignment, mutual_information, structure)):
        raise IrisError("Give --reactivity, --alignment, --mutual-information or --structure.")
    result = ensemble if isinstance(ensemble, Ensemble) else Ensemble.load(ensemble)
    rna = Rna(result.rna, result.sequence, result.locus)
    span = result.span
    notes: list[str] = []
    information = _information(rna, alignment, mutual_information, notes)
    fits = betas if isinstance(betas, BetaFits) else _refitted(betas, reactivity, notes)
    known = None if structure is None else _known_pairs(structure, rna, span, notes)
    if (scores := _loaded(reactivity, partial(_scores, notes), rna, 1)) is not None:
        scores[: span.start] = scores[span.end :] = np.nan
        if outside := np.count_nonzero((scores < 0) | (scores > 1)):
            notes.append(f"{outside:,} reactivities lie outside icSHAPE's 0-1 and were clipped.")
        if result.reactivity is not None:
            notes.append("Reactivities guided this ensemble; the same ones are no test of it.")
    if information is not None or scores is not None:
        notes.append("The KL and the log-likelihood reward hedging: compare with Boltzmann too.")
    if len(span) > LONGEST_OPTIMUM:
        notes.append(f"Above {LONGEST_OPTIMUM:,} nt, the MFE is folded domain by domain.")

    predictions = {"IRIS": result.pair_probabilities, **read_free_predictions(result, span)}
    table: dict[str, dict[str, float]] = {name: {} for name in predictions}
    for name, predicted in predictions.items():
        if information is not None:
            table[name]["conservation_kl"] = conservation_kl(predicted, information)
        if scores is not None:
            table[name]["icshape_log_likelihood"] = icshape_log_likelihood(predicted, scores, fits)
        if known is not None:
            table[name] |= agreement(likely_pairs(predicted), known)._asdict()
    return Evaluation(table, tuple(notes))
