"""The folder of a run: a `ResultFolder` per RNA, summary.tsv and index.html."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from iris_rna.formats.summary_table import is_summary
from iris_rna.runtime.atomic import PARTIAL_PREFIX, replacing
from iris_rna.runtime.errors import IrisError
from iris_rna.store.result_folder import MANIFEST, ResultFolder

SUMMARY, INDEX = "summary.tsv", "index.html"
PAGE_MARK = b'<meta name="generator" content="IRIS'


def is_our_page(path: Path) -> bool:
    with path.open("rb") as page:
        return PAGE_MARK in page.read(1024)


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.summary, self.index = path, path / SUMMARY, path / INDEX

    def refuse_foreign(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise IrisError(f"{self.path} is a file. Give a folder to -o.")
        for path, is_ours in ((self.summary, is_summary), (self.index, is_our_page)):
            if path.exists() and not is_ours(path):
                raise IrisError(
                    f"{path} exists, and IRIS did not write it. Move it, or choose another -o."
                )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out, and clear away what a killed one left."""
        self.path.mkdir(parents=True, exist_ok=True)
        handle = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise IrisError(
                    f"Another run is writing to {self.path}. Choose another -o."
                ) from None
            except OSError:
                pass  # Some cluster file systems have no locks.
            for pattern in (f"{PARTIAL_PREFIX}*", f"*/{PARTIAL_PREFIX}*"):
                for partial in list(self.path.glob(pattern)):
                    shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
            yield
        finally:
            os.close(handle)

    def results(self) -> list[ResultFolder]:
        folders = (manifest.parent for manifest in sorted(self.path.glob(f"*/{MANIFEST}")))
        return [ResultFolder(path) for path in folders if not path.is_symlink()]

    def retire_all_but(self, current: Mapping[str, str]) -> Path | None:
        """Move results into a new archive unless `current` has their folder and fingerprint."""
        stale = [f for f in self.results() if f.manifest().fingerprint != current.get(f.path.name)]
        if not stale:
            return None
        overviews = [path for path in (self.summary, self.index) if path.exists()]
        archive = next(p for n in count(1) if not (p := self.path / f"earlier-{n}.zip").exists())
        with (
            replacing(archive) as partial,
            ZipFile(partial, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped,
        ):
            for path in (*overviews, *(file for folder in stale for file in folder.own_files())):
                zipped.write(path, path.relative_to(self.path))
        for path in overviews:
            path.unlink()
        for folder in stale:
            folder.remove()
        return archive
