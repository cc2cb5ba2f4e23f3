"""The folder of a run: a `ResultFolder` per RNA, summary.tsv and index.html."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from iris_rna.formats.file_names import INDEX, INTERACTION_TABLE, INTERACTIONS, SUMMARY
from iris_rna.formats.interaction_files import is_interaction_table
from iris_rna.formats.summary_table import is_summary
from iris_rna.model.summary import SummaryRow
from iris_rna.runtime.atomic import PARTIAL_PREFIX, replacing
from iris_rna.runtime.disk import require_writable, writing_to
from iris_rna.runtime.errors import IrisError
from iris_rna.store.ledger import Ledger
from iris_rna.store.result_folder import MANIFEST, ResultFolder

RUN_MANIFEST = ".iris-run.json"
PAGE_MARK = b'<meta name="generator" content="IRIS'


def is_our_page(path: Path) -> bool:
    with path.open("rb") as page:
        return PAGE_MARK in page.read(1024)


class RunManifest(Ledger):
    run: str = ""  # the fingerprint of the inputs, the settings and the code
    rows: tuple[SummaryRow, ...] = ()  # as written to summary.tsv, which the user may edit


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.summary, self.index = path, path / SUMMARY, path / INDEX

    def manifest(self) -> RunManifest:
        return RunManifest.read(self.path / RUN_MANIFEST)

    def check(self, overviews: Sequence[str] = ()) -> None:
        """Refuse, before any work is done, a folder that results and `overviews` cannot go to."""
        if self.path.exists() and not self.path.is_dir():
            raise IrisError(f"{self.path} is a file. Give a folder to -o.")
        require_writable(self.path)
        listed = self.manifest().files
        marked = {SUMMARY: is_summary, INDEX: is_our_page, INTERACTION_TABLE: is_interaction_table}
        for name in (name for name in (SUMMARY, INDEX, *overviews) if name not in listed):
            if (path := self.path / name).exists() and not (name in marked and marked[name](path)):
                raise IrisError(
                    f"{path} exists, and IRIS did not write it. Move it, or choose another -o."
                )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out, and clear away what a killed one left."""
        with writing_to(self.path), self._lock():
            for pattern in (f"{depth}{PARTIAL_PREFIX}*" for depth in ("", "*/", "*/condition-*/")):
                for partial in list(self.path.glob(pattern)):
                    shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
            yield

    @contextmanager
    def _lock(self) -> Iterator[None]:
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
            yield
        finally:
            os.close(handle)

    def results(self) -> list[ResultFolder]:
        """Those that a run wrote here, and not the user's copies or saved ensembles."""
        folders = (ResultFolder(file.parent) for file in sorted(self.path.glob(f"*/{MANIFEST}")))
        return [
            folder
            for folder in folders
            if not folder.path.is_symlink() and folder.manifest().row and not folder.is_copy()
        ]

    def finished_rows(self, run: str) -> dict[str, SummaryRow]:
        """By RNA, the results that are here of the same inputs and settings."""
        manifests = ((folder, folder.manifest()) for folder in self.results())
        rows = (folder.finished_row(m.fingerprint) for folder, m in manifests if m.run == run)
        return {row.rna: row for row in rows if row}

    def write(
        self,
        files: Mapping[str, str | bytes],
        notes: list[str],
        run: str = "",
        rows: Sequence[SummaryRow] = (),
    ) -> None:
        """Write the overviews, which list `rows` of `run` if that is given."""
        manifest = self.manifest()
        if run:
            manifest.run, manifest.rows = run, tuple(rows)
        contents = {
            n: text.encode() if isinstance(text, str) else text for n, text in files.items()
        }
        manifest.save(self.path / RUN_MANIFEST, manifest.make_way(self.path, contents, notes))

    def retire_all_but(self, run: str, current: Mapping[str, str], notes: list[str]) -> None:
        """Move results of other inputs or settings into a new archive.

        `current` has the fingerprint for each folder that `run` writes itself.
        """

        def is_stale(folder: ResultFolder) -> bool:
            manifest, expected = folder.manifest(), current.get(folder.path.name)
            return manifest.fingerprint != expected if expected else manifest.run != run

        stale, manifest = list(filter(is_stale, self.results())), self.manifest()
        listed = {SUMMARY, INDEX, *manifest.files}
        overviews = [p for p in sorted(self.path.iterdir()) if p.name in listed and p.is_file()]
        # A run that folded no RNA may still have a result.
        if not stale and (manifest.run == run or self.path / INTERACTIONS not in overviews):
            return
        archive = next(p for n in count(1) if not (p := self.path / f"earlier-{n}.zip").exists())
        with (
            replacing(archive) as partial,
            ZipFile(partial, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped,
        ):
            folders = (each for folder in stale for each in (folder, *folder.parts()))
            results = (path for f in folders for path in (f.path / MANIFEST, *f.untouched_files()))
            for path in (*overviews, *results):
                zipped.write(path, path.relative_to(self.path))
        notes.append(f"Moved an earlier run's results into {archive}. Another -o keeps runs apart.")
        for path in overviews:
            manifest.withdraw(path, notes)
        for folder in stale:
            folder.remove(notes)
