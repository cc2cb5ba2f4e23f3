"""A request's files, read once and handed out as a `Job` per RNA."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from iris_rna.formats.constraint_files import ConstraintFile
from iris_rna.formats.names import listing
from iris_rna.formats.reactivity import ReactivityFile
from iris_rna.model.constraints import Constraints
from iris_rna.model.control import Control
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.interactions import Interactions
from iris_rna.model.read_model import ReadModel
from iris_rna.model.rna import Rna
from iris_rna.reads import explain_no_reads
from iris_rna.reads.from_fastq import FastqMapping
from iris_rna.reads.reading import read_library
from iris_rna.reads.reference import Reference
from iris_rna.reads.samples import GivenFiles
from iris_rna.run.controls import depths_by_background, depths_of
from iris_rna.run.job import Job, folded_span
from iris_rna.run.reactivities import Reactivities, probe_note
from iris_rna.run.request import Request, is_files
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent


@dataclass(frozen=True)
class Selection:
    """The RNAs to run, which have `fewest_reads`. `singled_out` means that the user chose them."""

    names: tuple[str, ...]
    singled_out: bool
    fewest_reads: int = 0


def _files(source: Any) -> GivenFiles:
    files = GivenFiles.of(source if is_files(source) else ())
    files.check()
    return files


def _in_memory(source: Any) -> Duplexes | None:
    if source is None or is_files(source):
        return None
    return source if isinstance(source, Duplexes) else Duplexes(source)


def _reactivity_file(request: Request) -> ReactivityFile | None:
    source: Any = request.reactivity
    return (
        ReactivityFile(source, request.probed_sequence, request.rename)
        if is_files(source)
        else None
    )


def _resolved(files: GivenFiles) -> set[Path]:
    return {Path(path).resolve() for path in files.paths}


class Inputs:
    def __init__(
        self, request: Request, progress: Progress = silent, threads: int | None = None
    ) -> None:
        self.request, rules = request, request.read_rules
        file = _reactivity_file(request)
        reads, control = _files(request.reads), _files(request.control)
        if both := _resolved(reads) & _resolved(control):
            raise IrisError(f"{both.pop()} is given as reads and as their control.")
        reference = Reference(
            request.reference, request.annotation, request.rnas, request.rename, progress
        )
        if request.settings.region and reference.sequences and len(reference.numbers) == 1:
            ((name, number),) = reference.numbers.items()
            folded_span(name, int(reference.transcripts.lengths[number]), request.settings)
        self._reactivities = Reactivities(file, reference) if file else None
        self._constraints = None
        if request.constraints is not None and not request.typed_constraints:
            self._constraints = ConstraintFile(request.constraints, list(reference.all_numbers))
        self._without_control: list[str] = []
        with FastqMapping(reference, threads, progress) as mapping:
            self.library = read_library(mapping.ready(reads), reference, rules, progress)
            self._control = None
            if control.paths:
                self._control = read_library(mapping.ready(control), reference, rules, progress)
        if reads.paths and not self.library.fates.kept:
            raise IrisError(explain_no_reads(self.library.fates))
        self._depths = None
        if self._control and reads.paths:
            self._depths = depths_of(self.library, self._control)
        on_control = self._control.diagnoses if self._control else ()
        self.diagnoses = (*self.library.diagnoses, *(f"Control: {each}" for each in on_control))

    def deep_enough(self, min_reads: int) -> Selection:
        """An RNA that the user singled out is run at any depth, and without reads all are."""
        library = self.library
        singled_out = bool(self.request.rnas) or len(library.names) == 1
        fewest = 0 if not library.samples else 1 if singled_out else min_reads
        names = tuple(name for name in library.names if library.used(name) >= fewest)
        return Selection(names, singled_out, fewest)

    def only_job(self) -> Job:
        """The job of the one RNA that there is, or that has reads."""
        if self.library.samples and not self.library.fates.used:
            raise IrisError(explain_no_reads(self.library.fates))
        names = self.deep_enough(1).names or self.library.names
        if len(names) > 1:
            raise IrisError(
                f"There are {len(names):,} RNAs: {listing(names)}. Choose one with rna=, or run "
                "them all with predict_all."
            )
        return self.job(names[0], Selection(names, singled_out=True))

    def job(self, name: str, among: Selection) -> Job:
        request, library, notes = self.request, self.library, self.library.notes_on(name)
        # Before the sequence is fetched, as it may be a chromosome's.
        folded_span(name, library.length(name), request.settings)
        rna = library.rna(name)
        if (duplexes := _in_memory(request.reads)) is None:
            duplexes, fates = library.duplexes(name), library.fates_of(name)
        else:
            fates = ReadFates(duplexes.total)
        rules = asdict(request.read_rules) if library.samples else {}
        control = self._control_of(rna, duplexes, notes)
        job = Job(rna, duplexes, fates, request.settings, control, None, tuple(notes), rules)
        job = replace(
            job, conditions=request.conditions, constraints=self._constraints_on(rna, among)
        )
        if self._reactivities:
            several = len(among.names) > 1
            return self._reactivities.added_to(job, several=several, singled_out=among.singled_out)
        if request.reactivity is None:
            return job
        job = replace(job, reactivity=np.asarray(request.reactivity, float))
        return job if job.settings.probe else replace(job, notes=(*notes, probe_note(job)))

    def _constraints_on(self, rna: Rna, among: Selection) -> Constraints:
        if self._constraints:
            return self._constraints.of(rna, alone=len(among.names) == 1)
        try:
            return Constraints.of(
                rna.sequence, list(filter(None, [self.request.typed_constraints]))
            )
        except IrisError as error:
            raise IrisError(f"In the constraints, {error}") from None

    def _control_of(self, rna: Rna, duplexes: Duplexes, notes: list[str]) -> Control | None:
        theirs = self._control.duplexes(rna.name) if self._control else None
        if theirs is None and (theirs := _in_memory(self.request.control)) is None:
            return None
        if not len(theirs):
            self._without_control.append(rna.name)
            notes.append("The control has no usable read on this RNA, so nothing was discounted.")
        return Control(theirs, self._depths or depths_by_background([(duplexes, theirs)]))

    def interactions(self, progress: Progress) -> Interactions:
        """Of the whole library, whichever RNAs were chosen."""
        library, model = self.library, ReadModel.at(self.request.settings.temperature)
        if not library.all_between.total:
            return Interactions(samples=tuple(library.sample_fates))
        from iris_rna.analysis.interactions import describe_interactions
        from iris_rna.groups.between.calling import find_joined_groups

        progress("Finding groups between RNAs", 0)
        control = self._control.all_between if self._control else None
        scale = self._depths.scale if self._depths else 1.0
        groups = find_joined_groups(library.all_between, model, library.duplexes_on, control, scale)
        return describe_interactions(groups, library.rna, model, progress)

    def evidence_notes(self, *, several: bool) -> list[str]:
        """What became of the other evidence, over all jobs so far. A lone job has its own notes."""
        notes = self._reactivities.summary() if self._reactivities and several else []
        if self._depths:
            notes.append(
                f"Scaled by {self._depths.basis}, a control read stands for "
                f"{self._depths.scale:.3g} of the samples' reads."
            )
        if several and (lacking := self._without_control):
            notes.append(f"The control has no usable read on {listing(lacking)}.")
        return notes
