"""The choices that shape a prediction."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real

from iris_rna.runtime.errors import IrisError

METHODS = ("maxent", "paper")
PROBES = ("icSHAPE", "SHAPE", "DMS")
PAIRING_PROTOCOLS = ("paired", "PARIS", "PARIS2", "COMRADES", "SPLASH", "LIGR-seq")
PROXIMITY_PROTOCOLS = ("proximity", "RIC-seq", "vRIC-seq", "KARR-seq", "SHARC")
PROTOCOLS = PAIRING_PROTOCOLS + PROXIMITY_PROTOCOLS

LONGEST_RNA = 50_000
MOST_STRUCTURES = 10
MOST_CLUSTERS = 2_000
STEM_LENGTHS = (2, 30)
MIN_READS = 100
BODY_TEMPERATURE = 37.0  # degrees Celsius


def one_of(choices: tuple[str, ...], given: str, option: str) -> str:
    """The choice that `given` spells, in any case and with or without its hyphen."""
    for choice in choices:
        if choice.lower().replace("-", "") == given.lower().replace("-", ""):
            return choice
    raise IrisError(f"{option} must be one of {', '.join(choices)}, not {given!r}.")


def _require_whole(value: object, option: str, lowest: int, highest: int) -> None:
    if not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise IrisError(
            f"{option} must be a whole number from {lowest} to {highest:,}, not {value}."
        )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`k` is the number of structures; left out, maxent chooses and the paper's method uses 2.

    `clusters`, `fraction` and `stem_lengths` are the paper's C, F and k range; their
    defaults go by length. `region` is (first base, last base), counted from 1. `probe` is
    told from the reactivities unless given.
    """

    method: str = "maxent"
    k: int | None = None
    clusters: int | None = None
    fraction: float | None = None
    stem_lengths: tuple[int, ...] | None = None
    region: tuple[int, int] | None = None
    probe: str | None = None
    protocol: str = "paired"
    temperature: float = BODY_TEMPERATURE
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in (("method", METHODS), ("probe", PROBES), ("protocol", PROTOCOLS)):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, one_of(choices, given, f"--{name}"))
        for name in ("stem_lengths", "region"):
            if (given := getattr(self, name)) is not None:
                if isinstance(given, str) or not isinstance(given, Iterable):
                    raise IrisError(f"{name} takes a tuple of whole numbers, not {given!r}.")
                object.__setattr__(self, name, tuple(given))
        _require_whole(self.seed, "--seed", 0, 2**63 - 1)
        if not isinstance(self.temperature, Real) or not 0 <= self.temperature <= 100:
            raise IrisError(f"--temperature must be from 0 to 100 Celsius, not {self.temperature}.")
        object.__setattr__(self, "temperature", float(self.temperature))
        if self.k is not None:
            _require_whole(self.k, "-K", 1, MOST_STRUCTURES)
        if self.clusters is not None:
            _require_whole(self.clusters, "-C", self.k or 1, MOST_CLUSTERS)
        if self.fraction is not None and not 0 <= self.fraction < 1:
            raise IrisError(f"-F must be at least 0 and below 1, not {self.fraction}.")
        for length in self.stem_lengths or ():
            _require_whole(length, "Each of --krange", *STEM_LENGTHS)
        if self.region is not None and not (
            len(self.region) == 2 and 1 <= self.region[0] <= self.region[1]
        ):
            raise IrisError("--region needs START-END, with 1 <= START <= END.")
        for_paper = (self.clusters, self.fraction, self.stem_lengths)
        if self.method != "paper" and any(value is not None for value in for_paper):
            raise IrisError("-C, -F and --krange belong to the paper's method. Add --method paper.")
        if self.method == "paper" and self.proximity:
            raise IrisError(f"The paper's method cannot use --protocol {self.protocol}.")

    @property
    def proximity(self) -> bool:
        return self.protocol in PROXIMITY_PROTOCOLS

    def refuse_unused(self, *evidence: object) -> None:
        if self.method == "paper" and any(each is not None for each in evidence):
            raise IrisError(
                "The paper's method cannot use --reactivity, --control or --constraints. "
                "Use maxent."
            )
