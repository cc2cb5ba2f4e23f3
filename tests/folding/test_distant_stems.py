import numpy as np
import pytest

from iris_rna.folding import distant_stems
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import LOCAL_SPAN
from iris_rna.model.structure import split_into_stems

STRENGTH = {"CG": 3, "AU": 2, "GU": 1}


@pytest.mark.parametrize("seed", range(2))
def test_the_scan_finds_the_stems_that_brute_force_does(random_rna, seed):
    sequence = random_rna(1000, seed).sequence
    pairs, expected = all_pairs(sequence).pairs, set()
    pairs = pairs[np.diff(pairs)[:, 0] > LOCAL_SPAN - 60]
    for stem in (pairs[rows] for rows in split_into_stems(pairs)):
        strength = sum(STRENGTH["".join(sorted(sequence[i] + sequence[j]))] for i, j in stem)
        octaves = np.log2(max(np.ptp(stem[-1]) / LOCAL_SPAN, 1))
        if np.ptp(stem[0]) >= LOCAL_SPAN and strength >= distant_stems.BAR_PER_OCTAVE * octaves:
            expected |= set(map(tuple, stem.tolist()))
    found = distant_stems.strong_distant_pairs(sequence).pairs
    assert set(map(tuple, found.tolist())) == expected
