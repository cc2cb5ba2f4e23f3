"""One RNA's folder of results. A manifest tells our files from any that the user keeps there."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from iris_rna.model.summary import SummaryRow
from iris_rna.runtime.atomic import PARTIAL_PREFIX, write_atomically
from iris_rna.runtime.errors import IrisError

MANIFEST = ".iris.json"
ENSEMBLE = "ensemble.json"
LONGEST_NAME = 80
RESERVED = re.compile(r"summary\.tsv|index\.html|earlier-\d+\.zip|inputs|con|prn|aux|nul", re.I)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def folder_names(rnas: Iterable[str]) -> dict[str, str]:
    """A name that had to change gets a suffix of its own, so that no two RNAs share a folder."""
    names: dict[str, str] = {}
    taken = set()
    for rna in rnas:
        name = re.sub(r"[^A-Za-z0-9._-]+", "_", rna)[:LONGEST_NAME].strip("._-")
        if name != rna or name.lower() in taken or RESERVED.fullmatch(name):
            name = f"{name or 'rna'}-{digest(rna.encode())[:8]}"
        names[rna] = name
        taken.add(name.lower())
    return names


class Manifest(msgspec.Struct):
    files: dict[str, str] = {}  # name: digest
    fingerprint: str = ""  # of the inputs, the settings and the code
    row: SummaryRow | None = None
    required: tuple[str, ...] = ()  # the files of the run itself, without later figures


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def manifest(self) -> Manifest:
        try:
            return msgspec.json.decode((self.path / MANIFEST).read_bytes(), type=Manifest)
        except (OSError, msgspec.DecodeError):
            return Manifest()

    def own_files(self) -> list[Path]:
        listed = {*self.manifest().files, MANIFEST}
        return sorted(path for path in self.path.glob("*") if path.name in listed)

    def finished_row(self, fingerprint: str) -> SummaryRow | None:
        """The summary of a whole, unaltered result of the same inputs and settings."""
        manifest = self.manifest()
        whole = manifest.fingerprint == fingerprint and all(
            (path := self.path / name).is_file()
            and digest(path.read_bytes()) == manifest.files[name]
            for name in manifest.required
        )
        return manifest.row if whole else None

    def refuse_foreign(self, files: Mapping[str, bytes | None]) -> None:
        if self.path.is_symlink() or (self.path.exists() and not self.path.is_dir()):
            raise IrisError(f"{self.path} is in the way. Move it away.")
        ours = self.manifest().files
        for name, content in files.items():
            path = self.path / name
            if name not in ours and path.exists() and path.read_bytes() != content:
                raise IrisError(f"{path} exists, and IRIS did not write it. Move it away.")

    def write(
        self, files: Mapping[str, bytes], fingerprint: str = "", row: SummaryRow | None = None
    ) -> None:
        """Add or replace files. A new folder appears whole or not at all."""
        self.refuse_foreign(files)
        old = self.manifest()
        digests = {**old.files, **{name: digest(content) for name, content in files.items()}}
        required = tuple(files) if fingerprint else old.required
        manifest = Manifest(digests, fingerprint or old.fingerprint, row or old.row, required)
        is_new = not self.path.exists()
        target = self.path.with_name(PARTIAL_PREFIX + self.path.name) if is_new else self.path
        try:
            # The manifest goes first: whatever a crash leaves behind is then known to be ours.
            write_atomically(target / MANIFEST, msgspec.json.encode(manifest))
            for name in sorted(files, key=lambda name: name == ENSEMBLE):
                write_atomically(target / name, files[name])
            target.rename(self.path)
        finally:
            if is_new:
                shutil.rmtree(target, ignore_errors=True)

    def remove(self) -> None:
        """Our files, ensemble.json first and the manifest last; and the folder, if then empty."""
        for path in sorted(
            self.own_files(), key=lambda p: (p.name != ENSEMBLE, p.name == MANIFEST)
        ):
            path.unlink()
        if not any(self.path.iterdir()):
            self.path.rmdir()
