"""A file of reactivities, shared out among a run's RNAs, with an account of what was assumed."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from iris_rna.formats.names import CHROMOSOME, listing
from iris_rna.formats.reactivity import Profile, ReactivityFile
from iris_rna.model.describe import counted
from iris_rna.model.rna import Rna
from iris_rna.reads.reference import Reference
from iris_rna.run.job import Job
from iris_rna.run.track_strand import TrackStrand
from iris_rna.runtime.errors import IrisError

NO_VALUES = "The reactivity file has no values for this RNA."


class Reactivities:
    def __init__(self, file: ReactivityFile, reference: Reference) -> None:
        self._file, self._reference = file, reference
        self._served: list[str] = []
        self._lacking: list[str] = []
        self._rnas_by_note: dict[str, list[str]] = {}

    @cached_property
    def _track_strand(self) -> TrackStrand:
        return TrackStrand(self._file, self._reference)

    def _aliases(self, rna: Rna) -> list[str]:
        reference = self._reference
        ids = reference.transcripts.ids_of(reference.numbers[rna.name])
        # A gene's id may be a bare number, and so may a chromosome's name.
        return [each for each in ids if each and not CHROMOSOME.fullmatch(each)]

    def _profile(self, rna: Rna, several: bool, singled_out: bool) -> Profile | None:
        file, aliases = self._file, self._aliases(rna)
        if several and not file.names:
            raise IrisError(f"{file.path} does not name its RNA. Choose that one with --rna.")
        profile = file.for_rna(rna, aliases)
        if profile is None and singled_out and not several:
            other = file.names[0]
            if len(file.names) == 1 and self._reference.has_name(other):
                raise IrisError(f"{file.path} has values for {other}, and none for {rna.name}.")
            profile = file.require(rna, aliases)
            note = f"Took the reactivities of {other}, the only RNA in their file. {profile.note}"
            return replace(profile, note=note.strip())
        if profile and profile.unstranded and rna.locus:
            return self._track_strand.settle(profile, rna.locus)
        return profile

    def added_to(self, job: Job, *, several: bool, singled_out: bool) -> Job:
        """`singled_out` RNAs were chosen by the user, so the file is surely meant for them."""
        name, profile = job.rna.name, self._profile(job.rna, several, singled_out)
        notes = [profile.note] if profile and profile.note else []
        if profile is None or np.isnan(profile.values).all():
            if singled_out and not several and not job.rna.locus:
                raise IrisError(f"The reactivities of {name} are all missing. Leave them out.")
            self._lacking.append(name)
            self._record(name, notes)
            return replace(job, notes=(*job.notes, NO_VALUES, *notes))
        given = job.settings.probe
        settings = replace(job.settings, probe=given or self._file.probe)
        job = replace(job, reactivity=profile.values, settings=settings)
        if not given:
            notes.append(probe_note(job))
        self._served.append(name)
        self._record(name, notes)
        return replace(job, notes=(*job.notes, *notes))

    def _record(self, name: str, notes: list[str]) -> None:
        for note in notes:
            self._rnas_by_note.setdefault(note, []).append(name)

    def summary(self) -> list[str]:
        """For a run on several RNAs, whose own notes are not all printed."""
        notes = [f"{listing(names)}: {note}" for note, names in self._rnas_by_note.items()]
        if self._lacking:
            total, file = len(self._lacking) + len(self._served), Path(self._file.path).name
            note = (
                f"{file} has no values for {len(self._lacking):,} of {counted(total, 'RNA')}, "
                f"folded without: {listing(self._lacking)}."
            )
            if not self._served:
                note += f" It names {listing(self._file.names)}; --rename OLD=NEW pairs names."
            notes.append(note)
        return notes


def probe_note(job: Job) -> str:
    """For a job whose user named no probe."""
    basis = "as their file says" if job.settings.probe else "judging by their values"
    return f"Took the reactivities for {job.probe}, {basis}. --probe names another."
