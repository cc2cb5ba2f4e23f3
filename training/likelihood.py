"""Penalised maximum likelihood of known structures, by stochastic gradient ascent.

An RNA's objective is log Z(structures that agree with the known one) - log Z(all structures).
Its gradient is the difference between the two ensembles' expected loop counts.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from archive import Known
from loop_counts import add_loop_counts
from numpy.typing import NDArray
from scipy import ndimage, sparse

from iris_rna.folding.energies import boltzmann_weights
from iris_rna.folding.features import Tables, no_corrections, terms, turner_tables
from iris_rna.folding.pair_set import all_pairs
from iris_rna.folding.partition import MAX_BONUS, Partition
from iris_rna.folding.prior import Prior, ShortHairpins
from iris_rna.model.structure import dot_bracket_with_knots, pairs_from_dot_bracket

# Held at -1, which takes away all that Turner's model gives a branch for being enclosed.
TIED = "scale of enclosure"


@dataclass(frozen=True)
class Settings:
    """The first five were chosen on held-out families."""

    ridge: float = 0.05  # per RNA; it pulls toward Turner's values
    margin: float = 0.4  # kT per known pair that a structure lacks (softmax-margin)
    unannotated: int = 10  # an unpaired run this long may hold pairs that nobody listed
    balance: float = 0.25  # a family is drawn in proportion to its size to this power
    inverse_temperature: float = 0.95  # applied after the fit, to calibrate the probabilities
    steps: int = 1000
    batch: int = 6
    samples: int = 6
    learning_rate: float = 0.03
    seed: int = 0


def flat(tables: Tables) -> NDArray:
    return np.concatenate([table.ravel() for table in tables.values()])


def shaped(vector: NDArray, like: Tables) -> Tables:
    """Views of `vector`: the inverse of `flat`."""
    parts = np.split(vector, np.cumsum([table.size for table in like.values()])[:-1])
    return {name: part.reshape(like[name].shape) for name, part in zip(like, parts, strict=True)}


@cache
def design_matrix() -> sparse.csr_array:
    """[table entry, trained number], so that corrected tables are Turner's + this @ numbers."""
    tables, groups = turner_tables(), no_corrections()
    shape = len(flat(tables)), len(flat(groups))
    entry, number = shaped(np.arange(shape[0]), tables), shaped(np.arange(shape[1]), groups)
    triples = [
        np.broadcast_arrays(
            term.value, entry[term.table][term.part], number[term.group][term.member]
        )
        for term in terms()
    ]
    values, rows, columns = (np.concatenate([t[k].ravel() for t in triples]) for k in range(3))
    return sparse.csr_array((values, (rows, columns)), shape)


class Example:
    """One RNA, with the pairs that its two ensembles may use."""

    def __init__(self, rna: Known, settings: Settings) -> None:
        length, self.margin = len(rna.sequence), settings.margin
        self.turner = boltzmann_weights(rna.sequence)
        self.hairpins = ShortHairpins.of(self.turner)
        nested = pairs_from_dot_bracket(dot_bracket_with_knots(length, rna.pairs), nested_only=True)
        unpaired = ~np.isin(np.arange(length), rna.pairs)
        # A pseudoknot's bases are taken, and must not teach that such sequences stay unpaired.
        available = unpaired | np.isin(np.arange(length), nested)
        pairs = all_pairs(rna.sequence)
        self.pairs = pairs.subset(available[pairs.left] & available[pairs.right])
        self.known = np.isin(np.arange(self.pairs.size), self.pairs.rows_of(nested))
        free = ndimage.binary_opening(unpaired, np.ones(settings.unannotated))
        self.agrees = self.known | free[self.pairs.left] & free[self.pairs.right]

    def ensembles(self, prior: Prior) -> tuple[Partition, Partition]:
        model = prior.applied_to(self.turner, self.hairpins)
        # A bonus and not a constraint: some known loops are too large for the kernel.
        agreeing = self.pairs.subset(self.agrees), MAX_BONUS * self.known[self.agrees]
        return Partition(model, *agreeing), Partition(model, self.pairs, -self.margin * self.known)


def prior_of(numbers: NDArray) -> Prior:
    turner = turner_tables()
    return Prior(shaped(flat(turner) + design_matrix() @ numbers, turner))


def gradient(
    numbers: NDArray, examples: list[Example], samples: int, random: np.random.Generator
) -> NDArray:
    """An unbiased estimate, of the examples' mean objective."""
    prior, vector = prior_of(numbers), np.zeros(design_matrix().shape[0])
    counts = shaped(vector, turner_tables())
    for example in examples:
        for sign, ensemble in zip((1, -1), example.ensembles(prior), strict=True):
            partners = np.append(ensemble.pairs.right, -1)[ensemble.sample(samples, random)]
            add_loop_counts(counts, ensemble.model, example.hairpins, partners, sign / samples)
    used = np.flatnonzero(vector)
    return vector[used] @ design_matrix()[used] / len(examples)


def tempered(corrections: Tables, factor: float) -> Tables:
    """The corrections that multiply every corrected energy by `factor`."""
    return {
        group: factor * (1 + values) - 1 if group.startswith("scale") else factor * values
        for group, values in corrections.items()
    }


def fit(families: list[list[Known]], settings: Settings) -> Tables:
    """Adam, averaged over the last two thirds of its steps."""
    random = np.random.default_rng(settings.seed)
    examples = [Example(rna, settings) for family in families for rna in family]
    sizes = np.array([len(family) for family in families])
    chance = np.repeat(sizes ** (settings.balance - 1.0), sizes)
    start = no_corrections() | {TIED: np.array([-1.0])}
    numbers = flat(start)
    trained = numbers == 0
    mean, square, average = np.zeros((3, len(numbers)))
    for step in range(1, settings.steps + 1):
        drawn = random.choice(len(examples), settings.batch, p=chance / chance.sum())
        slope = gradient(numbers, [examples[k] for k in drawn], settings.samples, random)
        slope = (slope - settings.ridge * numbers) * trained
        mean += 0.3 * (slope - mean)
        square += max(0.02, 1 / step) * (slope**2 - square)
        numbers += settings.learning_rate * mean / (np.sqrt(square) + 0.05)
        average += (numbers - average) / max(1, step - settings.steps // 3)
    return tempered(shaped(average, start), settings.inverse_temperature)
