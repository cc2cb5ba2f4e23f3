"""Which sample each file of reads belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iris_rna.formats.text import FilePath, require_content
from iris_rna.model.sample import Sample
from iris_rna.runtime.errors import IrisError

ReadFiles = FilePath | Sample | Sequence[FilePath | Sample]


@dataclass(frozen=True)
class GivenFiles:
    """Files of reads, each with the name of its sample, or None if it was given plain."""

    paths: tuple[FilePath, ...] = ()
    sample_names: tuple[str | None, ...] = ()

    @classmethod
    def of(cls, reads: ReadFiles) -> "GivenFiles":
        paths: list[FilePath] = []
        names: list[str | None] = []
        for entry in [reads] if isinstance(reads, str | PathLike | Sample) else reads:
            name, files = (
                (entry.name, entry.files) if isinstance(entry, Sample) else (None, [entry])
            )
            if name is not None and name in names:
                raise IrisError(f"Two samples are called {name}. Give each a name of its own.")
            paths += files
            names += [name] * len(files)
        given = cls(tuple(paths), tuple(names))
        for label, name in zip(given.labels, names, strict=True):
            if name is None and label in names:
                raise IrisError(f"{label} is a sample and a file beside it. Rename the sample.")
        return given

    @property
    def labels(self) -> list[str]:
        """File names, or whole paths where replicates' files are named alike."""
        names = [Path(path).name for path in self.paths]
        return names if len(set(names)) == len(names) else [str(path) for path in self.paths]

    def check(self) -> None:
        seen = set()
        for path in self.paths:
            require_content(path)
            if Path(path).resolve() in seen:
                raise IrisError(f"{path} is given twice. Give each file of reads once.")
            seen.add(Path(path).resolve())

    def samples(self, read_sets: NDArray[np.intp]) -> tuple[Sample, ...]:
        """The samples, listing their files by label.

        Plain files with one number in `read_sets` are one sample, named after the first.
        """
        members: dict[str | int, list[str]] = {}
        for label, name, number in zip(self.labels, self.sample_names, read_sets, strict=True):
            members.setdefault(name or int(number), []).append(label)
        return tuple(
            Sample(key if isinstance(key, str) else files[0], files)
            for key, files in members.items()
        )
