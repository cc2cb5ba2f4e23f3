"""EternaFold (Wayment-Steele et al. 2022), a trained rival that uses no reads.

Set ETERNAFOLD_PARAMETERS to `parameters/EternaFoldParams.v1` of eternagame/EternaFold.
Its model runs on our kernel, so it has our limits on a pair's span and a hairpin's size.
The kernel counts each multiloop once, so probabilities there differ from the program's own.
"""

import os
from collections import defaultdict
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from iris_rna.folding.energies import (
    BASE_CODES,
    FAMILIES,
    MAX_LOOP,
    PAIR_TYPES,
    SMALL,
    _size_by_slot,
    boltzmann_weights,
    loop_family,
)
from iris_rna.folding.inside import fill_prefixes
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import LOCAL_SPAN, Partition
from iris_rna.folding.semiring import WIDTH
from iris_rna.model.structure import PairProbabilities

VARIABLE = "ETERNAFOLD_PARAMETERS"
SAMPLES = 4000
FACES = list(product(PAIR_TYPES, BASE_CODES, BASE_CODES))


def installed():
    return Path(os.environ.get(VARIABLE, "")).is_file()


@cache
def _scores():
    rows = map(str.split, Path(os.environ[VARIABLE]).read_text().strip().splitlines())
    return defaultdict(float, {name: float(value) for name, value in rows})


def _symmetric(name, bases):
    return _scores()[f"{name}_{min(bases, bases[::-1])}"]


def _length(name, size):
    return sum(_scores()[f"{name}_at_least_{least}"] for least in range(min(size, MAX_LOOP) + 1))


def _loop_size(side5, side3):
    short, long = sorted((side5, side3))
    if not short:
        return _length("bulge_length", long)
    return (
        _scores()[f"internal_explicit_{short}_{long}"]
        + _length("internal_length", short + long)
        + _length("internal_asymmetry", long - short)
        + _length("internal_symmetric_length", short if short == long else 0)
    )


def _branch(pair, first, last):
    names = f"helix_closing_{pair}", f"dangle_left_{pair}{first}", f"dangle_right_{pair}{last}"
    return sum(_scores()[name] for name in names)


@cache
def _tables():
    """The kernel has no term per unpaired base of a multiloop, so every base is charged less
    by that much. All structures shift alike."""
    score = _scores()
    shift = score["multi_unpaired"]
    ends = np.array(
        [score[f"helix_closing_{p}"] + score[f"terminal_mismatch_{p}{a}{b}"] for p, a, b in FACES]
    )
    one_base = {
        (0, 1): [score[f"bulge_0x1_nucleotides_{b}"] for _, _, b in FACES],
        (1, 0): [score[f"bulge_0x1_nucleotides_{a}"] for _, a, _ in FACES],
        (1, 1): [_symmetric("internal_1x1_nucleotides", a + b) for _, a, b in FACES],
    }
    small, large = np.full((16, 150, 150), -np.inf), np.full((FAMILIES * WIDTH, WIDTH), -np.inf)
    for side5, side3 in product(range(MAX_LOOP + 1), repeat=2):
        size = _loop_size(side5, side3) - shift * (side5 + side3)
        if (family := loop_family(side5, side3)) == SMALL:
            outer = ends + one_base.get((side5, side3), 0)
            small[side5 * 4 + side3] = size + outer[:, None] + ends
        elif side5 + side3 <= MAX_LOOP:
            large[family * WIDTH + side3, side5] = size
    small[0] = [[_symmetric("helix_stacking", p + q[::-1]) for q, *_ in FACES] for p, *_ in FACES]
    neighbours = BASE_CODES + "N"
    exterior = [_branch(p[::-1], b, a) for p, a, b in product(PAIR_TYPES, neighbours, neighbours)]
    tables = {
        "hairpin_size": [_length("hairpin_length", n) - shift * n for n in range(LOCAL_SPAN)],
        "hairpin_face": [ends] * 2,
        "small_loop": small,
        "loop_size": large,
        "size_by_slot": _size_by_slot(large),
        "loop_face": [ends] * FAMILIES,
        "multi_face": [_branch(*face) + score["multi_paired"] for face in FACES],
        "multi_closing": score["multi_base"],
        "exterior": np.reshape(exterior, (6, 6, 6)) + score["external_paired"],
    }
    return {name: np.exp(table) for name, table in tables.items()}


def eternafold(rna, duplexes, k):
    """Pair frequencies in a sample of its ensemble. Ask `installed` first."""
    score, turner = _scores(), boltzmann_weights(rna.sequence)
    model = turner._replace(special_hairpin=turner.special_hairpin * 0, **_tables())
    pairs = all_pairs(rna.sequence, LOCAL_SPAN)
    by_bases = np.array([[_symmetric("base_pair", a + b) for b in BASE_CODES] for a in BASE_CODES])
    bonus = by_bases[model.bases[pairs.left], model.bases[pairs.right]]
    ensemble = Partition(model, pairs, bonus - 2 * score["multi_unpaired"])
    # An exterior branch forgoes the term of each base that it covers. The sampler sees this
    # change, and the outside pass would not.
    per_base = score["external_unpaired"] - score["multi_unpaired"]
    ensemble.inside.as_exterior_branch[:] *= np.exp(-per_base * (pairs.right - pairs.left + 1))
    fill_prefixes(model, pairs, ensemble.inside, 0)
    opened = ensemble.sample(SAMPLES, np.random.default_rng(0))
    rows, counts = np.unique(opened[opened >= 0], return_counts=True)
    return PairProbabilities(pairs.pairs[rows], counts / SAMPLES)
