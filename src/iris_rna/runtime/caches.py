"""Where caches go for a user with no home, as in many containers."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from iris_rna.runtime.atomic import PARTIAL_PREFIX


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


def _matplotlib_has_folders() -> bool:
    if os.environ.get("MPLCONFIGDIR") or "matplotlib" in sys.modules:
        return True
    try:
        for variable, usual in (("XDG_CONFIG_HOME", ".config"), ("XDG_CACHE_HOME", ".cache")):
            folder = Path(os.environ.get(variable) or Path.home() / usual, "matplotlib")
            if not os.access(next(filter(Path.exists, (folder, *folder.parents))), os.W_OK):
                return False
    except (OSError, RuntimeError):  # RuntimeError: the user has no home at all
        return False
    return True


@contextmanager
def matplotlib_folder(last_resort: Path) -> Iterator[None]:
    """Give Matplotlib a folder, here and in our workers, if it has none.

    Left alone, it would warn and index the fonts in every process, and fail where there is no
    temporary folder either. It then gets one inside `last_resort`, for as long as the block runs.
    """
    with ExitStack() as stack:
        if not _matplotlib_has_folders():
            folder = spare_folder() or stack.enter_context(
                tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=last_resort)
            )
            os.environ["MPLCONFIGDIR"] = str(Path(folder, "matplotlib").absolute())
            stack.callback(os.environ.pop, "MPLCONFIGDIR", None)
        yield
