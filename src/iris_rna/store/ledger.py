"""Digests of the files that we wrote, which tell them from the user's edits to them."""

import hashlib
from collections.abc import Collection, Mapping
from itertools import count
from os.path import lexists
from pathlib import Path
from typing import Self

import msgspec

from iris_rna.runtime.atomic import write_atomically


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def keep_aside(path: Path) -> str:
    """Give a file a name that we never write to, and return a note that says so."""
    names = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
    kept = path.rename(next(name for name in names if not lexists(name)))
    return f"{path} may hold your edits, so it is kept as {kept.name}."


def left_as_edited(path: Path) -> str:
    return f"{path} has been edited, and stays as it is. Move it away to have it written again."


class Ledger(msgspec.Struct, omit_defaults=True):
    files: dict[str, str] = {}  # name: digest
    # A ledger is saved before its files, so a crash can leave these older contents in place.
    superseded: dict[str, str] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            return cls()

    def is_untouched(self, path: Path) -> bool:
        found = digest_of(path)
        ours = (self.files.get(path.name), self.superseded.get(path.name))
        return found is not None and found in ours

    def make_way(
        self,
        folder: Path,
        files: Mapping[str, bytes],
        notes: list[str],
        vital: Collection[str] = (),
    ) -> dict[str, bytes]:
        """Enter `files`, and return those that are to be written.

        An edited file keeps its name while we have nothing new to put there, unless it is `vital`.
        """
        wanted = dict(files)
        for name, content in files.items():
            path, new = folder / name, digest(content)
            if lexists(path) and (found := digest_of(path)) != new:
                if found and self.is_untouched(path):
                    self.superseded[name] = found
                elif self.files.get(name) == new and name not in vital:
                    notes.append(left_as_edited(path))
                    del wanted[name]
                else:
                    notes.append(keep_aside(path))
            self.files[name] = new
        return wanted

    def save(self, path: Path, files: Mapping[str, bytes]) -> None:
        """Write this ledger to `path`, and `files` beside it."""
        # The ledger goes first: whatever a crash leaves behind is then known to be ours.
        write_atomically(path, msgspec.json.encode(self))
        for name, content in files.items():
            write_atomically(path.with_name(name), content)
        if self.superseded.keys() & files.keys():
            self.superseded = {n: old for n, old in self.superseded.items() if n not in files}
            write_atomically(path, msgspec.json.encode(self))

    def withdraw(self, path: Path, notes: list[str]) -> None:
        """Delete a file that is out of date, unless it may have been edited."""
        if self.is_untouched(path):
            path.unlink()
        elif lexists(path):
            notes.append(keep_aside(path))
