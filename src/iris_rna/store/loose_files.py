"""Files of ours in a folder of the user's. A hidden ledger beside them tells them from theirs."""

from collections.abc import Sequence
from pathlib import Path

from iris_rna.runtime.disk import require_writable
from iris_rna.runtime.errors import IrisError
from iris_rna.store.ledger import Ledger


class LooseFiles:
    """Refuses at once if one of `paths`, which share a folder, is not ours to replace."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths, self.ledger = paths, paths[0].with_name(f".{paths[0].name}.iris.json")
        if paths[0].suffix == ".gz":
            raise IrisError(f"{paths[0]} would not be compressed. Leave out the .gz.")
        require_writable(self.ledger.parent)
        listed = Ledger.read(self.ledger).files
        for path in paths:
            if path.exists() and path.name not in listed:
                raise IrisError(f"{path} exists, and IRIS did not write it. Choose another -o.")

    def write(self, texts: Sequence[str]) -> list[str]:
        """Returns a note on each file that was kept because it has been edited."""
        ledger = Ledger.read(self.ledger)
        notes: list[str] = []
        files = {path.name: text.encode() for path, text in zip(self.paths, texts, strict=True)}
        ledger.save(self.ledger, ledger.make_way(self.ledger.parent, files, notes))
        return notes
