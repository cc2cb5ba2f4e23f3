"""Where caches go for a user with no home, as in many containers."""

import os
import stat
import tempfile
from pathlib import Path


def spare_folder() -> Path | None:
    """A folder of this user's among the temporary files, which lasts from run to run."""
    try:
        folder = Path(tempfile.gettempdir(), f"iris-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    # Cached code is run, so nobody else may be able to put any there.
    shared = found.st_uid != os.getuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return folder if stat.S_ISDIR(found.st_mode) and not shared else None
