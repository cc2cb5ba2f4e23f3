"""A run's files, read once and handed out as a `Job` per RNA."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path

from numpy.typing import NDArray

from iris_rna.formats.reactivity import ReactivityFile
from iris_rna.formats.text import FilePath
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.rna import Rna
from iris_rna.model.settings import Settings
from iris_rna.reads import Library, ReadRules, explain_no_reads, read_duplexes
from iris_rna.reads.reference import Reference as Sequences
from iris_rna.run.job import Job, folded_span
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent

Files = FilePath | Sequence[FilePath]
Reference = FilePath | Rna | Sequence[Rna]


def default_rules(method: str) -> ReadRules:
    return ReadRules.paper() if method == "paper" else ReadRules()


def _resolved(files: Files) -> set[Path]:
    return {
        Path(file).resolve() for file in ([files] if isinstance(files, str | PathLike) else files)
    }


class _NoReads:
    """Stands in for a `Library` where there is only a reference."""

    notes, fates = (), ReadFates()

    def __init__(
        self, reference: Reference, annotation: FilePath | None, rnas: Sequence[str]
    ) -> None:
        self._known = Sequences(reference, annotation, rnas, {})
        self.names = tuple(self._known.numbers)

    def rna(self, name: str) -> Rna:
        return self._known.rna(self._known.numbers[name])

    def length(self, name: str) -> int:
        return int(self._known.transcripts.lengths[self._known.numbers[name]])

    def has_in_reference(self, name: str) -> bool:
        return name in self._known.contigs

    def used(self, name: str) -> int:
        return 0

    def duplexes(self, name: str) -> Duplexes:
        return Duplexes()

    def fates_of(self, name: str) -> ReadFates:
        return self.fates


class Inputs:
    def __init__(
        self,
        reference: Reference,
        reads: Files,
        settings: Settings,
        *,
        rnas: Sequence[str] = (),
        control: Files | None = None,
        reactivity: FilePath | None = None,
        annotation: FilePath | None = None,
        rules: ReadRules | None = None,
        rename: Mapping[str, str] | None = None,
        progress: Progress = silent,
    ) -> None:
        settings.refuse_unused(control, reactivity)
        self.settings, self.rules = settings, rules or default_rules(settings.method)
        self.reactivities = None if reactivity is None else ReactivityFile(reactivity)

        def read(files: Files) -> Library:
            return read_duplexes(
                files,
                reference,
                annotation=annotation,
                rules=self.rules,
                rnas=rnas,
                rename=rename,
                progress=progress,
            )

        self.has_reads = isinstance(reads, str | PathLike) or len(reads) > 0
        if control is not None and (both := _resolved(reads) & _resolved(control)):
            raise IrisError(f"{both.pop()} is given as reads and as their control.")
        self.library = read(reads) if self.has_reads else _NoReads(reference, annotation, rnas)
        self.control = None if control is None else read(control)
        # An RNA that the user singled out is run at any depth.
        self.singled_out = bool(rnas) or len(self.library.names) == 1
        self.rnas_to_run = 1
        if self.has_reads and not self.library.fates.used:
            raise IrisError(explain_no_reads(self.library.fates))

    def _reactivity(self, file: ReactivityFile, rna: Rna, notes: list[str]) -> NDArray | None:
        if not file.names and self.rnas_to_run > 1:
            raise IrisError(f"{file.path} does not name its RNA. Choose that one with --rna.")
        if self.rnas_to_run > 1 or not self.singled_out:
            if (values := file.for_rna(rna)) is None:
                notes.append("The reactivity file has no values for this RNA.")
            return values
        if other := file.stand_in_for(rna):
            if self.library.has_in_reference(other):
                raise IrisError(f"{file.path} has values for {other}, and none for {rna.name}.")
            notes.append(f"Took the reactivities of {other}, the only RNA in their file.")
        return file.require(rna)

    def job(self, name: str) -> Job:
        library, notes = self.library, list(self.library.notes)
        folded_span(name, library.length(name), self.settings)
        rna, reactivity = library.rna(name), None
        if self.reactivities is not None:
            reactivity = self._reactivity(self.reactivities, rna, notes)
        control = None if self.control is None else self.control.duplexes(name)
        if control is not None and not len(control):
            notes.append("The control has no usable read on this RNA, so nothing was discounted.")
        duplexes, fates = library.duplexes(name), library.fates_of(name)
        rules = asdict(self.rules) if self.has_reads else {}
        return Job(rna, duplexes, fates, self.settings, control, reactivity, tuple(notes), rules)
