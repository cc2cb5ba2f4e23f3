"""Reads of a library without crosslinking, and how deep it is beside the samples."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.rna import Span


@dataclass(frozen=True)
class Depths:
    """Of whole libraries, by sample name, and all in the unit that `basis` names."""

    samples: Mapping[str, float]
    controls: Mapping[str, float]
    basis: Literal["library size", "background"]

    @property
    def scale(self) -> float:
        """The samples' reads that one read of the controls stands for."""
        return (sum(self.samples.values()) + 1) / (sum(self.controls.values()) + 1)


@dataclass(frozen=True)
class Control:
    duplexes: Duplexes
    depths: Depths

    def within(self, span: Span) -> "Control":
        return replace(self, duplexes=self.duplexes.within(span).merged())

    def serving(self, samples: Collection[str], controls: Collection[str]) -> "Control":
        """Only these `controls` or, if none is named, all; scaled to only these `samples`."""
        depths, controls = self.depths, controls or self.depths.controls.keys()
        own = Depths(
            {name: depths.samples[name] for name in samples},
            {name: depths.controls[name] for name in controls},
            depths.basis,
        )
        return Control(self.duplexes.of_samples(controls), own)
