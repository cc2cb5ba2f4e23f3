"""Values as colours, in steps: shapes of one colour can then be drawn as one path."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

STEPS = 20
NO_VALUE = "#ffffff"


@dataclass(frozen=True)
class Scale:
    name: str
    colours: tuple[str, ...]
    low: float
    high: float
    ticks: dict[float, str]  # by share of the way from low to high

    @classmethod
    def of(
        cls, name: str, ramp: Sequence[str], low: float, high: float, labels: dict[float, str]
    ) -> "Scale":
        colours = LinearSegmentedColormap.from_list(name, list(ramp), STEPS)(np.arange(STEPS))
        shares = {(value - low) / (high - low): label for value, label in labels.items()}
        ticks = {share: label for share, label in shares.items() if -1e-9 <= share <= 1 + 1e-9}
        return cls(name, tuple(map(to_hex, colours)), low, high, ticks)

    @classmethod
    def linear(cls, name: str, ramp: Sequence[str], low: float = 0, high: float = 1) -> "Scale":
        high = high if high > low else low + 1
        values = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
        labels = {value: f"{value:,g}".replace("-", "\N{MINUS SIGN}") for value in values}
        return cls.of(name, ramp, low, high, labels)

    @classmethod
    def of_support(cls, ramp: Sequence[str], high: float) -> "Scale":
        """Smoothing spreads a read over many pairs, so this is no count of reads."""
        return cls.linear("Support, ln(1 + smoothed reads)", ramp, 0, high)

    @classmethod
    def of_counts(cls, name: str, ramp: Sequence[str], high: float) -> "Scale":
        """For ln(1 + reads), labelled in reads."""
        high = max(high, np.log(2))
        powers = 10 ** np.arange(1, 9, 1 if high < np.log(20_000) else 2)
        reads = (0, 1, 3, 10, 30) if high < np.log(101) else (0, *powers)
        labels = {np.log1p(count): f"{count:,}" for count in reads}
        return cls.of(name, ramp, 0, high, labels)

    def steps(self, values: NDArray) -> NDArray[np.int64]:
        shares = (np.nan_to_num(values) - self.low) / (self.high - self.low)
        return (shares * STEPS).clip(0, STEPS - 1).astype(np.int64)

    def __call__(self, values: NDArray, missing: str = NO_VALUE) -> NDArray[np.str_]:
        return np.where(np.isnan(values), missing, np.array(self.colours)[self.steps(values)])

    def pixels(self, values: NDArray) -> NDArray[np.uint8]:
        table = np.rint(255 * np.array([to_rgb(colour) for colour in self.colours]))
        return table.astype(np.uint8)[self.steps(values)]


def tint(colour: str, white: float) -> str:
    return to_hex(tuple((1 - white) * np.array(to_rgb(colour)) + white))
