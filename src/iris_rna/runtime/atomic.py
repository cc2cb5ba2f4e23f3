"""Writing files so that a crash or a full disk leaves the old content or the new, whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from iris_rna.runtime.disk import writing_to

PARTIAL_PREFIX = ".iris-partial-"


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; it becomes `path` if the block succeeds."""
    target = Path(path)
    partial = target.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(4)}{target.suffix}")
    with writing_to(target, scratch=partial):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_atomically(path: str | PathLike[str], content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
