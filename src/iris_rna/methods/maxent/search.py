"""A search for the mixture with the best posterior, by recombining samples.

Two structures differ in independent *patches*: sets of stems linked by their conflicts.
A move takes one patch from a donor, which is a sample or another state.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_rna.folding.energies import Energies
from iris_rna.folding.loops import interior, log_weight
from iris_rna.methods.maxent.likelihood import KNOT, STATE, STEM, attribute, log_prior_of_rates
from iris_rna.methods.maxent.pool import Reads, Stems
from iris_rna.runtime.jit import compiled, in_place

EM_STEPS = 5
LEAST_DISTANCE = 8  # pairs between two states


class Posterior(NamedTuple):
    model: Energies
    stems: Stems
    reads: Reads
    start: int
    length: int
    tempering: float  # the weight of one read
    knot_cost: float  # kT


@in_place
def share_bases(stems: Stems, a: int, b: int) -> bool:
    for first_a in (stems.i[a], stems.j[a] - stems.size[a] + 1):
        for first_b in (stems.i[b], stems.j[b] - stems.size[b] + 1):
            if -stems.size[a] < first_a - first_b < stems.size[b]:
                return True
    return False


@in_place
def cross(stems: Stems, a: int, b: int) -> bool:
    i, j = stems.i, stems.j
    return i[a] < i[b] < j[a] < j[b] or i[b] < i[a] < j[b] < j[a]


@compiled
def log_prior(posterior: Posterior, mixture: NDArray, states: int) -> float:
    """The states' Boltzmann weights, or -inf if two are nearly the same."""
    model, stems, start = posterior.model, posterior.stems, posterior.start
    partners, result = np.full((states, posterior.length), -1), 0.0
    for row in range(len(mixture)):
        stem = mixture[row, STEM]
        i, j = stems.i[stem], stems.j[stem]
        result += stems.bonus[stem] - posterior.knot_cost * mixture[row, KNOT]
        for step in range(stems.size[stem]):
            if not mixture[row, KNOT]:
                partners[mixture[row, STATE], i + step - start] = j - step - start
            elif step:
                result += np.log(interior(model, i + step - 1, j - step + 1, i + step, j - step))
    for state in range(states):
        result += log_weight(model, partners[state], start)
        for other in range(state):
            distance = 0
            for base in range(posterior.length):
                a, b = partners[state, base], partners[other, base]
                distance += (a != b) * ((a >= 0) + (b >= 0))
            if distance < LEAST_DISTANCE:
                return -np.inf
    return result


@compiled
def log_posterior(posterior: Posterior, mixture: NDArray, states: int) -> float:
    result = log_prior(posterior, mixture, states)
    if result == -np.inf:
        return result
    found = attribute(posterior.stems, posterior.reads, mixture, states, EM_STEPS)
    return result + posterior.tempering * found.log_likelihood + log_prior_of_rates(found)


@compiled
def _patches(stems: Stems, own: NDArray, donor: NDArray) -> NDArray:
    """A label for each stem of `own`, then of `donor`; -1 for those that both have."""
    label = np.arange(len(own) + len(donor))
    for a in range(len(own)):
        for b in range(len(donor)):
            if own[a] == donor[b]:
                label[a] = label[len(own) + b] = -1
    for a in range(len(own)):
        for b in range(len(donor)):
            keep, merge = label[a], label[len(own) + b]
            if min(keep, merge) < 0 or keep == merge:
                continue
            if share_bases(stems, own[a], donor[b]) or cross(stems, own[a], donor[b]):
                for each in range(len(label)):
                    if label[each] == merge:
                        label[each] = keep
    return label


@compiled
def nested_stems(mixture: NDArray, state: int) -> NDArray:
    return mixture[:, STEM][(mixture[:, STATE] == state) & (mixture[:, KNOT] == 0)]


@compiled
def replaced(stems: Stems, mixture: NDArray, state: int, out: NDArray, into: NDArray) -> NDArray:
    """`mixture` with stems of one state exchanged. Pseudoknots keep their bases."""
    result, count = np.zeros((len(mixture) + len(into), 3), np.int64), 0
    for row in range(len(mixture)):
        if mixture[row, STATE] != state or mixture[row, KNOT] or mixture[row, STEM] not in out:
            for column in range(3):
                result[count, column] = mixture[row, column]
            count += 1
    for stem in into:
        free = True
        for row in range(len(mixture)):
            if mixture[row, KNOT] and mixture[row, STATE] == state:
                free &= not share_bases(stems, stem, mixture[row, STEM])
        result[count, STEM], result[count, STATE] = stem, state
        count += free
    return result[:count]


@in_place
def _fingerprint(out: NDArray, into: NDArray) -> int:
    result = 0
    for stems in (out, into):
        for stem in stems:
            mixed = (stem + 1) * 6364136223846793005
            result += (mixed ^ (mixed >> 29)) * 3202034522624059733
    return result


@compiled
def recombine(
    posterior: Posterior, mixture: NDArray, states: int, state: int, ends: NDArray, donors: NDArray
) -> tuple[NDArray, float]:
    """One state takes every patch of every donor that improves the posterior."""
    best, tried = log_posterior(posterior, mixture, states), {0}
    own = nested_stems(mixture, state)
    for sample in range(len(ends) - 1):
        donor = donors[ends[sample] : ends[sample + 1]]
        label = _patches(posterior.stems, own, donor)
        present = np.zeros(len(label) + 1, np.bool_)
        for each in label:
            present[each] = True
        # The label -1 stands for all patches at once.
        for patch in range(-1, len(label)):
            if patch >= 0 and not present[patch]:
                continue
            chosen = label == patch if patch >= 0 else label >= 0
            out, into = own[chosen[: len(own)]], donor[chosen[len(own) :]]
            fingerprint = _fingerprint(out, into)
            if fingerprint in tried or (patch < 0 and sample % 4):
                continue
            tried.add(fingerprint)
            moved = replaced(posterior.stems, mixture, state, out, into)
            score = log_posterior(posterior, moved, states)
            if score > best + 1e-9:
                mixture, best = moved, score
                if patch < 0:
                    break
        own = nested_stems(mixture, state)
    return mixture, best


@compiled
def trade(posterior: Posterior, mixture: NDArray, states: int, a: int, b: int) -> NDArray:
    """Two states swap, or share, each patch in which they differ, where that is better."""
    stems, best = posterior.stems, log_posterior(posterior, mixture, states)
    of_a, of_b = nested_stems(mixture, a), nested_stems(mixture, b)
    label = _patches(stems, of_a, of_b)
    for patch in range(len(label)):
        from_a, from_b = of_a[label[: len(of_a)] == patch], of_b[label[len(of_a) :] == patch]
        if not len(from_a) + len(from_b):
            continue
        a_takes = replaced(stems, mixture, a, from_a, from_b)
        b_takes = replaced(stems, mixture, b, from_b, from_a)
        for moved in (a_takes, b_takes, replaced(stems, a_takes, b, from_b, from_a)):
            score = log_posterior(posterior, moved, states)
            if score > best + 1e-9:
                mixture, best = moved, score
    return mixture
