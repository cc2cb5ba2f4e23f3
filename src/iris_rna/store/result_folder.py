"""One RNA's folder of results. A manifest tells our files from any that the user keeps there."""

import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from iris_rna.formats.file_names import COUNTS, ENSEMBLE
from iris_rna.model.sample import Condition
from iris_rna.model.summary import SummaryRow
from iris_rna.runtime.atomic import PARTIAL_PREFIX
from iris_rna.runtime.errors import IrisError
from iris_rna.store.ledger import Ledger, digest, digest_of, left_as_edited

MANIFEST = ".iris.json"
VITAL = (ENSEMBLE, COUNTS)  # all else is made from these
LONGEST_NAME = 80
RESERVED = re.compile(
    r".*\.(tsv|html|json|bedpe|svg|pdf|png)|earlier-\d+\.zip|inputs|comparison|con|prn|aux|nul",
    re.I,
)


def folder_names(
    rnas: Iterable[str], settled: Mapping[str, str] = MappingProxyType({})
) -> dict[str, str]:
    """A name that had to change gets a suffix of its own, so that no two RNAs share a folder."""
    names = dict(settled)
    taken = {name.lower() for name in names.values()}
    for rna in (rna for rna in rnas if rna not in settled):
        name = re.sub(r"[^A-Za-z0-9._-]+", "_", rna)[:LONGEST_NAME].strip("._-")
        if name != rna or name.lower() in taken or RESERVED.fullmatch(name):
            name = f"{name or 'rna'}-{digest(rna.encode())[:8]}"
        names[rna] = name
        taken.add(name.lower())
    return names


def condition_folders(conditions: Iterable[Condition]) -> list[str]:
    """Within an RNA's folder."""
    return list(folder_names(f"condition-{each.name}" for each in conditions).values())


def _by_part(files: Mapping[str, bytes]) -> tuple[dict[str, bytes], dict[str, dict[str, bytes]]]:
    """A folder's own files, and those of each folder in it."""
    parts: dict[str, dict[str, bytes]] = {"": {}}
    for path, content in files.items():
        part, _, name = path.rpartition("/")
        parts.setdefault(part, {})[name] = content
    return parts.pop(""), parts


class Manifest(Ledger):
    fingerprint: str = ""  # of this RNA's inputs, the settings and the code
    row: SummaryRow | None = None
    required: tuple[str, ...] = ()  # the files of the run itself, without later figures
    run: str = ""  # the fingerprint of the whole run, whichever RNAs it chose
    parts: tuple[str, ...] = ()  # folders within, each with a manifest of its own


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def manifest(self) -> Manifest:
        return Manifest.read(self.path / MANIFEST)

    def is_copy(self) -> bool:
        """Whether the user copied or renamed a result to here, which makes it theirs."""
        row = self.manifest().row
        return row is not None and row.folder != self.path.name

    def untouched_files(self) -> list[Path]:
        manifest = self.manifest()
        return [path for path in self._listed(manifest) if manifest.is_untouched(path)]

    def parts(self) -> list["ResultFolder"]:
        listed = self.manifest().parts
        inside = sorted(file.parent for file in self.path.glob(f"*/{MANIFEST}")) if listed else []
        return [ResultFolder(p) for p in inside if p.name in listed and not p.is_symlink()]

    def _is_whole(self, fingerprint: str) -> bool:
        manifest = self.manifest()
        return (
            manifest.fingerprint == fingerprint
            and all((self.path / name).is_file() for name in manifest.required)
            and all(manifest.is_untouched(self.path / n) for n in VITAL if n in manifest.required)
            and sum(part._is_whole(fingerprint) for part in self.parts()) == len(manifest.parts)
        )

    def finished_row(self, fingerprint: str) -> SummaryRow | None:
        """The summary of a whole result of the same inputs and settings. Exports may be edited."""
        return self.manifest().row if self._is_whole(fingerprint) and not self.is_copy() else None

    def take_up(self, run: str, notes: list[str]) -> None:
        """Make a finished result part of `run`."""
        manifest = self.manifest()
        paths = (self.path / name for name in manifest.required)
        notes += [left_as_edited(path) for path in paths if not manifest.is_untouched(path)]
        if manifest.run != run:
            manifest.run = run
            manifest.save(self.path / MANIFEST, {})

    def refuse_foreign(self, files: Mapping[str, bytes]) -> None:
        if self.path.is_symlink() or (self.path.exists() and not self.path.is_dir()):
            raise IrisError(f"{self.path} is in the way. Move it away.")
        if ENSEMBLE in files and self.is_copy():
            raise IrisError(f"{self.path} is your copy of another result. Move it away.")
        files, parts = _by_part(files)
        for name, own in parts.items():
            ResultFolder(self.path / name).refuse_foreign(own)
        ours = self.manifest().files
        for name, content in files.items():
            path = self.path / name
            if name not in ours and path.exists() and digest_of(path) != digest(content):
                raise IrisError(f"{path} exists, and IRIS did not write it. Move it away.")

    def write(
        self,
        files: Mapping[str, bytes],
        notes: list[str],
        fingerprint: str = "",
        row: SummaryRow | None = None,
        run: str = "",
    ) -> None:
        """Add or replace files. A new folder appears whole or not at all."""
        self.refuse_foreign(files)
        manifest, (files, parts) = self.manifest(), _by_part(files)
        if fingerprint:
            manifest.fingerprint, manifest.row, manifest.run = fingerprint, row, run
            manifest.required, manifest.parts = tuple(files), tuple(parts)
        files = manifest.make_way(self.path, files, notes, vital=VITAL)
        is_new = not self.path.exists()
        target = self.path.with_name(PARTIAL_PREFIX + self.path.name) if is_new else self.path
        try:
            in_order = sorted(files, key=lambda name: name == ENSEMBLE)
            manifest.save(target / MANIFEST, {name: files[name] for name in in_order})
            for name, own in parts.items():
                ResultFolder(target / name).write(own, notes, fingerprint)
            if is_new:
                target.rename(self.path)
        finally:
            if is_new:
                shutil.rmtree(target, ignore_errors=True)

    def remove(self, notes: list[str]) -> None:
        """Our files, ensemble.json first and the manifest last; and the folder, if then empty."""
        manifest = self.manifest()
        for part in self.parts():
            part.remove(notes)
        for path in sorted(self._listed(manifest), key=lambda path: path.name != ENSEMBLE):
            manifest.withdraw(path, notes)
        (self.path / MANIFEST).unlink()
        if not any(self.path.iterdir()):
            self.path.rmdir()

    def _listed(self, manifest: Manifest) -> list[Path]:
        return sorted(path for path in self.path.glob("*") if path.name in manifest.files)
