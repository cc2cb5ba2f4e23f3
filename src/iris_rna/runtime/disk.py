"""Errors of a full or read-only disk, which name the place that the user chose."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FORBIDDEN = (errno.EROFS, errno.EACCES, errno.EPERM)


def _unwritable(place: Path, number: int) -> OSError:
    fix = "Free some space" if number in FULL else "Make it writable"
    cause = f"cannot write there ({os.strerror(number)}). {fix}, or choose another place"
    return OSError(number, cause, str(place))


def require_writable(folder: Path) -> None:
    """For a folder that may not exist yet."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK):
        read_only = os.statvfs(nearest).f_flag & os.ST_RDONLY
        raise _unwritable(folder, errno.EROFS if read_only else errno.EACCES)


@contextmanager
def writing_to(place: Path, scratch: Path | None = None) -> Iterator[None]:
    """A failed write names no file, or only a scratch one. Name `place` instead."""
    try:
        yield
    except OSError as error:
        named = Path(os.fsdecode(error.filename or place)).resolve()
        inside = any(named.is_relative_to(path.resolve()) for path in (place, scratch) if path)
        if inside and error.errno in (*FULL, *FORBIDDEN):
            raise _unwritable(place, error.errno) from error
        raise
