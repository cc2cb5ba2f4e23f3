from pathlib import Path

import numpy as np
import pytest

from iris_rna.methods.maxent.reactivity import CALIBRATIONS, likely_probe, pairing_bonus
from iris_rna.runtime.errors import IrisError

SEQUENCE = "ACGU" * 50
G_OR_U = np.isin(list(SEQUENCE), ("G", "U"))
SCALES = (1e-3, 1, 250)


def profile(probe):
    values = np.random.default_rng(0).exponential(0.5, len(SEQUENCE)) - 0.05
    values[:5] = np.nan
    if probe == "DMS":
        values[G_OR_U] *= 0.15
    return values.clip(0, 1) if probe == "icSHAPE" else values


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("probe", CALIBRATIONS)
def test_the_unit_does_not_matter(probe, scale):
    values = profile(probe)
    assert likely_probe(values * scale, SEQUENCE) == probe
    expected = pairing_bonus(values, SEQUENCE, probe)
    assert pairing_bonus(values * scale, SEQUENCE, probe) == pytest.approx(expected)


@pytest.mark.parametrize("probe", CALIBRATIONS)
def test_the_bonus_falls_with_reactivity_and_is_bounded(probe):
    values = profile(probe)
    values[8], values[9] = 1e6, -1e6
    given = values.copy()
    bonus = pairing_bonus(values, SEQUENCE, probe)
    probed = ~np.isnan(values) & ~(G_OR_U & (probe == "DMS"))
    assert (np.diff(bonus[probed][np.argsort(values[probed])]) <= 0).all()
    assert -3 < bonus[8] < 0 < bonus[9] < 3
    assert not bonus[~probed].any()
    assert np.array_equal(values, given, equal_nan=True)


@pytest.mark.parametrize("filler", [np.nan, 0])
def test_dms_without_g_and_u(filler):
    assert likely_probe(np.where(G_OR_U, filler, profile("icSHAPE")), SEQUENCE) == "DMS"


def test_a_profile_of_zeros_says_nothing():
    assert not pairing_bonus(np.zeros(len(SEQUENCE)), SEQUENCE, "SHAPE").any()


def test_a_single_reactive_base_counts():
    values = np.eye(len(SEQUENCE))[7]
    assert pairing_bonus(values, SEQUENCE, "SHAPE")[7] < 0


def test_dms_on_g_and_u_alone_is_refused():
    with pytest.raises(IrisError, match="no value for a base that DMS probes"):
        pairing_bonus(np.where(G_OR_U, 1.0, np.nan), SEQUENCE, "DMS")


def test_real_shape_and_dms_are_told_apart(data, monkeypatch):
    monkeypatch.setenv("IRIS_DATA", str(data))
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "training")
    from profiles import profiles

    for each in profiles():
        if each.probe != "icSHAPE" or each.molecule in ("18S", "28S"):
            guesses = {likely_probe(each.reactivity * scale, each.sequence) for scale in SCALES}
            assert guesses == {each.probe}
