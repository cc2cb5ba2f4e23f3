"""Stable, mutually distant folds of an RNA, as the truth of a simulation."""

from itertools import pairwise

import numpy as np

from iris_rna.analysis.scores import pair_f1
from iris_rna.folding.energies import PAIR_TYPE, encode
from iris_rna.folding.vienna import minimum_energy_fold
from iris_rna.model.rna import Rna
from iris_rna.model.structure import dot_bracket_from_pairs, pairs_from_dot_bracket, stem_pairs
from iris_rna.runtime.errors import IrisError

FORCED_STEM = 6
ENERGY_WINDOW = 7.0  # kcal/mol above the minimum
MOST_SHARED = 0.45  # F1 between two states
LONGEST_TILE = 300
ATTEMPTS = 300


def _distinct_folds(sequence: str, count: int, random: np.random.Generator) -> list[str]:
    """Up to `count` stable, mutually distant folds, each forced through a random stem."""
    bases, length = encode(sequence)[:-1], len(sequence)
    can_pair = PAIR_TYPE[bases[:, None], bases] >= 0
    starts = np.triu(can_pair, 2 * FORCED_STEM + 2)
    for step in range(1, FORCED_STEM):
        starts[: length - step, step:] &= can_pair[step:, : length - step]
    best, lowest = minimum_energy_fold(sequence)
    stable: list[str] = []
    largest = [best]
    for i, j in random.permutation(np.argwhere(starts))[:ATTEMPTS]:
        forced = dot_bracket_from_pairs(length, stem_pairs(i, j, FORCED_STEM))
        fold, energy = minimum_energy_fold(sequence, forced)
        if energy > lowest + ENERGY_WINDOW:
            continue
        chosen = [fold]
        for other in stable:
            pairs = pairs_from_dot_bracket(other)
            if all(pair_f1(pairs, pairs_from_dot_bracket(c)) < MOST_SHARED for c in chosen):
                chosen.append(other)
        if len(chosen) >= count:
            return [chosen[row] for row in random.permutation(count)]
        largest = max(largest, chosen, key=len)
        stable.append(fold)
    return largest


def random_structures(rna: Rna, count: int = 2, *, seed: int = 0) -> list[str]:
    """`count` different stable folds. A long RNA is folded in tiles, so its pairs are local."""
    random = np.random.default_rng(seed)
    edges = np.linspace(0, len(rna), -(-len(rna) // LONGEST_TILE) + 1).astype(int)
    tiles = [_distinct_folds(rna.sequence[a:b], count, random) for a, b in pairwise(edges)]
    if max(map(len, tiles)) < count:
        raise IrisError(
            f"{rna.name} has no {count} distant folds within {ENERGY_WINDOW:g} kcal/mol of its "
            "best. Ask for fewer, or give the structures."
        )
    return ["".join(folds[state % len(folds)] for folds in tiles) for state in range(count)]
