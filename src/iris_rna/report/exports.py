"""Which files a result is exported to."""

from string import ascii_uppercase

import numpy as np

from iris_rna.formats.igv import ArcClass, base_pair_track, genome_track
from iris_rna.formats.result_tables import domain_table, group_table, helix_table
from iris_rna.formats.structure_exports import (
    ct_text,
    dot_bracket_text,
    dot_plot_text,
    matrix_text,
    value_lines,
)
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.helix_list import domains_of, list_helices
from iris_rna.model.structure import PairProbabilities, pair_keys, within
from iris_rna.report import palette
from iris_rna.report.base_values import confidence, contact_matrix, exported_cell

PROBABILITY_CLASSES = (
    (0.1, 0.3, "#e6c84f"),
    (0.3, 0.8, "#56b4e9"),
    (0.8, np.inf, "#08306b"),
)


def _by_probability(probabilities: PairProbabilities) -> list[ArcClass]:
    pairs, values = probabilities.pairs, probabilities.values
    return [
        ArcClass(f"{low:.0%}-{min(high, 1):.0%}", colour, pairs[(values >= low) & (values < high)])
        for low, high, colour in PROBABILITY_CLASSES
    ]


def _by_state(ensemble: Ensemble) -> list[ArcClass]:
    """A pair that some states lack appears once for each state that has it."""
    whole = [state.pairs for state in ensemble.structures]
    holders = PairProbabilities.of_mixture(whole, [1.0] * len(whole))
    shared = holders.at_least(len(whole))
    classes = [ArcClass("every_state", palette.SHARED, shared.pairs)]
    domains = domains_of(ensemble)
    for index, letter in enumerate(ascii_uppercase[: len(whole)] if len(whole) > 1 else ""):
        pairs = whole[index]
        for domain in (each for each in domains if index >= len(each.structures)):
            pairs = pairs[~within(pairs, domain.span)]
        own = pairs[~np.isin(pair_keys(pairs), shared.keys)]
        classes.append(ArcClass(f"state_{letter}", palette.distinct(index), own))
    return classes


def exports(ensemble: Ensemble) -> dict[str, str]:
    name, sequence, probabilities = ensemble.rna, ensemble.sequence, ensemble.pair_probabilities
    files: dict[str, str | None] = {}
    for index, state in enumerate(ensemble.structures):
        letter = ascii_uppercase[index]
        files[f"state-{letter}.dbn"] = dot_bracket_text(name, sequence, letter, state)
        files[f"state-{letter}.ct"] = ct_text(name, sequence, letter, state)
        files[f"state-{letter}.varna.txt"] = value_lines(confidence(ensemble, index))
    if ensemble.duplexes.total:
        cell, first = exported_cell(ensemble), ensemble.span.start
        files["contacts.tsv"] = matrix_text(contact_matrix(ensemble, cell), first, cell)
    files["probabilities.dp"] = dot_plot_text(len(sequence), probabilities)
    tracks = {"probabilities": _by_probability(probabilities), "states": _by_state(ensemble)}
    for track, classes in tracks.items():
        files[f"{track}.bp"] = base_pair_track(name, classes)
        if ensemble.locus:
            files[f"{track}.genome.bp"] = genome_track(ensemble.locus, classes)
    files["helices.tsv"] = helix_table(ensemble, list_helices(ensemble))
    if ruled_out := list_helices(ensemble, ruled_out=True):
        files["ruled_out_helices.tsv"] = helix_table(ensemble, ruled_out)
    if "read_model" in ensemble.parameters:
        files["duplexes.tsv"] = group_table(ensemble)
    if len(ensemble.domains) > 1:
        files["domains.tsv"] = domain_table(ensemble)
    return {name: text for name, text in files.items() if text is not None}
