"""The sequencing libraries of an experiment, and their conditions."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from iris_rna.runtime.errors import IrisError


@dataclass(frozen=True, init=False)
class Sample:
    """Files of reads that were amplified together, such as the lanes of one replicate."""

    name: str
    files: tuple[str, ...]

    def __init__(
        self, name: str, files: str | PathLike[str] | Iterable[str | PathLike[str]]
    ) -> None:
        listed = [files] if isinstance(files, str | PathLike) else files
        paths = tuple(os.fspath(path) for path in listed)
        if not isinstance(name, str) or not name or not paths:
            raise IrisError(f"The sample {name!r} needs a name and at least one file.")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "files", paths)


def one_sample_each(files: Iterable[str]) -> tuple[Sample, ...]:
    return tuple(Sample(file, file) for file in files)


def sample_numbers(files: Iterable[str], samples: Iterable[Sample]) -> list[int]:
    """For each file, the index of the sample that has it."""
    numbers = {file: number for number, sample in enumerate(samples) for file in sample.files}
    return [numbers[file] for file in files]


@dataclass(frozen=True)
class Condition:
    """Its replicates, and the controls that serve them, by sample name."""

    name: str
    samples: tuple[str, ...]
    controls: tuple[str, ...] = ()


@dataclass(frozen=True)
class Design:
    """An experiment's samples. The first of `conditions` is the reference."""

    samples: tuple[Sample, ...]
    conditions: tuple[Condition, ...]
    controls: tuple[Sample, ...] = ()

    @classmethod
    def of(cls, replicates: Mapping[str, Any]) -> "Design":
        """From each condition's files or `Sample`s. A plain file is a sample of its own."""
        samples, conditions = [], []
        for name, given in replicates.items():
            listed = [given] if isinstance(given, str | PathLike | Sample) else list(given)
            own = [
                each if isinstance(each, Sample) else Sample(f"{name}_{number}", each)
                for number, each in enumerate(listed, 1)
            ]
            if not isinstance(name, str) or not name or not own:
                raise IrisError(f"The condition {name!r} needs a name and at least one sample.")
            samples += own
            conditions.append(Condition(name, tuple(each.name for each in own)))
        return cls(tuple(samples), tuple(conditions))


def sample_columns(conditions: Iterable[Condition], samples: Sequence[str]) -> list[list[int]]:
    """For each condition, the places of its samples among `samples`."""
    return [[samples.index(name) for name in condition.samples] for condition in conditions]
