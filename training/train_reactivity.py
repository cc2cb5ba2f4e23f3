"""Print each probe's calibration, and its F1 with each molecule held out of the fit in turn."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from profiles import Profile, profiles
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from iris_rna.analysis.scores import likely_pairs, pair_f1
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import LOCAL_SPAN, Partition
from iris_rna.folding.prior import trained_weights
from iris_rna.methods.maxent.reactivity import CALIBRATIONS, Calibration, log_reactivity
from iris_rna.model.structure import PairProbabilities

WEIGHTS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


def log_values(profile: Profile) -> NDArray:
    return log_reactivity(profile.reactivity, profile.sequence, profile.probe)


def folded(profile: Profile, calibration: Calibration) -> PairProbabilities:
    pairs, bonus = all_pairs(profile.sequence, LOCAL_SPAN), calibration.bonus(log_values(profile))
    model = trained_weights(profile.sequence)
    return Partition(model, pairs, bonus[pairs.left] + bonus[pairs.right]).notable()


def brier_score(profile: Profile, calibration: Calibration) -> float:
    """Per known pair. Unlike F1, it punishes overconfidence."""
    found = folded(profile, calibration)
    return 1 + ((found.values**2).sum() - 2 * found.at(profile.pairs).sum()) / len(profile.pairs)


def fit(training: list[Profile]) -> Calibration:
    values = np.concatenate([log_values(each) for each in training])
    paired = np.concatenate([np.isin(range(len(each.sequence)), each.pairs) for each in training])
    values, paired = values[~np.isnan(values)], paired[~np.isnan(values)]
    odds = LogisticRegression().fit(values[:, None], paired)
    # The prior already holds the odds of being paired at all.
    ratio = odds.intercept_[0] - logit(paired.mean()), odds.coef_[0, 0]
    copies = Counter(each.molecule for each in training)
    return min(
        (Calibration(*(round(float(x), 2) for x in ratio), weight) for weight in WEIGHTS),
        key=lambda tried: sum(brier_score(p, tried) / copies[p.molecule] for p in training),
    )


def cross_validate(probed: list[Profile]) -> None:
    every = []
    for molecule in sorted({each.molecule for each in probed}):
        held_out = fit([each for each in probed if each.molecule != molecule])
        f1 = [
            [
                pair_f1(likely_pairs(folded(each, calibration)), each.pairs)
                for calibration in (Calibration(0, 0, 0), held_out)
            ]
            for each in probed
            if each.molecule == molecule
        ]
        every += f1
        print(f"  {molecule} ({len(f1)}): {np.mean(f1, axis=0).round(3)}", flush=True)
    print(f"  mean F1 of {len(every)}, without and with it: {np.mean(every, axis=0).round(3)}")


if __name__ == "__main__":
    for probe in CALIBRATIONS:
        probed = [each for each in profiles() if each.probe == probe]
        print(probe, fit(probed))
        cross_validate(probed)
