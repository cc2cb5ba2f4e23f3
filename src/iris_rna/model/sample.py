"""One sequencing library of an experiment."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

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
