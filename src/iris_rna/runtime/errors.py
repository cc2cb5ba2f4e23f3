"""The errors that are the user's to fix."""

from os import PathLike


class IrisError(Exception):
    """Bad data or an impossible request. The message names the cause and the fix."""


class FormatError(IrisError):
    """A file that cannot be read as what it should be."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}" if self.line else self.path
        return f"{place}: {self.cause}"
