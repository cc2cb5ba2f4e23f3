"""What tells one state of IRIS from another, where the version string does not."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The command line reaches a result only through its inputs and settings.
LEFT_OUT = ("cli", "__pycache__")


@cache
def code_digest() -> str:
    """A digest of the package's code and data, the same wherever it is installed."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*")):
        name = path.relative_to(PACKAGE)
        ignored = any(part in LEFT_OUT or part.startswith(".") for part in name.parts)
        if not ignored and path.is_file():
            digest.update(f"{name.as_posix()}\0".encode())
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
