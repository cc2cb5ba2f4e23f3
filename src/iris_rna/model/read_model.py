"""What we assume of reads, as one value that every result stores.

Reads come from a background, from helices, and from contacts that are no helix. A place's reads
beyond the background are evidence, of weight `weight` x log(1 + reads / `linear_reads`), for the
pairs that lie between their arms. docs/methods.md states the model in full.
"""

from dataclasses import dataclass, field

from iris_rna.model.settings import BODY_TEMPERATURE


@dataclass(frozen=True, kw_only=True)
class PriorSettings:
    """The energy model that reads are set against: trained^a x Turner^b.

    Turner's model is good on short RNAs and far too sure of itself on long ones, so the powers
    move with the logarithm of the length, from the first value to the second.
    """

    temperature: float = BODY_TEMPERATURE
    lengths: tuple[int, int] = (250, 1500)
    trained_powers: tuple[float, float] = (0.8, 0.9)
    turner_powers: tuple[float, float] = (0.35, 0.0)
    loop_entropy: float = 1.75  # kT per e-fold in a multiloop's size, as for any closed chain
    loop_sizes: tuple[int, int] = (100, 600)  # from that of the training set to a limit


@dataclass(frozen=True, kw_only=True)
class ReadModel:
    # Groups
    radius: float = 0.55  # of a group, in arm lengths
    fewest_group_reads: int = 3
    false_discovery_rate: float = 0.05

    # The background
    dispersion: float = 0.05  # of its negative binomial, where coverage is known exactly
    coverage_prior: float = 8.0  # reads that pull a stretch's coverage toward the mean
    least_coverage: float = 0.5  # of the mean
    chance_sds: float = 2.5  # reads count only this far above it

    # The fit, in kT
    weight: float = 4.0
    linear_reads: float = 6.0
    proximity_weight: float = 0.5  # for protocols that join any near bases
    contacts: float = 1.5  # a contact explains reads as well as this many pairs do
    telling_gap: int = 15  # nt; closer arms are ligated whether or not they pair, and count less
    pair_cost: float = 0.25  # where reads cover the RNA; a pair's own reads pay it back
    half_coverage: float = 0.1  # the weight per base at which a pair costs half of that
    prior: PriorSettings = field(default_factory=PriorSettings)

    # Hybrids between two molecules
    hybrid_sds: float = 2.0  # below the energies of shuffled arms
    opening_cost: float = 1.0  # kT for a base that is paired in its own RNA
    least_binding: float = 9.0  # kT, after that cost

    # Switches
    fewest_side_reads: int = 10
    least_side_share: float = 0.06
    least_stability: float = 0.9
    efficiency_sd: float = 0.7  # of the log rate at which helices are crosslinked

    @classmethod
    def at(cls, temperature: float) -> "ReadModel":
        return cls(prior=PriorSettings(temperature=temperature))
