"""How large a second state could hide beside a lone one.

Its reads may be those that the state leaves unexplained, or fewer than a switch needs, and its
helix may crosslink poorly. Or the fitted ensemble may hold it, too close to be told apart.
"""

import numpy as np
from scipy.special import ndtri

from iris_rna.groups.calling import Groups
from iris_rna.methods.maxent.proportions import Interval, typical_rate
from iris_rna.methods.maxent.rivals import EXPLAINED, Samples
from iris_rna.model.rna import Span
from iris_rna.model.structure import Pairs

ANY_SIZE = (0.5, 1.0)  # A larger second state would be the first.
ONE_SIDED = ndtri(0.9)  # sds of a 90% interval


def lone_state_interval(samples: Samples, groups: Groups, span: Span, structure: Pairs) -> Interval:
    model = groups.background.model
    here = np.flatnonzero(((groups.modes >= span.start) & (groups.modes < span.end)).any(axis=1))
    held = np.zeros(len(samples.pairs) + 1)
    held[samples.ensemble.pairs.rows_of(structure)] = 1
    held = held[:-1]  # The last took the pairs that the ensemble lacks.
    members, fit = samples.members[here], samples.group_fit[here]
    explained = groups.significant[here] & (fit @ held >= EXPLAINED)
    if not explained.any():
        return ANY_SIZE
    surplus = np.maximum(groups.reads - groups.expected, 0)[here]
    rate, helices = typical_rate(surplus[explained])
    bins = np.unique(members.indices)
    unexplained = np.minimum(members[:, bins] @ (samples.bin_fit[bins] @ held < 1), surplus)
    hidden = max(unexplained.max(), 2 * model.fewest_side_reads, model.least_side_share * rate)
    odds = hidden / rate * np.exp(ONE_SIDED * model.efficiency_sd * np.sqrt(1 + 1 / helices))
    own = fit[np.flatnonzero(explained)].multiply(held).tocsr()
    own.eliminate_zeros()
    keeping = (samples.summed(own) >= own.sum(axis=1)[:, None] / 2).mean(axis=1)
    return max(float(min(1 / (1 + odds), keeping.min())), ANY_SIZE[0]), 1.0
